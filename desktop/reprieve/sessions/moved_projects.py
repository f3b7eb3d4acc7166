"""Where a project of another machine is on this one."""

import os
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath

from reprieve.sessions.session import Session
from reprieve.system.paths import from_text
from reprieve.workspace.settings import Settings


def new_place(session: Session, settings: Settings) -> str:
    """By the user's own mapping, or else from the old home to this one. Empty if it has none."""
    if session.live or not session.transcripts or not session.project:
        return ""
    project = _pure(session.project)
    for old in sorted(settings.moved, key=len, reverse=True):
        if project.is_relative_to(_pure(old)):
            return _under(settings.moved[old], project.relative_to(_pure(old)))
    old_home = _pure(from_text(session.transcript().version.root)).parent
    if not os.path.isdir(session.project) and project.is_relative_to(old_home):
        guess = _under(Path.home(), project.relative_to(old_home))
        return guess if os.path.isdir(guess) else ""
    return ""


def _pure(path: str) -> PurePath:
    return PureWindowsPath(path) if PureWindowsPath(path).drive else PurePosixPath(path)


def _under(folder: Path, rest: PurePath) -> str:
    return os.path.realpath(folder.joinpath(*rest.parts))
