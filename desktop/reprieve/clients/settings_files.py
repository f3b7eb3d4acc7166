"""Reads and edits clients' settings in JSON. They may hold tokens, and are never archived."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from reprieve.errors import ReprieveError, explain
from reprieve.system.paths import shown

_LARGEST = 10**7
_BOM = "\ufeff"
_BETWEEN = re.compile(r"[\s,:]*")
_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*+"?|(//[^\r\n]*|/\*.*?(?:\*/|\Z))', re.DOTALL)


class Member(NamedTuple):
    """A key of an object, where it opens, and where its value starts and stops."""

    key: str
    opening: int
    start: int
    stop: int


def read(file: Path, *, comments: bool = False) -> dict[str, Any]:
    """Empty if there is no such file. Raises ReprieveError if the client cannot use it either."""
    if not os.path.isfile(file):
        return {}
    try:
        with file.open("rb") as stream:
            return _parse(file, stream.read(_LARGEST + 1), comments)
    except OSError as error:
        raise ReprieveError(f"{shown(file)} cannot be read: {explain(error)}.") from error


def values_in(file: Path, content: bytes, *, comments: bool = False) -> dict[str, Any]:
    return _parse(file, content, comments) if content.removeprefix(_BOM.encode()).strip() else {}


def with_value(
    file: Path, content: bytes, names: Sequence[str], value: object, *, comments: bool = False
) -> bytes:
    """Edits the text, since writing the JSON anew would change its layout and its numbers.

    `names` lead down to the value. None takes the last one out.
    """
    if not values_in(file, content, comments=comments) and b"{" not in content:
        return f'{{\n  "{names[0]}": {_written(names[1:], value, 1)}\n}}\n'.encode()
    text = content.decode()
    bare, newline = _without_comments(text), "\r\n" if "\r\n" in text else "\n"
    at, depth = bare.index("{"), 1
    while True:
        found, name = list(members(bare, at)), names[depth - 1]
        inner = next((member.start for member in reversed(found) if member.key == name), None)
        if depth == len(names) or inner is None or bare[inner] != "{":
            break
        at, depth = inner, depth + 1
    written = _written(names[depth:], value, depth).replace("\n", newline)
    for member in reversed(found):
        if member.key == name and value is not None:
            text = f"{text[: member.start]}{written}{text[member.stop :]}"
        elif member.key == name:
            text = _without(text, member)
    if value is None or inner is not None:
        return text.encode()
    head, body = text[: at + 1], text[at + 1 :]
    indent = body[: len(body) - len(body.lstrip())]
    return f'{head}{indent}"{name}": {written}{"," if found else ""}{body}'.encode()


def _without(text: str, member: Member) -> str:
    """It takes a comma and the blanks before it along, and leaves the comments around it."""
    bare, start, stop = _without_comments(text), member.opening, member.stop
    if (previous := len(bare[:start].rstrip())) == len(text[:start].rstrip()):
        start = previous
    following = len(bare) - len(bare[stop:].lstrip())
    if bare[following] == ",":
        return text[:start] + text[stop:following] + text[following + 1 :]
    if bare[previous - 1] == ",":
        return text[: previous - 1] + text[previous:start] + text[stop:]
    return text[:start] + text[stop:]


def members(text: str, at: int) -> Iterator[Member]:
    """Of the object that opens there. Raises ValueError where it stops being valid."""
    decode = json.JSONDecoder(parse_int=str).raw_decode
    at = skip(text, at + 1)
    while not text.startswith("}", at):
        key, after = decode(text, at)
        start = skip(text, after)
        _, stop = decode(text, start)
        yield Member(key, at, start, stop)
        at = skip(text, stop)


def skip(text: str, at: int) -> int:
    """To the next key or value."""
    return between.end() if (between := _BETWEEN.match(text, at)) else at


def _written(names: Sequence[str], value: object, depth: int) -> str:
    for name in reversed(names):
        value = {name: value}
    return json.dumps(value, indent=2, ensure_ascii=False).replace("\n", "\n" + "  " * depth)


def _without_comments(text: str) -> str:
    """Everything else stays in its place."""
    return _COMMENT.sub(lambda m: re.sub(".", " ", m[0]) if m[1] else m[0], text)


def _parse(file: Path, content: bytes, comments: bool) -> dict[str, Any]:
    if len(content) > _LARGEST:
        raise ReprieveError(f"{shown(file)} is over 10 MB, too large for a settings file.")
    try:
        text = content.decode("utf-8-sig")
        settings = json.loads(_without_comments(text) if comments else text, parse_constant=_refuse)
    except UnicodeDecodeError:
        raise ReprieveError(f"{shown(file)} is not UTF-8. Save it in that encoding.") from None
    except (ValueError, RecursionError) as error:
        where = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise ReprieveError(f"{shown(file)} is not valid JSON{where}. Correct it.") from None
    if not isinstance(settings, dict):
        raise ReprieveError(f"{shown(file)} does not hold a JSON object. Correct it.")
    return settings


def _refuse(constant: str) -> NoReturn:
    raise ValueError(constant)
