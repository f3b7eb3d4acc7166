"""Where a mirror lies, and the three files that say what it is."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from importlib.resources import files
from typing import Protocol

from reprieve.archive.names import MACHINE
from reprieve.errors import ReprieveError
from reprieve.mirrors.bundles import Bundle

FORMAT = 1

_END = re.compile(rf"({MACHINE.pattern})/(\d{{1,13}})\.end")


class Backend(Protocol):
    """Files are only ever added. A place that is out of reach raises ReprieveError."""

    def names(self) -> Collection[str]:
        """The names of the files there now, down to one folder deep."""

    def read(self, names: Sequence[str]) -> Iterator[bytes]:
        """The contents of these files, in order. One too large for a bundle is cut short."""

    def add(self, name: str, content: bytes) -> None:
        """Add a file. It may be held back until `flush`."""

    def flush(self) -> None: ...


def bundles_in(names: Collection[str]) -> list[Bundle]:
    return sorted(filter(None, map(Bundle.named, names)))


def sent_to(names: Collection[str]) -> Counter[str]:
    """The number of the last entry of each machine that the mirror was sent."""
    ends = [(machine, 1) for machine in filter(MACHINE.fullmatch, names)]  # Even an empty folder.
    ends += [(found[1], int(found[2])) for found in map(_END.fullmatch, names) if found]
    ends += [(bundle.machine, bundle.last) for bundle in bundles_in(names)]
    return Counter(dict(sorted(ends)))


def mark_end(backend: Backend, machine: str, last: int) -> None:
    """Without this empty file, nothing would tell that a machine's last bundle is missing."""
    backend.add(f"{machine}/{last:010}.end", b"")


def fingerprint_at(backend: Backend, names: Collection[str]) -> str | None:
    """The fingerprint of the mirror's key, or None if there is no mirror."""
    if "FORMAT" not in names or "KEY" not in names:
        return None
    declared, key = (
        c.decode("utf-8-sig", "replace").strip() for c in backend.read(["FORMAT", "KEY"])
    )
    if not (found := re.fullmatch(r"reprieve-mirror (\d{1,9})", declared)):
        raise ReprieveError("Its FORMAT file is not that of a mirror. Check the address.")
    if int(found[1]) != FORMAT:
        raise ReprieveError(
            f"It has format {found[1]}, and this release knows format {FORMAT}. "
            "Nothing was sent. Install a newer Reprieve."
        )
    return key


def is_begun(backend: Backend, names: Collection[str]) -> bool:
    """Whether a mirror is there, or part of one. Someone's own README.txt is no sign of that."""
    starts = {"FORMAT": b"reprieve-mirror ", "README.txt": b"This is a Reprieve mirror"}
    present = [name for name in starts if name in names]
    contents = zip(present, backend.read(present), strict=True)
    return bool(bundles_in(names)) or any(starts[name] in text[:64] for name, text in contents)


def begin(backend: Backend, names: Collection[str], fingerprint: str) -> None:
    """Write whichever of the three files is missing."""
    for name, content in {
        "README.txt": (files("reprieve_resources") / "mirror-readme.txt").read_bytes(),
        "KEY": f"{fingerprint}\n".encode(),
        "FORMAT": b"reprieve-mirror %d\n" % FORMAT,
    }.items():
        if name not in names:
            backend.add(name, content)
    backend.flush()
