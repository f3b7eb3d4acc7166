"""What a client provides so that its transcripts can be listed, shown, searched and copied."""

import abc
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, BinaryIO

from reprieve.conversation.lines import MAX_LINE, Damage, Record, read_records
from reprieve.conversation.messages import GAP, Item, Message, Step
from reprieve.conversation.model import SPEECH, Kind
from reprieve.conversation.order import Order
from reprieve.conversation.records import Json
from reprieve.conversation.source import Source

if TYPE_CHECKING:
    from reprieve.conversation.model import Passage
    from reprieve.conversation.transcript import TranscriptBuilder

LEFT_OUT = "Left out"

_NEEDING_CONTENT = SPEECH | {Kind.THINKING}


class Reader(abc.ABC):
    """It has no state, since summaries and the index read on from the middle of a file.

    A record can have any shape. Only what is known to be bookkeeping may be hidden.
    """

    assistant: str

    def records(
        self, stream: BinaryIO, *, start: int = 0, limit: int = MAX_LINE
    ) -> Iterator[Record | Damage]:
        """The JSON objects of a transcript, from an offset at which an earlier one ended."""
        return read_records(stream, start=start, limit=limit)

    @abc.abstractmethod
    def steps(self, record: Json) -> Sequence[Step]:
        """Usually one. It must be quick, since a summary needs little else."""

    @abc.abstractmethod
    def parse(self, step: Step) -> Iterable[Item]:
        """All that a step says."""

    def order(self) -> Order:
        """A new one, for one transcript."""
        return Order()

    def subagent_note(self, source: Source, name: str) -> tuple[str, str] | None:
        """The id of a call and its subagent's file, if that is what this side file tells."""
        return None

    def items(self, step: Step) -> list[Item]:
        """What `parse` gives, without blank messages, and with a copy's gaps told from prompts."""
        items = []
        for item in self.parse(step):
            if isinstance(item, Message) and item.kind in _NEEDING_CONTENT:
                if not (item.attachments or item.text.strip()):
                    continue
                if item.kind is Kind.USER and item.text.startswith(GAP):
                    detail = item.text.removeprefix(GAP).rstrip(".]")
                    item = Message(Kind.DAMAGE, "", LEFT_OUT, detail, copied=item.text)
            items.append(item)
        return items

    def begin(self, source: Source) -> "TranscriptBuilder":
        from reprieve.conversation.transcript import TranscriptBuilder

        return TranscriptBuilder(source, self)

    def passages(self, record: Json) -> Iterator["Passage"]:
        from reprieve.conversation.passages import passages

        for step in self.steps(record):
            yield from passages(step, self.items(step))
