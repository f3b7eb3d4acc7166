"""A mirror on a branch of its own in a git repository.

The local repository keeps only the last commit and its trees. Bundles only pass through it.
"""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from reprieve.errors import ReprieveError
from reprieve.mirrors.bundles import LARGEST, Bundle
from reprieve.mirrors.git_program import Git, GitError, object_format
from reprieve.system import disk

BRANCH = "refs/heads/reprieve-mirror"
CROWDED = 4 * 10**9
"""GitHub asks that a repository stay under 5 GB."""

PUSH = 100 * 10**6
_TIP = "refs/mirror/tip"
_ATTEMPTS = 8
_ENTRIES_PER_FETCH = 1000
_SPARE = 200_000
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--filter=blob:none", "origin")
_PUSH = ("push", "--quiet", "--no-verify", "origin")
_LABELS = ("FORMAT", "KEY")
# Bundles are packed already, and no two are alike. Trees are, so they must pass as small files,
# which git packs as differences.
_THRIFT = {
    "core.compression": "0",
    "core.bigFileThreshold": "2m",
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
        self._staged: dict[str, str | None] = {}
        """The blob that each file is to have, or None if it is to go."""
        self._staged_size = 0
        # The mark of a run that was cut off, which may have left locks and half-made packs.
        self._unfinished = local / "unfinished"
        if self._unfinished.exists() or not (local / "HEAD").exists():
            self._start_afresh("sha1")
        self._unfinished.touch()

    def close(self, *, thoroughly: bool = False) -> None:
        """`thoroughly` leaves no bundle here, however small."""
        self._shed(spare=0 if thoroughly else _SPARE)
        self._unfinished.unlink()

    def names(self) -> Collection[str]:
        if tip := self._git.first_id("origin", BRANCH):
            self._fetch(tip)
        elif not self._staged:
            self._match_receiver()
        self._tip = tip and self._git("rev-parse", _TIP).decode().strip()
        rows = self._git("ls-tree", "-r", "-z", self._tip).split(b"\0")[:-1] if tip else []
        pairs = (row.decode(errors="replace").split("\t", 1) for row in rows)
        self._files = {name: about.split()[2] for about, name in pairs}
        return self._files.keys()

    def _fetch(self, tip: str) -> None:
        known = self._git("for-each-ref", "--format=%(objectname)", _TIP).decode().strip()
        if len(known) != len(tip) and not self._staged:
            self._start_afresh(object_format(tip))
            self._git(*_FETCH, "--depth=1", f"+{BRANCH}:{_TIP}")
        elif known != tip:
            self._git(*_FETCH, f"+{BRANCH}:{_TIP}")

    def _match_receiver(self) -> None:
        """Take the remote's kind of hash. An empty one tells it only to a push, so pretend one."""
        self._tip = ""
        self._start_afresh("sha1")
        try:
            self._git(*_PUSH, "--dry-run", f"{self._commit()}:{BRANCH}")
        except GitError as error:  # Any other cause will stop the real push too.
            if "hash algorithm" in str(error):
                self._start_afresh("sha256")

    def _start_afresh(self, hash_name: str) -> None:
        disk.remove_folder(self._local)
        disk.make_folder(self._local)
        self._unfinished.touch()
        self._git.init(hash_name)

    def has_other_branches(self) -> bool:
        rows = self._git("ls-remote", "--heads", "origin").splitlines()
        return any(not row.endswith(BRANCH.encode()) for row in rows)

    def read(self, names: Sequence[str]) -> Iterator[bytes]:
        for batch in _batches(names):
            wanted, absent = [self._files.get(name) for name in batch], self._absent()
            if missing := [blob for blob in wanted if blob and blob in absent]:
                ask = ("-c", "fetch.negotiationAlgorithm=noop", *_FETCH, "--stdin")
                self._git(*ask, given="\n".join(missing).encode())
            for blob in wanted:
                if blob and int(self._git("cat-file", "-s", blob)) <= LARGEST:
                    yield self._git("cat-file", "blob", blob)
                else:
                    yield b""
            if not self._staged:
                self._shed()

    def _absent(self) -> set[str]:
        """The blobs of the last commit that are not here."""
        if not self._tip:
            return set()
        listed = self._git("rev-list", "--objects", "--no-walk", "--missing=print", self._tip)
        return {row[1:] for row in listed.decode(errors="replace").split("\n") if row[:1] == "?"}

    def add(self, name: str, content: bytes) -> None:
        blob = self._git("hash-object", "-w", "--stdin", given=content)
        self._staged[name] = blob.decode().strip()
        self._staged_size += len(content)
        if self._staged_size > PUSH:
            self.flush()

    def remove(self, names: Collection[str]) -> None:
        """The branch's history still has them."""
        self._staged |= {
            name: None for name in names if name in self._files or name in self._staged
        }

    def flush(self) -> None:
        """Push. If another machine has pushed meanwhile, the files go on top of its commit."""
        labels = {name: self._files.get(name) for name in _LABELS}
        for left in reversed(range(_ATTEMPTS if self._staged else 0)):
            base, commit = self._tip, self._commit()
            try:
                self._git(*_PUSH, f"{commit}:{BRANCH}")
            except GitError:
                self.names()
                if self._tip == base or not left:
                    raise
                self._refuse_if_changed(labels)
                continue
            self._git("update-ref", _TIP, commit)
            self._tip = commit
            self._files = {
                name: blob for name, blob in (self._files | self._staged).items() if blob
            }
            self._staged, self._staged_size = {}, 0
            self._shed()
            return

    def forget_history(self) -> None:
        """Make the branch one commit. The lease keeps what another machine has just pushed."""
        for left in reversed(range(_ATTEMPTS if self._tip else 0)):
            base = self._tip
            commit = self._commit_tree(f"{base}^{{tree}}", "Start again after an erase")
            try:
                self._git(*_PUSH, f"--force-with-lease={BRANCH}:{base}", f"{commit}:{BRANCH}")
            except GitError as error:
                self.names()
                if self._tip == base or not self._tip or not left:
                    raise GitError(
                        f"The history of its branch still has what you erased. {error} "
                        "The branch must allow force pushes."
                    ) from error
                continue
            self._git("update-ref", _TIP, commit)
            self._tip = commit
            self._shed(spare=0)
            return

    def _refuse_if_changed(self, labels: Mapping[str, str | None]) -> None:
        """What is staged was made for a mirror of that key and format."""
        for name, before in labels.items():
            if self._files.get(name) not in (before, self._staged.get(name, before)):
                raise ReprieveError(
                    "Another machine has just changed its format. Sync again."
                    if before
                    else "Another machine has just begun a mirror there. Add it with its key."
                )

    def _commit(self) -> str:
        self._git("read-tree", self._tip or "--empty")
        rows = "".join(
            f"100644 {blob}\t{name}\n" if blob else f"0 {self._tip}\t{name}\n"
            for name, blob in self._staged.items()
            if blob or name in self._files
        )
        self._git("update-index", "--index-info", given=rows.encode())
        tree = self._git("write-tree", "--missing-ok").decode().strip()
        parent = ["-p", self._tip] if self._tip else []
        return self._commit_tree(tree, "Add to the mirror", *parent)

    def _commit_tree(self, tree: str, message: str, *options: str) -> str:
        made = self._git("commit-tree", "--no-gpg-sign", "-m", message, *options, tree)
        return made.decode().strip()

    def _shed(self, spare: int = _SPARE) -> None:
        """Drop the bundles and the history, so that there is no second copy here."""
        objects = self._local / "objects"
        old = [file for file in objects.glob("*/*") if file.parent.name != "info"]
        loose = sum(file.stat().st_size for file in old if not file.name.startswith("kept-"))
        if not self._tip or loose <= spare:
            return
        disk.replace_file(self._local / "shallow", f"{self._tip}\n".encode())
        kept = self._git("rev-list", "--objects", "--filter=blob:none", "--missing=allow-any", _TIP)
        labels = {self._files[name] for name in _LABELS if name in self._files} - self._absent()
        kept += "".join(f"{blob}\n" for blob in labels).encode()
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
