"""Joins the steps of a transcript into the entries that the viewer and exports show."""

import contextlib
import sys
from collections import Counter, defaultdict
from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple

from reprieve.conversation.attached import with_files
from reprieve.conversation.entries import EntryMaker, answered, merged
from reprieve.conversation.feed import Feed, damage_entry
from reprieve.conversation.lines import Damage, Record
from reprieve.conversation.messages import Item, Step, ToolCall, ToolOutput, bookkeeping
from reprieve.conversation.model import SPEECH, Entry, Kind, Origin, Style, Transcript
from reprieve.conversation.order import INSTRUCTIONS, Branch, History
from reprieve.conversation.reader import Reader
from reprieve.conversation.records import text_at
from reprieve.conversation.source import SideFiles, SideTranscript, Source
from reprieve.conversation.titles import TitleChooser
from reprieve.errors import DamageError
from reprieve.words import count

_MOST_ORIGINS = 4
_ALL_JOINED = (None,)  # Shared, since it stands for every tool's output.


class _Place(NamedTuple):
    step: int
    at: int


class TranscriptBuilder:
    """One transcript being read as it grows. It belongs to one thread at a time."""

    def __init__(self, source: Source, reader: Reader) -> None:
        self._is_subagent = isinstance(source, SideTranscript)
        reader = reader.for_subagents() if self._is_subagent else reader
        self._source, self._reader = source, reader
        self._side = SideFiles(source)
        self._feed = Feed(source, reader)
        self._order = reader.order()
        self._titles = TitleChooser(reader)
        self._model = ""
        self._names = {
            Kind.USER: "You",
            Kind.ASSISTANT: reader.assistant,
            Kind.THINKING: "Thinking",
        }
        self._subagents_names = self._names | {Kind.USER: INSTRUCTIONS.label}
        # Tuples, since a list takes twice the room. None is where an entry has joined another.
        self._steps: list[tuple[Entry | None, ...]] = []
        self._damage: dict[int, list[Entry]] = defaultdict(list)  # By the step that follows.
        self._last: _Place | None = None  # The last entry that a sequel may complete.
        self._calls: dict[str, _Place] = {}
        self._early_outputs: dict[str, tuple[_Place, ToolOutput]] = {}
        self._subagents: dict[str, str] = {}  # The file of each, by its call.
        self._notes_read: set[str] = set()
        self._conversations: dict[str, bool] = {}  # Whether each side file is one.

    def advance(self) -> Generator[int, None, None]:
        """Read what is new, yielding the position often so that the caller can pause or stop."""
        for found in self._feed:
            if isinstance(found, Damage):
                self._damage[len(self._steps)].append(damage_entry(found))
            else:
                for step in self._reader.steps(found.data):
                    self._add(found, step)
            yield self._feed.position

    def transcript(self) -> Transcript:
        """Everything read so far."""
        side = SideFiles(self._source)
        self._link_subagents(side)
        entries = list(self._entries(self._order.history()))
        if self._feed.unfinished:
            entries.append(damage_entry(self._feed.unfinished))
        if not self._is_subagent:
            entries += self._other_subagents(side, {entry.subagent for entry in entries})
        title = self._titles.best(
            lambda id: any(origin.message == id for entry in entries for origin in entry.origins)
        )
        prompts = (p.text for e in entries if e.kind is Kind.USER for p in e.parts[-1:])
        return Transcript(title.text or next(prompts, ""), self._reader.assistant, tuple(entries))

    def _add(self, record: Record, step: Step) -> None:
        items = self._reader.items(step)
        if (number := self._order.add(step, items)) is None:
            return
        self._titles.take(step, is_inherited=self._order.is_inherited(step))
        self._model = sys.intern(step.model) or self._model
        names = self._subagents_names if step.is_subagent or self._is_subagent else self._names
        origin = Origin(record.offset, record.length, step.id)
        maker = EntryMaker(origin, step.time, self._model, names)
        # Every record has an entry, so that it can be reached and seen raw.
        items = items or [bookkeeping(text_at(step.data, "type") or "record")]
        shown = (with_files(item, self._side) for item in items)
        entries = [maker.entry(f"{number}.{at}", item) for at, item in enumerate(shown, 1)]
        if number == len(self._steps):
            self._steps.append(tuple(entries))
        else:
            self._replace(number, entries)
        for at, item in enumerate(items):
            self._join(_Place(number, at), entries[at], item)

    def _replace(self, number: int, entries: Sequence[Entry]) -> None:
        earlier = next(filter(None, self._steps[number]), None)
        origins = earlier.origins[: _MOST_ORIGINS - 1] if earlier else ()
        self._steps[number] = tuple(e._replace(origins=e.origins + origins) for e in entries)

    def _join(self, place: _Place, entry: Entry, item: Item) -> None:
        """Put an output with its call, and a sequel with its start."""
        if isinstance(item, ToolCall):
            self._calls[item.id] = place
            if early := self._early_outputs.pop(item.id, None):
                self._answer(*early)
        elif isinstance(item, ToolOutput):
            if item.subagent:
                self._subagents[item.call] = item.subagent
            self._answer(place, item)
        elif item.is_sequel and self._complete(entry):
            self._put(place, None)
            return
        if entry.kind is not Kind.BOOKKEEPING:
            self._last = place

    def _complete(self, sequel: Entry) -> bool:
        """Add a sequel to the last entry, if that is its start."""
        start = self._last and self._at(self._last)
        if not (self._last and start) or start.kind is not sequel.kind:
            return False
        origins = merged(start.origins, sequel.origins)
        self._put(self._last, start._replace(parts=start.parts + sequel.parts, origins=origins))
        return True

    def _answer(self, place: _Place, output: ToolOutput) -> None:
        asked, stand_in = self._calls.get(output.call), self._at(place)
        if asked and stand_in and (call := self._at(asked)):
            self._put(asked, answered(call, stand_in, output))
            self._put(place, None)
        else:
            self._early_outputs[output.call] = place, output

    def _at(self, place: _Place) -> Entry | None:
        entries = self._steps[place.step]
        return entries[place.at] if place.at < len(entries) else None  # It may have been replaced.

    def _put(self, place: _Place, entry: Entry | None) -> None:
        entries = list(self._steps[place.step])
        entries[place.at] = entry
        self._steps[place.step] = _ALL_JOINED if entries == [None] else tuple(entries)

    def _link_subagents(self, side: SideFiles) -> None:
        # A subagent that is still running is known only from a note beside its transcript.
        for name in filter(self._reader.is_note, set(side.names.values()) - self._notes_read):
            # The call's result names the subagent too.
            with contextlib.suppress(OSError, DamageError), self._source.open_side(name) as stream:
                if note := self._reader.read_note(stream, name):
                    self._notes_read.add(name)
                    self._subagents |= note
        for call, file in self._subagents.items():
            if (place := self._calls.get(call)) and (entry := self._at(place)):
                self._put(place, entry._replace(subagent=side.find(file)))

    def _other_subagents(self, side: SideFiles, named: set[str]) -> Iterator[Entry]:
        """Such as one that was interrupted, or that answered a question asked on the side."""
        for last_part, name in side.names.items():
            if name not in named and self._is_conversation(name):
                yield Entry(name, Kind.TOOL, "Subagent", last_part, subagent=name)

    def _is_conversation(self, name: str) -> bool:
        if name not in self._conversations:
            try:
                self._conversations[name] = self._reader.is_conversation(self._source, name)
            except (OSError, DamageError):
                return True  # Whoever opens it is told what is wrong.
        return self._conversations[name]

    def _entries(self, history: History) -> Iterator[Entry]:
        """In their written order, with markers for what the history says of them."""
        order, repeated = self._order, defaultdict[int, list[Entry]](list)
        for repeat in order.repeats:
            repeated[order.original(repeat)] += filter(None, self._steps[repeat])
        sizes = self._branch_sizes(history)
        model = ""
        for number, entries in enumerate(self._steps):
            yield from self._damage.get(number, ())
            if number in order.repeats:
                continue
            branch = history.branches.get(number)
            for at, entry in enumerate(filter(None, entries)):
                if not at and number in repeated:
                    entry = _with_repeats(entry, repeated[number])
                if (author := order.authors.get(number)) and entry.kind is Kind.USER:
                    entry = entry._replace(kind=author.kind, title=author.label)
                if branch:
                    entry = entry._replace(branch=f"branch {branch.start}")
                    if (size := sizes.pop(branch, None)) is not None:
                        detail = count(size, "message") if size else ""
                        yield Entry(
                            entry.branch, Kind.BRANCH, branch.title, detail, time=entry.time
                        )
                elif number in history.forgotten:
                    entry = entry._replace(forgotten=True)
                if not at and number in history.gaps:
                    offset = entry.origins[0].offset
                    detail = f"at byte {offset:,}: the link to the record before is broken"
                    yield Entry(f"{number} gap", Kind.DAMAGE, "Gap", detail, branch=entry.branch)
                if entry.model and not branch:
                    if model not in ("", entry.model):
                        detail = f"from {model} to {entry.model}"
                        yield Entry(f"{entry.key} model", Kind.MODEL, "Model changed", detail)
                    model = entry.model
                yield entry
        yield from self._damage.get(len(self._steps), ())

    def _branch_sizes(self, history: History) -> Counter[Branch]:
        sizes = Counter[Branch]()
        for number, branch in history.branches.items():
            entries = () if number in self._order.repeats else self._steps[number]
            kinds = (entry.kind for entry in entries if entry)
            sizes[branch] += sum(kind in SPEECH or kind is Kind.COMMAND for kind in kinds)
        return sizes


def read_transcript(source: Source, reader: Reader) -> Transcript:
    builder = TranscriptBuilder(source, reader)
    for _ in builder.advance():
        pass
    return builder.transcript()


def _with_repeats(entry: Entry, repeats: Sequence[Entry]) -> Entry:
    """A hit in a repeat lands on the entry, and the repeat may have the images that it lacks."""
    origins = entry.origins + tuple(origin for repeat in repeats for origin in repeat.origins)
    images = (part for repeat in repeats for part in repeat.parts if part.style is Style.IMAGE)
    if any(part.style is Style.IMAGE for part in entry.parts):
        return entry._replace(origins=origins)
    return entry._replace(parts=(*images, *entry.parts), origins=origins)
