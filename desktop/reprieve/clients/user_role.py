"""For clients whose copies say all but replies and tool calls in the user's role."""

import re

from reprieve.conversation.copies.types import NO_IMAGE, Line, Sort
from reprieve.conversation.messages import GAP, Attachment, Message, note
from reprieve.conversation.model import Kind

_SUMMARY = "Earlier messages were compacted into this summary:\n\n<summary>\n{}\n</summary>"
_IS_SUMMARY = re.compile(_SUMMARY.format("(?P<text>.*)"), re.DOTALL)


def written(line: Line) -> str:
    """Its text, framed so that it is not taken for the user's words unless it is."""
    if line.sort is Sort.SUMMARY:
        return _SUMMARY.format(line.text)
    if line.sort is Sort.NOTICE and not line.text.startswith(GAP):
        return note("Shown to the assistant", line.text)
    absent = (NO_IMAGE for attachment in line.attachments if not attachment.data)
    return "\n\n".join(filter(None, [line.text, *absent]))


def read(text: str, attachments: list[Attachment]) -> Message:
    if found := _IS_SUMMARY.fullmatch(text):
        return compaction(found["text"])
    return Message(Kind.USER, text, attachments=attachments)


def compaction(summary: str) -> Message:
    return Message(Kind.COMPACTION, summary, "Compacted")
