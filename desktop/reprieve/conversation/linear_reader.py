"""Reading a transcript that is told in order, where later records only take earlier ones back."""

import abc
from collections import Counter
from collections.abc import Generator, Iterable, Iterator

from reprieve.conversation.lines import Damage, Record, read_records
from reprieve.conversation.model import SPEECH, Entry, Kind, Origin, Transcript
from reprieve.conversation.reading import Feed, Records, damage_entry
from reprieve.conversation.records import Json
from reprieve.conversation.source import SideFiles, Source
from reprieve.words import count


class LinearReader(abc.ABC):
    """A `Reading`. What one message gives is a step, which keeps its place if it is told again."""

    def __init__(self, source: Source, assistant: str, records: Records = read_records) -> None:
        self.header: Json = {}
        self.title = ""
        self.steps: dict[str, list[Entry]] = {}
        self.forgotten: set[str] = set()
        self.rewound: dict[str, str] = {}
        self._source, self._assistant = source, assistant
        self._feed = Feed(source, records)

    @abc.abstractmethod
    def take(self, record: Record) -> None:
        """An entry's `subagent` is the last part of a side file's name."""

    def advance(self) -> Generator[int, None, None]:
        for item in self._feed:
            if isinstance(item, Damage):
                self.add(damage_entry(item))
            else:
                self.take(item)
            yield self._feed.position

    def add(self, entry: Entry) -> None:
        self.steps[entry.key] = [entry]

    def note(self, record: Record, title: str, detail: str = "") -> None:
        origins = (Origin(record.offset, record.length),)
        self.add(Entry(f"{record.offset}b", Kind.BOOKKEEPING, title, detail, origins=origins))

    def rewind(self, first: str, record: Record) -> None:
        """Take back that step and all since."""
        for step in reversed(self.steps):
            self.rewound.setdefault(step, f"branch {record.offset}")
            if step == first:
                break

    def transcript(self) -> Transcript:
        entries = list(_with_markers(list(self._entries())))
        if self._feed.unfinished:
            entries.append(damage_entry(self._feed.unfinished))
        prompts = (e.parts[0].text for e in entries if e.kind is Kind.USER)
        return Transcript(self.title or next(prompts, ""), self._assistant, tuple(entries))

    def _entries(self) -> Iterator[Entry]:
        side = SideFiles(self._source)
        for step, entries in self.steps.items():
            for entry in entries:
                if entry.subagent:
                    entry = entry._replace(subagent=side.find(entry.subagent))
                if step in self.rewound:
                    entry = entry._replace(branch=self.rewound[step])
                elif step in self.forgotten:
                    entry = entry._replace(forgotten=True)
                yield entry


def _with_markers(entries: Iterable[Entry]) -> Iterator[Entry]:
    sizes = Counter(entry.branch for entry in entries if entry.kind in SPEECH)
    marked, model = {""}, ""
    for entry in entries:
        if entry.branch not in marked:
            marked.add(entry.branch)
            detail = count(sizes[entry.branch], "message") if sizes[entry.branch] else ""
            yield Entry(entry.branch, Kind.BRANCH, "Rewound", detail, time=entry.time)
        if entry.model and not entry.branch:
            if model not in ("", entry.model):
                detail = f"from {model} to {entry.model}"
                yield Entry(f"{entry.key} model", Kind.MODEL, "Model changed", detail)
            model = entry.model
        yield entry
