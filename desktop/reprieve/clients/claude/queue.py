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


class Queue:
    """It notes its findings in the order."""

    def __init__(self, order: Order) -> None:
        self._order = order
        self._pending: dict[int, str] = {}  # The words of each that a record may yet repeat.
        self._length = 0
        self._typed_at = 0.0

    def take(self, number: int, step: Step, items: Sequence[Item]) -> None:
        if step.id.startswith(QUEUED):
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
                self._pending.clear()
        elif self._pending and (told := _words(items)):
            # Several prompts may be delivered as one, and the same words may have been typed twice.
            for queued, words in list(self._pending.items()):
                if words and words in told:
                    told = told.replace(words, "\n", 1)
                    self._order.repeats[queued] = number
                    del self._pending[queued]

    def _leave(self, operation: str, step: Step) -> None:
        leaving = 1
        if operation.startswith("pop") or step.data.get("reason") == "pulled_back":
            latest = list(reversed(self._pending))
            if words := text_at(step.data, "content").strip():
                latest = [n for n in latest if self._pending[n] == f"\n{words}\n"] or latest
            elif operation == "popAll":
                leaving = self._length
            for number in latest[:leaving]:
                self._order.branches[number] = Branch(number, _NOT_SENT)
                del self._pending[number]
        self._length = max(0, self._length - leaving)


def _words(items: Sequence[Item]) -> str:
    """Between line breaks, so that only whole lines match. A shell command is queued bare."""
    said = (i for i in items if isinstance(i, Message) and i.kind is not Kind.BOOKKEEPING)
    text = "\n".join((message.copied or message.text).strip().removeprefix("!") for message in said)
    return f"\n{text}\n" if text else ""
