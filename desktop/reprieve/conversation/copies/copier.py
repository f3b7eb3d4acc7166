"""Makes lean and mended copies. A client only says how a conversation is written down."""

import abc
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from reprieve import words
from reprieve.conversation.copies.thread import Thread
from reprieve.conversation.copies.types import Kept, Label, Line
from reprieve.conversation.reader import Reader
from reprieve.conversation.records import Json
from reprieve.conversation.source import Source


class Writer(abc.ABC):
    """Writes transcripts that its client lists and resumes."""

    @abc.abstractmethod
    def write(self, header: Json, lines: Iterable[Line], label: Label) -> Iterator[bytes]:
        """A transcript that says these lines. The header is the original's.

        For a conversation from another client, the header and the steps' data are empty, no line
        has a tool call or an attachment, and the label names the project.
        """

    def is_outdated(self, header: Json) -> bool:
        """Whether the client no longer resumes this format."""
        return False

    def join(self, threads: Sequence[Thread], label: Label) -> Iterator[bytes]:
        """A transcript with every message and tool call of these, each once."""
        return self.write(threads[-1].header, _joined(threads), label)


class Copier(NamedTuple):
    reader: Reader
    writer: Writer

    def thread(self, source: Source, until: str = "", stars: Collection[str] = ()) -> Thread:
        """The live branch, or the one that ends with the message `until`.

        Raises `LookupError` if there is no such message.
        """
        return Thread(self.reader, source.open, until, stars)

    def write(self, thread: Thread, kept: Iterable[Kept | str], label: Label) -> Iterator[bytes]:
        """A transcript of these pieces. A string is a prompt that marks a gap."""
        return self.writer.write(thread.header, thread.lines(kept), label)

    def mend(self, versions: Sequence[Source]) -> "Mending":
        """Versions come oldest first. Each may hold only part of the conversation."""
        return Mending(self.writer, [self.thread(version) for version in versions])


class Mending(NamedTuple):
    """One sound transcript from a damaged one, or from versions that each hold a part."""

    writer: Writer
    threads: Sequence[Thread]

    @property
    def fixes(self) -> list[str]:
        """What `write` puts right, a sentence each. Empty if there is nothing to mend."""
        threads, last = self.threads, self.threads[-1]
        gaps, salvaged = sum(t.gaps for t in threads), sum(t.salvaged for t in threads)
        damage = sum(thread.damage for thread in threads)
        fixes = {
            f"Joined {len(threads)} versions into one conversation.": len(threads) > 1,
            f"Closed {words.count(gaps, 'break')} in the chain of messages.": gaps,
            f"Recovered {words.count(salvaged, 'record')} from bad lines.": salvaged,
            f"Left out {words.size(damage)} that held no record.": damage,
            f"Left out {last.refusal}, which made every resume fail.": last.refusal,
            "Put it into a format that its client resumes.": self.writer.is_outdated(last.header),
        }
        made = [fix for fix, is_made in fixes.items() if is_made]
        halves: set[str] = set()
        for thread in threads:
            halves ^= thread.unpaired
        if made and halves:
            unpaired = words.count(len(halves), "tool call or result")
            made.append(f"Left out {unpaired} with no other half.")
        return made

    def write(self, label: Label) -> Iterator[bytes]:
        """With an empty title, the copy keeps the original's."""
        title = label.title or self.threads[-1].title
        return self.writer.join(self.threads, label._replace(title=title))


def _joined(threads: Sequence[Thread]) -> Iterator[Line]:
    seen: set[tuple[str, int]] = set()
    for thread in threads:
        new = [piece for piece in thread if (piece.message, piece.fingerprint) not in seen]
        seen.update((piece.message, piece.fingerprint) for piece in new)
        yield from thread.lines(Kept(piece, with_images=True) for piece in new)
