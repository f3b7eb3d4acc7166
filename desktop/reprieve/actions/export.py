"""Readable copies of sessions and loose transcripts. The archive itself stays exact."""

import itertools
import os
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from reprieve import words
from reprieve.conversation.export import Format, export
from reprieve.conversation.reading import Reader
from reprieve.conversation.redact import redact as redact_text
from reprieve.conversation.source import Source
from reprieve.errors import ReprieveError, explain
from reprieve.sessions.open import open_file, reader_of, source_of
from reprieve.sessions.session import Session
from reprieve.system import disk
from reprieve.system.paths import shown
from reprieve.system.progress import Meter
from reprieve.workspace import Workspace

_UNSAFE = re.compile(r'[<>:"/\\|?*\s]+')
_LONGEST_TITLE = 120  # In bytes, of the 255 that a name may have.
_CHUNK = 2**16


class Subject(NamedTuple):
    """Something to export."""

    source: Source
    reader: Reader
    title: str
    day: str = ""
    tag: str = ""
    """Tells it from others of the same title."""
    size: int = 0


class Exported(NamedTuple):
    files: Sequence[Path]
    problems: Sequence[str]


def of_session(workspace: Workspace, session: Session, version: int | None = None) -> Subject:
    """That version, or the one that the viewer opens."""
    moment = session.summary.last_activity
    day = f"{datetime.fromtimestamp(moment, UTC).astimezone():%Y-%m-%d}" if moment else ""
    tag = session.id[:8] + (f" v{version}" if version else "")
    source = source_of(workspace, session, version)
    return Subject(source, reader_of(session), session.title, day, tag, session.size)


def of_file(path: Path) -> Subject:
    source, reader = open_file(path)
    title = Path(path.name.removesuffix(".zst")).stem
    return Subject(source, reader, title, size=source.size())


def file_name(subject: Subject, format: Format, *, redact: bool = False) -> str:
    """Valid on every system. A title is often the first prompt, so it is masked like the rest."""
    title = words.storable(redact_text(subject.title) if redact else subject.title)
    title = words.one_line(title).encode()[:_LONGEST_TITLE].decode(errors="ignore")
    stem = _UNSAFE.sub(" ", f"{subject.day} {title} {words.one_line(subject.tag)}").strip(" .-")
    is_device = re.match(r"(?i)(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", stem)
    return f"{'_' * bool(is_device)}{stem or 'Session'}.{format}"


def content(subject: Subject, format: Format, *, redact: bool = False) -> Iterator[bytes]:
    gathered = bytearray()
    for text in export(subject.source, subject.reader, format, redact):
        gathered += text.encode(errors="replace")
        if len(gathered) >= _CHUNK:
            yield bytes(gathered)
            gathered.clear()
    yield bytes(gathered)


def to_file(
    workspace: Workspace,
    subject: Subject,
    path: Path,
    format: Format,
    *,
    redact: bool = False,
    overwrite: bool = False,
) -> None:
    """All or nothing, and readable by this user alone."""
    _refuse_own_places(workspace, path)
    if os.path.lexists(path):
        if not overwrite:
            raise ReprieveError(f"{shown(path)} already exists. Choose another name.")
        if not path.is_file() or path.name.lower().endswith((".jsonl", ".zst")):
            raise ReprieveError(f"{shown(path)} is not an earlier export. Choose another name.")
    elif not path.parent.is_dir():
        raise ReprieveError(f"There is no folder {shown(path.parent)}. Choose another place.")
    write = disk.replace_file if overwrite else disk.create_file
    write(path, content(subject, format, redact=redact))


def to_folder(
    workspace: Workspace,
    subjects: Sequence[Subject],
    folder: Path,
    format: Format,
    *,
    redact: bool = False,
) -> Exported:
    """A file for each. A name that is taken gets a number, and one failure stops no other."""
    _refuse_own_places(workspace, folder)
    disk.make_folder(folder)
    meter = Meter(workspace.progress, "Exporting", sum(subject.size for subject in subjects))
    files, problems = [], []
    for subject in subjects:
        path = _unused(folder / file_name(subject, format, redact=redact))
        try:
            disk.create_file(path, content(subject, format, redact=redact))
            files.append(path)
        except (OSError, ReprieveError) as error:
            problems.append(f"“{path.stem}” was not exported: {explain(error)}")
        meter.advance(subject.size)
    return Exported(files, problems)


def _unused(path: Path) -> Path:
    numbered = (path.with_stem(f"{path.stem} ({number})") for number in itertools.count(2))
    return next(free for free in itertools.chain([path], numbered) if not os.path.lexists(free))


def _refuse_own_places(workspace: Workspace, path: Path) -> None:
    real = Path(os.path.realpath(path))
    if any(real.is_relative_to(os.path.realpath(own)) for own in workspace.own_folders):
        raise ReprieveError(f"{shown(path)} is among Reprieve's own files. Choose another place.")
