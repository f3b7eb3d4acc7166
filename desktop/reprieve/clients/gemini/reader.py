"""What each record of a Gemini CLI transcript says."""

from collections.abc import Iterable, Iterator, Sequence
from typing import BinaryIO

from reprieve.clients.gemini import records, speech
from reprieve.clients.gemini.order import GeminiOrder
from reprieve.conversation.lines import MAX_LINE, Damage, Record
from reprieve.conversation.messages import Item, Message, Rank, Step, Title, bookkeeping, unknown
from reprieve.conversation.model import Kind
from reprieve.conversation.reader import Reader
from reprieve.conversation.records import Json, moment, text_at

_BOOKKEEPING = {"$set", "$patch", "$rewindTo", "projectHash"}
_SETTINGS = {"sessionId", "projectHash", "startTime", "lastUpdated", "kind", "directories"}
_SETTINGS |= {"messages", "summary", "memoryScratchpad"}


class GeminiReader(Reader):
    assistant = "Gemini"

    def steps(self, record: Json) -> Sequence[Step]:
        """One for each message. A header or a change follows them, as a step without an id."""
        steps = [_step(message) for message in records.messages_in(record)]
        if "id" in record and steps:
            return steps
        name = text_at(records.settings_in(record), "summary")
        title = Title(name, Rank.NAMED) if name else None
        return [*steps, Step(record, "", moment(record), title=title)]

    def parse(self, step: Step) -> Iterable[Item]:
        record = step.data
        if step.id:
            return speech.items_in(record)
        name = text_at(record, "type") or next(iter(record), "record")
        is_known = not record or record.keys() & _BOOKKEEPING
        if not is_known:
            return [unknown(name, record)]
        other = unknown("Unknown setting", records.settings_in(record), _SETTINGS)
        return [other if other.text else bookkeeping(name)]

    def recognises(self, start: Sequence[Json]) -> bool:
        return any({"projectHash", "is_one_object"} & record.keys() for record in start)

    def records(
        self, stream: BinaryIO, *, start: int = 0, limit: int = MAX_LINE
    ) -> Iterator[Record | Damage]:
        return records.records(stream, start=start, limit=limit)

    def order(self) -> GeminiOrder:
        return GeminiOrder()


def _step(message: Json) -> Step:
    id, time = message["id"], moment(message)
    if message.get("type") == "gemini":
        return Step(message, id, time, id, text_at(message, "model"))
    items = list(speech.items_in(message))
    prompts = (i for i in items if isinstance(i, Message) and i.kind is Kind.USER)
    is_sent = not speech.is_dropped("".join(records.texts_in(message.get("content"))))
    is_message = is_sent and any(prompt.text or prompt.attachments for prompt in prompts)
    return Step(message, id, time, id if is_message else "", items=items)
