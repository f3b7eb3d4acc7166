"""GitHub Copilot CLI. It deletes nothing by itself, and its databases are never read or written."""

from pathlib import Path

from reprieve.clients import instructions, parts, places
from reprieve.clients.copilot import layout
from reprieve.system.command import Command

_ROOT_VARIABLE = "COPILOT_HOME"


def _transcripts() -> "parts.Transcripts":
    from reprieve.clients.copilot import facts, reader, writer
    from reprieve.clients.transcripts import Transcripts

    return Transcripts(
        reader.CopilotReader(), facts.CopilotFacts, writer.CopilotWriter(), facts.summariser_of
    )


def _roots() -> list[Path]:
    usual = Path.home() / ".copilot"
    return [usual, places.from_variable(_ROOT_VARIABLE) or usual]


def _resume(root: Path, path: str, session: str, project: str) -> Command:
    env = () if root == _roots()[0] else ((_ROOT_VARIABLE, str(root)),)
    return Command(("copilot", f"--resume={session}"), places.if_there(project), env)


CLIENT = parts.Client(
    key="copilot",
    name="copilot",
    title="Copilot CLI",
    layout=parts.Layout(
        folder_name=".copilot",
        roots=_roots,
        allowed=layout.ALLOWED,
        secrets=layout.SECRETS,
        role=layout.role,
        locate=layout.locate,
        running=layout.open_sessions,
    ),
    load_transcripts=_transcripts,
    memory=parts.Memory(
        holds=layout.is_memory,
        elsewhere=lambda root, projects: instructions.at_and_above(projects, layout.IN_PROJECTS),
        is_elsewhere=lambda path: path[-1] == layout.INSTRUCTIONS,
        instructions="AGENTS.md",
    ),
    remains=parts.Remains(
        typed=lambda root: [root / "command-history-state.json"],
        beside=layout.beside,
        warning="Copilot CLI's own search index, session-store.db, may have the text too. "
        "Reprieve cannot change it safely. Quit Copilot CLI and delete the session-store files.",
    ),
    restorer=parts.Restorer(
        transcript_path=layout.transcript_path,
        side_path=layout.side_path,
        resume=_resume,
        program=parts.Program("GitHub Copilot CLI", "https://github.com/github/copilot-cli"),
        content=layout.put_back,
        required_files=layout.required_files,
        records_project=True,
    ),
)
