"""Writing each session of a database out as JSON Lines, which grow by appending.

The client changes rows in place. Here a changed row is written again, and the later line counts.
Beside the extracts lie notes of what each holds. Without them an extract is written anew.
"""

import contextlib
import hashlib
import os
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path

import orjson

from reprieve import words
from reprieve.clients.opencode import layout
from reprieve.clients.opencode.database import SessionTables, UnknownSchemaError, snapshot
from reprieve.clients.types import Extracted, NotToExtract
from reprieve.conversation.lines import parse, to_line
from reprieve.conversation.records import Json, object_at, text_at
from reprieve.errors import explain
from reprieve.system import disk, locks
from reprieve.system.database_files import stamp_of
from reprieve.system.paths import shown

_RACY = 2.0  # A row that was written so lately may change again and keep its time.
_PATIENCE = 10 * words.MINUTE
_UPDATE = "Look for a newer release of Reprieve."


def refresh(root: Path, folder: Path, is_thorough: bool, erased: NotToExtract) -> Extracted:
    """Unless it `is_thorough`, sessions that have had no prompt for a day are not looked into."""
    done = Extracted([], {}, {})
    try:
        # A variable may have named a database to another process.
        known = {each.name for each in folder.glob("sessions/*")}
        names = {*known, *filter(layout.is_database, os.listdir(root))}
        for name in sorted(names):
            _refresh_one(root / name, folder, is_thorough, erased, done)
    except OSError as error:
        done.failures[""] = (
            f"{shown(root)} cannot be read: {explain(error)}. Check its permissions."
        )
        return done
    if not names and (root / "storage" / "session").is_dir():
        done.doubts["storage"] = (
            "It holds the sessions of an early OpenCode, which are not archived. "
            "Update OpenCode and start it, so that it moves them into its database."
        )
    return done


def _refresh_one(
    database: Path, folder: Path, is_thorough: bool, erased: NotToExtract, done: Extracted
) -> None:
    notes, name = folder / "notes" / database.name, database.name
    try:
        look = _read_note(notes / "look")
        is_thorough |= look.get("erased") != erased.state
        is_whole = (len(_listed(folder, name)), erased.state) == (
            look.get("sessions"),
            look.get("erased"),
        )
        if not (is_whole and look.get("thorough" if is_thorough else "any") == stamp_of(database)):
            disk.make_folder(notes)
            with locks.in_turn(folder / "lock", _PATIENCE):
                look = _look(database, folder, is_thorough, erased, done.changed)
        if tables := look.get("unknown"):
            names = words.listed([f"“{table}”" for table in tables])
            done.doubts[name] = (
                f"It keeps part of its sessions in {names}, which Reprieve does not know, "
                f"so some of their text may not be archived or restored. {_UPDATE}"
            )
    except UnknownSchemaError as error:
        done.failures[name] = (
            f"{shown(database)} is in a form that Reprieve does not know: {error}. "
            f"OpenCode's sessions are not being archived. {_UPDATE}"
        )
    except sqlite3.Error as error:
        done.failures[name] = (
            f"{shown(database)} cannot be read: {error}. Check its permissions, and whether "
            "OpenCode itself still opens it."
        )
    except OSError as error:
        done.failures[name] = (
            f"The sessions in {shown(database)} cannot be written out to {shown(folder)}: "
            f"{explain(error)}. Check the room and the permissions there."
        )


def _look(
    database: Path, folder: Path, is_thorough: bool, erased: NotToExtract, changed: list[str]
) -> Json:
    name, began, stamp = database.name, time.time(), stamp_of(database)
    notes, gone = folder / "notes" / name, _listed(folder, name)
    look: Json = _read_note(notes / "look") | {"sessions": 0, "unknown": []}
    since = 0 if is_thorough else (min(look.get("time", 0), began) - words.DAY) * 1000
    with snapshot(database) if stamp else contextlib.nullcontext() as tables:
        for row in tables.sessions() if tables else ():
            if not layout.ID.fullmatch(id := text_at(row, "id")):
                raise UnknownSchemaError("a session has an id of another kind")
            is_idle = isinstance(row["time_updated"], int) and row["time_updated"] < since
            extract = _Extract(
                folder / (path := layout.path_of(name, id)), notes / f"{id}.json", erased
            )
            if erased.is_erased(path):
                changed += [path] if extract.empty(row) else []
            elif tables and not (is_idle and id in gone) and extract.follow(tables, row):
                changed.append(path)
            gone.discard(id)
            look["sessions"] += 1
        look["unknown"] = tables.unknown_tables() if tables else []
    for id in gone:
        (folder / layout.path_of(name, id)).unlink()
        (notes / f"{id}.json").unlink(missing_ok=True)
        changed.append(layout.path_of(name, id))
    is_settled = all(abs(began - modified / 1e9) >= _RACY for _, modified, _ in stamp)
    look |= dict.fromkeys(["any", "thorough"] if is_thorough else ["any"], is_settled and stamp)
    (notes / "look").write_bytes(orjson.dumps(look | {"time": began, "erased": erased.state}))
    return look


class _Extract:
    """One session's file, with a note of the stamp and the digest of each thing in it."""

    def __init__(self, file: Path, note: Path, erased: NotToExtract) -> None:
        self._file, self._note, self._erased = file, note, erased
        self._held: Json = {}

    def empty(self, row: Json) -> bool:
        """Leave only what tells that the client still has it. Says whether there was more."""
        self._note.unlink(missing_ok=True)
        about = {"id": row["id"], "parent_id": row.get("parent_id"), "title": "An erased session"}
        line = to_line({"session": about})
        if self._file.exists() and self._file.read_bytes() == line:
            return False
        disk.provide_file(self._file, line)
        return True

    def follow(self, tables: SessionTables, row: Json) -> bool:
        """Add what has changed in the database. Says whether anything has."""
        note, stamps = _read_note(self._note), list(tables.stamps(row["id"]))
        is_sound = self._file.exists() and note.get("length") == self._file.stat().st_size
        before, ids = object_at(note, "messages") if is_sound else {}, {id for id, _, _ in stamps}
        # The client drops what was undone when it takes the next prompt. Any other loss begins a
        # new version, so that it is told of.
        removed = [id for id in before if id not in ids]
        if not is_sound or (removed and not (note.get("was_undone") or ids - before.keys())):
            note, before, removed = {}, {}, []
        self._held = {"rows": [], "messages": {}, "was_undone": bool(row.get("revert"))}
        self._held["erased"] = self._erased.state
        has_lost_a_secret = (
            bool(note) and note.get("erased") != self._erased.state and self._clean()
        )
        lines = self._lines(tables, row, stamps, set(note.get("rows", ())), before, removed)
        if note:
            is_changed = _append(self._file, lines) or has_lost_a_secret
        else:
            disk.provide_file(self._file, lines)
            is_changed = True
        if (held := self._held | {"length": self._file.stat().st_size}) != note:
            self._note.write_bytes(orjson.dumps(held))
        return is_changed

    def _clean(self) -> bool:
        """Put filler in place of secrets that were erased since. Says whether there were any."""
        if not (clean := self._erased.without_secrets):
            return False
        if has_any := any(clean(line) != line for line in self._written()):
            disk.replace_file(self._file, map(clean, self._written()))
        return has_any

    def _written(self) -> Iterator[bytes]:
        with self._file.open("rb") as stream:
            yield from stream

    def _line(self, record: Json) -> bytes:
        clean = self._erased.without_secrets
        return clean(to_line(record)) if clean else to_line(record)

    def _lines(
        self,
        tables: SessionTables,
        row: Json,
        stamps: list[tuple[str, int, float]],
        rows_before: set[str],
        before: Json,
        removed: list[str],
    ) -> Iterator[bytes]:
        for table, each in [("session", row), *tables.others(row["id"])]:
            self._held["rows"].append(digest := _digest(line := self._line({table: each})))
            if digest not in rows_before:
                yield line
        if removed:
            yield to_line({"removed": removed})
        now = time.time()
        is_busy = any(abs(now - changed) < words.MINUTE for _, _, changed in stamps)
        for id, parts, changed in stamps:
            stamp = "" if abs(now - changed) < _RACY else f"{parts} {changed}"
            old = new = before.get(id, ["", "", ""])
            if not stamp or stamp != old[0]:
                line = self._line(tables.message(id))
                new = [stamp, _digest(line), _digest_of_prompt(line)]
                if is_busy and new[2] and new[2] == old[2]:
                    new = ["", *old[1:]]
                elif new[1] != old[1]:
                    yield line
            self._held["messages"][id] = new


def _digest_of_prompt(line: bytes) -> str:
    """Of the parts alone: the client adds a turn's edits to its prompt, and those can wait."""
    record = parse(line) or {}
    is_prompt = text_at(record, "message", "data", "role") == "user"
    return _digest(repr(record["parts"]).encode()) if is_prompt else ""


def _digest(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=8).hexdigest()


def _append(file: Path, lines: Iterator[bytes]) -> bool:
    if not (first := next(lines, None)):
        return False
    with disk.opened(file, os.O_WRONLY | os.O_APPEND) as descriptor:
        disk.write(descriptor, first)
        for line in lines:
            disk.write(descriptor, line)
        disk.sync(descriptor)  # Before the note, which vouches for it.
    return True


def _listed(folder: Path, database: str) -> set[str]:
    return {file.stem for file in (folder / "sessions" / database).glob("*.jsonl")}


def _read_note(file: Path) -> Json:
    try:
        return parse(file.read_bytes()) or {}
    except FileNotFoundError:
        return {}
