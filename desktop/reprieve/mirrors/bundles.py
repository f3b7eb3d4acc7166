"""A bundle: consecutive entries of one ledger and their frames, in one tar file."""

import hashlib
import io
import re
import tarfile
import time
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from reprieve.archive import frames
from reprieve.archive.names import MACHINE
from reprieve.archive.versions import Frame, Version
from reprieve.errors import DamageError

LARGEST = 45 * 10**6
FULL = 12 * 10**6
"""A bundle is closed at this size, since opening one takes several times its size in memory."""

_NAME = re.compile(
    rf"({MACHINE.pattern})/(?:from-\d+/\d+/)?"
    r"(\d{1,13})-(\d{1,13})-([0-9a-f]{64})\.tar(\.age)?"
)
_ENTRIES = "entries.jsonl"


class Bundle(NamedTuple):
    machine: str
    first: int
    last: int
    sha256: str
    name: str

    @classmethod
    def named(cls, name: str) -> "Bundle | None":
        """None for any other file, such as a sync service's half-written or conflicting copy."""
        if (found := _NAME.fullmatch(name)) and 0 < int(found[2]) <= int(found[3]):
            return cls(found[1], int(found[2]), int(found[3]), found[4], name)
        return None

    @classmethod
    def of(
        cls,
        machine: str,
        first: int,
        last: int,
        content: bytes,
        *,
        encrypted: bool,
        nested: bool = False,
    ) -> "Bundle":
        sha256 = hashlib.sha256(content).hexdigest()
        # The letters make a subfolder sort after the bundles beside it, which are older.
        folder = f"{machine}/from-{first // 10**6:04}/{first // 1000 % 1000:03}"
        file = f"{first:010}-{last:010}-{sha256}.{'tar.age' if encrypted else 'tar'}"
        return cls(machine, first, last, sha256, f"{folder if nested else machine}/{file}")

    @property
    def is_nested(self) -> bool:
        return self.name.count("/") > 1

    @property
    def tag(self) -> str:
        return self.sha256[:16]

    def check(self, content: bytes) -> None:
        if hashlib.sha256(content).hexdigest() != self.sha256:
            raise DamageError("it is damaged, or not all there yet")


class Packer:
    def __init__(self) -> None:
        self._buffer = io.BytesIO()
        self._tar = tarfile.TarFile(fileobj=self._buffer, mode="w")
        self._lines = bytearray()

    @property
    def is_full(self) -> bool:
        return self._buffer.tell() + len(self._lines) > FULL

    def add(self, line: bytes, held: Iterable[tuple[Version, Frame, bytes]] = ()) -> None:
        self._lines += line + b"\n"
        for version, frame, packed in held:
            self._add(_member(version, frame), packed)

    def close(self) -> bytes:
        self._add(_ENTRIES, bytes(self._lines))
        self._tar.close()
        return self._buffer.getvalue()

    def _add(self, name: str, content: bytes) -> None:
        member = tarfile.TarInfo(name)
        member.size, member.mode, member.mtime = len(content), 0o600, int(time.time())
        self._tar.addfile(member, io.BytesIO(content))


class Unpacked:
    """An opened bundle. Members are only looked up by name, so no name becomes a path."""

    def __init__(self, content: bytes) -> None:
        self._members: dict[str, list[memoryview]] = defaultdict(list)
        try:
            with tarfile.TarFile(fileobj=io.BytesIO(content)) as tar:
                for member in tar:
                    start = member.offset_data
                    self._members[member.name].append(memoryview(content)[start:][: member.size])
        except (tarfile.TarError, ValueError) as error:
            raise DamageError("it is not a tar file") from error
        self.lines = b"".join(self._members[_ENTRIES]).splitlines()

    def packed(self, version: Version, frame: Frame) -> bytes | None:
        """The frame as stored, if it is here and holds what the entry says."""
        offers = self.offers(version, frame)
        return next((offer for offer in offers if frames.checked(offer, frame) is not None), None)

    def offers(self, version: Version, frame: Frame) -> Iterable[bytes]:
        """What it has under the frame's name, unchecked."""
        return map(bytes, self._members.get(_member(version, frame), ()))


def _member(version: Version, frame: Frame) -> str:
    return f"{version.file}/{frame.offset:016}.zst"
