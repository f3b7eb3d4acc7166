"""What each record of a Claude Code transcript says."""

import functools
import re
import zlib
from collections.abc import Iterator, Sequence
from typing import BinaryIO

from reprieve.clients.claude import layout, prompts, tools
from reprieve.clients.claude.api_errors import has_false_image, refusal_in_error
from reprieve.clients.claude.chain import Chain
from reprieve.clients.claude.queue import Queue
from reprieve.conversation.lines import parse
from reprieve.conversation.messages import (
    QUEUED,
    Item,
    Message,
    Rank,
    Refusal,
    Step,
    Title,
    bookkeeping,
    unknown,
)
from reprieve.conversation.model import Kind
from reprieve.conversation.plain import pretty, without_colours
from reprieve.conversation.reader import Reader
from reprieve.conversation.records import Json, blocks, moment, object_at, text_at, value_at
from reprieve.conversation.source import Source
from reprieve.words import count

# Types of records, system records and attachments that hold only the client's state, what it tells
# the model, or a repeat of what another record has. Any other is shown.
_BOOKKEEPING = re.compile(
    r"""(?x)
    progress | summary | tag | relocated | pr-link | last-prompt | call-started | queue-operation
    | (custom|ai)-title | agent-(name|color|setting) | (permission-)?mode | (cost|worktree)-state
    | api-request.* | file-history-.* | bridge.(session|status) | tools-used | atis-latch
    | attribution-snapshot | content-replacement
    | turn_duration | stop_hook_summary | microcompact_boundary
    | (async_)?hook_.* | .*_(delta|listing|reminder|reference|in_ide|usage) | (auto|plan)_mode.*
    | (already_read_|edited_text_|edited_image_)?file | directory | diagnostics | date(_change)?
    | environment | model | instructions | nested_memory | prompt_snapshot | session_context
    | command_permissions | (goal|task)_status | invoked_skills | output_style | todo
    | remote_session_change | ultra_effort_.*
    """
)
_ENVELOPE = frozenset(
    {"uuid", "parentUuid", "timestamp", "sessionId", "cwd", "version", "gitBranch", "userType"}
    | {"entrypoint", "slug", "agentId", "subtype", "level"}
)
# `custom-title.json` has no type. The last prompt, which the picker shows, is no title.
_TITLES = {
    "summary": ("summary", Rank.SUMMARY),
    "ai-title": ("aiTitle", Rank.NAMED),
    "": ("customTitle", Rank.SIDE_FILE),
    "custom-title": ("customTitle", Rank.RENAMED),
}
_TRIGGERS = {"auto": "Compacted automatically", "manual": "Compacted on request"}
_TYPED_COMMAND = re.compile(r"(?s)(/[\w:.-]+)(?:\s+(.*))?")
_STAND_IN = "<synthetic>"  # The model that the client names for replies of its own.
# The client's own helpers only repeat the session, to compact it or to guess the next prompt.
_SUBAGENT = re.compile(r".*/agent-(?!acompact-|aprompt_suggestion-)[^/]*\.jsonl")
_NOTE = ".meta.json"
_LONGEST_NOTE = 1 << 16


class ClaudeReader(Reader):
    assistant = "Claude"

    def steps(self, record: Json) -> Sequence[Step]:
        kind, id, time = text_at(record, "type"), text_at(record, "uuid"), moment(record)
        identity, model, title, refusal = "", "", None, None
        if kind == "assistant":
            identity, model = id or pretty(record), text_at(record, "message", "model")
            if model == _STAND_IN:
                model, refusal = "", refusal_in_error(record["message"])
        elif kind == "user":
            identity = id or pretty(record)
            if has_false_image(value_at(record, "message", "content")):
                refusal = Refusal.ATTACHMENT
        elif kind in _TITLES:
            field, rank = _TITLES[kind]
            # Old releases wrote the summaries of other sessions at the top of a new one.
            title = Title(text_at(record, field), rank, text_at(record, "leafUuid"))
        elif _is_queued(record):
            id = f"{QUEUED}{zlib.crc32(pretty(record).encode()):08x}"
        is_subagent = bool(record.get("isSidechain"))
        is_told_by_type = not (identity or "subtype" in record or "attachment" in record)
        items = _bookkeeping_of_type(kind) if is_told_by_type else ()
        return (Step(record, id, time, identity, model, is_subagent, title, refusal, items),)

    def parse(self, step: Step) -> Iterator[Item]:
        record = step.data
        kind = text_at(record, "type")
        if kind == "assistant":
            return _from_assistant(record)
        if kind == "user":
            return _from_user(value_at(record, "message", "content"), record)
        if (attached := object_at(record, "attachment")).get("type") == "queued_command":
            return _from_user(attached.get("prompt"), attached)
        return _from_queue(record) if _is_queued(record) else _from_client(record, kind, attached)

    def recognises(self, start: Sequence[Json]) -> bool:
        return bool(layout.locate(["transcript.jsonl"], start))

    def order(self) -> Chain:
        return Chain()

    def order_for_search(self) -> Queue:
        return Queue()

    def is_conversation(self, source: Source, side_name: str) -> bool:
        if not _SUBAGENT.fullmatch(side_name):
            return False
        with source.open_side(side_name) as stream:
            return not is_warm_up(parse(stream.readline(_LONGEST_NOTE)) or {})

    def is_note(self, side_name: str) -> bool:
        return side_name.endswith(_NOTE)

    def read_note(self, stream: BinaryIO, side_name: str) -> dict[str, str]:
        call = text_at(parse(stream.read(_LONGEST_NOTE)), "toolUseId")
        return {call: f"{side_name.removesuffix(_NOTE)}.jsonl"} if call else {}


def is_warm_up(first: Json) -> bool:
    """Releases around 2.0 started idle subagents with this prompt, to fill their cache."""
    return bool(first.get("isSidechain")) and text_at(first, "message", "content") == "Warmup"


@functools.lru_cache(2**6)
def _bookkeeping_of_type(kind: str) -> Sequence[Item]:
    """Nearly half of all records need no more parsing than this."""
    is_bookkeeping = kind != "queue-operation" and _BOOKKEEPING.fullmatch(kind)
    return (bookkeeping(kind),) if is_bookkeeping else ()


def _is_queued(record: Json) -> bool:
    return record.get("operation") == "enqueue" and record.get("type") == "queue-operation"


def _from_assistant(record: Json) -> Iterator[Item]:
    is_the_clients = text_at(record, "message", "model") == _STAND_IN
    for block in blocks(value_at(record, "message", "content")):
        kind, text = text_at(block, "type"), text_at(block, "text")
        if kind.endswith("tool_use"):
            yield from tools.from_call(block, text_at(record, "cwd"))
        elif kind.endswith("tool_result"):
            yield from tools.from_result(block, record)
        elif kind.endswith("thinking"):
            yield Message(Kind.THINKING, text_at(block, "thinking"))
        elif kind in tools.ATTACHMENTS:
            yield Message(Kind.ASSISTANT, attachments=[tools.attachment(block)])
        elif is_the_clients:
            failed = bool(record.get("isApiErrorMessage"))
            yield Message(Kind.NOTICE, text, "Claude Code", failed=failed)
        else:
            yield Message(Kind.ASSISTANT, text) if kind == "text" else unknown(kind, block)


def _from_user(content: object, about: Json) -> Iterator[Item]:
    texts, attachments = [], []
    for block in blocks(content):
        kind = text_at(block, "type")
        if kind.endswith("tool_result"):
            yield from tools.from_result(block, about)
        elif kind in tools.ATTACHMENTS:
            attachments.append(tools.attachment(block))
        elif kind == "text":
            texts.append(text_at(block, "text"))
        else:
            yield unknown(kind, block)
    if texts or attachments:
        yield from prompts.messages_in(texts, attachments, about)


def _from_queue(record: Json) -> Iterator[Item]:
    """What was typed while the assistant worked. No other record need have it."""
    if typed := _TYPED_COMMAND.fullmatch(text_at(record, "content").strip()):
        yield prompts.command(typed[1], typed[2] or "")
    else:
        yield from _from_user(record.get("content"), record)


def _from_client(record: Json, kind: str, attached: Json) -> Iterator[Item]:
    subtype = text_at(record, "subtype") or text_at(attached, "type")
    content = without_colours(text_at(record, "content"))
    if subtype == "compact_boundary":
        label = _TRIGGERS.get(text_at(record, "compactMetadata", "trigger"), "Compacted")
        tokens = value_at(record, "compactMetadata", "preTokens")
        detail = f"at {count(tokens, 'token')}" if isinstance(tokens, int) else ""
        yield Message(Kind.COMPACTION, "", label, detail)
    elif subtype == "local_command":
        yield from prompts.messages_in([content], (), {"isMeta": True})
    elif subtype == "away_summary":
        yield Message(Kind.NOTICE, content, "Recap")
    elif subtype == "api_error":
        detail = text_at(record, "error", "formatted")
        yield Message(Kind.NOTICE, "", "Request failed", detail, failed=True)
    # Before system records had subtypes, those with a tool's id told of its hooks.
    elif _BOOKKEEPING.fullmatch(subtype or kind) or (not subtype and "toolUseID" in record):
        yield bookkeeping(kind, subtype)
    else:
        yield unknown(subtype or kind, attached or record, _ENVELOPE)
