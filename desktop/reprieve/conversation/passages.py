"""What the search index takes from a step."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator

from reprieve.conversation.messages import Item, Step, ToolCall, ToolOutput
from reprieve.conversation.model import Kind, Passage, Style, Voice
from reprieve.conversation.order import INSTRUCTIONS, Order
from reprieve.conversation.records import strings

_LINE_NUMBER = re.compile(r"\n *+[0-9]++[→\t]")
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
_RUN = 2**16  # Handing on each record by itself would be slow.


class _Held:
    """The passages of a run of records, each with the number of its step."""

    def __init__(self, end: int) -> None:
        self.first_end = self.end = end
        self.passages: list[tuple[int, Passage]] = []


class PassageFinder:
    """Asks the `Order`, as the viewer does, so that both have the same words and speakers."""

    def __init__(self, items: Callable[[Step], list[Item]], order: Order) -> None:
        self._items, self._order = items, order
        self._held = deque[_Held]()
        self._seen: set[int] = set()

    def find(
        self, records: Iterable[tuple[int, Iterable[Step]]]
    ) -> Iterator[tuple[int, list[Passage]]]:
        """Each record comes with the offset of its end, and a run of them goes with its last."""
        held, run = self._held, _Held(0)
        try:
            for end, steps in records:
                numbered = self.take(steps)
                if not held or end - run.first_end > _RUN:
                    held.append(run := _Held(end))
                    while end - held[0].end > _HELD:
                        yield self._release()
                run.passages.extend(numbered)
                run.end = end
        except Exception:  # A damaged file is indexed up to its damage.
            yield from (self._release() for _ in range(len(held)))
            raise
        yield from (self._release() for _ in range(len(held)))

    def take(self, steps: Iterable[Step]) -> list[tuple[int, Passage]]:
        passages, may_repeat = [], self._order.replaces_steps
        for step in steps:
            items = self._items(step)
            if (number := self._order.add(step, items)) is None:
                continue
            for item in items:
                voice, text = _searchable(item, step)
                if voice and text and (not may_repeat or self._is_new(number, voice, text)):
                    passages.append((number, Passage(voice, text, step.id, step.time)))
        return passages

    def _is_new(self, number: int, voice: Voice, text: str) -> bool:
        """A step that replaces another mostly says the same again."""
        is_new = (mark := hash((number, voice, text))) not in self._seen
        self._seen.add(mark)
        return is_new

    def _release(self) -> tuple[int, list[Passage]]:
        order, run, passages = self._order, self._held.popleft(), []
        for number, passage in run.passages:
            if number in order.repeats:
                continue
            if not (author := order.authors.get(number)) or passage.voice is not Voice.USER:
                passages.append(passage)
            elif voice := Voice.TOOL_CALL if author == INSTRUCTIONS else _VOICES.get(author.kind):
                passages.append(passage._replace(voice=voice))
        return run.end, passages


def _searchable(item: Item, step: Step) -> tuple[Voice | None, str]:
    if isinstance(item, ToolCall):
        return Voice.TOOL_CALL, "\n".join(strings([item.name, item.arguments]))
    if isinstance(item, ToolOutput):
        # A hit in the file with the whole output lands on the message that names the file.
        text = f"{item.text}\n{item.whole}" if item.whole else item.text
        return Voice.TOOL_OUTPUT, _unnumbered(text)
    if item.file:
        return Voice.TOOL_OUTPUT, f"{item.detail}\n{item.file}"
    if item.style is Style.OUTPUT:
        return Voice.TOOL_OUTPUT, item.text.strip()
    if step.is_subagent and item.kind is Kind.USER:  # The assistant's words to its subagent.
        return Voice.TOOL_CALL, item.text.strip()
    if item.copied.startswith(item.label) and item.kind is Kind.COMMAND:  # It was typed by name.
        return Voice.USER, item.copied
    return _VOICES.get(item.kind), (item.text or item.detail).strip()


def _unnumbered(text: str) -> str:
    """A file that was read, without the line numbers that would break up its phrases."""
    return _LINE_NUMBER.sub("\n", f"\n{text}").lstrip() if _NUMBERED.search(text, 0, 400) else text
