"""What the window says of where a mirror lies, and of where its key is kept."""

from __future__ import annotations

import contextlib

from reprieve import api
from reprieve.errors import ReprieveError

KEY_FILE = "~/reprieve-key.txt"
_SERVER_IS_HERE = (
    "Its server is on this computer, so if this computer fails, it may be lost with the archive. "
    "Choose another server, unless this one keeps its files elsewhere."
)


def place_of(mirror: api.Mirror) -> str:
    if mirror.kind is api.MirrorKind.BUCKET:
        with contextlib.suppress(ReprieveError):  # Mistyped in the settings, as its sync will say.
            address = api.BucketAddress.parse(mirror.target)
            return f"s3://{address.bucket}/{address.prefix}".rstrip("/") + f" at {address.endpoint}"
    return api.shown(mirror.target)


def same_disk_warning(mirror: api.Mirror) -> str:
    return _SERVER_IS_HERE if mirror.kind is api.MirrorKind.BUCKET else api.SAME_DISK
