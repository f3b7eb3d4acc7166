"""How messages, tool calls and their output are shown."""

import os.path
import sys
from collections.abc import Iterable

from reprieve.conversation import calls
from reprieve.conversation.messages import Attachment, Item, Message, ToolCall, ToolOutput
from reprieve.conversation.model import BY_THE_MODEL, Entry, Kind, Origin, Part, Style, parts_of

_IN_MARKDOWN = frozenset({Kind.ASSISTANT, Kind.THINKING, Kind.COMPACTION})


class EntryMaker:
    """Gives the entries of one step what they share."""

    def __init__(self, origin: Origin, time: float | None, model: str, names: dict[Kind, str]):
        self._origins, self._time, self._model, self._names = (origin,), time, model, names

    def entry(self, key: str, item: Item) -> Entry:
        """For an output, this stands in until its call is found."""
        if isinstance(item, Message):
            kind, title, detail = item.kind, self._names.get(item.kind, item.label), item.detail
            parts = _parts(item)
        elif isinstance(item, ToolCall):
            kind, title = Kind.TOOL, item.label or item.name or "Tool"
            detail, parts = calls.gist(item), tuple(calls.parts(item))
        else:
            kind, title, detail = Kind.TOOL, "Tool output", "its call is missing"
            has_text = item.text or item.whole
            parts = (Part.of(Style.OUTPUT, item.text, whole=item.whole),) if has_text else ()
            parts += _attached(item.attachments)
        model = self._model if kind in BY_THE_MODEL else ""
        failed = not isinstance(item, ToolCall) and item.failed
        title = sys.intern(title)  # They are few, and repeated in every record.
        return Entry(key, kind, title, detail, parts, self._origins, self._time, model, failed)


def _parts(message: Message) -> tuple[Part, ...]:
    style = message.style or (Style.MARKDOWN if message.kind in _IN_MARKDOWN else Style.TEXT)
    text = message.text.strip() if style is Style.TEXT else message.text
    language = "bash" if style is Style.CODE else ""
    parts = parts_of(style, text, language)
    return _attached(message.attachments) + parts if message.attachments else parts


def _attached(attachments: Iterable[Attachment]) -> tuple[Part, ...]:
    return tuple(map(_attachment, attachments))


def _attachment(attachment: Attachment) -> Part:
    if not attachment.media_type.startswith("image/"):
        return Part.of(Style.REMARK, f"Attached: {attachment.name or 'a document'}")
    if not attachment.data:
        return Part.of(Style.REMARK, "An image that is not stored in the transcript.")
    return Part.of(Style.IMAGE, attachment.data, attachment.media_type)


def answered(call: Entry, stand_in: Entry, output: ToolOutput) -> Entry:
    """A call's entry together with the entry of its output."""
    asked, given = call.parts, list(stand_in.parts)
    if output.patch and asked and asked[0].style is Style.DIFF:
        asked = (Part.of(Style.DIFF, output.patch), *asked[1:])
    if output.text and not output.failed:
        if call.title in calls.AGENTS:
            given[0] = given[0]._replace(style=Style.MARKDOWN)
        elif call.title == "Read":
            _, language = os.path.splitext(call.detail)
            given[0] = given[0]._replace(style=Style.CODE, language=language)
    return call._replace(
        parts=(*asked, *given),
        origins=merged(call.origins, stand_in.origins),
        failed=output.failed,
    )


def merged(these: tuple[Origin, ...], those: tuple[Origin, ...]) -> tuple[Origin, ...]:
    return tuple(dict.fromkeys(these + those))
