"""An open connection to one mirror, and what this machine knows of the bundles there."""

import bisect
import contextlib
import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from reprieve import words
from reprieve.actions.sync.access import access_keys_of, token_of
from reprieve.archive.ledger import runs
from reprieve.archive.names import tag
from reprieve.errors import ReprieveError, explain
from reprieve.mirrors import backend, keys
from reprieve.mirrors.bucket_address import AccessKeys, BucketAddress
from reprieve.mirrors.bundles import Bundle, Unpacked
from reprieve.mirrors.folder import Folder
from reprieve.mirrors.git import Repository
from reprieve.mirrors.keys import Key
from reprieve.system import disk, locks
from reprieve.workspace import Workspace
from reprieve.workspace.settings import Mirror, MirrorKind
from reprieve.workspace.state import BundleRecord
from reprieve.workspace.state_file import Slot

_PATIENCE = 10 * words.MINUTE


class KnownBundles:
    """What this archive knows of a mirror's bundles. Losing it only costs their download."""

    def __init__(self, slot: Slot[BundleRecord]) -> None:
        self._slot, saved = slot, slot.get()
        self.seen = set(saved.seen)
        """The tags of bundles that were sent from here, or read."""
        self.damaged = set(saved.damaged)
        self.forks = dict(saved.forks)
        """For a machine whose name two writers used, where the mirror's entries and ours part."""
        self.clean = set(saved.clean)
        """Each is an erasure's id, and then the tag of a bundle that has nothing of it."""
        self.has_erased_history = saved.has_erased_history
        """Whether a bundle was removed for an erase, and git's history may still have it."""
        self.withheld: dict[str, set[int]] = defaultdict(set)
        for machine, spans in saved.withheld.items():
            self.withheld[machine] = {n for first, last in spans for n in range(first, last + 1)}

    def before_fork(self, machine: str, last: int) -> int:
        """The last number up to `last` at which the mirror's entries and ours still agree."""
        return min(last, self.forks.get(machine, last + 1) - 1)

    def save(self) -> None:
        withheld = {m: list(map(list, runs(numbers))) for m, numbers in self.withheld.items()}
        record = BundleRecord(sorted(self.seen), sorted(self.damaged), dict(self.forks), withheld)
        self._slot.set(
            record._replace(clean=sorted(self.clean), has_erased_history=self.has_erased_history)
        )


class Connection:
    def __init__(self, workspace: Workspace, mirror: Mirror, there: backend.Backend) -> None:
        self.mirror, self.backend = mirror, there
        self.unavailable: list[str] = []
        """Why `read_available` passed bundles over."""
        self.names = names = there.names()
        self.bundles = backend.bundles_in(names)
        self.sent = backend.sent_to(names)
        self.known = KnownBundles(workspace.state.bundles(workspace.archive.root, mirror.target))
        fingerprint = backend.fingerprint_at(there, names)
        if fingerprint is None and any(bundle.tag in self.known.seen for bundle in self.bundles):
            backend.begin(there, names, keys.fingerprint(mirror.public_key))
            fingerprint = backend.fingerprint_at(there, there.names())
        if fingerprint is None:
            raise ReprieveError(
                "The mirror is not there. If it is on a drive, connect that. "
                "If it was emptied, remove it and add it again."
            )
        if fingerprint != keys.fingerprint(mirror.public_key):
            raise ReprieveError(
                "It has another key than the one in the settings, so nothing was sent. "
                "Remove it, and add it again with its own key."
            )

    @functools.cached_property
    def key(self) -> Key | None:
        return key_of(self.mirror) if self.mirror.public_key else None

    def read(self, bundles: Sequence[Bundle]) -> Iterator[tuple[Bundle, bytes]]:
        return zip(bundles, self.backend.read([bundle.name for bundle in bundles]), strict=True)

    def read_available(self, bundles: Sequence[Bundle]) -> Iterator[tuple[Bundle, bytes]]:
        """As `read`, but a bundle that a sync service has evicted does not stop the others."""
        contents = self.backend.read([bundle.name for bundle in bundles])
        for bundle in bundles:
            try:
                yield bundle, next(contents)
            except backend.UnavailableError as error:
                self.unavailable = [str(error)]

    def add(
        self, machine: str, first: int, last: int, tar: bytes, nested: bool
    ) -> tuple[Bundle, int]:
        """Encrypt and send a bundle. Also returns its size."""
        public = self.mirror.public_key
        content = keys.encrypt(tar, public) if public else tar
        bundle = Bundle.of(machine, first, last, content, encrypted=bool(public), nested=nested)
        # First, or after a crash it would look like the work of another writer.
        self.known.seen.add(bundle.tag)
        self.known.damaged.discard(bundle.tag)
        self.known.save()
        self.backend.add(bundle.name, content)
        if bundle not in self.bundles:
            bisect.insort(self.bundles, bundle)
        return bundle, len(content)

    def unpack(self, bundle: Bundle, content: bytes) -> Unpacked:
        """Check, decrypt and open a bundle. Raises DamageError."""
        bundle.check(content)
        return Unpacked(self.key.decrypt(content) if self.key else content)


def key_of(mirror: Mirror) -> Key:
    from reprieve.system import secrets

    if mirror.key_file:
        key = Key.read(Path(mirror.key_file).expanduser())
    elif secret := secrets.recall(keys.fingerprint(mirror.public_key)):
        key = Key(secret)
    else:
        raise ReprieveError(
            "Its key is not in the keyring. Remove it, and add it again with its recovery key."
        )
    if key.public != mirror.public_key:
        raise ReprieveError(f"{mirror.key_file} holds another key than this mirror's.")
    return key


@contextlib.contextmanager
def connect(
    workspace: Workspace, mirror: Mirror, token: str = "", access_keys: AccessKeys | None = None
) -> Iterator[backend.Backend]:
    """Reach a mirror, one process at a time. It holds no lock on the archive."""
    local = workspace.folders.cache / "mirrors" / tag(mirror.target, 16)
    try:
        disk.make_folder(local.parent)
        with locks.file_lock(local.with_suffix(".lock")).acquire(_PATIENCE):
            if mirror.kind is MirrorKind.FOLDER:
                yield Folder(Path(mirror.target).expanduser())
            elif mirror.kind is MirrorKind.BUCKET:
                address = BucketAddress.parse(mirror.target, region=mirror.region)
                access_keys = access_keys or access_keys_of(mirror)
                from reprieve.mirrors.bucket import Bucket  # Only a bucket pays for obstore.

                bucket = Bucket(address, access_keys, allow_http=mirror.allow_http)
                with contextlib.closing(bucket):
                    yield bucket
            else:
                repository = Repository(mirror.target, local, token or token_of(mirror))
                yield repository
                repository.close(thoroughly=workspace.archive.has_erasures())
    except TimeoutError:
        raise ReprieveError("Another Reprieve process is syncing it. Try again later.") from None
    except OSError as error:
        raise ReprieveError(f"{explain(error)}. Check its drive and its free space.") from error
