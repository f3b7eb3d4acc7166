"""Changing the archive for an erase, all or nothing."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence

from reprieve.actions.erase.extent import EraseExtent
from reprieve.actions.erase.live import repacked
from reprieve.archive import frames, ledger
from reprieve.archive.erase import erase
from reprieve.archive.erasures import TEXT, Erasure, blanked
from reprieve.archive.fingerprints import Finder, spans_in
from reprieve.archive.marks import Mark
from reprieve.archive.names import tag
from reprieve.archive.versions import Version, frame_entry, in_order
from reprieve.archive.writer import ArchiveWriter
from reprieve.catalog.erasures import Answer
from reprieve.sessions.session import MarkName
from reprieve.workspace import Workspace

_PATH_TAG = re.compile(r"\.([0-9a-f]{8})\.v\d+\.zst")


def commit(
    workspace: Workspace,
    writer: ArchiveWriter,
    extent: EraseExtent,
    finders: Sequence[Finder],
    answer: Answer = Answer(""),  # noqa: B008 (It is immutable.)
    subjects: Mapping[str, Sequence[str]] = {},
    answering: Erasure | None = None,
) -> None:
    """What goes beyond the erasure that it is `answering` is recorded as one of this computer's."""
    removed = [*(version.file for version in extent.dropped), *leftovers(workspace, extent)]
    erasure, lines, ids = extent.erasure(subjects), {}, [answering.id] if answering else []
    if not (answering and extent.is_listed_by(answering) and subjects == answering.subjects):
        lines = writer.stamp([erasure.entry])
        ids += [fields["sum"] for line in lines.values() if (fields := ledger.entry_fields(line))]
    answers = [answer._replace(id=ids[0]), *map(Answer, ids[1:])]
    entries = [*(each.entry for each in answers), *_titles(workspace, extent, finders)]
    entries += [
        e
        for v in in_order(extent.packed)
        for e in _store_again(workspace, writer, extent, v, finders)
    ]
    lines |= writer.stamp(entries, after=max(lines, default=0))
    listed = {version: workspace.ledger_index.frames(version) for version in extent.blanked}
    erase(writer, erasure, listed, removed, lines)
    touched = [version.file for version in (*extent.dropped, *listed)]
    workspace.retrying(lambda: workspace.ledger_index.follow_erase(touched))


def leftovers(workspace: Workspace, extent: EraseExtent) -> list[str]:
    """What was set aside or never listed, and may hold the same. None of it can be searched."""
    archive, touched = workspace.archive, [*extent.dropped, *extent.spans]
    tags, listed = {tag(v.path) for v in touched}, {version.file for version in extent.versions}
    has_text = bool(extent.packed) or any(
        s.filler == TEXT for v in extent.spans.values() for s in v
    )
    folders = {version.file.rpartition("/")[0] for version in touched}
    found = []
    for folder in [*folders, *(f"{machine}/aside" for machine in archive.machines())]:
        for name in os.listdir(archive.root / folder) if (archive.root / folder).is_dir() else ():
            of = _PATH_TAG.search(name)
            is_any = folder.endswith("/aside") and (has_text or not of)  # Or it is of a ledger.
            if (is_any or (of and of[1] in tags)) and f"{folder}/{name}" not in listed:
                found.append(f"{folder}/{name}")
    return found


def _titles(
    workspace: Workspace, extent: EraseExtent, finders: Sequence[Finder]
) -> Iterator[dict[str, object]]:
    """A title that holds the secret is given again with filler, or an older one would return."""
    keys = {
        (e["client"], e["session"]) for e in extent.marks.values() if e["name"] == MarkName.TITLE
    }
    for key, marks in workspace.ledger_index.marks(keys).items():
        title = str(marks.get(MarkName.TITLE)).encode()
        if (clean := blanked(title, 0, spans_in(title, 0, finders))) != title:
            yield Mark(*key, MarkName.TITLE.value, clean.decode()).entry


def _store_again(
    workspace: Workspace,
    writer: ArchiveWriter,
    extent: EraseExtent,
    version: Version,
    finders: Sequence[Finder],
) -> Iterator[dict[str, object]]:
    """If the erase is cut off, this is adopted as one more version, which does no harm."""
    content = repacked(b"".join(extent.contents(version)), version.path, finders)
    others = workspace.ledger_index.versions_of([(version.source, version.path)])
    number = max(other.number for other in others) + 1
    copy = writer.begin_version(version.source, version.root, version.path, number)
    steps = range(0, len(content), frames.MOST_CONTENT)
    chunks = (frames.Chunk.of(content[at : at + steps.step]) for at in steps)
    yield from (
        frame_entry(copy, frame, size=len(content)) for frame in writer.append(copy, chunks)
    )
