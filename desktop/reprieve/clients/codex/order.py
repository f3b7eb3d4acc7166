"""Which of a rollout's records repeat another, were rolled back, or were compacted away."""

import itertools
from array import array
from typing import NamedTuple

from reprieve.clients.codex import records, speech
from reprieve.conversation.messages import Item, Message, Step, left_out
from reprieve.conversation.model import SPEECH
from reprieve.conversation.order import INSTRUCTIONS, Branch, Compacted, Order
from reprieve.conversation.records import Json, blocks, text_at, value_at


class _Said(NamedTuple):
    number: int
    twin: speech.Twin


class CodexOrder(Order):
    recalled = 1  # The first record tells whether the prompts are the user's.

    def __init__(self) -> None:
        super().__init__()
        self._turn = self._goal = ""
        self._goal_step = 0
        self._unpaired: _Said | None = None  # The client may yet write it a second time.
        self._last: _Said | None = None
        self._review: int | None = None
        self._prompts: list[int] = []  # The first step of each.
        # Each prompt and reply that the model sees, and a hash of its text.
        self._context, self._hashes = array("i"), array("q")

    def add(self, step: Step, items: list[Item]) -> int | None:
        number, record = self.count, step.data
        said = [item for item in step.items if isinstance(item, Message)]
        if said and said[0].kind in SPEECH:
            self._context.append(number)
            self._hashes.append(hash(said[0].text.strip()))
            if self._is_subagent() and not self.is_inherited(step):
                self.authors[number] = INSTRUCTIONS
        if said and (twin := speech.twin_in(record)):
            self._take_twin(_Said(number, twin), said[0], records.is_bare(record))
        elif record.get("type") == "compacted":
            self._take_compaction(record)
        elif event := records.event_in(record):
            self._take_event(event, speech.goal_in(record))
        elif not self.header and (header := records.header_in(record)):
            self.header = header | {"is_bare": records.is_bare(record)}
            if header.get("history_base"):
                items.append(left_out("its start is in an earlier file, which is not here"))
        return super().add(step, items)

    def is_inherited(self, step: Step) -> bool:
        thread = text_at(self.header, "id")
        if step.title:  # The header may be an ancestor's, so its id is not always this thread's.
            original = self.header.get("forked_from_id")
            return text_at(records.event_in(step.data), "thread_id") == original
        return self._is_subagent() and records.is_earlier(self._turn, thread)

    def _is_subagent(self) -> bool:
        return isinstance(self.header.get("source"), dict)

    def _take_twin(self, new: _Said, message: Message, is_bare: bool) -> None:
        first, is_reply = self._unpaired, new.twin.is_reply
        if first and new.twin.repeats(first.twin):
            better, worse = (new, first) if new.twin.is_better else (first, new)
            self.repeats[worse.number] = better.number
            self._unpaired, self._last = None, better
            if first.twin.is_item and not is_reply:
                self._prompts.append(first.number)
            return
        self._unpaired = self._last = new
        if is_reply and self._review is not None:  # Later releases give a review as a reply too.
            self.repeats[self._review] = new.number
        self._review = new.number if message.label == speech.REVIEW else None
        if not is_reply and (is_bare or not new.twin.is_item):
            self._prompts.append(new.number)

    def _take_compaction(self, record: Json) -> None:
        # The model wrote the summary as a reply, which the user never saw.
        summary, last = text_at(record, "payload", "message").rstrip(), self._last
        if last and last.twin.is_reply and summary.endswith(last.twin.text.strip()):
            self.repeats[last.number] = self.count
        history = blocks(value_at(record, "payload", "replacement_history"))
        kept = {hash(said.text.strip()) for item in history for said in speech.speech_in(item)}
        stays = [text in kept for text in self._hashes]
        self._context = array("i", itertools.compress(self._context, stays))
        self._hashes = array("q", itertools.compress(self._hashes, stays))
        self.forgotten, self._last = Compacted(self.count, set(self._context)), None

    def _take_event(self, event: Json, goal: str) -> None:
        match event:
            case {"type": "task_started", "turn_id": str(turn)}:
                self._turn, self._review = turn, None
            case {"type": "thread_rolled_back", "num_turns": int(turns)} if turns > 0:
                first = next(iter(self._prompts[-turns:]), self.count)
                for number in range(first, self.count):
                    self.branches.setdefault(number, Branch(first))
                del self._prompts[-turns:]
                self._unpaired = None
            case _ if goal and goal == self._goal:  # It was only paused or resumed.
                self.repeats[self.count] = self._goal_step
            case _ if goal:
                self._goal, self._goal_step = goal, self.count
