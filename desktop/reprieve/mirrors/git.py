"""A mirror on a branch of its own in a git repository.

The local repository is a partial clone that keeps commits and trees. Bundles only pass through it.
"""

import os
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from reprieve.errors import ReprieveError
from reprieve.mirrors.bundles import LARGEST, Bundle
from reprieve.mirrors.git_program import Git, GitError
from reprieve.system import disk

BRANCH = "refs/heads/reprieve-mirror"
CROWDED = 4 * 10**9
"""GitHub asks that a repository stay under 5 GB."""

PUSH = 100 * 10**6
_TIP = "refs/mirror/tip"
_ATTEMPTS = 8
_ENTRIES_PER_FETCH = 1000
_SPARE = 4 * 10**6
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--filter=blob:none", "origin")
# Bundles are packed already, and no two are alike.
_THRIFT = {
    "core.compression": "0",
    "core.bigFileThreshold": "1",
    "core.packedGitWindowSize": "8m",
    "core.packedGitLimit": "16m",
}
_SETTINGS = _THRIFT | {
    "remote.origin.promisor": "true",
    "remote.origin.partialclonefilter": "blob:none",
    "core.longpaths": "true",
    "gc.auto": "0",
    "maintenance.auto": "false",
    "http.lowSpeedLimit": "100",
    "http.lowSpeedTime": "120",
    "user.name": "Reprieve",
    "user.email": "reprieve@localhost",
}
_AS_SERVER = " ".join(["git", *(f"-c {name}={value}" for name, value in _THRIFT.items())])


class Repository:
    def __init__(self, address: str, local: Path, token: str = "") -> None:
        self._local = local
        settings = _SETTINGS | {"remote.origin.url": address}
        if os.path.isabs(address):
            settings["remote.origin.uploadpack"] = (
                f"{_AS_SERVER} -c uploadpack.allowFilter upload-pack"
            )
            settings["remote.origin.receivepack"] = f"{_AS_SERVER} receive-pack"
        self._git = Git(local, address, token, settings)
        self._tip = ""
        self._files: dict[str, str] = {}
        self._staged: dict[str, str] = {}
        self._staged_size = 0
        # The mark of a run that was cut off, which may have left locks and half-made packs.
        self._unfinished = local / "unfinished"
        if self._unfinished.exists() or not (local / "HEAD").exists():
            disk.remove_folder(local)
            disk.make_folder(local)
        self._unfinished.touch()
        self._git("init", "--quiet", "--bare", "--template=")

    def close(self) -> None:
        self._shed()
        self._unfinished.unlink()

    def names(self) -> Collection[str]:
        tip = self._git("ls-remote", "origin", BRANCH).decode().partition("\t")[0]
        if (
            tip
            and tip != self._git("for-each-ref", "--format=%(objectname)", _TIP).decode().strip()
        ):
            self._git(*_FETCH, f"+{BRANCH}:{_TIP}")
        self._tip = tip and self._git("rev-parse", _TIP).decode().strip()
        rows = self._git("ls-tree", "-r", "-z", self._tip).split(b"\0")[:-1] if tip else []
        pairs = (row.decode(errors="replace").split("\t", 1) for row in rows)
        self._files = {name: about.split()[2] for about, name in pairs}
        return self._files.keys()

    def has_other_branches(self) -> bool:
        rows = self._git("ls-remote", "--heads", "origin").splitlines()
        return any(not row.endswith(BRANCH.encode()) for row in rows)

    def read(self, names: Sequence[str]) -> Iterator[bytes]:
        for batch in _batches(names):
            wanted = [self._files[name] for name in batch]
            listed = self._git("rev-list", "--objects", "--no-walk", "--missing=print", self._tip)
            if missing := [blob for blob in wanted if f"?{blob}".encode() in listed]:
                ask = ("-c", "fetch.negotiationAlgorithm=noop", *_FETCH, "--stdin")
                self._git(*ask, given="\n".join(missing).encode())
            for blob in wanted:
                is_fit = int(self._git("cat-file", "-s", blob)) <= LARGEST
                yield self._git("cat-file", "blob", blob) if is_fit else b""
            if not self._staged:
                self._shed()

    def add(self, name: str, content: bytes) -> None:
        blob = self._git("hash-object", "-w", "--stdin", given=content)
        self._staged[name] = blob.decode().strip()
        self._staged_size += len(content)
        if self._staged_size > PUSH:
            self.flush()

    def flush(self) -> None:
        """Push. If another machine has pushed meanwhile, the files go on top of its commit."""
        for left in reversed(range(_ATTEMPTS if self._staged else 0)):
            base, commit = self._tip, self._commit()
            try:
                self._git("push", "--quiet", "--no-verify", "origin", f"{commit}:{BRANCH}")
            except GitError:
                self.names()
                if self._tip == base or not left:
                    raise
                continue
            self._git("update-ref", _TIP, commit)
            self._tip, self._files = commit, self._files | self._staged
            self._staged, self._staged_size = {}, 0
            self._shed()
            return

    def _commit(self) -> str:
        if any(self._files.get(name, blob) != blob for name, blob in self._staged.items()):
            raise ReprieveError(
                "Another machine has just begun a mirror there. Add it with its key."
            )
        self._git("read-tree", self._tip or "--empty")
        rows = "".join(f"100644 {blob}\t{name}\n" for name, blob in self._staged.items())
        self._git("update-index", "--index-info", given=rows.encode())
        tree = self._git("write-tree", "--missing-ok").decode().strip()
        parent = ["-p", self._tip] if self._tip else []
        made = self._git("commit-tree", "--no-gpg-sign", "-m", "Add to the mirror", *parent, tree)
        return made.decode().strip()

    def _shed(self) -> None:
        """Keep only commits and trees, so that there is no second copy here."""
        objects = self._local / "objects"
        old = [file for file in objects.glob("*/*") if file.parent.name != "info"]
        loose = sum(file.stat().st_size for file in old if not file.name.startswith("kept-"))
        if not self._tip or loose < _SPARE:
            return
        kept = self._git("rev-list", "--objects", "--filter=blob:none", "--missing=allow-any", _TIP)
        made = self._git("pack-objects", "--quiet", str(objects / "pack" / "kept"), given=kept)
        stem = f"kept-{made.decode().strip()}"
        (objects / "pack" / f"{stem}.promisor").touch()
        for file in old:
            if file.stem != stem:
                file.chmod(0o600)  # Windows will not remove a read-only file.
                file.unlink()


def _batches(names: Sequence[str]) -> Iterator[list[str]]:
    """Sizes are not known before a fetch, so numbers of entries stand in for them."""
    batch: list[str] = []
    entries = 0
    for name in names:
        batch.append(name)
        entries += bundle.last - bundle.first + 5 if (bundle := Bundle.named(name)) else 0
        if entries > _ENTRIES_PER_FETCH or name == names[-1]:
            yield batch
            batch, entries = [], 0
