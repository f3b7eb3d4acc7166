"""The client's own lists: of what the user typed, and of a project's sessions."""

import functools
import os
import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from pathlib import Path
from typing import BinaryIO

from reprieve.clients.claude import layout
from reprieve.clients.history import is_command, summarise_entries, summarise_lines
from reprieve.clients.types import LONGEST_LINE, Mention, Prompt, Summarise, Summary
from reprieve.conversation.lines import Record, parse, read_records
from reprieve.conversation.records import Json, blocks, counted_moment, moment, text_at, value_at

_RECENT = 2**18
_CACHED = re.compile(rb'"contentHash": ?"(\w+)"')
_PASTE = re.compile(r"\[Pasted text #(\d+)[^\]\n]{0,30}\]")


def summariser_of(path: str) -> Summarise | None:
    if path == "history.jsonl":
        return functools.partial(summarise_lines, _prompt)
    return _summarise_index if path.endswith(layout.INDEX) else None


def _summarise_index(stream: BinaryIO, path: str, earlier: Summary) -> Summary:
    stream.seek(0)
    mentions = []
    for entry in blocks(value_at(parse(stream.read(LONGEST_LINE)), "entries")):
        first = text_at(entry, "firstPrompt")
        if entry.get("messageCount") and not entry.get("isSidechain") and _is_a_prompt(first):
            title = text_at(entry, "customTitle") or text_at(entry, "summary") or first
            about = title, text_at(entry, "projectPath"), moment(entry, "modified")
            mentions.append(Mention(text_at(entry, "sessionId"), *about, is_evidence=True))
    return summarise_entries(mentions, earlier.mentions.values())


def _is_a_prompt(first: str) -> bool:
    return first != "No prompt" and not (first and is_command(first))


def prompts(
    stream: BinaryIO, sessions: Container[str], read: Callable[[str], str]
) -> Iterator[Prompt]:
    for found in read_records(stream):
        if isinstance(found, Record) and text_at(found.data, "sessionId") in sessions:
            yield _with_pastes(found.data, read)


def _prompt(record: Json) -> Prompt:
    time = counted_moment(record, "timestamp", per_second=1000)
    text, project = text_at(record, "display"), text_at(record, "project")
    return Prompt(text_at(record, "sessionId"), time, text, project)


def _with_pastes(record: Json, read: Callable[[str], str]) -> Prompt:
    def pasted(mark: re.Match[str]) -> str:
        paste = value_at(record, "pastedContents", mark[1])
        cached = _paste_file(text_at(paste, "contentHash"))
        return text_at(paste, "content") or read(cached) or mark[0]

    prompt = _prompt(record)
    return prompt._replace(text=_PASTE.sub(pasted, prompt.text))


def pastes(entries: bytes) -> set[str]:
    return {_paste_file(name.decode()) for name in _CACHED.findall(entries)}


def _paste_file(name: str) -> str:
    return f"paste-cache/{name}.txt"


def prompted(root: Path) -> dict[str, list[float]]:
    times = defaultdict(list)
    path = root / "history.jsonl"
    if not os.path.isfile(path):
        return {}
    try:
        with path.open("rb") as stream:
            start = max(0, stream.seek(0, os.SEEK_END) - _RECENT)
            for found in read_records(stream, start=start):
                # A command such as /exit need not leave a message.
                if isinstance(found, Record) and text_at(found.data, "display")[:1] not in "/!#":
                    match found.data:
                        case {"sessionId": str(session), "timestamp": int(milliseconds)}:
                            times[session].append(milliseconds / 1000)
    except OSError:
        return {}  # Capture reports it.
    return times
