"""What the search index takes from a step."""

import re
from collections.abc import Callable, Iterable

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


class PassageFinder:
    """Takes the steps of one transcript in order, since clients write many messages twice."""

    def __init__(self, items: Callable[[Step], Iterable[Item]]) -> None:
        self._items = items
        self._last_speech = ""

    def find(self, steps: Iterable[Step]) -> list[Passage]:
        passages = []
        for step in steps:
            for item in self._items(step):
                voice, text = _searchable(item, step)
                if voice is Voice.USER or voice is Voice.ASSISTANT:
                    earlier, self._last_speech = self._last_speech, f"{voice} {text}"
                    if earlier == self._last_speech:
                        continue
                if voice and text:
                    passages.append(Passage(voice, text, step.id, step.time))
        return passages


def _searchable(item: Item, step: Step) -> tuple[Voice | None, str]:
    if isinstance(item, ToolCall):
        return Voice.TOOL_CALL, "\n".join(strings([item.name, item.arguments]))
    if isinstance(item, ToolOutput):
        # A hit in the file with the whole output lands on the message that names the file.
        text = f"{item.text}\n{item.whole}" if item.whole else item.text
        return Voice.TOOL_OUTPUT, _unnumbered(text)
    if item.style is Style.OUTPUT:
        return Voice.TOOL_OUTPUT, item.text.strip()
    if item.kind is Kind.USER and step.is_subagent:  # The assistant's words to its subagent.
        return Voice.TOOL_CALL, item.text.strip()
    if item.kind is Kind.COMMAND and item.label.startswith("/"):
        return Voice.USER, f"{item.label} {item.text}".strip()
    return _VOICES.get(item.kind), (item.text or item.detail).strip()


def _unnumbered(text: str) -> str:
    """A file that was read, without the line numbers that would break up its phrases."""
    return _LINE_NUMBER.sub("\n", f"\n{text}").lstrip() if _NUMBERED.search(text, 0, 400) else text
