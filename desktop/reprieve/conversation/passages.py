"""What the search index takes from a step."""

import re
from collections.abc import Iterable, Iterator

from reprieve.conversation.messages import Item, Step, ToolCall, ToolOutput
from reprieve.conversation.model import Kind, Passage, Style, Voice
from reprieve.conversation.records import strings

_LINE_NUMBER = re.compile(r"\n *\d+[→\t]")
_NUMBERED = re.compile(r"(?m)^ *\d+[→\t].*\n *\d+[→\t]")
_VOICES = {
    Kind.USER: Voice.USER,
    Kind.COMMAND: Voice.USER,
    Kind.ASSISTANT: Voice.ASSISTANT,
    Kind.COMPACTION: Voice.ASSISTANT,
    Kind.THINKING: Voice.THINKING,
    Kind.NOTICE: Voice.TOOL_OUTPUT,
}


def passages(step: Step, items: Iterable[Item]) -> Iterator[Passage]:
    for item in items:
        voice: Voice | None
        if isinstance(item, ToolCall):
            voice, text = Voice.TOOL_CALL, "\n".join(strings([item.name, item.arguments]))
        elif isinstance(item, ToolOutput):
            # A hit in the file with the whole output lands on the message that names the file.
            text = f"{item.text}\n{item.whole}" if item.whole else item.text
            voice, text = Voice.TOOL_OUTPUT, _unnumbered(text)
        elif item.style is Style.OUTPUT:
            voice, text = Voice.TOOL_OUTPUT, item.text.strip()
        elif item.kind is Kind.USER and step.is_subagent:  # The assistant's words to its subagent.
            voice, text = Voice.TOOL_CALL, item.text.strip()
        else:
            text = item.copied if item.kind is Kind.COMMAND else item.text or item.detail
            voice, text = _VOICES.get(item.kind), text.strip()
        if voice and text:
            yield Passage(voice, text, step.id, step.time)


def _unnumbered(text: str) -> str:
    """A file that was read, without the line numbers that would break up its phrases."""
    return _LINE_NUMBER.sub("\n", f"\n{text}").lstrip() if _NUMBERED.search(text, 0, 400) else text
