"""How much a client resumes of a transcript that is a tree. It stops at a missing parent."""

from typing import BinaryIO, ClassVar

from reprieve.clients.summary import Facts
from reprieve.clients.types import Summary, digest
from reprieve.conversation.lines import Record
from reprieve.conversation.messages import Step
from reprieve.conversation.reader import Reader
from reprieve.conversation.records import text_at


class TreeFacts(Facts):
    reader: ClassVar[Reader]
    parent_field: ClassVar[str]

    def __init__(self, path: str, earlier: Summary) -> None:
        super().__init__(path, earlier)
        # The last record and its parent, since a title may be written beside the conversation.
        self._links = set(earlier.tail.split())
        self._tail, self._is_in_doubt = earlier.tail, bool(earlier.stranded)

    def note(self, record: Record, step: Step) -> None:
        parent = text_at(step.data, self.parent_field)
        if parent and parent not in self._links and digest(parent) not in self.messages:
            self._is_in_doubt = True
        if not step.identity:
            self._links.add(step.id)
        self._tail = f"{step.id} {parent}"

    def finish(self, summary: Summary, stream: BinaryIO) -> Summary:
        stranded, reached = self._reach(stream) if self._is_in_doubt else (0, 0)
        folders = [summary.project] if summary.project else []
        return summary._replace(
            tail=self._tail, stranded=stranded, reached=reached, folders=folders
        )

    def _reach(self, stream: BinaryIO) -> tuple[int, int]:
        """The messages that a resume should send: those before the last gap, and those after."""
        order, messages = self.reader.order(), set()
        for _, steps in self.reader.read(stream):
            for step in steps:
                number = order.add(step, [])
                if step.identity:
                    messages.add(number)
        history = order.history()
        gap = max((number for number in history.live if number in history.gaps), default=0)
        sent = [n for n in history.live if n in messages and n not in history.forgotten]
        stranded = sum(number < gap for number in sent)
        return stranded, len(sent) - stranded if stranded else 0
