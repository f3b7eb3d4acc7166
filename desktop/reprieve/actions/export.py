"""Readable copies of sessions and loose transcripts. The archive itself stays exact."""

import itertools
import os
import re
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from reprieve import advice, words
from reprieve.actions.choose import find_several
from reprieve.clients.loose_files import is_file_name, may_be_a_transcript, open_file
from reprieve.conversation.export import Format, write_text
from reprieve.conversation.export.document import Document
from reprieve.conversation.reader import Reader
from reprieve.conversation.redact import redact as redact_text
from reprieve.conversation.source import Source
from reprieve.errors import ReprieveError, explain
from reprieve.sessions import lookup
from reprieve.sessions.open import other_versions, reader_of, shows_live, source_of
from reprieve.sessions.session import Session
from reprieve.sessions.survey import survey
from reprieve.system import disk
from reprieve.system.paths import containing, shown
from reprieve.system.progress import Meter, Progress, unwatched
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
    is_extra: bool = False
    """Whether it is a second version of a session, with messages that the first one lacks."""


class ExportOptions(NamedTuple):
    format: Format
    redact: bool = False
    """Whether to mask keys and tokens."""
    conversation_only: bool = False
    draw: Callable[[Document], Iterator[bytes]] | None = None
    """What makes the bytes of a PDF, which the core cannot draw."""


class Exported(NamedTuple):
    files: Sequence[Path]
    problems: Sequence[str]


def subjects_of(
    workspace: Workspace, sessions: Sequence[Session], version: int | None = None
) -> list[Subject]:
    """That version of each session, or else the one that the viewer opens and any extra ones."""
    subjects = []
    for session in sessions:
        subjects.append(_of_session(workspace, session, version))
        if not version:
            subjects += [extra._replace(is_extra=True) for extra in _extras(workspace, session)]
    return subjects


def subjects_named(
    workspace: Workspace, names: Sequence[str], version: int | None
) -> tuple[list[Subject], list[str]]:
    """The files and sessions with these names, or else every session, and the problems."""
    if not names:
        found = survey(workspace)
        missing = [found.archive_problem] if found.archive_is_missing else []
        return subjects_of(workspace, found.sessions), missing
    subjects, problems = [], []
    for name in filter(is_file_name, dict.fromkeys(names)):
        try:
            subjects.append(_of_file(Path(name)))
        except ReprieveError as error:
            problems.append(str(error))
    ids = itertools.filterfalse(is_file_name, names)
    sessions, unknown = find_several(workspace, ids, lookup.find_readable)
    return subjects + subjects_of(workspace, sessions, version), problems + unknown


def _of_session(workspace: Workspace, session: Session, version: int | None) -> Subject:
    moment = session.summary.last_activity
    day = f"{datetime.fromtimestamp(moment, UTC).astimezone():%Y-%m-%d}" if moment else ""
    tag = session.id[:8] + (f" v{version}" if version else "")
    source = source_of(workspace, session, version)
    return Subject(source, reader_of(session), session.title, day, tag, session.size)


def _extras(workspace: Workspace, session: Session) -> Iterator[Subject]:
    """The other versions, archived or not yet, without which a message would be left out."""
    for number in other_versions(session):
        yield _of_session(workspace, session, number)
    if copies := session.copies[1:] if shows_live(session) else session.copies:
        known = session.copies[0].summary.messages if shows_live(session) else set()
        known.update(*(transcript.summary.messages for transcript in session.transcripts))
        for copy in (copy for copy in copies if not copy.summary.messages <= known):
            yield _of_session(workspace, session._replace(copies=[copy], lost=0), None)


def _of_file(path: Path) -> Subject:
    source, reader = open_file(path)
    title = Path(path.name.removesuffix(".zst")).stem
    return Subject(source, reader, title, size=source.size())


def export_name(subject: Subject, options: ExportOptions) -> str:
    """A file name for any system. A title is often the first prompt, so it is masked too."""
    title = words.storable(redact_text(subject.title) if options.redact else subject.title)
    title = words.one_line(title).encode()[:_LONGEST_TITLE].decode(errors="ignore")
    stem = _UNSAFE.sub(" ", f"{subject.day} {title} {words.one_line(subject.tag)}").strip(" .-")
    is_device = re.match(r"(?i)(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", stem)
    return f"{'_' if is_device else ''}{stem or 'Session'}.{options.format}"


def document_of(subject: Subject, options: ExportOptions, progress: Progress) -> Document:
    return Document.read(
        subject.source,
        subject.reader,
        redact=options.redact,
        conversation_only=options.conversation_only,
        progress=progress,
    )


def export_bytes(
    subject: Subject, options: ExportOptions, progress: Progress = unwatched
) -> Iterator[bytes]:
    document = document_of(subject, options, progress)
    if options.draw:
        yield from options.draw(document)
        return
    gathered = bytearray()
    for text in write_text(document, options.format):
        gathered += text.encode(errors="replace")
        if len(gathered) >= _CHUNK:
            yield bytes(gathered)
            gathered.clear()
    yield bytes(gathered)


def export_to_file(
    workspace: Workspace, subject: Subject, path: Path, options: ExportOptions, *, overwrite: bool
) -> Exported:
    """The file is written whole or not at all, and is readable by this user alone."""
    _refuse_own_places(workspace, path)
    if os.path.lexists(path):
        if not overwrite:
            raise ReprieveError(f"{shown(path)} already exists. {advice.OVERWRITE}")
        if not path.is_file() or may_be_a_transcript(path.name):
            raise ReprieveError(f"{shown(path)} is not an earlier export. Choose another name.")
    elif not path.parent.is_dir():
        raise ReprieveError(f"There is no folder {shown(path.parent)}. Choose another place.")
    write = disk.replace_file if overwrite else disk.create_file
    write(path, export_bytes(subject, options, workspace.progress))
    return Exported([path], [])


def export_to_folder(
    workspace: Workspace, subjects: Sequence[Subject], folder: Path, options: ExportOptions
) -> Exported:
    """Write a file for each. A name that is taken gets a number. One failure stops no other."""
    _refuse_own_places(workspace, folder)
    disk.make_folder(folder)
    meter = Meter(workspace.progress, "Exporting", sum(subject.size for subject in subjects))
    files, problems = [], []
    for subject in subjects:
        path = _unused(folder / export_name(subject, options))
        try:
            disk.create_file(path, export_bytes(subject, options, lambda *_: meter.advance(0)))
            files.append(path)
        except (OSError, ReprieveError) as error:
            problems.append(f"“{path.stem}” was not exported: {explain(error)}")
        meter.advance(subject.size)
    return Exported(files, problems)


def _unused(path: Path) -> Path:
    numbered = (path.with_stem(f"{path.stem} ({number})") for number in itertools.count(2))
    return next(free for free in itertools.chain([path], numbered) if not os.path.lexists(free))


def _refuse_own_places(workspace: Workspace, path: Path) -> None:
    if containing(path, workspace.own_folders):
        raise ReprieveError(f"{shown(path)} is among Reprieve's own files. Choose another place.")
