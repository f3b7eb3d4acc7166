"""The folders that a client's variables and settings name, and the one in which to start it."""

import os
from pathlib import Path

from reprieve.clients import settings_files
from reprieve.conversation.records import value_at
from reprieve.errors import ReprieveError


def from_variable(name: str) -> Path | None:
    given = os.environ.get(name)
    return Path(os.path.abspath(os.path.expanduser(given))) if given else None


def from_setting(file: Path, *keys: str) -> Path | None:
    """None for a relative path too, which is another folder in each project."""
    try:
        given = value_at(settings_files.read(file, comments=True), *keys)
    except ReprieveError:
        return None  # The client cannot use it either.
    path = os.path.expanduser(given) if isinstance(given, str) and "\0" not in given else ""
    return Path(path) if os.path.isabs(path) else None


def if_there(project: str) -> str | None:
    """The folder in which to start a client. None if the project is gone."""
    return project if os.path.isdir(project) else None
