"""Codex CLI. It deletes nothing by itself, and its databases are never read or written."""

import os
from pathlib import Path

from reprieve.clients import instructions, parts, places, servers
from reprieve.clients.codex import history, layout
from reprieve.system.command import Command

_ROOT_VARIABLE = "CODEX_HOME"


def _transcripts() -> "parts.Transcripts":
    from reprieve.clients.codex import facts, reader, writer
    from reprieve.clients.transcripts import Transcripts

    return Transcripts(
        reader.CodexReader(), facts.CodexFacts, writer.CodexWriter(), history.summariser_of
    )


def _roots() -> list[Path]:
    usual = Path.home() / ".codex"
    return [usual, Path(os.path.abspath(os.environ.get(_ROOT_VARIABLE) or usual))]


def _resume(root: Path, path: str, session: str, project: str) -> Command:
    return Command(
        ("codex", "resume", session),
        folder=places.if_there(project),
        env=() if root == _roots()[0] else ((_ROOT_VARIABLE, str(root)),),
        first=("codex", "unarchive", session) if path.startswith(layout.SHELVED) else (),
    )


CLIENT = parts.Client(
    key="codex",
    name="codex",
    title="Codex CLI",
    layout=parts.Layout(
        folder_name=".codex",
        roots=_roots,
        allowed=layout.ALLOWED,
        secrets=layout.SECRETS,
        role=layout.role,
        locate=layout.locate,
        side_name=layout.side_name,
        folder_of=layout.folder_of,
    ),
    load_transcripts=_transcripts,
    memory=parts.Memory(
        holds=layout.is_memory,
        elsewhere=lambda root, projects: instructions.at_and_above(projects, layout.INSTRUCTIONS),
        is_elsewhere=lambda path: path[-1] in layout.INSTRUCTIONS,
        instructions="AGENTS.md",
    ),
    history=parts.PromptHistory(history.prompts),
    servers=parts.ServerList(
        lambda root: root / "config.toml", servers.toml_entry, servers.with_toml_entry
    ),
    restorer=parts.Restorer(
        transcript_path=layout.transcript_path,
        side_path=layout.side_path,
        resume=_resume,
        program=parts.Program("Codex CLI", "https://github.com/openai/codex"),
        content=layout.put_back,
        is_taken=layout.is_taken,
        note="Codex CLI's picker may not list it until this command has resumed it once.",
    ),
)
