"""Reads the fields of a record, in all three generations of the format. Any shape is accepted.

Most is written twice: as an item for the model, and as an event for the user.
"""

import re
import zlib
from typing import NamedTuple

from reprieve.conversation.lines import parse
from reprieve.conversation.model import Part, Style
from reprieve.conversation.plain import pretty, without_colours
from reprieve.conversation.records import Json, blocks, moment, object_at, text_at, value_at

_IMAGE = re.compile(r"data:(?P<type>image/[\w+.-]+);base64,")
_CALLS = (
    "function_call",
    "custom_tool_call",
    "local_shell_call",
    "web_search_call",
    "tool_search_call",
)
_TIMED_ID = re.compile(r"\w{8}-\w{4}-7")
_FAILED = re.compile(r"(?m)^(Process exited with code|Exit code:) -?[1-9]")


class Call(NamedTuple):
    id: str
    name: str
    arguments: Json


class Output(NamedTuple):
    text: str
    failed: bool


def header_in(record: Json) -> Json:
    if record.get("type") == "session_meta":
        return object_at(record, "payload")
    return (
        record if is_bare(record) and {"id", "timestamp", "instructions"} <= record.keys() else {}
    )


def is_bare(record: Json) -> bool:
    """The first generation has items alone, and no wrapping."""
    return "payload" not in record


def item_in(record: Json) -> Json:
    if is_bare(record):
        return record
    return object_at(record, "payload") if record.get("type") == "response_item" else {}


def event_in(record: Json) -> Json:
    """The newest generation wraps most events, each of which is then given as it lies inside."""
    event = object_at(record, "payload") if record.get("type") == "event_msg" else {}
    return object_at(event, "item") if event.get("type") == "item_completed" else event


def is_inherited(turn: str, thread: str) -> bool:
    """Whether a fork copied this turn from its original. Both ids begin with their time."""
    return bool(_TIMED_ID.match(turn) and _TIMED_ID.match(thread)) and turn < thread


def text_of(content: object) -> str:
    return "\n\n".join(filter(None, (text_at(block, "text") for block in blocks(content))))


def images_in(content: object) -> tuple[Part, ...]:
    found = (_IMAGE.match(text_at(block, "image_url")) for block in blocks(content))
    return tuple(Part.of(Style.IMAGE, url.string[url.end() :], url["type"]) for url in found if url)


def call_in(item: Json) -> Call | None:
    if item.get("type") not in _CALLS:
        return None
    given = text_at(item, "arguments")
    arguments = parse(given.encode()) or object_at(item, "action") or object_at(item, "arguments")
    if text := text_at(item, "input"):
        arguments = {"input": text}
    elif not arguments and given not in ("", "{}"):
        arguments = {"input": given}
    name = text_at(item, "name") or item["type"].removesuffix("_call")
    return Call(text_at(item, "call_id"), name, arguments)


def is_output(item: Json) -> bool:
    return text_at(item, "type").endswith(("_call_output", "_search_output"))


def output_of(item: Json) -> Output:
    given = item.get("output")
    text = pretty(given) if isinstance(given, dict) else text_of(given)
    if text.startswith('{"output"') and (wrapped := parse(text.encode())):
        failed = bool(value_at(wrapped, "metadata", "exit_code"))
        return Output(without_colours(text_at(wrapped, "output")), failed)
    return Output(without_colours(text), bool(_FAILED.search(text, 0, 200)))


def id_of(record: Json, text: str) -> str:
    """An id made from the time and the text, since only the newest generation has its own."""
    return f"{round((moment(record) or 0) * 1000):x}-{zlib.crc32(text.encode()):08x}"
