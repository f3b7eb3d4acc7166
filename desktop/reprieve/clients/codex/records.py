"""Reads the fields of a record, in all three generations of the format. Any shape is accepted.

Most is written twice: as an item for the model, and as an event for the user.
"""

import re

from reprieve.conversation.lines import parse
from reprieve.conversation.messages import Attachment, ToolCall, ToolOutput
from reprieve.conversation.plain import pretty, without_colours
from reprieve.conversation.records import Json, blocks, object_at, text_at, value_at

_IMAGE = re.compile(r"data:(?P<type>image/[\w+.-]+);base64,")
_CALLS = (
    "function_call",
    "custom_tool_call",
    "local_shell_call",
    "web_search_call",
    "tool_search_call",
)
_TIMED_ID = re.compile(r"\w{8}-\w{4}-7")
_PREAMBLE = re.compile(r"\A(?:[A-Z][^\n]{0,60}\n){1,5}?Output:\n")
_FAILED = re.compile(r"(?m)^(Process exited with code|Exit code:) -?[1-9]")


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


def is_earlier(turn: str, thread: str) -> bool:
    """Whether a fork copied this turn from its original. Both ids begin with their time."""
    return bool(_TIMED_ID.match(turn) and _TIMED_ID.match(thread)) and turn < thread


def text_of(content: object) -> str:
    return "\n\n".join(filter(None, (text_at(block, "text") for block in blocks(content))))


def images_in(content: object) -> list[Attachment]:
    found = (_IMAGE.match(text_at(block, "image_url")) for block in blocks(content))
    return [Attachment(url["type"], url.string[url.end() :]) for url in found if url]


def call_in(item: Json) -> ToolCall | None:
    if item.get("type") not in _CALLS:
        return None
    given = text_at(item, "arguments")
    arguments = parse(given.encode()) or object_at(item, "action") or object_at(item, "arguments")
    if text := text_at(item, "input"):
        arguments = {"input": text}
    elif not arguments and given not in ("", "{}"):
        arguments = {"input": given}
    name = text_at(item, "name") or item["type"].removesuffix("_call")
    return ToolCall(text_at(item, "call_id"), name, arguments)


def is_output(item: Json) -> bool:
    return text_at(item, "type").endswith(("_call_output", "_search_output"))


def output_of(item: Json) -> ToolOutput:
    given = item.get("output")
    text = pretty(given) if isinstance(given, dict) else text_of(given)
    report = parse(text.encode()) if text.startswith(('{"output"', '{"agent_id"')) else None
    if report and "output" in report:
        text, failed = text_at(report, "output"), bool(value_at(report, "metadata", "exit_code"))
    elif not (failed := bool(_FAILED.search(text, 0, 200))):
        text = _PREAMBLE.sub("", text)
    agent = text_at(report, "agent_id")
    return ToolOutput(
        text_at(item, "call_id"),
        without_colours(text).rstrip(),
        images_in(given),
        failed,
        subagent=agent and f"{agent}.jsonl",
    )
