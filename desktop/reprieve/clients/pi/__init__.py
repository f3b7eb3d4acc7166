"""Pi. It deletes nothing by itself, and keeps no list of prompts."""

from pathlib import Path

from reprieve.clients import instructions, parts, places
from reprieve.clients.pi import layout
from reprieve.system.command import Command


def _transcripts() -> "parts.Transcripts":
    from reprieve.clients.pi import reader, writer
    from reprieve.clients.transcripts import Transcripts

    return Transcripts(reader.PiReader(), reader.PiFacts, writer.PiWriter())


def _resume(root: Path, path: str, session: str, project: str) -> Command:
    command, folder = ("pi", "--session", session), places.if_there(project)
    if "/" not in path:
        return Command((*command, "--session-dir", str(root)), folder)
    is_usual = root == layout.roots()[0]
    return Command(command, folder, () if is_usual else ((layout.ROOT_VARIABLE, str(root)),))


CLIENT = parts.Client(
    key="pi",
    name="pi",
    title="Pi",
    layout=parts.Layout(
        folder_name=layout.FOLDER,
        roots=layout.roots,
        allowed=layout.ALLOWED,
        secrets=layout.SECRETS,
        role=layout.role,
        locate=layout.locate,
        folder_of=layout.folder_of,
    ),
    load_transcripts=_transcripts,
    memory=parts.Memory(
        holds=layout.is_memory,
        elsewhere=lambda root, projects: instructions.at_and_above(projects, layout.IN_PROJECTS),
        instructions="AGENTS.md",
    ),
    restorer=parts.Restorer(
        transcript_path=layout.transcript_path,
        resume=_resume,
        program=parts.Program("Pi", "https://github.com/earendil-works/pi"),
        content=layout.put_back,
        needs_project=True,
        records_project=True,
        takes_model=False,
    ),
)
