"""What the session list shows of a rollout, and what the registers say."""

import re
from collections.abc import Callable, Container, Iterator
from typing import BinaryIO

from reprieve.clients.codex import layout, records
from reprieve.clients.summary_builder import FIRST_PROMPT, LONGEST_LINE, NAMED, SummaryBuilder
from reprieve.clients.types import DIGEST, Mention, Prompt, Summary
from reprieve.conversation.lines import Record, read_records
from reprieve.conversation.records import Json, counted_moment, moment, text_at, value_at

_BARE = "bare"
_CWD = re.compile(r"<cwd>([^<\n]+)</cwd>")


def summarise(stream: BinaryIO, path: str, earlier: Summary) -> Summary:
    tally = SummaryBuilder(earlier)
    for record in tally.read(read_records(stream, start=earlier.end, limit=LONGEST_LINE)):
        if path == layout.PROMPTS:
            tally.prompt(_prompt(record))
        elif path == layout.TITLES:
            id, title = text_at(record, "id"), text_at(record, "thread_name")
            tally.mention(Mention(id, title, time=moment(record, "updated_at"), is_evidence=True))
        else:
            _take(tally, record)
    summary = tally.summary()
    # The client has dropped its first format.
    stranded = len(summary.digests) // DIGEST * (summary.begun_in == _BARE)
    folders = [summary.project] if summary.project else []
    return summary._replace(session=layout.thread_of(path), stranded=stranded, folders=folders)


def _take(tally: SummaryBuilder, record: Json) -> None:
    """Messages are known by their words, which a migration to a later format keeps."""
    item, time = records.item_in(record), moment(record) or tally.so_far.last_activity
    if header := records.header_in(record):
        _take_header(tally, header, records.is_bare(record))
    elif (prompt := records.prompt_in(record)) is not None:
        tally.title(prompt, FIRST_PROMPT)
        tally.message(f"user {prompt}", time)
    elif reply := records.reply_in(record):
        tally.message(f"assistant {reply}", time)
    elif call := text_at(item, "call_id"):
        tally.message(call, time)
    elif record.get("type") == "turn_context":
        tally.model(text_at(record, "payload", "model"))
    elif not tally.so_far.project and (found := _CWD.search(records.text_of(item.get("content")))):
        tally.so_far = tally.so_far._replace(project=found[1])
    tally.title(text_at(records.event_in(record), "thread_name"), NAMED)


def _take_header(tally: SummaryBuilder, header: Json, is_bare: bool) -> None:
    if tally.so_far.begun_in:  # An older fork repeats the header of its original.
        return
    base, length = (value_at(header, "history_base", k) for k in ("thread_id", "end_byte_offset"))
    spawner = text_at(header, "source", "subagent", "thread_spawn", "parent_thread_id")
    tally.so_far = tally.so_far._replace(
        project=text_at(header, "cwd"),
        begun_in=_BARE if is_bare else "wrapped",
        parent=(text_at(header, "parent_thread_id") and text_at(header, "session_id")) or spawner,
        base=base if isinstance(base, str) else "",
        base_length=length if isinstance(length, int) and 0 < length < 2**53 else 0,
        continuation=(moment(header) or 0) if base else 0,
        last_activity=moment(header),  # All that the first generation has.
    )


def prompts(
    stream: BinaryIO, path: str, sessions: Container[str], read: Callable[[str], str]
) -> Iterator[Prompt]:
    typed = (_prompt(found.data) for found in read_records(stream) if isinstance(found, Record))
    return (prompt for prompt in typed if prompt.session in sessions)


def _prompt(record: Json) -> Prompt:
    time = counted_moment(record, "ts")
    return Prompt(text_at(record, "session_id"), time, text_at(record, "text"))
