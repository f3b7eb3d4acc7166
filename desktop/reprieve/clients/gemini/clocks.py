"""The time inside a transcript by which Gemini CLI deletes it, and by which `--resume` picks."""

import contextlib
import errno
import os
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from reprieve import words
from reprieve.clients.gemini import layout, records
from reprieve.clients.types import Copy, Deadline, Move, Period, Retention
from reprieve.conversation.lines import Record, skip_bom, to_line
from reprieve.conversation.records import iso
from reprieve.system import disk

_FRESH = words.HOUR
_RAISE_THE_COUNT = "A rescue would push out another: raise maxCount in its settings."


def deadlines(copies: Sequence[Copy], retention: Retention) -> Iterator[tuple[Copy, Deadline]]:
    for project in _by_project(copies):
        periods = [p for p in retention.periods if p.project in ("", project[0].summary.project)]
        if periods:
            yield from _deadlines(project, periods)


def _deadlines(copies: list[Copy], periods: Sequence[Period]) -> Iterator[tuple[Copy, Deadline]]:
    age = periods[0].days * words.DAY
    room = min((period.most for period in periods if period.most), default=len(copies))
    ends: dict[str, float] = {}
    for copy in reversed(copies):
        room -= bool(copy.summary.digests)
        end = _clock(copy) + (age if copy.summary.digests and room >= 0 else 0)
        twins = layout.short_id(copy.transcript.path)
        ends[twins] = min(end, ends.get(twins, end))
    for copy in copies:
        end = ends[layout.short_id(copy.transcript.path)]
        outputs = [mtime + age for _, mtime in _outputs(copy) if mtime + age < end - words.HOUR]
        if copy.summary.digests and (at := min([end, *outputs])) < words.END_OF_TIME:
            advice = _RAISE_THE_COUNT if room < 0 and at <= _clock(copy) else ""
            yield copy, Deadline(at, "tool output" if outputs else "", advice)


def _by_project(copies: Sequence[Copy]) -> list[list[Copy]]:
    """Oldest first."""
    projects = defaultdict(list)
    for copy in sorted(copies, key=_clock):
        projects[copy.root, layout.folder_of(copy.transcript.path)].append(copy)
    return list(projects.values())


def _clock(copy: Copy) -> float:
    return copy.transcript.stamp.mtime if copy.summary.clock is None else copy.summary.clock


def _outputs(copy: Copy) -> Iterator[tuple[str, float]]:
    """The folder of its tool output ages on its own."""
    for folder in {
        os.path.dirname(f.location) for f in copy.side_files if "/tool-outputs/" in f.path
    }:
        with contextlib.suppress(OSError):
            yield folder, os.stat(folder).st_mtime


def renew(wanted: Sequence[Copy], others: Sequence[Copy]) -> Iterator[tuple[Copy, OSError]]:
    renewed = {copy.transcript.location for copy in wanted}
    for project in _by_project([*wanted, *others]):
        spoken = [copy for copy in project if copy.summary.digests]
        line = [copy for copy in spoken if copy.transcript.location in renewed]
        yield from _doomed(line, [copy for copy in project if not copy.summary.digests])
        if line and line[-1] is not spoken[-1]:  # `--resume latest` must go on picking that one.
            line.append(spoken[-1])
        last = time.time() - _FRESH
        for copy in line:
            try:
                if _clock(copy) <= last:
                    last = max(time.time(), last + 0.002)
                    _set_clock(Path(copy.transcript.location), last)
                last = max(last, _clock(copy))
                for folder, _ in _outputs(copy):
                    os.utime(folder)
            except OSError as error:
                yield copy, error


def _doomed(line: Sequence[Copy], empty: Sequence[Copy]) -> Iterator[tuple[Copy, OSError]]:
    names = {layout.short_id(c.transcript.path): c.transcript.path for c in empty}
    for copy in line:
        if twin := names.get(layout.short_id(copy.transcript.path)):
            cause = f"Gemini CLI will delete it with its empty twin {twin}, unless you remove that"
            yield copy, OSError(errno.EEXIST, cause)


def _set_clock(file: Path, now: float) -> None:
    with file.open("rb") as stream:
        if file.suffix.lower() != ".json":
            with disk.opened(file, os.O_WRONLY | os.O_APPEND) as descriptor:
                disk.write(descriptor, _line_after(stream, {"lastUpdated": iso(now)}))
                disk.sync(descriptor)
            return
        content = _with_clock(stream, now)
    disk.replace_file(file, content)


def put_back(move: Move, stream: BinaryIO, path: str) -> Iterator[bytes]:
    changes = {"lastUpdated": iso(time.time())}
    if move.new_session != move.session:
        changes["sessionId"] = move.new_session
    if path.lower().endswith(".json"):
        yield _with_clock(stream, time.time())
    elif records.is_one_object(stream):
        found = [r.data for r in records.records(stream) if isinstance(r, Record)]
        yield from map(to_line, [found.pop()["$set"] | changes, *found])
    else:
        skip_bom(stream)
        yield from disk.chunks(stream)
        yield _line_after(stream, changes)


def _line_after(stream: BinaryIO, changes: dict[str, str]) -> bytes:
    stream.seek(max(0, stream.seek(0, os.SEEK_END) - 1))
    line = to_line({"$set": changes})
    return line if stream.read(1) in (b"\n", b"") else b"\n" + line


def _with_clock(stream: BinaryIO, now: float) -> bytes:
    """In the older format, a line added at the end would have the file deleted as corrupt."""
    skip_bom(stream)
    content = stream.read()
    with contextlib.suppress(ValueError, RecursionError):
        for key, first, last in records.values(content):
            if key == "lastUpdated":
                return b'%s"%s"%s' % (content[:first], iso(now).encode(), content[last:])
    return content
