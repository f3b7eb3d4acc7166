"""A client's part in lean and mended copies: it lays a conversation out, and writes one down.

What to keep is chosen elsewhere, in the same way for every client.
"""

import enum
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from reprieve.conversation.messages import GAP as GAP
from reprieve.conversation.messages import Attachment, Step, ToolCall
from reprieve.conversation.source import Source

STUB = "[Left out of this copy]"
"""Stands for the output of a tool call that is kept as a stub."""
LEFT_OUT = "Left out"
"""The title of the marker that a reader makes of it."""
NO_IMAGE = "[An image was left out of this copy]"

# On the cautious side for English, and near the mark for code and for other scripts.
_BYTES_PER_TOKEN = 3.5
_TOKENS_PER_MESSAGE = 4
TOKENS_PER_IMAGE = 1600


STUB_INPUT = 200
TOKENS_PER_STUB = 90


def estimate(*texts: str | bytes) -> int:
    """The tokens that one message with these texts takes."""
    length = sum(len(text.encode() if isinstance(text, str) else text) for text in texts)
    return int(length / _BYTES_PER_TOKEN) + _TOKENS_PER_MESSAGE


def gap_detail(text: str) -> str:
    return text.removeprefix(GAP).rstrip(".]")


def abridged(arguments: dict[str, Any]) -> dict[str, Any]:
    """The input of a stub."""
    kept, room = {}, STUB_INPUT
    for name, value in arguments.items():
        if isinstance(value, str) and (room := room - len(name)) > 0:
            kept[name] = value if len(value) <= room else value[:room] + "…"
            room -= len(value)
    return kept


class Sort(enum.Enum):
    PROMPT = enum.auto()  # What the user said. It begins a turn.
    REPLY = enum.auto()  # What the assistant said.
    NOTICE = enum.auto()  # The client's word that a reply answers, such as the end of a task.
    SUMMARY = enum.auto()  # Of a compaction.
    TOOL = enum.auto()  # A call together with its output.


class Piece(NamedTuple):
    """Something that a copy can hold. It has no text, so that any transcript fits in memory."""

    sort: Sort
    message: str
    """As in the reader's `Origin.message`. Stars name it."""
    tokens: int
    """By `estimate`, without its images."""
    place: Any
    """How the client finds it again."""
    fingerprint: int = 0
    """The `hash` of its words, which must be the same when a copy of it is laid out."""
    images: int = 0
    reads: str = ""
    """The file whose content a successful tool call returned."""
    is_excerpt: bool = False
    """Whether that was only part of the file."""


class Kept(NamedTuple):
    piece: Piece
    as_stub: bool = False
    """A tool call with `STUB` for its output, and about `STUB_INPUT` characters of its input."""
    with_images: bool = False
    """If not, `NO_IMAGE` stands for each, and does not count in the fingerprint."""


class Line(NamedTuple):
    """One thing for a copy to say."""

    sort: Sort
    step: Step
    """With its time and model filled in. For the mark of a gap, a neighbour without its id."""
    text: str
    """For a tool call, its output."""
    attachments: Sequence[Attachment] = ()
    call: ToolCall | None = None
    answer: Step | None = None
    """The step that holds the call's output."""
    failed: bool = False


class Label(NamedTuple):
    """What makes a copy a session of its own."""

    session: str
    title: str
    """If empty, it keeps the original's."""


class Thread(Protocol):
    """One branch of a conversation from its very start, across compactions and damage."""

    @property
    def pieces(self) -> Sequence[Piece]:
        """In the order in which they were said. Thinking and bookkeeping are not among them."""

    @property
    def context(self) -> int:
        """By `estimate`, all that a resume of this branch would send, so nothing compacted."""

    @property
    def faults(self) -> Sequence[str]:
        """Such as a broken chain or an unpaired tool call. A copy with any is not handed over."""

    def write(self, kept: Iterable[Kept | str], label: Label) -> Iterator[bytes]:
        """A transcript that the client lists and resumes. A string is a prompt that marks a gap."""


class Mending(Protocol):
    @property
    def fixes(self) -> Sequence[str]:
        """What `write` puts right, a sentence each. Empty if there is nothing to mend."""

    def write(self, label: Label) -> Iterator[bytes]:
        """A transcript with every message, tool calls too, all of which the client can reach."""


class Copier(Protocol):
    def thread(self, source: Source, until: str = "") -> Thread:
        """The live branch, or the one that ends with the message `until`.

        Raises `LookupError` if there is no such message.
        """

    def mend(self, versions: Sequence[Source]) -> Mending:
        """Versions come oldest first. Each may hold only part of the conversation."""
