"""Where a mirror lies, and the three files that say what it is."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from importlib.resources import files
from typing import Protocol

from reprieve.archive.names import MACHINE
from reprieve.errors import ReprieveError
from reprieve.mirrors.bundles import Bundle

FLAT, NESTED, WITH_ERASURES = 1, 2, 3
"""The formats. A mirror has the lowest that will do, so that earlier releases can use it."""
NEWEST = WITH_ERASURES

MOST_IN_FOLDER = 2900
"""Bundles. GitHub advises at most 3,000 entries in a folder, and FAT32 holds some 7,000."""

_END = re.compile(rf"({MACHINE.pattern})/(\d{{1,13}})\.end")


class UnavailableError(ReprieveError):
    """A file is there, and may well be sound, but cannot be read now."""

    def __init__(self, cause: str) -> None:
        super().__init__(
            f"Some of its files are not available now ({cause}). If a service such as iCloud keeps "
            "them online only, connect to the internet, or have it keep the folder downloaded."
        )


class Backend(Protocol):
    """A place that is out of reach raises ReprieveError."""

    def names(self) -> Collection[str]:
        """The names at the top now, and the files at any depth in a machine's folder."""

    def read(self, names: Sequence[str]) -> Iterator[bytes]:
        """The contents of these files, in order. One that is gone or too large is empty or cut.

        After an UnavailableError, the iterator goes on with the next file.
        """

    def add(self, name: str, content: bytes) -> None:
        """Add or replace a file, with the folders that it needs. It may wait for `flush`."""

    def remove(self, names: Collection[str]) -> None:
        """Remove those that are there, never before what was added is safe. It may wait too."""

    def flush(self) -> None: ...

    def forget_history(self) -> None:
        """Let go of the files that were removed, where that is in our hands."""


def bundles_in(names: Collection[str]) -> list[Bundle]:
    return sorted(filter(None, map(Bundle.named, names)))


def sent_to(names: Collection[str]) -> Counter[str]:
    """The number of the last entry of each machine that the mirror was sent."""
    ends = [(machine, 1) for machine in filter(MACHINE.fullmatch, names)]  # Even an empty folder.
    ends += [(found[1], int(found[2])) for found in map(_END.fullmatch, names) if found]
    ends += [(bundle.machine, bundle.last) for bundle in bundles_in(names)]
    return Counter(dict(sorted(ends)))


def is_nested(bundles: Collection[Bundle], machine: str, first: int) -> bool:
    """Whether a new bundle goes in a subfolder. Either way, paths sort as the entries do."""
    flat = [b.last for b in bundles if b.machine == machine and not b.is_nested]
    has_begun = any(b.machine == machine and b.is_nested for b in bundles)
    return (has_begun or len(flat) >= MOST_IN_FOLDER) and first > max(flat, default=0)


def mark_end(backend: Backend, names: Collection[str], machine: str, last: int) -> None:
    """Without this empty file, nothing would tell that a machine's last bundle is missing."""
    backend.add(f"{machine}/{last:010}.end", b"")
    ends = filter(None, map(_END.fullmatch, names))
    backend.remove([found[0] for found in ends if found[1] == machine and int(found[2]) < last])


def fingerprint_at(backend: Backend, names: Collection[str]) -> str | None:
    """The fingerprint of the mirror's key, or None if there is no mirror."""
    if "FORMAT" not in names or "KEY" not in names:
        return None
    declared, key = backend.read(["FORMAT", "KEY"])
    _known_format(declared)
    return _text(key)


def format_at(backend: Backend) -> int:
    (declared,) = backend.read(["FORMAT"])
    return _known_format(declared)


def raise_format(backend: Backend, number: int) -> None:
    """Shut out the releases that know only lower formats, before anything would mislead them."""
    if format_at(backend) < number:
        backend.add("README.txt", _readme())
        backend.add("FORMAT", _format_line(number))
        backend.flush()


def _known_format(declared: bytes) -> int:
    if not (found := re.fullmatch(r"reprieve-mirror ([1-9]\d{0,8})", _text(declared))):
        raise ReprieveError("Its FORMAT file is not that of a mirror. Check the address.")
    if int(found[1]) > NEWEST:
        raise ReprieveError(
            f"It has format {found[1]}, and this release knows formats up to {NEWEST}. "
            "Nothing was sent. Install a newer Reprieve."
        )
    return int(found[1])


def is_begun(backend: Backend, names: Collection[str]) -> bool:
    """Whether a mirror is there, or part of one. Someone's own README.txt is no sign of that."""
    starts = {"FORMAT": b"reprieve-mirror ", "README.txt": b"This is a Reprieve mirror"}
    present = [name for name in starts if name in names]
    contents = zip(present, backend.read(present), strict=True)
    return bool(bundles_in(names)) or any(starts[name] in text[:64] for name, text in contents)


def begin(backend: Backend, names: Collection[str], fingerprint: str) -> None:
    """Write whichever of the three files is missing."""
    has_subfolders = any(bundle.is_nested for bundle in bundles_in(names))
    for name, content in {
        "README.txt": _readme(),
        "KEY": f"{fingerprint}\n".encode(),
        "FORMAT": _format_line(NESTED if has_subfolders else FLAT),
    }.items():
        if name not in names:
            backend.add(name, content)
    backend.flush()


def _format_line(number: int) -> bytes:
    return b"reprieve-mirror %d\n" % number


def _readme() -> bytes:
    return (files("reprieve_resources") / "mirror-readme.txt").read_bytes()


def _text(content: bytes) -> str:
    return content.decode("utf-8-sig", "replace").strip()
