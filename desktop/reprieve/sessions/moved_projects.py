"""Where a project of another machine is on this one."""

import os
from collections.abc import Mapping
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath

from reprieve.archive.versions import Version
from reprieve.capture.sources import client_of
from reprieve.sessions.session import Session
from reprieve.system.paths import from_text
from reprieve.workspace.settings import Settings


def new_place(session: Session, settings: Settings) -> str:
    """Empty if the session stays with the project that it has."""
    if session.live or not session.transcripts:
        return ""
    return relocated(session.project, session.transcript().version, settings)


def relocated(project: str, version: Version, settings: Settings) -> str:
    """By the user's own mapping, or else from the home of that client's file to this one."""
    if not project:
        return ""
    old, old_home = pure_path(project), home_of(version)
    if place := mapped(old, settings.moved):
        return place
    guess = "" if os.path.isdir(project) else mapped(old, {str(old_home): Path.home()})
    return guess if os.path.isdir(guess) else ""


def mapped(path: PurePath, moved: Mapping[str, Path]) -> str:
    """By the nearest folder above it that has moved. Empty if none has."""
    for old in sorted(moved, key=len, reverse=True):
        if path.is_relative_to(folder := pure_path(old)):
            return os.path.realpath(moved[old].joinpath(*path.relative_to(folder).parts))
    return ""


def pure_path(path: str) -> PurePath:
    """A full path of any system, to be taken apart and compared as that system would."""
    return PureWindowsPath(path) if PureWindowsPath(path).drive else PurePosixPath(path)


def home_of(version: Version) -> PurePath:
    """A guess at the home folder in which a client wrote this."""
    root, client = pure_path(from_text(version.root)), client_of(version.source)
    return client.layout.home_of(root) if client else root.parent


def full_path_of(version: Version) -> PurePath:
    return pure_path(from_text(version.root)) / from_text(version.path)
