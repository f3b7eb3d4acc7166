"""What a client's records say, in terms that are the same for every client.

The summary, the search index, the viewer, exports and copies are all made from these values.
"""

import enum
import re
from collections.abc import Container, Sequence
from typing import NamedTuple

from reprieve.conversation.model import Kind, Style
from reprieve.conversation.records import Json, blocks, strings, text_at

GAP = "[Reprieve: "
"""Opens Reprieve's own words in a copy: the mark of a gap, or a `note`."""
GAP_END = " left out of this copy here.]"
QUEUED = "queued-"
"""Opens the id of a prompt that waited for its turn, and that a later record may repeat."""

_NOTE = re.compile(rf"{re.escape(GAP)}(?P<label>[^\]\n]+)\]\n(?P<text>.+)", re.DOTALL)


class Rank(enum.IntEnum):
    """How well a title says what a session is about."""

    NONE = 0
    VAGUE = 1  # Such as "continue", or a command to the client. The longest counts.
    PROMPT = 2  # The first counts.
    SUMMARY = 3  # From here on, the latest counts.
    NAMED = 4
    SIDE_FILE = 5
    RENAMED = 6


class Title(NamedTuple):
    text: str
    rank: int
    about: str = ""
    """The id of a message that the transcript must hold for this title to be its own."""


class Refusal(enum.StrEnum):
    """What the API refuses in a conversation. Each resume sends it again, and fails."""

    ATTACHMENT = "an image or document"
    ALL_ATTACHMENTS = "images that are too many or too large"
    EMPTY_TEXT = "an empty message"
    THINKING = "thinking that is no longer valid"
    TOOL_CALL = "half a tool call"


class Step(NamedTuple):
    """A record, or one of several messages in it, and what can be told of it at a glance."""

    data: Json
    id: str = ""
    """Stars and search hits name it."""
    time: float | None = None
    identity: str = ""
    """Tells it from other messages in any version of the transcript. Empty if it is none."""
    model: str = ""
    """The model that wrote this, and that writes on until a step names another."""
    is_subagent: bool = False
    title: Title | None = None
    refusal: Refusal | None = None
    items: Sequence["Item"] = ()
    """All that it says, if the reader had to find that out to tell the rest."""


class Attachment(NamedTuple):
    """An image or a document."""

    media_type: str
    data: str
    """In base64. Empty if the transcript does not hold it."""
    name: str = ""
    block: Json | None = None
    """The client's own form of it, if its copies need that."""
    file: str = ""
    """The side file that holds it, if the transcript does not."""


class Message(NamedTuple):
    """Something that a person, an assistant or the client said."""

    kind: Kind
    text: str = ""
    label: str = ""
    """For all but speech: the command's name, or what sort of notice this is."""
    detail: str = ""
    attachments: Sequence[Attachment] = ()
    style: Style | None = None
    """How the text is shown, if not as is usual for its kind."""
    failed: bool = False
    is_sequel: bool = False
    """Whether it completes the message before: a command's output, a compaction's summary."""
    copied: str = ""
    """What a copy says for a command or a notice. Without it, copies leave that out."""
    needs_answer: bool = False
    """Whether copies keep it only if the assistant took it up."""
    title: Title | None = None
    """The title that it offers, if that is not simply a prompt's text."""
    file: str = ""
    """The side file whose content it shows."""


class ToolCall(NamedTuple):
    id: str
    name: str
    arguments: Json
    label: str = ""
    """What the client calls the tool on screen, if not its name."""
    folder: str = ""
    """Paths inside it are shown without it."""


class ToolOutput(NamedTuple):
    call: str
    text: str
    attachments: Sequence[Attachment] = ()
    failed: bool = False
    whole: str = ""
    """The path of the file that has all of the output, if the text is only a preview."""
    patch: str = ""
    """A finer account of an edit than the call's own."""
    subagent: str = ""
    """The last part of the name of the side file that holds the subagent which the call started."""


Item = Message | ToolCall | ToolOutput


def bookkeeping(label: str, detail: str = "", text: str = "") -> Message:
    """The client's own state or additions, which the viewer shows only on request."""
    return Message(Kind.BOOKKEEPING, text, label, detail)


def left_out(detail: str, copied: str = "") -> Message:
    """Marks the place of messages that this transcript does not hold."""
    return Message(Kind.DAMAGE, "", "Left out", detail, copied=copied)


def note(label: str, text: str) -> str:
    """What a copy says in the user's role, but in Reprieve's name."""
    return f"{GAP}{label}]\n{text}"


def is_gap(prompt: str) -> bool:
    return prompt.startswith(GAP) and not _NOTE.match(prompt)


def from_reprieve(prompt: str) -> Message:
    """The note or the gap that a prompt stands for, given that it begins with `GAP`."""
    if found := _NOTE.match(prompt):
        return Message(Kind.NOTICE, found["text"], found["label"], copied=prompt)
    return left_out(prompt.removeprefix(GAP).removesuffix(GAP_END).rstrip(".]"), copied=prompt)


def shell_command(command: str, copied: str) -> Message:
    """A command that the user ran from the client's prompt."""
    title = Title(f"!{command}", Rank.VAGUE)
    return Message(
        Kind.COMMAND, command, "Shell", command, style=Style.CODE, copied=copied, title=title
    )


def command_output(text: str) -> Message:
    """What the user's last command printed."""
    return Message(Kind.COMMAND, text, "Output", style=Style.OUTPUT, is_sequel=True)


def questions(arguments: Json) -> Message:
    """What the assistant asked through a question tool, with the choices that it offered."""
    return Message(Kind.ASSISTANT, "\n\n".join(map(_question, blocks(arguments.get("questions")))))


def _question(question: Json) -> str:
    asked = text_at(question, "question") or text_at(question, "title") or text_at(question, "text")
    options = listed if isinstance(listed := question.get("options"), list) else []
    choices = (": ".join(filter(None, strings(option))) for option in options)
    return "\n".join([asked, *(f"- {choice}" for choice in choices)])


def unknown(label: str, content: Json, envelope: Container[str] = ()) -> Message:
    """A record or block of a type that the reader does not know. All of its text is shown."""
    values = [value for key, value in content.items() if key != "type" and key not in envelope]
    return Message(Kind.NOTICE, "\n".join(strings(values)), label or "Unknown record")
