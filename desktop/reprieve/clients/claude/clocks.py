"""The modification times by which Claude Code deletes, and by which `--continue` picks."""

import contextlib
import os
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence

from reprieve import words
from reprieve.clients.claude import layout
from reprieve.clients.types import UUID, Copy, Deadline, Retention

_APP = frozenset({"claude-desktop", "claude-desktop-3p", "local-agent"})
# Further off than any platform can show a date.
_FOR_EVER = 300_000


def deadlines(copies: Sequence[Copy], retention: Retention) -> Iterator[tuple[Copy, Deadline]]:
    return ((copy, found) for copy in copies if (found := _deadline(copy, retention)))


def _deadline(copy: Copy, retention: Retention) -> Deadline | None:
    days: int | None = retention.periods[0].days
    if _APP & {copy.summary.begun_in, copy.summary.ended_in}:
        days = retention.app_days
    if days is None or days > _FOR_EVER:
        return None
    # The cleanup passes over linked transcripts and project folders, but follows `projects`.
    clocks = [] if "/" in copy.transcript.link else [(copy.transcript.stamp.mtime, "")]
    # A side file that is a little older than its transcript goes in the same cleanup.
    first = copy.transcript.stamp.mtime - words.HOUR if clocks else float("inf")
    clocks += [(mtime, part) for _, mtime, part in _side_clocks(copy) if mtime < first]
    if not clocks:
        return None
    mtime, part = min(clocks)
    return Deadline(mtime + days * words.DAY, part)


def _side_clocks(copy: Copy) -> Iterator[tuple[str, float, str]]:
    """Whatever of a session ages on its own: where it is, its time, and what people call it."""
    folders = {}
    for file in copy.side_files:
        if "/" in file.link:
            continue
        match file.path.split("/"):
            case ["projects", _, _, "tool-results", *_]:
                yield file.location, file.stamp.mtime, "tool output"
            case ["todos", _]:
                yield file.location, file.stamp.mtime, "task list"
            case ["plans", _]:
                yield file.location, file.stamp.mtime, "plan"
            case ["file-history" | "tasks" as top, session, *_]:
                folders[f"{top}/{session}"] = "task list" if top == "tasks" else "file history"
    for path, part in folders.items():
        with contextlib.suppress(OSError):
            location = os.path.join(copy.root, path)
            yield location, os.stat(location).st_mtime, part


def renew(wanted: Sequence[Copy], others: Sequence[Copy]) -> Iterator[tuple[Copy, OSError]]:
    leaders = _leaders(wanted, others)
    line = sorted([*wanted, *leaders], key=lambda copy: copy.transcript.stamp.mtime_ns)
    # Far enough apart for a file system that rounds times, and all within the last minute.
    now, step = time.time(), min(2, words.MINUTE / max(1, len(line)))
    for behind, copy in enumerate(reversed(line)):
        try:
            _advance(copy.transcript.location, now - behind * step)
            # A leader's side files go along, or they would seem to age ahead of it.
            places = {file.location for file in copy.side_files}
            for location in places.union(place for place, _, _ in _side_clocks(copy)):
                with contextlib.suppress(FileNotFoundError):
                    _advance(location, now)
        except OSError as error:
            yield copy, error


def _leaders(wanted: Sequence[Copy], others: Sequence[Copy]) -> list[Copy]:
    """The sessions that must stay ahead of the renewed ones, for `--continue` to pick the same."""
    renewed = {copy.transcript.location for copy in wanted}
    folders = defaultdict(list)
    for copy in [*wanted, *others]:
        folders[copy.root, layout.folder_of(copy.transcript.path)].append(copy)
    leaders = []
    for copies in folders.values():
        copies.sort(key=lambda copy: copy.transcript.stamp.mtime_ns)
        waiting = sum(copy.transcript.location in renewed for copy in copies)
        while waiting:
            newest = copies.pop()
            if newest.transcript.location in renewed:
                waiting -= 1
            else:
                leaders.append(newest)
            if _can_be_continued(newest):
                break
    return leaders


def _can_be_continued(copy: Copy) -> bool:
    return bool(
        copy.summary.digests
        and UUID.fullmatch(copy.session)
        and not copy.summary.begun_in.startswith("sdk")
        and copy.transcript.link != copy.transcript.path
    )


def _advance(location: str, moment: float) -> None:
    status = os.stat(location)
    if status.st_mtime < moment:
        os.utime(location, (status.st_atime, moment))
