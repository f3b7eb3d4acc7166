"""Codex CLI's files, and where they go. A rollout keeps its name when moved or compressed."""

import os
import posixpath
import re
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from reprieve.clients.allow_list import AllowList
from reprieve.clients.codex.records import header_in
from reprieve.clients.types import UUID, FileRole, Move, Role
from reprieve.conversation.lines import parse, skip_bom, to_line
from reprieve.conversation.records import Json, text_at
from reprieve.system.paths import inside

INSTRUCTIONS = ("AGENTS.md", "AGENTS.override.md")
PROMPTS, TITLES, SHELVED = "history.jsonl", "session_index.jsonl", "archived_sessions"
_MEMORY = (*INSTRUCTIONS, "memories", "memories_v2", "prompts")
ALLOWED = AllowList(*_MEMORY, "sessions", SHELVED, PROMPTS, TITLES, "generated_images")
SECRETS = frozenset({"auth.json", ".credentials.json", "config.toml", ".env", "shell_snapshots"})

_ROLLOUT = re.compile(r"rollout-(?:(\d{4})-(\d\d)-(\d\d))?.*\.jsonl(\.zst)?", re.IGNORECASE)


def is_memory(path: str) -> bool:
    top, _, _ = path.partition("/")
    return top in _MEMORY


def folder_of(path: str) -> str:
    """Generated memory draws on every project, so it is like a project that holds them all."""
    return "memories" if path.startswith("memories") else ""


def role(path: str) -> FileRole | None:
    match path.split("/"):
        case ["history.jsonl" | "session_index.jsonl"]:
            return FileRole(Role.HISTORY_FILE, "")
        case ["sessions" | "archived_sessions", *_, name] if _ROLLOUT.fullmatch(name):
            return FileRole(Role.TRANSCRIPT, "", name=["", *UUID.findall(name)][-1])
        case ["generated_images", thread, _, *_] if UUID.fullmatch(thread):
            return FileRole(Role.SIDE_FILE, thread)
    return None


def thread_of(path: str) -> str:
    name = posixpath.basename(path)
    stem, _, _ = name.partition(".")
    return found[0] if (found := UUID.search(name)) else stem


def side_name(path: str) -> str:
    is_rollout = _ROLLOUT.fullmatch(posixpath.basename(path))
    return f"subagents/{thread_of(path)}.jsonl" if is_rollout else ""


def transcript_path(move: Move, path: str) -> str:
    """Under its old id it must have its old path, which the client's database may remember."""
    if move.new_session == move.session:
        return path.removesuffix(".zst")
    return _usual(f"rollout-{time.strftime('%Y-%m-%dT%H-%M-%S')}-{move.new_session}.jsonl")


def side_path(move: Move, path: str, transcript: str) -> str:
    there = (other for other in _spellings(path) if os.path.lexists(inside(move.root, other)))
    return next(there, path)


def is_taken(root: Path, path: str) -> bool:
    return any(os.path.lexists(inside(root, other)) for other in _spellings(path))


def put_back(move: Move, stream: BinaryIO, path: str) -> Iterator[bytes]:
    """Under a new id it is like a fork, and still builds on the same ancestors."""
    skip_bom(stream)
    # Forks count the bytes of their ancestors, and the client never writes a CR.
    lines = (line[:-2] + b"\n" if line.endswith(b"\r\n") else line for line in stream)
    if move.new_session == move.session:
        yield from lines
        return
    old, new = (b'_id":"%s"' % id.encode() for id in (move.session, move.new_session))
    first = next(lines, b"")
    if (record := parse(first)) and (header := header_in(record)):
        header |= dict.fromkeys(header.keys() & {"id", "session_id"}, move.new_session)
        first = to_line(record)
    yield first
    yield from (line.replace(old, new) for line in lines)


def locate(parts: Sequence[str], start: Sequence[Json]) -> str:
    first, name = start[0] if start else {}, parts[-1]
    if {"session_id", "ts", "text"} <= first.keys():
        return PROMPTS
    if {"id", "thread_name"} <= first.keys():
        return TITLES
    if not UUID.fullmatch(thread := text_at(header := header_in(first), "id")):
        return ""
    if not _ROLLOUT.fullmatch(name) or thread not in name:
        name = f"rollout-{text_at(header, 'timestamp')[:19].replace(':', '-')}-{thread}.jsonl"
    return f"{SHELVED}/{name}" if SHELVED in parts[-2:] else _usual(name)


def _usual(name: str) -> str:
    day = filter(None, found.group(1, 2, 3)) if (found := _ROLLOUT.fullmatch(name)) else ()
    return "/".join(["sessions", *day, name])


def _spellings(path: str) -> list[str]:
    if not _ROLLOUT.fullmatch(name := posixpath.basename(path).removesuffix(".zst")):
        return [path]
    places = path.removesuffix(".zst"), _usual(name), f"{SHELVED}/{name}"
    return [plain + ending for plain in places for ending in ("", ".zst")]
