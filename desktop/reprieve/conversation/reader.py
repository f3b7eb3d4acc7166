"""What a client provides so that its transcripts can be listed, shown, searched and copied."""

import abc
from collections.abc import Iterable, Iterator, Sequence
from typing import BinaryIO

from reprieve.conversation import lines
from reprieve.conversation.lines import MAX_LINE, Damage, Record
from reprieve.conversation.messages import GAP, Item, Message, Step, from_reprieve
from reprieve.conversation.model import SPEECH, Kind, Passage
from reprieve.conversation.order import Order
from reprieve.conversation.passages import PassageFinder
from reprieve.conversation.records import Json
from reprieve.conversation.source import Source

_NEEDING_CONTENT = SPEECH | {Kind.THINKING}


class Reader(abc.ABC):
    """Says what each record means. It has no state, so reading can start at any record.

    A record can have any shape. Only what is known to be bookkeeping may be hidden. A client whose
    transcripts are not JSON Lines overrides `records` and `record_at`.
    """

    assistant: str

    @abc.abstractmethod
    def steps(self, record: Json) -> Sequence[Step]:
        """The messages in a record, usually one. It is quick, since a summary needs little else."""

    @abc.abstractmethod
    def parse(self, step: Step) -> Iterable[Item]:
        """All that a step says."""

    def recognises(self, start: Sequence[Json]) -> bool:
        """Whether a transcript with these first records is this client's."""
        return False

    def records(
        self, stream: BinaryIO, *, start: int = 0, limit: int = MAX_LINE
    ) -> Iterator[Record | Damage]:
        """The JSON objects of a transcript, from an offset at which an earlier one ended."""
        return lines.read_records(stream, start=start, limit=limit)

    def record_at(self, stream: BinaryIO, offset: int, length: int) -> Json:
        """A record that `records` has given before."""
        return lines.record_at(stream, offset, length)

    def order(self) -> Order:
        """A new `Order`, for one transcript."""
        return Order()

    def order_for_search(self) -> Order:
        """It need only tell repeats and authors, which may be quicker."""
        return self.order()

    def for_subagents(self) -> "Reader":
        """The reader of the transcripts among a session's side files."""
        return self

    def is_conversation(self, source: Source, side_name: str) -> bool:
        """Whether a side file is a subagent's transcript, to be shown even if no call names it."""
        return side_name.startswith("subagents/")

    def is_note(self, side_name: str) -> bool:
        """Whether a side file only tells which call started a subagent."""
        return False

    def read_note(self, stream: BinaryIO, side_name: str) -> dict[str, str]:
        """The name of the subagent's file, by the id of that call."""
        return {}

    def items(self, step: Step) -> list[Item]:
        """What `parse` gives, without blank messages, and with a copy's notes told from prompts."""
        items = []
        for item in step.items or self.parse(step):
            if isinstance(item, Message) and item.kind in _NEEDING_CONTENT:
                if not item.attachments and (not item.text or item.text.isspace()):
                    continue
                if item.kind is Kind.USER and item.text.startswith(GAP):
                    item = from_reprieve(item.text)
            items.append(item)
        return items

    def read(
        self, stream: BinaryIO, start: int = 0, limit: int = MAX_LINE
    ) -> Iterator[tuple[Record | Damage, Sequence[Step]]]:
        """Each record with its steps, up to a line that is still being written."""
        for found in self.records(stream, start=start, limit=limit):
            if isinstance(found, Record):
                yield found, self.steps(found.data)
            elif not lines.is_unfinished(found):
                yield found, ()

    def passages(self, stream: BinaryIO, start: int = 0) -> Iterator[tuple[int, list[Passage]]]:
        """The text for the search index in each record, and the offset at which to read on."""
        read = ((found.end, steps) for found, steps in self.read(stream, start))
        return self.passage_finder(stream, start).find(read)

    def passage_finder(self, stream: BinaryIO, start: int) -> PassageFinder:
        """For the records from `start` on."""
        order = self.order_for_search()
        finder = PassageFinder(self.items, order)
        if recalled := min(start, order.recalled):
            for found, steps in self.read(stream):
                if found.offset >= recalled:
                    break
                finder.take(steps)
        return finder
