"""Where a copy goes: into the original's client, into another, or into a web chat."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from reprieve import advice
from reprieve.actions.copies.memory_copies import MemoryCopy, memory_copies
from reprieve.capture.sources import find_sources
from reprieve.clients import CLIENTS
from reprieve.clients.parts import Client
from reprieve.errors import ReprieveError
from reprieve.sessions.moved_projects import new_place
from reprieve.sessions.session import Session
from reprieve.system.paths import shown
from reprieve.workspace import Workspace

WEB_CHAT = "web"
"""Stands where a client's name would."""


class Target(NamedTuple):
    client: Client | None
    """None for a web chat."""
    project: str = ""
    """Empty for a copy that lies beside its original."""
    memory: Sequence[MemoryCopy] = ()
    notes: Sequence[str] = ()

    @property
    def place(self) -> str:
        folder = "your home folder" if self.project == _home() else shown(self.project)
        return self.project and f"It goes on in {folder}."


class TargetChoice(NamedTuple):
    name: str
    title: str


def target_choices(workspace: Workspace, session: Session) -> list[TargetChoice]:
    """The clients in use here, a web chat, and then the other clients."""
    in_use = {source.client for source in find_sources(workspace) if source.root.is_dir()}
    others = [client for client in _writable().values() if client is not session.client]
    return [
        *(TargetChoice(c.name, c.title) for c in others if c in in_use),
        TargetChoice(WEB_CHAT, "A web chat, by copying and pasting"),
        *(TargetChoice(c.name, f"{c.title} (not in use here)") for c in others if c not in in_use),
    ]


def find_target(workspace: Workspace, session: Session, name: str, project: str) -> Target:
    """Without a name, it is the session's own client."""
    if (name := name.strip().lower()) == WEB_CHAT:
        return Target(None)
    if not (name or session.client.transcripts.writer):
        raise ReprieveError(
            f"{session.client.title} cannot take a copy. Export this session. {advice.CARRY}"
        )
    client = _writable().get(name) if name else session.client
    if not client:
        names = ", ".join([*_writable(), WEB_CHAT])
        raise ReprieveError(f"A session cannot be carried to “{name}”. Choose one of {names}.")
    if project and not os.path.isdir(project := os.path.realpath(project)):
        raise ReprieveError(f"{shown(project)} is not a folder. Choose one that exists.")
    if client is session.client:
        return Target(client, project)
    own, notes = new_place(session, workspace.settings) or session.project, []
    if not (project or os.path.isdir(own)) and own:
        notes.append(f"Its project folder, {shown(own)}, is no longer there.")
    project = project or (os.path.realpath(own) if os.path.isdir(own) else _home())
    return Target(client, project, memory_copies(workspace, session, own, client, project), notes)


def _home() -> str:
    return os.path.realpath(Path.home())


def _writable() -> dict[str, Client]:
    """Of clients that share a name, the one whose key it is."""
    named = (client for client in CLIENTS.values() if client.key == client.name)
    return {c.name: c for c in named if c.restorer and c.transcripts.writer}
