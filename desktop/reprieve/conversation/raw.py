"""The records behind an entry, as the client wrote them."""

import contextlib

from reprieve.conversation.model import Entry, Kind, Origin, Part, Style
from reprieve.conversation.plain import pretty
from reprieve.conversation.reader import Reader
from reprieve.conversation.source import Source
from reprieve.errors import ReprieveError, explain
from reprieve.words import size

MAX_RAW = 8_000_000


def raw_records(entry: Entry, source: Source, reader: Reader) -> tuple[Entry, ...]:
    """As entries of their own, so that whatever shows a transcript can show them."""
    return tuple(
        Entry(
            str(origin.offset),
            Kind.BOOKKEEPING,
            size(origin.length),
            f"at byte {origin.offset:,}",
            _parts(origin, source, reader),
        )
        for origin in entry.origins
    )


def _parts(origin: Origin, source: Source, reader: Reader) -> tuple[Part, ...]:
    try:
        with source.open() as stream:
            if origin.length <= MAX_RAW:
                with contextlib.suppress(ReprieveError):  # Damage is shown as bytes.
                    record = reader.record_at(stream, origin.offset, origin.length)
                    return (Part.of(Style.CODE, pretty(record), "json"),)
            stream.seek(origin.offset)
            content = stream.read(min(origin.length, MAX_RAW))
    except (OSError, ReprieveError) as error:
        return (Part.of(Style.REMARK, f"This cannot be read. {explain(error)}"),)
    text = Part.of(Style.OUTPUT, content.decode(errors="backslashreplace").replace("\0", "\\0"))
    if origin.length <= MAX_RAW:
        return (text,)
    return Part.of(Style.REMARK, f"Only the first {size(MAX_RAW)} are shown."), text
