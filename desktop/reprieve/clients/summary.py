"""Building the `Summary` of a transcript a record at a time, on from an earlier one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import BinaryIO

from reprieve import words
from reprieve.clients.types import LONGEST_LINE, SLOT, Summary, digest
from reprieve.conversation.last_words import LastWords
from reprieve.conversation.lines import Damage, Record
from reprieve.conversation.messages import Step
from reprieve.conversation.model import Passage
from reprieve.conversation.reader import Reader
from reprieve.conversation.titles import TitleChooser


class Facts:
    """Gathers what a client's records tell of the session itself, such as its id and folder."""

    def __init__(self, path: str, earlier: Summary) -> None:
        self.path, self.known = path, earlier
        self.messages = earlier.messages
        """The digests of the messages before the step that is being noted."""

    def note(self, record: Record, step: Step) -> None:
        """Change `known` by what a step tells."""

    def is_inherited(self, step: Step) -> bool:
        """Whether the last step was copied from the session that this one was forked from."""
        return False

    def finish(self, summary: Summary, stream: BinaryIO) -> Summary:
        """Add what only the whole transcript, or its path, can tell."""
        return summary


class SummaryBuilder:
    """Counts what was said, in the same way for every client."""

    def __init__(self, reader: Reader, facts: Facts) -> None:
        self._reader, self._facts, earlier = reader, facts, facts.known
        self._end, self._latest = earlier.end, earlier.last_activity
        self._titles = TitleChooser(reader, earlier.title, earlier.title_rank)
        self._last_words = LastWords(reader, earlier.snippet)
        self._digests = bytearray(earlier.digests)
        self._activity = Counter(dict(earlier.activity))
        self._models = dict.fromkeys(earlier.models)

    def read(self, stream: BinaryIO) -> Summary:
        """The summary of all of the stream."""
        for found, steps in self._reader.read(stream, self._end, LONGEST_LINE):
            self._take(found, steps)
        return self.summary(stream)

    def passages(self, stream: BinaryIO, start: int) -> Iterator[tuple[int, list[Passage]]]:
        """As `Reader.passages`. The same parse brings the `summary` up to date."""

        def read() -> Iterator[tuple[int, Sequence[Step]]]:
            for found, steps in self._reader.read(stream, min(start, self._end)):
                self._take(found, steps)
                if found.offset >= start:
                    yield found.end, steps

        return self._reader.passage_finder(stream, start).find(read())

    def summary(self, stream: BinaryIO) -> Summary:
        """Of what has been read. It may need another look at the stream."""
        facts = self._facts
        title = self._titles.best(lambda id: digest(id) in facts.messages)
        summary = facts.known._replace(
            end=self._end,
            title=words.one_line(title.text),
            title_rank=int(title.rank),
            snippet=self._last_words.text(),
            last_activity=self._latest or facts.known.last_activity,
            activity=sorted(self._activity.items()),
            models=list(self._models),
            digests=bytes(self._digests),
        )
        return facts.finish(summary, stream)

    def _take(self, found: Record | Damage, steps: Sequence[Step]) -> None:
        is_new, self._end = found.offset >= self._end, max(self._end, found.end)
        if not is_new or isinstance(found, Damage) or found.length > LONGEST_LINE:
            return
        facts = self._facts
        for step in steps:
            facts.note(found, step)
            self._titles.take(step, is_inherited=facts.is_inherited(step))
            if step.identity:
                self._count(step)
                self._last_words.take(step, found.length // len(steps))
            if (step.model or step.refusal) and not step.is_subagent:
                self._note_answer(step)

    def _count(self, step: Step) -> None:
        """A message that is written again counts once."""
        time = step.time or self._latest or self._facts.known.last_activity
        if time and time > (self._latest or 0):
            self._latest = time
        if (mark := digest(step.identity)) not in self._facts.messages:
            self._facts.messages.add(mark)
            self._digests += mark
            if time:
                self._activity[int(time - time % SLOT)] += 1

    def _note_answer(self, step: Step) -> None:
        if step.model:
            self._models.pop(step.model, None)
            self._models[step.model] = None
        if step.refusal or self._facts.known.refusal:
            self._facts.known = self._facts.known._replace(refusal=str(step.refusal or ""))
