"""Every content that any file of a git repository ever had. The repository is only read."""

import contextlib
import functools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from reprieve.mirrors.git import BRANCH
from reprieve.mirrors.git_program import Git, object_format

# A partial clone would otherwise fetch what it lacks.
_OFFLINE = {"protocol.allow": "never", "core.fsmonitor": "false", "core.deltaBaseCacheLimit": "32m"}


class Blob(NamedTuple):
    name: str
    id: str
    size: int
    time: float


class GitHistory:
    def __init__(self, repository: Path) -> None:
        self._git = Git(repository, "", "", _OFFLINE)

    @classmethod
    def fetched(cls, address: str, local: Path, token: str) -> "GitHistory":
        git = Git(local, address, token, {"gc.auto": "0", "maintenance.auto": "false"})
        git.init(object_format(git.first_id(address)))
        git("fetch", "--quiet", address, "+refs/heads/*:refs/heads/*", f"^{BRANCH}")
        return cls(local)

    @functools.cached_property
    def blobs(self) -> list[Blob]:
        """Each file name with each content that it ever had, oldest first."""
        listed = self._git("rev-list", f"--exclude={BRANCH}", "--all", "--reverse", "--timestamp")
        times = {commit: float(time) for time, commit in map(bytes.split, listed.splitlines())}
        options = "--stdin", "--root", "-r", "-m", "-z", "--no-renames"
        fields = iter(self._git("diff-tree", *options, given=_lines(times)).split(b"\0"))
        found: dict[tuple[bytes, bytes], float] = {}
        time = 0.0
        for field in fields:
            if not field.startswith(b":"):
                time = times.get(field, time)
                continue
            (_, mode, _, id, _), name = field.split(), next(fields)
            if mode.startswith(b"100"):
                found.setdefault((name, id), time)
        rows = self._git("cat-file", "--batch-check", given=_lines(id for _, id in found))
        sizes = (row.split()[-1] for row in rows.splitlines())
        return [
            Blob(name.decode(errors="replace"), id.decode(), int(size), time)
            for ((name, id), time), size in zip(found.items(), sizes, strict=True)
            if size.isdigit()
        ]

    @contextlib.contextmanager
    def open(self, blob: Blob) -> Iterator[BinaryIO]:
        with self._git.reading("cat-file", "blob", blob.id) as stream:
            yield stream


def _lines(ids: Iterable[bytes]) -> bytes:
    return b"".join(id + b"\n" for id in ids)
