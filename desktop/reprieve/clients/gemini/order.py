"""Replays a transcript. What the client removes from its context stays, marked as forgotten."""

from collections import defaultdict
from collections.abc import Container, Iterator

from reprieve.clients.gemini import records, speech
from reprieve.conversation.messages import Item, Message, Step
from reprieve.conversation.model import Kind
from reprieve.conversation.order import INSTRUCTIONS, Author, Branch, Order
from reprieve.conversation.records import Json, blocks, object_at, strings, text_at


class GeminiOrder(Order):
    replaces_steps = True
    recalled = 16 * 2**20  # Any message may be written again. Few transcripts are longer.

    def __init__(self) -> None:
        super().__init__()
        self.forgotten = self._removed = set[int]()
        self._numbers: dict[str, int] = {}  # By id.
        # The messages that the model sees, with a hash of each of their texts.
        self._context: dict[int, tuple[int, ...]] = {}
        self._generated: set[int] = set()  # They came straight from the model, so repeat nothing.
        self._originals: dict[int, list[int]] = {}  # The messages that each repeat stands for.
        self._last_prompt: Json = {}
        self._patched: set[int] = set()  # A hash of each text that a patch has brought.

    def add(self, step: Step, items: list[Item]) -> int | None:
        if not step.id:
            items += self._patched_in(step.data)
            self._take_change(step.data)
            return super().add(step, items)
        # A message with a known id replaces the earlier one in its place.
        number = self._numbers.setdefault(step.id, self.count)
        if number == self.count:
            self._find_author(step.data)
            self.count += 1
        if "model" in step.data:
            self._generated.add(number)
        self._context[number] = _fingerprints(step.data)
        self._removed.discard(number)
        self.branches.pop(number, None)
        return number

    def _find_author(self, message: Json) -> None:
        # A compaction's summary is in the user's name. Only the reply to it tells what it is.
        if speech.is_acknowledgement(message) and self._context:
            self.authors[next(reversed(self._context))] = Author(Kind.COMPACTION, "Compacted")
        elif message.get("displayContent") and speech.is_follow_up(message, self._last_prompt):
            self.authors[self.count] = Author(Kind.BOOKKEEPING, "Written again")
        elif message.get("type") == "user":
            if not records.is_tool_output(message):
                self._last_prompt = message
            if self.header.get("kind") == "subagent":
                self.authors[self.count] = INSTRUCTIONS

    def _patched_in(self, record: Json) -> Iterator[Message]:
        """A patch mostly gives a message its own text again, in other parts. Any other is shown."""
        patch = object_at(record, "$patch")
        for update in [patch, *blocks(patch.get("updates"))]:
            known = self._context.get(self._numbers.get(text_at(update, "id"), -1), ())
            parts = records.texts_in(update.get("content"))
            if hash(("gemini", "".join(parts).strip())) in known:
                continue
            text = "".join(part for part in parts if hash(("user", part.strip())) not in known)
            if not text.strip() or hash(text) in self._patched:
                continue
            self._patched.add(hash(text))
            for item in speech.items_in({"type": "user", "content": text}):
                if isinstance(item, Message) and item.text and item.kind is not Kind.BOOKKEEPING:
                    yield Message(Kind.NOTICE, item.text, "Changed later")

    def _take_change(self, record: Json) -> None:
        settings = records.settings_in(record)
        self.header |= {name: value for name, value in settings.items() if name != "messages"}
        if "messages" in settings:
            listed = {self._numbers[message["id"]] for message in records.messages_in(record)}
            self._remove(self._context.keys() - listed)
        if ids := list(strings(object_at(record, "$patch").get("removeIds"))):
            self._remove(set(map(self._numbers.get, ids)))
        if first := text_at(record, "$rewindTo"):
            self._rewind(self._numbers.get(first))

    def _shown_as(self, number: int) -> list[int]:
        return [number, *self._originals.get(number, ())]

    def _rewind(self, first: int | None) -> None:
        """As in the client, an unknown id takes back everything."""
        oldest, branch = -1, Branch(self.count)
        while self._context and oldest != first:
            oldest, _ = self._context.popitem()
            self.branches |= dict.fromkeys(self._shown_as(oldest), branch)

    def _remove(self, numbers: Container[int | None]) -> None:
        """To shorten its context, the client writes what it keeps under new ids, then removes."""
        removed = defaultdict(list)
        for number in filter(numbers.__contains__, self._context):
            self._removed.update(self._shown_as(number))
            for fingerprint in self._context[number]:
                removed[fingerprint].append(number)
        for number, fingerprints in reversed(self._context.items()):
            if number in numbers or number in self._generated:
                break
            if fingerprints and all(map(removed.get, fingerprints)):
                originals = [n for f in fingerprints for n in self._shown_as(removed[f].pop())]
                if number not in originals:  # Or it would stand for itself.
                    self._originals[number], self.repeats[number] = originals, originals[0]
                    self._removed.difference_update(originals)
        self._context = {n: texts for n, texts in self._context.items() if n not in numbers}


def _fingerprints(message: Json) -> tuple[int, ...]:
    """The client may join the user's messages when it writes them again, but keeps their parts."""
    speaker, texts = text_at(message, "type"), records.texts_in(message.get("content"))
    if speaker != "user":
        texts = ["".join(texts)]
    return tuple(hash((speaker, text)) for text in dict.fromkeys(map(str.strip, texts)))
