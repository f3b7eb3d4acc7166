"""A mirror in a bucket of an S3-compatible service.

Each file goes up in one request, which a server takes whole or not at all. No write is conditional,
since some servers ignore conditions: a bundle's name is its hash, so two writers cannot collide.
"""

import contextlib
import os
import re
import threading
from collections import deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import timedelta
from typing import TYPE_CHECKING

from obstore.exceptions import BaseError
from obstore.store import S3Store

from reprieve.archive.names import MACHINE
from reprieve.errors import ReprieveError
from reprieve.mirrors.bucket_address import AccessKeys, BucketAddress
from reprieve.mirrors.bundles import LARGEST, Bundle

if TYPE_CHECKING:
    from obstore.store import ClientConfig, RetryConfig

RETRY: "RetryConfig" = {
    "max_retries": 8,
    "retry_timeout": timedelta(minutes=2),
    "backoff": {"init_backoff": timedelta(milliseconds=250)},
}
MOST_OTHER_FILES = 10_000

_AT_ONCE = 3
"""Transfers under way. Each holds a bundle in memory."""
_NO_ANSWER = "No answer came from {host}. Check the address and the connection."
_REFUSED = (
    "The server refuses the access keys. Check both, and that they may list, read, write and "
    "delete in this bucket."
)
_CAUSES = {
    "NoSuchBucket": "There is no bucket “{bucket}” at {host}. Check its name, or make it there.",
    "RequestTimeTooSkewed": "The server finds this computer's clock wrong. Set the date and time.",
    "PermanentRedirect|AuthorizationHeaderMalformed|redirect without LOCATION": (
        "The bucket is not in the region {region}. Give the one that your provider shows for it."
    ),
    "QuotaExceeded|StorageFull|[Cc]ap exceeded": "The bucket is full. Raise its limit.",
    "InvalidAccessKeyId|SignatureDoesNotMatch|401 Unauthorized|403 Forbidden": _REFUSED,
    "SlowDown|429 Too Many|503 Service": "The server is too busy. Try again later.",
    "invalid peer certificate|InvalidCertificate": (
        "This computer does not trust the certificate of {host}. Check the address."
    ),
    "HTTP error": _NO_ANSWER,
}
_changing_environment = threading.Lock()


class Bucket:
    def __init__(
        self, address: BucketAddress, keys: AccessKeys, *, allow_http: bool = False
    ) -> None:
        address.check_transport(allow_http=allow_http)
        self._address, self._keys = address, keys
        self._store = self._open({"read_timeout": "1min"})
        self._store_for_uploads: S3Store | None = None
        self._pool = ThreadPoolExecutor(_AT_ONCE)
        self._uploads: deque[Future[object]] = deque()

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def names(self) -> Collection[str]:
        names, others = set(), 0
        with self._explaining():
            for name in (found["path"] for page in self._store.list() for found in page):
                top, *_ = name.split("/")
                if MACHINE.fullmatch(top):
                    names.add(name)
                elif (others := others + 1) > MOST_OTHER_FILES:
                    raise ReprieveError(
                        f"It holds over {MOST_OTHER_FILES:,} other files. "
                        "Give the mirror a folder of its own in the bucket."
                    )
                names.add(top)
        # A provider's web page makes a folder as an object with no name, or with a hidden one.
        return {name for name in names if name and not name.startswith(".")}

    def read(self, names: Sequence[str]) -> Iterator[bytes]:
        downloads: deque[Future[bytes]] = deque()
        for name in names:
            downloads.append(self._pool.submit(self._download, name))
            if len(downloads) == _AT_ONCE:
                yield downloads.popleft().result()
        while downloads:
            yield downloads.popleft().result()

    def add(self, name: str, content: bytes) -> None:
        """Bundles go up side by side. Any other file speaks of those before it, so it waits."""
        # obstore counts the time that an upload takes as time without an answer.
        store = self._store_for_uploads = self._store_for_uploads or self._open({})
        is_bundle = Bundle.named(name) is not None
        self._await_uploads(but=_AT_ONCE - 1 if is_bundle else 0)
        self._uploads.append(self._pool.submit(store.put, name, content, use_multipart=False))

    def remove(self, names: Collection[str]) -> None:
        self.flush()
        list(self._pool.map(self._delete, names))

    def flush(self) -> None:
        self._await_uploads(but=0)

    def forget_history(self) -> None:
        """The old versions of a bucket that keeps them are for its owner to delete."""

    def _await_uploads(self, *, but: int) -> None:
        with self._explaining():
            while len(self._uploads) > but:
                self._uploads.popleft().result()

    def _delete(self, name: str) -> None:
        with self._explaining(), contextlib.suppress(FileNotFoundError):
            self._store.delete(name)

    def _download(self, name: str) -> bytes:
        with self._explaining():
            try:
                found = self._store.get(name)
            except FileNotFoundError as error:
                if "NoSuchBucket" in str(error):
                    raise
                return b""
            return bytes(found.bytes()) if found.meta["size"] <= LARGEST else b""

    def _open(self, options: "ClientConfig") -> S3Store:
        address = self._address
        is_direct = address.is_plain_http or address.is_on_this_computer
        with self._explaining(), _environment({"NO_PROXY": address.host} if is_direct else {}):
            return S3Store(
                address.bucket,
                prefix=address.prefix or None,
                endpoint=address.endpoint,
                region=address.region,
                access_key_id=self._keys.id,
                secret_access_key=self._keys.secret,
                disable_bulk_delete=True,  # Not every service has it.
                retry_config=RETRY,
                client_options={
                    "allow_http": address.is_plain_http,
                    "connect_timeout": "15s",
                    "timeout": "30min",
                    **options,
                },
            )

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        """A server's own words can quote the key's ID, so they reach no message and no log."""
        try:
            yield
        except (BaseError, OSError) as error:
            said = str(error)
            if cause := next((text for sign, text in _CAUSES.items() if re.search(sign, said)), ""):
                facts = {"host": self._address.host, **self._address._asdict()}
                raise ReprieveError(cause.format_map(facts)) from None
            status = re.search(r"status code: (\d{3})", said)
            answer = f"error {status[1]}" if status else "an answer that is not S3's"
            raise ReprieveError(
                f"{self._address.host} gave {answer}. Check the endpoint and the bucket's name, "
                "or try again later."
            ) from None


@contextlib.contextmanager
def _environment(extra: Mapping[str, str]) -> Iterator[None]:
    """Hide every AWS variable. obstore reads them all as it opens a store, and has no switch.

    Some would overrule what it is told: AWS_ENDPOINT_URL_S3 sends everything to another server.
    """
    with _changing_environment:
        names = [name for name in os.environ if name.startswith("AWS_") or name in extra]
        hidden = {name: os.environ.pop(name) for name in names}
        os.environ.update(extra)
        try:
            yield
        finally:
            for name in extra:
                del os.environ[name]
            os.environ.update(hidden)
