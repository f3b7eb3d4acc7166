"""Following a transcript as it grows."""

from collections.abc import Iterator

from reprieve.conversation.lines import Cause, Damage, Record
from reprieve.conversation.model import Entry, Kind, Origin
from reprieve.conversation.reader import Reader
from reprieve.conversation.source import Source
from reprieve.words import size

_LONGEST_RUN = 1_000_000  # So that a reader can still pause in a file of nothing but damage.


class Feed:
    """Gives each record of a growing file once, and holds back a line still being written."""

    def __init__(self, source: Source, reader: Reader) -> None:
        self._source, self._reader = source, reader
        self.position = 0
        self.unfinished: Damage | None = None

    def __iter__(self) -> Iterator[Record | Damage]:
        self.unfinished = None
        with self._source.open() as stream:
            for item in _joined(self._reader.records(stream, start=self.position)):
                if isinstance(item, Damage) and item.cause is Cause.UNFINISHED:
                    self.unfinished = item
                else:
                    self.position = item.end
                    yield item


def _joined(items: Iterator[Record | Damage]) -> Iterator[Record | Damage]:
    """Makes one finding of a run of bad lines, of which a binary file has thousands."""
    held: Damage | None = None
    for item in items:
        if isinstance(item, Damage) and item.cause in (Cause.TORN, Cause.ZEROS):
            if held and held.length < _LONGEST_RUN:
                held = Damage(held.offset, item.end - held.offset, Cause.TORN)
                continue
            if held:
                yield held
            held = item
        else:
            if held:
                yield held
            held = None
            yield item
    if held:
        yield held


def damage_entry(damage: Damage) -> Entry:
    return Entry(
        f"{damage.offset}!",
        Kind.DAMAGE,
        f"{size(damage.length)} skipped",
        f"at byte {damage.offset:,}: {damage.cause.value}",
        origins=(Origin(damage.offset, damage.length),),
    )
