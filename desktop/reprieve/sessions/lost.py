"""Sessions that were deleted before they could be archived, and what is left of them."""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, BinaryIO

from reprieve.archive import reader
from reprieve.archive.versions import Version
from reprieve.capture.sources import client_of
from reprieve.clients.types import Prompt, Summary
from reprieve.conversation.outputs import MAX_OUTPUT
from reprieve.errors import ReprieveError
from reprieve.sessions.classify import SessionFiles
from reprieve.sessions.history_files import AnyFile, HistoryFiles, source_of
from reprieve.sessions.session import Session
from reprieve.system import sharing
from reprieve.system.paths import inside
from reprieve.workspace import Workspace


def lost_session(
    files: SessionFiles, id: str, history: HistoryFiles, marks: Mapping[str, Any]
) -> Session:
    client, side_files = files.client, files.evidence
    told = history.of(client.name, id)
    # A title that the client gave says more than a first prompt.
    mentions = sorted((t.mention for t in told), key=lambda m: (bool(m.prompts), -m.prompts))
    history_files = [t.file for t in told if t.mention.prompts]
    projects = [m.project for m in mentions] + [said.project for said in files.side_summaries]
    projects += [history.project(client, file) for file in (*history_files, *side_files[:1])]
    touched = [file.found.stamp.mtime for file in side_files if not isinstance(file, Version)]
    touched += [said.last_activity for said in files.side_summaries if said.last_activity]
    last = max((m.time for m in mentions if m.time), default=max(touched, default=None))
    prompts = max((mention.prompts for mention in mentions), default=0)
    summary = Summary(
        title=next((m.title for m in mentions if m.title), "Untitled session"),
        project=next(filter(None, projects), ""),
        last_activity=last,
        activity=[(int(last), prompts or 1)] if last else [],
    )
    live = [file for file in side_files if not isinstance(file, Version)]
    stored = [file for file in side_files if isinstance(file, Version)]
    return Session(
        client,
        id,
        summary,
        0,
        (),
        live,
        (),
        stored,
        marks,
        history_files=history_files,
        prompts=prompts,
    )


def prompts(workspace: Workspace, sessions: Sequence[Session]) -> dict[str, list[Prompt]]:
    """By id, and in order. Each history file is read once."""
    ids = {session.id for session in sessions}
    found: dict[str, Counter[Prompt]] = defaultdict(Counter)
    for file in dict.fromkeys(each for session in sessions for each in session.history_files):
        told: dict[str, Counter[Prompt]] = defaultdict(Counter)
        for prompt in _read(workspace, file, ids):
            told[prompt.session][prompt] += 1
        for id, typed in told.items():
            found[id] |= typed
    return {id: sorted(found[id].elements(), key=lambda p: p.time or 0) for id in ids}


def _read(workspace: Workspace, file: AnyFile, ids: set[str]) -> list[Prompt]:
    source = source_of(file)

    def beside(name: str) -> str:
        with contextlib.suppress(OSError, ReprieveError):
            if version := workspace.ledger_index.newest(source, name):
                stream = _open(workspace, version)
            elif isinstance(file, Version):
                return ""
            else:
                stream = sharing.open_to_read(str(inside(file.source.root, name)))
            with stream:
                return stream.read(MAX_OUTPUT).decode(errors="replace")
        return ""

    client = client_of(source)
    with contextlib.suppress(OSError, ReprieveError), _open(workspace, file) as stream:
        typed = client.history.prompts(stream, ids, beside) if client and client.history else ()
        return [prompt for prompt in typed if prompt.text.strip()]
    return []  # Health tells of a file that cannot be read.


def _open(workspace: Workspace, file: AnyFile) -> BinaryIO:
    if not isinstance(file, Version):
        return sharing.open_to_read(file.found.location)
    frames = workspace.ledger_index.frames(file)
    return reader.open_version(workspace.archive, file, frames, past_damage=True)
