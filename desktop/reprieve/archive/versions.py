"""Versions and their frames, and how the ledger writes them down."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from reprieve.archive.names import STORED

FRAME = "frame"
ERASED = "erased"
"""The kind of entry that an erase leaves of another, and the field that marks a blanked frame."""


class Frame(NamedTuple):
    """`length` bytes of content from `offset`, kept as `stored` bytes from `at`."""

    offset: int
    length: int
    sha256: str
    at: int
    stored: int
    crc32: int

    @property
    def end(self) -> int:
        return self.at + self.stored

    @property
    def stop(self) -> int:
        """Where it ends in the content, as `end` is where it ends in the stored file."""
        return self.offset + self.length

    @property
    def part(self) -> tuple[int, int]:
        """Of two entries for the same part of a version, the later one holds."""
        return self.offset, self.length


class Version(NamedTuple):
    """One content of one source file, and the stored file that holds it."""

    file: str
    source: str
    root: str
    path: str
    number: int
    length: int = 0
    """Where the content ends so far."""
    listed: int = 0
    """How much of that the ledger accounts for. Less, if it has lost an entry."""
    end: int = 0
    """Where the last listed frame ends in the stored file."""
    began: float = 0.0
    captured: float = 0.0
    """When its last frame was captured."""
    place: str = ""
    """Its first entry's place in the order that all computers share."""
    revision: int = 0
    """It changes when an erase blanks some of the content."""

    @property
    def machine(self) -> str:
        return self.file.partition("/")[0]

    @property
    def unbounded(self) -> "Version":
        """The version with all its frames, also those that came after it was looked up."""
        return self._replace(length=2**62)

    @property
    def identity(self) -> dict[str, Any]:
        return {"source": self.source, "root": self.root, "path": self.path, "version": self.number}

    @classmethod
    def identified(cls, file: object, fields: dict[str, Any]) -> "Version | None":
        """The version that an entry or a header names, if it names one properly."""
        match file, fields:
            case str(file), {
                "source": str(source),
                "root": str(root),
                "path": str(path),
                "version": int(number),
            } if STORED.fullmatch(file) and 0 < number < 2**53:
                return cls(file, source, root, path, number)
        return None


def in_order(versions: Iterable[Version]) -> list[Version]:
    """One machine's versions of one file keep their own order, though an entry was written late."""
    slots = sorted(versions, key=lambda version: version.place)
    by_file: dict[tuple[str, str, str], list[Version]] = defaultdict(list)
    for version in sorted(slots, key=lambda version: -version.number):
        by_file[version.machine, version.source, version.path].append(version)
    return [by_file[slot.machine, slot.source, slot.path].pop() for slot in slots]


def frame_entry(version: Version, frame: Frame, **more: object) -> dict[str, object]:
    return {"kind": FRAME, **version.identity, "file": version.file, **frame._asdict(), **more}


def read_frame_entry(entry: dict[str, Any]) -> tuple[Version, Frame] | None:
    if entry["kind"] != FRAME or not (version := Version.identified(entry.get("file"), entry)):
        return None
    frame = Frame._make(entry.get(name) for name in Frame._fields)
    numbers = (frame.offset, frame.length, frame.at, frame.stored, frame.crc32)
    if isinstance(frame.sha256, str) and all(
        isinstance(n, int) and 0 <= n < 2**53 for n in numbers
    ):
        return version, frame
    return None
