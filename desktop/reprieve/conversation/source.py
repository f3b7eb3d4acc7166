"""Where a transcript's bytes come from."""

import functools
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import BinaryIO, Protocol


class Source(Protocol):
    """Called off the UI thread. A failure is an `OSError` or a `ReprieveError`."""

    def open(self) -> BinaryIO:
        """A new seekable, buffered stream of the transcript as it is now."""

    def size(self) -> int:
        """Polled to follow a live session, so it is cheap. A smaller size means a new content."""

    def side_names(self) -> Sequence[str]:
        """The side files, named from the session's own folder: `tool-results/x.txt`."""

    def open_side(self, name: str) -> BinaryIO:
        """A new seekable, buffered stream of one of `side_names()`."""


@dataclass(frozen=True)
class SideTranscript:
    """A subagent's transcript, which shares the side files of its session."""

    session: Source
    name: str

    def open(self) -> BinaryIO:
        return self.session.open_side(self.name)

    def size(self) -> int:
        with self.open() as stream:
            return stream.seek(0, io.SEEK_END)

    def side_names(self) -> Sequence[str]:
        return self.session.side_names()

    def open_side(self, name: str) -> BinaryIO:
        return self.session.open_side(name)


class SideFiles:
    """A source's side files, listed once and only if one is asked for."""

    def __init__(self, source: Source) -> None:
        self.source = source

    @functools.cached_property
    def names(self) -> dict[str, str]:
        """By their last part."""
        return {_last_part(name): name for name in self.source.side_names()}

    def find(self, path: str) -> str:
        """The name of the file that a transcript mentions, or "". The path is never opened."""
        return self.names.get(_last_part(path), "")


def _last_part(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]
