"""Reads stored files into batches for the index. It touches no database."""

import codecs
import contextlib
import functools
import io
import itertools
import logging
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import BinaryIO, NamedTuple

from reprieve.archive.reader import open_version
from reprieve.archive.store import Archive
from reprieve.archive.versions import Frame, Version
from reprieve.catalog.search.blocks import OVERLAP, Block, Packer
from reprieve.catalog.search.index import Bookmark
from reprieve.conversation.model import Passage, Voice
from reprieve.conversation.outputs import MAX_OUTPUT
from reprieve.conversation.plain import without_colours
from reprieve.conversation.reader import Reader
from reprieve.conversation.streams import unpacked
from reprieve.errors import DamageError, ReprieveError
from reprieve.system.processes import WORTH_SPREADING, in_processes

log = logging.getLogger(__name__)

_MOST_TEXT = 6 * 2**20
_MOST_READ = 32 * 2**20
_MOST_PASSAGES = 10_000
_SHARE = 20 * 2**20


class Job(NamedTuple):
    """The rest of one stored file."""

    session: str
    key: int
    version: Version
    frames: Sequence[Frame]
    start: int
    reader: Reader | None
    """None for a tool's output, which is plain text."""
    content: bytes = b""
    """What to read, if no stored file holds it."""

    @property
    def length(self) -> int:
        return self.version.length - self.start


@dataclass
class Batch:
    """What one transaction adds."""

    blocks: Sequence[Block] = ()
    places: Sequence[tuple[int, int]] = ()
    bookmarks: dict[int, Bookmark] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    read: int = 0


def batches(archive: Archive, jobs: Sequence[Job]) -> Generator[Batch, None, None]:
    """Much work is shared out among processes, but for files too large to hand back whole."""
    small = [job for job in jobs if job.length <= _MOST_READ]
    if sum(job.length for job in small) < WORTH_SPREADING:
        yield from _batches(archive, jobs)
        return
    work = functools.partial(_all_batches, archive)
    with contextlib.closing(in_processes(work, _shares(small), ahead=2)) as done:
        yield from itertools.chain.from_iterable(done)
    yield from _batches(archive, [job for job in jobs if job.length > _MOST_READ])


def _shares(jobs: Sequence[Job]) -> Iterator[Sequence[Job]]:
    start = length = 0
    for end, job in enumerate(jobs, 1):
        length += job.length
        if length > _SHARE or end == len(jobs):
            yield jobs[start:end]
            start, length = end, 0


def _all_batches(archive: Archive, jobs: Sequence[Job]) -> list[Batch]:
    return list(_batches(archive, jobs))


def _batches(archive: Archive, jobs: Iterable[Job]) -> Iterator[Batch]:
    batch, packer = Batch(), Packer()
    for job in jobs:
        position, length, problem = job.start, job.version.length, ""
        try:
            with _open(archive, job) as stream:
                for end, passages in _read(stream, job):
                    for passage in passages:
                        origin = passage.message if job.reader else job.version.path
                        packer.add(job.session, job.key, passage, origin)
                    batch.read += end - position
                    position = end
                    is_full = packer.length > _MOST_TEXT or len(packer.places) > _MOST_PASSAGES
                    if is_full or batch.read > _MOST_READ:
                        batch.bookmarks[job.key] = Bookmark(position, min(position, length - 1))
                        yield _closed(batch, packer)
                        batch, packer = Batch(), Packer()
        except DamageError as error:
            problem = str(error)
        except (OSError, ReprieveError):
            raise
        except Exception:  # One file that trips its reader must not stop the others.
            log.exception("A transcript could not be indexed")
            problem = (
                f"{job.version.path} cannot be searched from byte {position:,}, by a fault of "
                "Reprieve's own. Nothing archived is lost. Please report it."
            )
        batch.problems += [problem] if problem else []
        batch.read += length - position
        batch.bookmarks[job.key] = Bookmark(position, length, bool(problem))
    if batch.bookmarks:
        yield _closed(batch, packer)


def _closed(batch: Batch, packer: Packer) -> Batch:
    batch.blocks, batch.places = packer.blocks(), sorted(packer.places)
    return batch


def _open(archive: Archive, job: Job) -> BinaryIO:
    if job.content:
        return io.BytesIO(job.content)
    stored = open_version(archive, job.version, job.frames)
    return unpacked(stored, job.version.path) if job.reader else stored


def _read(stream: BinaryIO, job: Job) -> Iterator[tuple[int, Iterable[Passage]]]:
    """Passages, and where to read on from once they are indexed."""
    return job.reader.passages(stream, job.start) if job.reader else _read_output(stream, job.start)


def _read_output(stream: BinaryIO, start: int) -> Iterator[tuple[int, Iterable[Passage]]]:
    """As much as the viewer shows. The message is found later, as the one that names the file."""
    while start < MAX_OUTPUT:
        stream.seek(max(0, start - OVERLAP))
        content = stream.read(_MOST_TEXT)
        is_binary = b"\0" in content[:OVERLAP] or content.startswith(b"%PDF")
        if stream.tell() <= start or (is_binary and not start):
            return
        start = stream.tell()
        text = without_colours(codecs.decode(content, errors="replace"))
        yield start, [Passage(Voice.TOOL_OUTPUT, text, "", None)]
