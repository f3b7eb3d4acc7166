"""The values in which a web service describes the export of a user's data."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from reprieve.conversation.records import Json


class ExportedMessage(NamedTuple):
    id: str
    """Empty if it has none."""
    parent: str | None
    """Empty at a root. None if it simply follows the one before."""
    time: float | None
    data: object


class ExportedChat(NamedTuple):
    id: str
    about: Json
    """All of the conversation but its messages."""
    messages: Sequence[ExportedMessage]
    current: str
    """The message that the service showed last, if the export tells."""


class LibraryFile(NamedTuple):
    """A file that names its conversation, where no message need name the file."""

    id: str
    chat: str
    message: str
    data: Json


class ExportedText(NamedTuple):
    path: Sequence[str]
    """The names of its folders and its own, within its project or else within the account."""
    text: str
    time: float | None = None
    project: str = ""
    """Its id."""
    project_name: str = ""


class Download(NamedTuple):
    """A part of an export that only the user can fetch."""

    name: str
    link: str


class DataExport(NamedTuple):
    """How to take a service's export apart. Its JSON files are read one object at a time."""

    chat_sign: re.Pattern[bytes]
    """What the text of a conversation holds, and no other service's."""
    chat: Callable[[Json], ExportedChat]
    """Raises `ValueError`, with what is wrong."""
    updated: Callable[[Json], float | None]
    """When a conversation was last changed, by its `ExportedChat.about`."""
    file_ids: Callable[[object], Iterable[str]]
    """The files that a message names, by its `ExportedMessage.data`."""
    file_id: Callable[[str], str]
    """The id that a file would have, by its path in the export. Empty if none."""
    other_sign: re.Pattern[bytes]
    """What each file holds whose objects are for the functions below."""
    memory: Callable[[Json], Iterable[ExportedText]] = lambda data: ()
    downloads: Callable[[Json], Iterable[Download]] = lambda data: ()
    library_file: Callable[[Json], LibraryFile | None] = lambda data: None
