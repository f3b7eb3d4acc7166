"""What the search index takes from a step."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from reprieve.conversation.messages import Item, Step, ToolCall, ToolOutput
from reprieve.conversation.model import Kind, Passage, Style, Voice
from reprieve.conversation.order import INSTRUCTIONS, Order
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
# A later record can tell that an earlier one was a repeat, or not the user's. So the passages of
# this many bytes of a transcript are held back.
_HELD = 8 * 2**20


class _Held(NamedTuple):
    end: int
    passages: list[tuple[int, Passage]]  # Each with the number of its step.


class PassageFinder:
    """Asks the `Order`, as the viewer does, so that both have the same words and speakers."""

    def __init__(self, items: Callable[[Step], list[Item]], order: Order) -> None:
        self._items, self._order = items, order
        self._held = deque[_Held]()
        self._seen: set[int] = set()

    def find(
        self, records: Iterable[tuple[int, Iterable[Step]]]
    ) -> Iterator[tuple[int, list[Passage]]]:
        """Each record comes and goes with the offset of its end."""
        held = self._held
        try:
            for end, steps in records:
                held.append(_Held(end, self.take(steps)))
                while end - held[0].end > _HELD:
                    yield self._release()
        except Exception:  # A damaged file is indexed up to its damage.
            yield from (self._release() for _ in range(len(held)))
            raise
        yield from (self._release() for _ in range(len(held)))

    def take(self, steps: Iterable[Step]) -> list[tuple[int, Passage]]:
        passages = []
        for step in steps:
            items = self._items(step)
            if (number := self._order.add(step, items)) is None:
                continue
            for item in items:
                voice, text = _searchable(item, step)
                if voice and text and self._is_new(number, voice, text):
                    passages.append((number, Passage(voice, text, step.id, step.time)))
        return passages

    def _is_new(self, number: int, voice: Voice, text: str) -> bool:
        """A step that replaces another mostly says the same again."""
        if not self._order.replaces_steps:
            return True
        is_new = (mark := hash((number, voice, text))) not in self._seen
        self._seen.add(mark)
        return is_new

    def _release(self) -> tuple[int, list[Passage]]:
        order, (end, numbered), passages = self._order, self._held.popleft(), []
        for number, passage in numbered:
            if number in order.repeats:
                continue
            if passage.voice is not Voice.USER or not (author := order.authors.get(number)):
                passages.append(passage)
            elif voice := Voice.TOOL_CALL if author == INSTRUCTIONS else _VOICES.get(author.kind):
                passages.append(passage._replace(voice=voice))
        return end, passages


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
    if item.kind is Kind.COMMAND and item.copied.startswith(item.label):  # It was typed by name.
        return Voice.USER, item.copied
    return _VOICES.get(item.kind), (item.text or item.detail).strip()


def _unnumbered(text: str) -> str:
    """A file that was read, without the line numbers that would break up its phrases."""
    return _LINE_NUMBER.sub("\n", f"\n{text}").lstrip() if _NUMBERED.search(text, 0, 400) else text
