"""Taking values from a record. Any shape is accepted."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from reprieve import words

Json = dict[str, Any]

# Local time cannot be shown on every platform outside these years.
_YEARS = range(1971, 3000)
_SECONDS = range(366 * words.DAY, words.END_OF_TIME)


def text_at(value: object, key: str, second: str | None = None, third: str | None = None) -> str:
    """The string at the end of a path of keys, or "". With `*path` it would take twice as long."""
    value = value.get(key) if isinstance(value, dict) else None
    if second is not None:
        value = value.get(second) if isinstance(value, dict) else None
        if third is not None:
            value = value.get(third) if isinstance(value, dict) else None
    return value if isinstance(value, str) else ""


def value_at(value: object, *path: str) -> object:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def object_at(value: object, *path: str) -> Json:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def blocks(content: object) -> list[Json]:
    """Content as a list of blocks, of which a plain string is the short form."""
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    if isinstance(content, list):
        return [block for block in content if isinstance(block, dict)]
    return []


def moment(record: Json, field: str = "timestamp") -> float | None:
    """A time written as ISO 8601, in seconds since the epoch."""
    try:
        when = datetime.fromisoformat(text_at(record, field))
    except ValueError:
        return None
    if when.year not in _YEARS:
        return None
    return (when if when.tzinfo else when.replace(tzinfo=UTC)).timestamp()


def iso(time: float) -> str:
    """A time as JavaScript writes it."""
    return words.iso(time).replace("+00:00", "Z")


def counted_moment(record: Json, field: str, *, per_second: int = 1) -> float | None:
    """A time written as a number."""
    value = record.get(field)
    is_fit = isinstance(value, int | float) and int(value / per_second) in _SECONDS
    return record[field] / per_second if is_fit else None


def strings(value: object) -> Iterator[str]:
    """In order and without recursion, since the transcript chooses the depth."""
    stack = [value]
    while stack:
        value = stack.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict):
            stack.extend(reversed(value.values()))
        elif isinstance(value, list):
            stack.extend(reversed(value))
