"""Changing OpenCode's database, which only its own program may do."""

import contextlib
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from reprieve import words
from reprieve.clients import places
from reprieve.clients.opencode import layout
from reprieve.clients.opencode.database import SessionTables, UnknownSchemaError, snapshot
from reprieve.clients.types import Move
from reprieve.conversation.lines import Record, parse_value, read_records, to_line
from reprieve.conversation.plain import without_colours
from reprieve.conversation.records import Json, blocks, object_at, strings, text_at
from reprieve.errors import ReprieveError, explain
from reprieve.system import disk, terminal
from reprieve.system.command import Command
from reprieve.system.paths import shown

# No plugin is run, and nothing is fetched.
_QUIET = ("PURE", "DISABLE_AUTOUPDATE", "DISABLE_MODELS_FETCH", "DISABLE_DEFAULT_PLUGINS")
_AS_THEY_ARE = {"parent_id": "parentID"} | {
    n: n for n in ("id", "slug", "title", "version", "agent")
}
_IN_JSON = ("model", "permission", "revert", "metadata")


def insert(move: Move, path: str, content: Iterable[bytes], scratch: Path) -> None:
    """Import an extract, whole or not at all. A session that is there is left as it is."""
    database = layout.database_of(move.root, path)
    try:
        disk.make_folder(scratch)
        disk.make_folder(move.root)
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            with (file := Path(folder, "session.json")).open("w+b") as stream:
                stream.writelines(content)
                row, said = _latest(r.data for r in read_records(stream) if isinstance(r, Record))
            if not layout.ID.fullmatch(id := text_at(row, "id")):
                raise ReprieveError("This transcript does not say which session it is. Export it.")
            if _held(database, id) is None:
                _import(database, file, _document(database, row, said), move.project)
    except OSError as error:
        raise ReprieveError(
            f"The session could not be handed to OpenCode: {explain(error)}. Check the room and "
            f"the permissions in {shown(scratch)} and {shown(move.root)}."
        ) from error


def delete(database: Path, session: str) -> None:
    if _held(database, session) is not None:
        said = _run(database, "session", "delete", session)
        if _held(database, session) is not None:
            raise ReprieveError(f"OpenCode did not delete it: {said}. Delete it there yourself.")


def count_messages(database: Path, session: str) -> int:
    return len(_held(database, session) or ())


def _import(database: Path, file: Path, document: Json, project: str) -> None:
    id = document["info"]["id"]
    file.write_bytes(to_line(document))
    said = _run(database, "import", str(file), folder=places.if_there(project))
    wanted = {each["info"]["id"]: len(each["parts"]) for each in document["messages"]}
    if (held := _held(database, id)) == wanted:
        return
    if held is not None:
        _run(database, "session", "delete", id)
    raise ReprieveError(
        f"OpenCode did not take the session{f': {said}' if said else ''}. Update OpenCode and try "
        "again, or make a lean copy. The archive has it as before."
    )


def _latest(records: Iterable[Json]) -> tuple[Json, list[Json]]:
    """The session's row, and its messages as they last were."""
    row: Json = {}
    said: dict[str, Json] = {}
    for record in records:
        row = object_at(record, "session") or row
        if id := text_at(record, "message", "id"):
            said[id] = record
        for id in strings(record.get("removed")):
            said.pop(id, None)
    return row, list(said.values())


def _document(database: Path, row: Json, said: list[Json]) -> Json:
    """As `opencode export` writes it. The import itself fills in the project."""
    info = {
        name: row[column] for column, name in _AS_THEY_ARE.items() if row.get(column) is not None
    }
    info |= {name: value for name in _IN_JSON if (value := parse_value(text_at(row, name)))}
    info["time"] = {"created": row.get("time_created"), "updated": row.get("time_updated")}
    with _tables(database) as tables:
        usual = tables.latest_model() if tables else {}
    messages = []
    for record in said:
        owner = {"sessionID": row["id"], "messageID": record["message"]["id"]}
        about = object_at(record, "message", "data") | {"sessionID": row["id"]}
        # The client goes on with the model of the last prompt, and one from elsewhere has none.
        if usual and "model" in about and not text_at(about, "model", "modelID"):
            about["model"] = usual
        rows = blocks(record.get("parts"))
        parts = [object_at(part, "data") | owner | {"id": part.get("id")} for part in rows]
        messages.append({"info": about | {"id": owner["messageID"]}, "parts": parts})
    return {"info": info, "messages": messages}


def _held(database: Path, session: str) -> dict[str, int] | None:
    """How many parts each message has. None if there is no such session."""
    with _tables(database) as tables:
        if not (tables and any(row["id"] == session for row in tables.sessions())):
            return None
        return {id: parts for id, parts, _ in tables.stamps(session)}


@contextlib.contextmanager
def _tables(database: Path) -> Iterator[SessionTables | None]:
    try:
        with snapshot(database) if database.exists() else contextlib.nullcontext() as tables:
            yield tables
    except (sqlite3.Error, UnknownSchemaError) as error:
        raise ReprieveError(
            f"{shown(database)} cannot be read: {error}. Check whether OpenCode itself opens it."
        ) from error


def _run(database: Path, *arguments: str, folder: str | None = None) -> str:
    """Returns the end of what it said. Its status does not tell whether it did the job."""
    env = {f"OPENCODE_{name}": "1" for name in _QUIET} | dict(layout.variables(database))
    env["OPENCODE_DB"] = str(database)
    command = Command(("opencode", *arguments), folder or str(Path.home()), tuple(env.items()))
    if (said := terminal.run_unseen(command)) is None:
        raise ReprieveError(
            "Only OpenCode itself can change its sessions, and it is not installed here. "
            f"Install it from {layout.WEBSITE}, then try again."
        )
    return words.one_line(without_colours(said), 300).rstrip(".")
