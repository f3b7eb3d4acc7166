"""The values of which a lean or mended copy is made."""

import enum
from collections.abc import Sequence
from typing import NamedTuple

from reprieve.conversation.messages import Attachment, Message, Step, ToolCall

STUB = "[Left out of this copy]"
"""Stands for the output of a tool call that is kept as a stub."""
NO_IMAGE = "[An image was left out of this copy]"

# On the cautious side for English, and near the mark for code and for other scripts.
_BYTES_PER_TOKEN = 3.5
_TOKENS_PER_MESSAGE = 4
TOKENS_PER_IMAGE = 1600
STUB_INPUT = 200
TOKENS_PER_STUB = 90


def estimate(text: str) -> int:
    """The tokens that a message with this text takes."""
    length = len(text) if text.isascii() else len(text.encode())
    return int(length / _BYTES_PER_TOKEN) + _TOKENS_PER_MESSAGE


class Sort(enum.IntEnum):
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
    place: int
    """How its thread finds it again."""
    fingerprint: int = 0
    """The `hash` of its words, which must be the same when a copy of it is laid out."""
    images: int = 0
    reads: str = ""
    """The file whose content a successful tool call returned."""
    is_excerpt: bool = False
    """Whether that was only part of the file."""
    time: int = 0
    """When it was said, or 0 if the transcript does not tell."""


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
    message: Message | None = None
    """As it was read, without the framing that its own client needs."""


class Label(NamedTuple):
    """What makes a copy a session of its own."""

    session: str
    title: str
    project: str = ""
    """The folder in which it goes on, if that is not the original's."""
