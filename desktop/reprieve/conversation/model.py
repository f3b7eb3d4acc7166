"""A transcript as it is read, whichever client wrote it. Every value is immutable."""

import enum
from typing import NamedTuple, Self

import zstandard


class Kind(enum.StrEnum):
    USER = "user"
    ASSISTANT = "assistant"
    THINKING = "thinking"
    TOOL = "tool"
    COMMAND = "command"  # The user's order to the client, such as /compact.
    NOTICE = "notice"  # The client's word, such as an interruption, and whatever is unknown.
    MODEL = "model"
    COMPACTION = "compaction"
    BRANCH = "branch"
    DAMAGE = "damage"
    SIGHT = "sight"  # Where the model's sight ends or begins again. No transcript holds one.
    BOOKKEEPING = "bookkeeping"  # Injected text, and the client's state.


SPEECH = frozenset({Kind.USER, Kind.ASSISTANT})
BY_THE_MODEL = frozenset({Kind.ASSISTANT, Kind.THINKING, Kind.TOOL})
MARKERS = frozenset({Kind.MODEL, Kind.COMPACTION, Kind.BRANCH, Kind.DAMAGE, Kind.SIGHT})
NOT_CONVERSATION = frozenset({Kind.BOOKKEEPING, Kind.TOOL, Kind.THINKING, Kind.NOTICE})
"""What “conversation only” leaves out."""


class Style(enum.StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    CODE = "code"
    DIFF = "diff"
    OUTPUT = "output"
    IMAGE = "image"  # Its text is base64.
    REMARK = "remark"  # Reprieve's own words, such as why a part is cut short or missing.


# Most of a long session is output that stays folded, so it is held compressed.
_BULKY = frozenset({Style.CODE, Style.DIFF, Style.OUTPUT})
_WORTH_COMPRESSING = 1000


class Part(NamedTuple):
    """Held as UTF-8, because one emoji makes a `str` take four bytes for every letter."""

    style: Style
    held: bytes
    compressed: bool
    language: str  # A language's name, a file's extension, or an image's media type.
    whole: str  # The path that the transcript gives for the file of which this is a preview.

    @classmethod
    def of(cls, style: Style, text: str, language: str = "", whole: str = "") -> Self:
        utf8 = text.encode()
        if len(utf8) < _WORTH_COMPRESSING or style not in _BULKY:
            return cls(style, utf8, False, language, whole)
        # The copy drops the spare room that the compressor leaves in its result.
        return cls(style, bytes(memoryview(zstandard.compress(utf8, 1))), True, language, whole)

    @property
    def utf8(self) -> bytes:
        return zstandard.decompress(self.held) if self.compressed else self.held

    @property
    def text(self) -> str:
        return self.utf8.decode()

    def with_text(self, text: str) -> Self:
        return self._replace(held=text.encode(), compressed=False)


def parts_of(style: Style, text: str, language: str = "") -> tuple[Part, ...]:
    """One part, or none for a blank text."""
    return (Part.of(style, text, language),) if text and not text.isspace() else ()


class Origin(NamedTuple):
    """A record that an entry was made from."""

    offset: int
    length: int
    message: str = ""


class Entry(NamedTuple):
    """One thing to read: a message, a tool call with its output, or a marker."""

    key: str  # Unique, and the same after the transcript has grown.
    kind: Kind
    title: str  # The speaker, the tool's name, or what a marker says.
    detail: str = ""  # Follows the title on a folded line. Of any length.
    parts: tuple[Part, ...] = ()
    origins: tuple[Origin, ...] = ()
    time: float | None = None
    model: str = ""
    failed: bool = False
    subagent: str = ""  # The side file that holds the subagent this call started.
    branch: str = ""  # The key of the `BRANCH` marker that this lies behind.
    forgotten: bool = False  # A compaction took it out of the model's sight.


class Transcript(NamedTuple):
    title: str
    assistant: str
    entries: tuple[Entry, ...]


class Voice(enum.StrEnum):
    USER = "user"
    ASSISTANT = "assistant"
    THINKING = "thinking"
    TOOL_CALL = "tool call"
    TOOL_OUTPUT = "tool output"
    MEMORY = "memory"  # The text of a memory file, which no transcript has.


class Passage(NamedTuple):
    """Text for the search index. The viewer can land on its `message`."""

    voice: Voice
    text: str
    message: str
    time: float | None
