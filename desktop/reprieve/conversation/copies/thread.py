"""One branch of a conversation laid out as pieces, of which a copy is written.

All is held as numbers, since a transcript of a gigabyte can have half a million pieces. Their text
is read again when it is written.
"""

import functools
import struct
import time
from array import array
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import BinaryIO, Generic, NamedTuple, TypeVar

from reprieve.conversation import calls
from reprieve.conversation.copies.types import (
    NO_IMAGE,
    STUB,
    STUB_INPUT,
    TOKENS_PER_IMAGE,
    Kept,
    Line,
    Piece,
    Sort,
    estimate,
)
from reprieve.conversation.lines import Record
from reprieve.conversation.messages import Item, Message, Refusal, Step, ToolCall, ToolOutput
from reprieve.conversation.model import Kind
from reprieve.conversation.order import Author, Order
from reprieve.conversation.plain import pretty
from reprieve.conversation.reader import Reader
from reprieve.conversation.records import Json
from reprieve.conversation.streams import Opener

Row = TypeVar("Row", bound=tuple[int, ...])

_NONE = -1
_UNCHANGED = "File unchanged since last read"
_PREVIEW = "\n[Only this start of the output is in this copy]"
_SORTS = {
    Kind.USER: Sort.PROMPT,
    Kind.COMMAND: Sort.PROMPT,
    Kind.ASSISTANT: Sort.REPLY,
    Kind.COMPACTION: Sort.SUMMARY,
}


class _StepRow(NamedTuple):
    offset: int
    length: int
    at: int  # Among the steps of its record.
    tokens: int
    first_piece: int
    pieces: int


class _PieceRow(NamedTuple):
    sort: int
    step: int
    at: int  # Among the items of its step.
    tokens: int
    images: int = 0
    fingerprint: int = 0
    needs_answer: int = False
    output_step: int = _NONE
    output_at: int = _NONE
    time: int = 0


class _Output(NamedTuple):
    step: int
    at: int
    tokens: int
    images: int
    has_content: bool


class _Table(Generic[Row]):
    """Rows of numbers, packed as `struct` does by that format."""

    def __init__(self, row: Callable[..., Row], format: str) -> None:
        self._row, self._struct, self._packed = row, struct.Struct(f"={format}"), bytearray()

    def __getitem__(self, at: int) -> Row:
        return self._row(*self._struct.unpack_from(self._packed, at * self._struct.size))

    def __setitem__(self, at: int, row: Row) -> None:
        """It may lie just past the end."""
        size = self._struct.size
        self._packed[at * size : (at + 1) * size] = self._struct.pack(*row)


class Thread(Sequence[Piece]):
    """The pieces in the order in which they were said. Thinking and bookkeeping give none."""

    def __init__(
        self, reader: Reader, open: Opener, until: str = "", stars: Collection[str] = ()
    ) -> None:
        self._reader, self._open = reader, open
        self._steps = _Table(_StepRow, "qiiiii")
        self._rows = _Table(_PieceRow, "biiiiq?iiI")
        self._ids: list[str] = []  # Of each row.
        self._models: list[str] = []
        self._reads: dict[int, tuple[str, bool]] = {}
        self._open_calls: dict[str, int] = {}
        self._early_outputs: dict[str, _Output] = {}
        self._images = Counter[int]()  # How many attachments each step has.
        self._answered = 0  # The steps before this one have been through the API.
        self._model = self.title = ""
        self.refusal: Refusal | None = None
        self.damage = self.salvaged = 0
        self._starred, self._stars = list[int](), set(stars)
        order = reader.order()
        history = order.history(self._read(order, until))
        self.header = order.header
        self._live = array("i", (step for step in history.live if step not in order.repeats))
        self._repeats = {order.original(n): n for n in self._images if n in order.repeats}
        self._refused = self._refused_steps()
        self._arranged = self._arrange(order.authors)
        shown = (self._steps[order.original(step)] for step in self._starred)
        self.stars = self._stars | {self._ids[step.first_piece] for step in shown if step.pieces}
        """A star may name a record that repeats a message. These name the message too."""
        self.gaps = sum(step in history.gaps for step in self._live)
        self.has_branches = bool(history.branches)
        aside = set(history.branches).difference(self._live, order.repeats)
        self.rewound = self._count_speech(aside)
        """How many prompts and replies lie on other branches."""
        sent = (step for step in self._live if step not in history.forgotten)
        self.context = sum(self._steps[step].tokens for step in sent)
        """By `estimate`, all that a resume of this branch would send, so nothing compacted."""

    def __len__(self) -> int:
        return len(self._arranged)

    def __getitem__(self, at: int) -> Piece:  # type: ignore[override]  # Nobody needs slices.
        row = self._rows[held := self._arranged[at]]
        reads, is_excerpt = self._reads.get(held, ("", False))
        return Piece(
            Sort(row.sort),
            self._ids[held],
            row.tokens,
            held,
            row.fingerprint,
            row.images or self._images[self._repeats.get(row.step, _NONE)],
            reads,
            is_excerpt,
            row.time,
        )

    @property
    def unpaired(self) -> set[str]:
        """The ids of calls without an output, and of outputs without a call."""
        return {*self._open_calls, *self._early_outputs}

    @property
    def faults(self) -> list[str]:
        """What would keep a client from resuming all of it. A copy with any is not handed over."""
        faults = {
            "a line is not a record": self.damage,
            "its chain is broken": self.gaps or self.has_branches,
            "a tool call or result has no other half": self.unpaired,
            f"it holds {self.refusal}": self.refusal,
        }
        return [fault for fault, is_there in faults.items() if is_there]

    def lines(self, items: Iterable[Kept | str]) -> Iterator[Line]:
        """What a copy of these pieces says. A string is a prompt that marks a gap."""
        with self._open() as stream:
            read = self._step_reader(stream)
            step = read(self._rows[self._arranged[0]].step) if self else Step({})
            when = step.time or time.time()
            for kept in items:
                if isinstance(kept, str):
                    yield Line(Sort.NOTICE, step._replace(id="", time=when), kept)
                    continue
                step = read(self._rows[kept.piece.place].step)
                when = step.time or when
                step = step._replace(time=when, model=self._models[kept.piece.place])
                yield self._line(kept, step, read)

    def steps(self) -> Iterator[tuple[Step, bool]]:
        """All of the branch, each with whether the API refuses its attachments."""
        with self._open() as stream:
            read = self._step_reader(stream)
            for number in self._live:
                yield read(number), number in self._refused

    def _read(self, order: Order, until: str) -> int | None:
        """Returns the step with which the thread ends, if `until` names one."""
        reader, end = self._reader, None
        with self._open() as stream:
            for found in reader.records(stream):
                if not isinstance(found, Record):
                    self.damage += found.length
                    continue
                self.salvaged += found.is_salvaged
                for at, step in enumerate(reader.steps(found.data)):
                    items = reader.items(step)
                    if (number := order.add(step, items)) is not None:
                        self._take(number, found, at, step, items)
                        end = number if until and step.id == until else end
        if until and end is None:
            raise LookupError(until)
        return None if end is None else max(end, order.original(end))

    def _take(self, number: int, record: Record, slot: int, step: Step, items: list[Item]) -> None:
        if step.model and not step.is_subagent:
            self._model = self._model if step.model == self._model else step.model  # Held once.
            self._answered, self.refusal = number, None
        if step.id in self._stars:
            self._starred.append(number)
        self.refusal = step.refusal or self.refusal
        self.title = step.title.text if step.title and not step.title.about else self.title
        first, tokens = len(self._ids), 0
        for at, item in enumerate(items):
            if isinstance(item, ToolCall):
                tokens += self._take_call(number, at, step, item)
                continue
            if isinstance(item, ToolOutput):
                tokens += self._take_output(number, at, item)
            else:
                tokens += self._take_message(number, at, step, item)
            if item.attachments:
                self._images[number] += len(item.attachments)
                tokens += len(item.attachments) * TOKENS_PER_IMAGE
        pieces = len(self._ids) - first
        self._steps[number] = _StepRow(record.offset, record.length, slot, tokens, first, pieces)

    def _take_message(self, number: int, at: int, step: Step, message: Message) -> int:
        text, images = _copied(message), len(message.attachments)
        if not (text or (images and message.kind in _SORTS)):
            return estimate(message.text) if message.text else 0
        sort, tokens = _SORTS.get(message.kind, Sort.NOTICE), estimate(text)
        mark = hash(text.replace(NO_IMAGE, "").strip())
        self._hold(step, _PieceRow(sort, number, at, tokens, images, mark, message.needs_answer))
        return tokens

    def _take_call(self, number: int, at: int, step: Step, call: ToolCall) -> int:
        tokens = estimate(pretty(call.arguments))
        held = self._hold(step, _PieceRow(Sort.TOOL, number, at, tokens))
        file, is_excerpt = calls.file_read(call)
        if file:
            self._reads[held] = file, is_excerpt
        self._open_calls[call.id] = held
        self._pair(call.id)
        return tokens

    def _take_output(self, number: int, at: int, output: ToolOutput) -> int:
        has_content = not (output.failed or output.text.startswith(_UNCHANGED))
        tokens, images = estimate(output.text), len(output.attachments)
        self._early_outputs[output.call] = _Output(number, at, tokens, images, has_content)
        self._pair(output.call)
        return tokens

    def _pair(self, id: str) -> None:
        if id in self._open_calls and id in self._early_outputs:
            held, output = self._open_calls.pop(id), self._early_outputs.pop(id)
            row = self._rows[held]
            self._rows[held] = row._replace(
                tokens=row.tokens + output.tokens,
                images=output.images,
                output_step=output.step,
                output_at=output.at,
            )
            if not output.has_content:
                self._reads.pop(held, None)

    def _hold(self, step: Step, row: _PieceRow) -> int:
        said = int(step.time) if step.time and 0 < step.time < 2**32 else 0
        self._rows[held := len(self._ids)] = row._replace(time=said)
        self._ids.append(step.id)
        self._models.append(self._model)
        return held

    def _count_speech(self, steps: Iterable[int]) -> int:
        rows = map(self._steps.__getitem__, steps)
        held = (at for row in rows for at in range(row.first_piece, row.first_piece + row.pieces))
        return sum(self._rows[at].sort in (Sort.PROMPT, Sort.REPLY) for at in held)

    def _refused_steps(self) -> set[int]:
        """An attachment that the API has answered before is at fault only if there is no other."""
        if self.refusal not in (Refusal.ATTACHMENT, Refusal.ALL_ATTACHMENTS):
            return set()
        untried = {step for step in self._images if step > self._answered}
        return untried if untried and self.refusal is Refusal.ATTACHMENT else set(self._images)

    def _arrange(self, authors: Mapping[int, Author]) -> Sequence[int]:
        arranged, is_answered = array("i"), False
        for step in map(self._steps.__getitem__, reversed(self._live)):
            for held in reversed(range(step.first_piece, step.first_piece + step.pieces)):
                row = self._rows[held]
                if row.sort == Sort.PROMPT and (author := authors.get(row.step)):
                    if author.kind not in _SORTS:
                        continue
                    self._rows[held] = row._replace(sort=_SORTS[author.kind])
                is_half = row.sort == Sort.TOOL and row.output_step == _NONE
                if not is_half and (is_answered or not row.needs_answer):
                    arranged.append(held)
                    is_reply = row.sort in (Sort.REPLY, Sort.TOOL)
                    is_answered = is_reply or bool(row.needs_answer)
        return arranged[::-1]

    def _step_reader(self, stream: BinaryIO) -> Callable[[int], Step]:
        """Reads steps again by their numbers. One record may hold thousands of them."""

        @functools.lru_cache(2)
        def steps_at(offset: int, length: int) -> Sequence[Step]:
            return self._reader.steps(self._reader.record_at(stream, offset, length))

        def read(number: int) -> Step:
            row = self._steps[number]
            return steps_at(row.offset, row.length)[row.at]

        return read

    def _line(self, kept: Kept, step: Step, read: Callable[[int], Step]) -> Line:
        row, items = self._rows[kept.piece.place], self._reader.items
        item = items(step)[row.at]
        if isinstance(item, ToolCall):
            answer = read(row.output_step)
            output = items(answer)[row.output_at]
            assert isinstance(output, ToolOutput)
            if kept.as_stub:
                item = item._replace(arguments=_abridged(item.arguments))
                output = ToolOutput(item.id, STUB)
            # A preview's path leads into the original's side files, which the client deletes.
            text = output.text + _PREVIEW if output.whole else output.text
            line = Line(Sort.TOOL, step, text, output.attachments, item, answer, output.failed)
            holder = row.output_step
        else:
            assert isinstance(item, Message)
            line = Line(kept.piece.sort, step, _copied(item), item.attachments, message=item)
            holder = row.step
            if not item.attachments and row.step in self._repeats:
                holder = self._repeats[row.step]
                repeated = (i for i in items(read(holder)) if isinstance(i, Message))
                line = line._replace(attachments=[a for i in repeated for a in i.attachments])
        if kept.with_images and holder not in self._refused:
            return line
        remarks = [line.text, *(NO_IMAGE for _ in line.attachments)]
        return line._replace(text="\n\n".join(filter(None, remarks)), attachments=())


def _abridged(arguments: Json) -> Json:
    """The input of a stub."""
    kept, room = {}, STUB_INPUT
    for name, value in arguments.items():
        if isinstance(value, str) and (room := room - len(name)) > 0:
            kept[name] = value if len(value) <= room else value[:room] + "…"
            room -= len(value)
    return kept


def _copied(message: Message) -> str:
    is_speech = message.kind in _SORTS and message.kind is not Kind.COMMAND
    return message.copied or (message.text if is_speech else "")
