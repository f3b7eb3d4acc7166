"""Putting a transcript back with a few of its fields changed."""

from collections.abc import Callable, Iterator
from typing import BinaryIO

from reprieve.clients.types import Move
from reprieve.conversation.lines import parse, skip_bom, to_line
from reprieve.conversation.records import Json


def rewritten(
    changed: Callable[[Move, Json], Json], move: Move, stream: BinaryIO, path: str
) -> Iterator[bytes]:
    """A line whose record stays the same keeps its bytes, and so does one that holds none."""
    skip_bom(stream)
    is_as_it_was = move.new_session == move.session and not move.is_elsewhere
    for line in stream:
        record = None if is_as_it_was else parse(line)
        yield to_line(new) if record and (new := changed(move, record)) != record else line
