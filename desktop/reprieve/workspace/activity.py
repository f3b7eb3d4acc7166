"""What Reprieve did, and what failed, in plain words."""

import contextlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from reprieve import advice, words
from reprieve.conversation.lines import Record, read_records, to_line
from reprieve.conversation.records import counted_moment, text_at
from reprieve.errors import ArchiveUnusableError
from reprieve.system import disk
from reprieve.workspace import Workspace

_FILE = "activity.jsonl"
_LARGEST = 200_000
_RECENT = 4000
_LONGEST = 600


class Event(NamedTuple):
    time: float
    text: str
    failed: bool = False


def note(
    workspace: Workspace, text: str, *, failed: bool = False, every_time: bool = False
) -> None:
    """Add an event. Unless `every_time`, not if the same was among the last ones of this day."""
    file = workspace.folders.state / _FILE
    event = Event(time.time(), words.one_line(text, _LONGEST), failed)
    with contextlib.suppress(OSError):  # A full disk shows in health.
        size = file.stat().st_size if file.exists() else 0
        recent = [] if every_time else _read(file, max(0, size - _RECENT))[-3:]
        if not any(e.text == event.text and abs(event.time - e.time) < words.DAY for e in recent):
            disk.append_to_log(file, to_line(event._asdict()), _LARGEST, file.with_suffix(".old"))


def forget(workspace: Workspace, is_unwanted: Callable[[str], bool]) -> None:
    file = workspace.folders.state / _FILE
    for each in filter(Path.exists, (file, file.with_suffix(".old"))):
        kept = [event for event in _read(each) if not is_unwanted(event.text)]
        disk.replace_file(each, (to_line(event._asdict()) for event in kept))


def events(workspace: Workspace) -> list[Event]:
    """The latest first. Captures are too many to note, so the ledger gives them a day at a time."""
    with contextlib.suppress(ArchiveUnusableError):
        if workspace.has_archive():
            workspace.ledger_index.catch_up()
    file = workspace.folders.state / _FILE
    found = _read(file.with_suffix(".old")) + _read(file)
    found += [
        Event(last, f"Archived {words.size(length)} from {words.count(files, 'file')}.")
        for last, files, length in workspace.ledger_index.days()
    ]
    return sorted(found, key=lambda event: event.time)[::-1]


def _read(file: Path, start: int = 0) -> list[Event]:
    with contextlib.suppress(OSError), file.open("rb") as stream:
        found = (
            item.data for item in read_records(stream, start=start) if isinstance(item, Record)
        )
        return [
            Event(when, advice.for_window(text_at(record, "text")), bool(record.get("failed")))
            for record in found
            if (when := counted_moment(record, "time"))
        ]
    return []
