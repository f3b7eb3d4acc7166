"""JSON objects that carry their own checksum: ledger entries and stored files' headers."""

import hashlib
import re
from collections.abc import Mapping
from typing import Any

import orjson

_MARK = b',"sum":"'
ENDING = re.compile(rb',"sum":"[0-9a-f]{16}"\}')
_ENDING_LENGTH = len(_MARK) + 16 + 2


def with_checksum(fields: Mapping[str, object]) -> bytes:
    return _close(orjson.dumps(fields)[:-1])


def parse_checked(line: bytes) -> dict[str, Any] | None:
    """The object, or None if any of its bytes has changed."""
    if line != _close(line[:-_ENDING_LENGTH]):
        return None
    try:
        fields: dict[str, Any] = orjson.loads(line)
    except orjson.JSONDecodeError:
        return None
    return fields


def _close(body: bytes) -> bytes:
    return b'%s%s%s"}' % (body, _MARK, hashlib.sha256(body).hexdigest()[:16].encode())
