"""Building the `Summary` of a transcript a record at a time, on from an earlier one."""

from collections import Counter
from collections.abc import Sequence
from typing import BinaryIO

from reprieve import words
from reprieve.clients.types import LONGEST_LINE, SLOT, Summary, digest
from reprieve.conversation.lines import Cause, Damage, Record
from reprieve.conversation.messages import Step
from reprieve.conversation.reader import Reader
from reprieve.conversation.titles import TitleChooser


class TranscriptSummary:
    """It takes what was said from the reader. A subclass adds the client's other facts."""

    def __init__(self, reader: Reader, path: str, earlier: Summary) -> None:
        self.path, self.so_far = path, earlier
        self.seen = earlier.messages
        self.latest, self.refusal = earlier.last_activity, earlier.refusal
        self._reader, self._end = reader, earlier.end
        self._titles = TitleChooser(reader, earlier.title, earlier.title_rank)
        self._digests = bytearray(earlier.digests)
        self._activity = Counter(dict(earlier.activity))
        self._models = dict.fromkeys(earlier.models)

    def note(self, record: Record, step: Step) -> None:
        """Change `so_far` by what a step tells of the session itself, such as its folder."""

    def finish(self, summary: Summary, stream: BinaryIO) -> Summary:
        """Add what only the whole transcript, or its path, can tell."""
        return summary

    def read(self, stream: BinaryIO) -> Summary:
        """Take the rest of the stream."""
        for found in self._reader.records(stream, start=self._end, limit=LONGEST_LINE):
            self.take(found)
        return self.summary(stream)

    def take(self, found: Record | Damage) -> Sequence[Step]:
        """Returns the record's steps, so that the search index need not find them again."""
        if isinstance(found, Damage):
            if found.cause is not Cause.UNFINISHED:
                self._end = found.offset + found.length
            return ()
        self._end = found.offset + found.length
        steps = self._reader.steps(found.data)
        for step in steps if found.length <= LONGEST_LINE else ():
            self.note(found, step)
            self._titles.take(step)
            if step.identity:
                self._count(step)
            if step.model and not step.is_subagent:
                self._models.pop(step.model, None)
                self._models[step.model] = None
                self.refusal = ""
            if step.refusal and not step.is_subagent:
                self.refusal = step.refusal.value
        return steps

    def _count(self, step: Step) -> None:
        """A message that is written again counts once."""
        time = step.time or self.latest
        if time is not None and time > (self.latest or 0):
            self.latest = time
        if (mark := digest(step.identity)) not in self.seen:
            self.seen.add(mark)
            self._digests += mark
            if time is not None:
                self._activity[int(time - time % SLOT)] += 1

    def summary(self, stream: BinaryIO) -> Summary:
        title = self._titles.best(lambda id: digest(id) in self.seen)
        summary = self.so_far._replace(
            end=self._end,
            title=words.one_line(title.text),
            title_rank=int(title.rank),
            last_activity=self.latest,
            activity=sorted(self._activity.items()),
            models=list(self._models),
            refusal=self.refusal,
            digests=bytes(self._digests),
        )
        return self.finish(summary, stream)
