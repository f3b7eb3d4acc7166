"""What a client provides for lean and mended copies: how to write a conversation down."""

import abc
from collections.abc import Iterable, Iterator, Sequence

from reprieve import words
from reprieve.clients.copying import Kept, Label, Line
from reprieve.clients.thread import Thread
from reprieve.conversation.reader import Reader
from reprieve.conversation.records import Json
from reprieve.conversation.source import Source


class Copier(abc.ABC):
    reader: Reader

    @abc.abstractmethod
    def compose(self, header: Json, lines: Iterable[Line], label: Label) -> Iterator[bytes]:
        """A transcript that the client lists and resumes. The header is the original's."""

    def is_outdated(self, header: Json) -> bool:
        """Whether the client no longer resumes this format."""
        return False

    def join(self, threads: Sequence[Thread], label: Label) -> Iterator[bytes]:
        """A transcript with every message and tool call of these, each once."""
        return self.compose(threads[-1].header, _joined(threads), label)

    def thread(self, source: Source, until: str = "") -> Thread:
        """The live branch, or the one that ends with the message `until`.

        Raises `LookupError` if there is no such message.
        """
        return Thread(self, source, until)

    def mend(self, versions: Sequence[Source]) -> "Mending":
        """Versions come oldest first. Each may hold only part of the conversation."""
        return Mending(self, [self.thread(version) for version in versions])


class Mending:
    """One sound transcript from a damaged one, or from versions that each hold a part."""

    def __init__(self, copier: Copier, threads: Sequence[Thread]) -> None:
        self._copier, self._threads = copier, threads

    @property
    def fixes(self) -> list[str]:
        """What `write` puts right, a sentence each. Empty if there is nothing to mend."""
        threads, last = self._threads, self._threads[-1]
        gaps, salvaged = sum(t.gaps for t in threads), sum(t.salvaged for t in threads)
        damage = sum(thread.damage for thread in threads)
        fixes = {
            f"Joined {len(threads)} versions into one conversation.": len(threads) > 1,
            f"Closed {words.count(gaps, 'break')} in the chain of messages.": gaps,
            f"Recovered {words.count(salvaged, 'record')} from bad lines.": salvaged,
            f"Left out {words.size(damage)} that held no record.": damage,
            f"Left out {last.refusal}, which made every resume fail.": last.refusal,
            "Put it into a format that its client resumes.": self._copier.is_outdated(last.header),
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
        return self._copier.join(self._threads, self._threads[-1].titled(label))


def _joined(threads: Sequence[Thread]) -> Iterator[Line]:
    seen: set[tuple[str, int]] = set()
    for thread in threads:
        new = [piece for piece in thread if (piece.message, piece.fingerprint) not in seen]
        seen.update((piece.message, piece.fingerprint) for piece in new)
        yield from thread.lines(Kept(piece, with_images=True) for piece in new)
