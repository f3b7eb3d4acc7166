"""Which of Gemini CLI's files belong to which session, and where they go."""

import contextlib
import hashlib
import itertools
import os
import posixpath
import re
import time
from collections.abc import Sequence
from pathlib import Path

from reprieve.clients import by_project, settings_files
from reprieve.clients.allow_list import AllowList
from reprieve.clients.types import UUID, FileRole, Move, Role
from reprieve.conversation.records import Json, object_at, text_at
from reprieve.errors import ReprieveError
from reprieve.system.paths import inside

INSTRUCTIONS, MARKER, REGISTRY, PROMPTS = "GEMINI.md", ".project_root", "projects.json", "logs.json"
_IN_A_PROJECT = (
    *(MARKER, PROMPTS, "chats", "tool-outputs", "logs", "memory", "checkpoint-*.json"),
    "????????-????-????-????-????????????",
)
_MEMORY = (INSTRUCTIONS, "commands", "skills", "agents")
ALLOWED = AllowList(*_MEMORY, REGISTRY, *(f"tmp/*/{name}" for name in _IN_A_PROJECT))
SECRETS = frozenset(
    {
        "oauth_creds.json",
        "gemini-credentials.json",
        "google_accounts.json",
        "mcp-oauth-tokens.json",
        "a2a-oauth-tokens.json",
        "settings.json",
        ".env",
    }
)

_TRANSCRIPT = re.compile(r"session-.*\.json(l|l\.unreadable-\d+)?", re.IGNORECASE)
_ENDING = re.compile(r"(-[^-]*)?(\.jsonl?)(\.unreadable-\d+)?$", re.IGNORECASE)
_HASH = re.compile(r"[0-9a-f]{64}")


def is_memory(path: str) -> bool:
    return by_project.is_memory(path, "tmp", _MEMORY)


def role(path: str) -> FileRole | None:
    match path.split("/"):
        case ["projects.json"] | ["tmp", _, ".project_root" | "logs.json"]:
            return FileRole(Role.HISTORY_FILE, "")
        case ["tmp", _, "chats", name] if _TRANSCRIPT.fullmatch(name):
            return FileRole(Role.TRANSCRIPT, "")
        case ["tmp", _, "chats" | "tool-outputs", name, _, *_] if found := UUID.search(name):
            return FileRole(Role.SIDE_FILE, found[0], is_evidence=True)
        case ["tmp", _, "logs", name] | ["tmp", _, name, _, *_] if found := UUID.search(name):
            return FileRole(Role.SIDE_FILE, found[0])
    return None


def side_name(path: str) -> str:
    match path.split("/"):
        case ["tmp", _, "chats", _, *_, name]:
            return f"subagents/{name}"
        case ["tmp", _, "tool-outputs", _, *_, name]:
            return f"tool-outputs/{name}"
    return ""


def folder_of(path: str) -> str:
    return by_project.folder_of(path, "tmp")


def hashed(project: str) -> str:
    """The folder in which older releases kept a project."""
    return f"tmp/{hashlib.sha256(project.encode(errors='replace')).hexdigest()}"


def short_id(path: str) -> str:
    """The client deletes together all the files of a project that share it."""
    return (found[1] or "") if (found := _ENDING.search(posixpath.basename(path))) else ""


def projects(root: Path) -> dict[str, str]:
    """By slug."""
    found = {}
    with contextlib.suppress(ReprieveError):  # The markers say the same.
        registry = object_at(settings_files.read(root / REGISTRY), "projects")
        found = {slug: path for path, slug in registry.items() if isinstance(slug, str)}
    for marker in filter(os.path.isfile, root.glob(f"tmp/*/{MARKER}")):
        with contextlib.suppress(OSError):
            found[marker.parent.name] = marker.read_text("utf-8-sig", "replace").strip()
    return {slug: path for slug, path in found.items() if os.path.isabs(path) and "\0" not in path}


def projects_by_folder(root: Path) -> dict[str, str]:
    by_slug = {f"tmp/{slug}": project for slug, project in projects(root).items()}
    return by_slug | {hashed(project): project for project in by_slug.values()}


def overlooks(root: Path, path: str, project: str) -> bool:
    """A hash folder is copied once, and then left behind."""
    if ".unreadable-" in path:
        return True
    return bool(project) and folder_of(path) == hashed(project) and bool(_slug_of(root, project))


def transcript_path(move: Move, path: str) -> str:
    """Slugs depend on the order in which projects arrived, so they are looked up anew."""
    folder = folder_of(path)
    if os.path.isabs(move.project):
        folder = f"tmp/{_slug_of(move.root, move.project) or _new_slug(move.root, move.project)}"
    name, _, _ = posixpath.basename(path).partition(".unreadable-")
    name = name or f"session-{time.strftime('%Y-%m-%dT%H-%M', time.gmtime())}-.jsonl"
    if move.new_session != move.session:  # Copies are always in the newer format.
        name = _ENDING.sub(f"-{move.new_session[:8]}.jsonl", name)
    return f"{folder}/chats/{name}"


def side_path(move: Move, path: str, transcript: str) -> str:
    rest = path.removeprefix(folder_of(path))
    return folder_of(transcript) + rest.replace(move.session, move.new_session, 1)


def is_taken(root: Path, path: str) -> bool:
    target = inside(root, path)
    names = (found.name for found in target.parent.glob("session-*"))
    twins = (name for name in names if short_id(name) == short_id(path))
    return any(".unreadable-" not in name for name in twins)


def required_files(move: Move, transcript: str) -> dict[str, bytes]:
    """With its marker, the client adopts a folder that its registry lacks."""
    marker = {f"{folder_of(transcript)}/{MARKER}": os.fsencode(os.path.normcase(move.project))}
    return marker if os.path.isabs(move.project) else {}


def locate(parts: Sequence[str], start: Sequence[Json]) -> str:
    header = next((r for r in start if {"sessionId", "projectHash"} <= r.keys()), None)
    if not header or header.get("kind") == "subagent":
        is_near = len(parts) > 3 and parts[-3] in ("chats", "tool-outputs")
        path = "/".join(["tmp", *parts[-4:]])
        return path if is_near and UUID.search(parts[-2]) and role(path) else ""
    name, folder = parts[-1], text_at(header, "projectHash")
    if not _TRANSCRIPT.fullmatch(name):
        began = text_at(header, "startTime")[:16].replace(":", "-")
        name = f"session-{began}-{text_at(header, 'sessionId')[:8]}.json"
        name += "" if "is_one_object" in header else "l"
    if len(parts) > 2 and parts[-2] == "chats":
        return f"tmp/{parts[-3]}/chats/{name}"
    return f"tmp/{folder if _HASH.fullmatch(folder) else 'unknown'}/chats/{name}"


def _slug_of(root: Path, project: str) -> str:
    known = projects(root).items()
    same = (slug for slug, path in known if os.path.normcase(path) == os.path.normcase(project))
    return next(same, "")


def _new_slug(root: Path, project: str) -> str:
    stem = re.sub("[^a-z0-9]+", "-", os.path.basename(project).lower()).strip("-") or "project"
    slugs = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(1)))
    taken = projects(root)
    return next(slug for slug in slugs if slug not in taken)
