"""What became of the prompts that were typed while the assistant worked.

Claude Code notes each as it enters its queue. One that is delivered may get a record of its own as
well, or none, and one that the user takes back into the editor is never sent.
"""

from collections.abc import Sequence

from reprieve.conversation.messages import QUEUED, Item, Message, Step
from reprieve.conversation.model import Kind
from reprieve.conversation.order import Branch, Order
from reprieve.conversation.records import text_at

_NOT_SENT = "Not sent"
_MOST_PENDING = 100  # So that a queue which never empties does not make reading slow.


class Queue(Order):
    """Tells the records that repeat others, without the links between them."""

    def __init__(self) -> None:
        super().__init__()
        self.numbers: dict[str, int] = {}  # By uuid.
        self._pending: dict[int, str] = {}  # The words of each that a record may yet repeat.
        self._passed: dict[int, str] = {}  # Those that a reply has followed since.
        self._length = 0
        self._typed_at = 0.0

    def add(self, step: Step, items: list[Item]) -> int | None:
        number, is_queued = self.count, step.id.startswith(QUEUED)
        if step.id and not is_queued and self.numbers.setdefault(step.id, number) != number:
            return None
        if is_queued:
            self._pending[number] = _words(items)
            self._length += 1
            self._typed_at = step.time or 0
            if len(self._pending) > _MOST_PENDING:
                del self._pending[next(iter(self._pending))]
        elif step.data.get("type") == "queue-operation":
            self._leave(text_at(step.data, "operation"), step)
        elif step.model:
            # A fork writes its first prompt to the queue before the history that it copies.
            is_history = step.time is not None and step.time < self._typed_at
            if not (self._length or is_history):  # From here on, the same words are another prompt.
                self._passed |= self._pending
                self._pending.clear()
        elif text_at(step.data, "attachment", "type") == "queued_command":
            # It was queued for certain, though a reply may have been written in between.
            if (rest := self._match(self._pending, _words(items))).strip():
                self._match(self._passed, rest, latest_first=True)
        elif self._pending:
            self._match(self._pending, _words(items))
        self.count += 1
        return number

    def _match(self, waiting: dict[int, str], told: str, *, latest_first: bool = False) -> str:
        """Note the prompts that a new record repeats, and return the rest of what it tells."""
        # Several prompts may be delivered as one, and the same words may have been typed twice.
        for queued in sorted(waiting, reverse=latest_first)[:_MOST_PENDING]:
            if (words := waiting[queued]) and words in told:
                told = told.replace(words, "\n", 1)
                self.repeats[queued] = self.count
                del waiting[queued]
        return told

    def _leave(self, operation: str, step: Step) -> None:
        leaving = 1
        if operation.startswith("pop") or step.data.get("reason") == "pulled_back":
            latest = list(reversed(self._pending))
            if words := text_at(step.data, "content").strip():
                latest = [n for n in latest if self._pending[n] == f"\n{words}\n"] or latest
            elif operation == "popAll":
                leaving = self._length
            for number in latest[:leaving]:
                self.branches[number] = Branch(number, _NOT_SENT)
                del self._pending[number]
        self._length = max(0, self._length - leaving)


def _words(items: Sequence[Item]) -> str:
    """Between line breaks, so that only whole lines match. A shell command is queued bare."""
    said = (i for i in items if isinstance(i, Message) and i.kind is not Kind.BOOKKEEPING)
    text = "\n".join((message.copied or message.text).strip().removeprefix("!") for message in said)
    return f"\n{text}\n" if text else ""
