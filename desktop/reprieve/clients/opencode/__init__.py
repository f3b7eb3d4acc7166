"""OpenCode. Its database also holds access tokens, so that file is never archived or written."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from reprieve.clients import instructions, parts, places
from reprieve.clients.opencode import layout
from reprieve.clients.types import Extracted, Move, NotToExtract


def _transcripts() -> "parts.Transcripts":
    from reprieve.clients.opencode import reader, writer
    from reprieve.clients.transcripts import Transcripts

    return Transcripts(reader.OpenCodeReader(), reader.OpenCodeFacts, writer.OpenCodeWriter())


def _extract(root: Path, folder: Path, is_thorough: bool, erased: NotToExtract) -> Extracted:
    from reprieve.clients.opencode import extracts

    return extracts.refresh(root, folder, is_thorough, erased)


def _insert(move: Move, path: str, content: Iterable[bytes], scratch: Path) -> None:
    from reprieve.clients.opencode import program

    program.insert(move, path, content, scratch)


def _delete(root: Path, path: str) -> None:
    from reprieve.clients.opencode import program

    program.delete(layout.database_of(root, path), Path(path).stem)


def _count_messages(root: Path, path: str) -> int:
    from reprieve.clients.opencode import program

    return program.count_messages(layout.database_of(root, path), Path(path).stem)


def _typed(root: Path) -> list[Path]:
    named, usual = places.from_variable("XDG_STATE_HOME"), root.parent.parent / "state"
    lists = ("prompt-history.jsonl", "prompt-stash.jsonl")
    return [folder / "opencode" / name for folder in {named or usual, usual} for name in lists]


def _memory_elsewhere(root: Path, projects: Collection[str]) -> set[str]:
    config = (places.from_variable("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode"
    own = filter(os.path.lexists, (str(config / name) for name in layout.MEMORY))
    return {*own, *instructions.at_and_above(projects, layout.IN_PROJECTS)}


CLIENT = parts.Client(
    key="opencode",
    name="opencode",
    title="OpenCode",
    layout=parts.Layout(
        folder_name=layout.FOLDER,
        roots=layout.roots,
        allowed=layout.ALLOWED,
        secrets=layout.SECRETS,
        role=layout.role,
        locate=layout.locate,
        side_name=layout.side_name,
    ),
    load_transcripts=_transcripts,
    database=parts.Database(layout.is_database, _extract, _insert, _delete, _count_messages),
    remains=parts.Remains(
        _typed,
        warning="What OpenCode deletes can stay readable in its database file until you quit it "
        "and run “opencode db VACUUM”.",
    ),
    memory=parts.Memory(elsewhere=_memory_elsewhere, instructions="AGENTS.md"),
    restorer=parts.Restorer(
        transcript_path=layout.transcript_path,
        resume=layout.resume,
        program=parts.Program("OpenCode", layout.WEBSITE),
        side_path=layout.side_path,
        content=layout.put_back,
        is_taken=lambda root, path: False,  # A scan has extracted every session that is there.
        new_id=lambda uuid: f"ses_{uuid.hex[:26]}",
        records_project=True,
        takes_model=False,
    ),
)
