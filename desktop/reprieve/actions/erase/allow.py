"""Letting an erased session or memory file be archived again, when the user asks by name."""

from collections.abc import Collection

from reprieve import words
from reprieve.archive.erasures import UNERASE
from reprieve.capture.guard import key_tag, session_tag
from reprieve.capture.scan import Scan
from reprieve.clients import CLIENTS
from reprieve.errors import ReprieveError
from reprieve.sessions.session import Session
from reprieve.sessions.survey import survey
from reprieve.system.paths import is_within
from reprieve.workspace import Workspace


def allow(workspace: Workspace, subjects: Collection[str]) -> None:
    if subjects and (erased := sorted(_erased(workspace).intersection(subjects))):
        with workspace.writing() as writer:
            writer.record([{"kind": UNERASE, "subject": subject} for subject in erased])


def allow_sessions(workspace: Workspace, ids: Collection[str]) -> None:
    erased, wanted = _erased(workspace), set()
    for given in ids:
        if not (tags := erased & tags_of(given)):
            raise ReprieveError(
                f"No erased session has the id “{words.one_line(given)}”. Give all of the id, "
                "since the archive no longer knows it."
            )
        wanted |= tags
    allow(workspace, wanted)


def _erased(workspace: Workspace) -> set[str]:
    """Also what another computer erased. It is not mirrored, even if this one has declined."""
    known = workspace.erasures(unanswered=True).known if workspace.has_archive() else []
    return {subject for erasure in known for subject in erasure.subjects}


def tags_of(given: str) -> set[str]:
    """Those that a session of this whole id may have. `client:` may come first."""
    client, _, id = given.strip().rpartition(":")
    return {session_tag(name, id) for name in ([client] if client else CLIENTS)}


def allow_memory(workspace: Workspace, path: str) -> None:
    """The erased memory files at or below a path."""
    if workspace.erasures().subjects:
        erased = Scan(workspace).erased()
        allow(workspace, [key_tag(f.key) for f in erased if is_within(f.found.location, path)])


def returned_sessions(workspace: Workspace) -> list[Session]:
    """The erased sessions that are in their clients again."""
    erased = workspace.erasures().subjects
    found = survey(workspace, Scan(workspace, with_erased=True), checks_sizes=False)
    return [session for session in found.sessions if session_tag(*session.key) in erased]
