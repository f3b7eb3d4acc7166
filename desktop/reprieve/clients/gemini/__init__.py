"""Gemini CLI."""

import os
import sys
from collections.abc import Collection
from functools import partial
from pathlib import Path

from reprieve.clients import instructions, parts, places, servers
from reprieve.clients.gemini import clocks, history, layout, periods
from reprieve.system.command import Command

_HOME_VARIABLE = "GEMINI_CLI_HOME"


def _transcripts() -> "parts.Transcripts":
    from reprieve.clients.gemini import facts, reader, writer
    from reprieve.clients.transcripts import Transcripts

    return Transcripts(
        reader.GeminiReader(), facts.GeminiFacts, writer.GeminiWriter(), history.summariser_of
    )


def _roots() -> list[Path]:
    home = Path.home()
    sandboxed = [home / ".cache"] if sys.platform == "darwin" else []
    named = Path(os.path.abspath(os.environ.get(_HOME_VARIABLE) or home))
    return [folder / ".gemini" for folder in (home, *sandboxed, named)]


def _memory_elsewhere(root: Path, projects: Collection[str]) -> set[str]:
    return instructions.with_imports(root / layout.INSTRUCTIONS, projects, [layout.INSTRUCTIONS])


def _resume(root: Path, path: str, session: str, project: str) -> Command:
    return Command(
        ("gemini", "--resume", session),
        folder=places.if_there(project),
        env=() if root.parent == Path.home() else ((_HOME_VARIABLE, str(root.parent)),),
    )


CLIENT = parts.Client(
    key="gemini",
    name="gemini",
    title="Gemini CLI",
    layout=parts.Layout(
        folder_name=".gemini",
        roots=_roots,
        allowed=layout.ALLOWED,
        secrets=layout.SECRETS,
        role=layout.role,
        locate=layout.locate,
        side_name=layout.side_name,
        folder_of=layout.folder_of,
        projects=layout.projects_by_folder,
        overlooks=layout.overlooks,
    ),
    load_transcripts=_transcripts,
    memory=parts.Memory(
        holds=layout.is_memory,
        elsewhere=_memory_elsewhere,
        is_elsewhere=lambda path: path[-1] == layout.INSTRUCTIONS,
        instructions=layout.INSTRUCTIONS,
    ),
    history=parts.PromptHistory(history.prompts),
    expiry=parts.Expiry(
        periods.retention, clocks.deadlines, clocks.renew, periods.of_user, periods.with_period
    ),
    servers=parts.ServerList(
        periods.of_user,
        partial(servers.json_entry, comments=True),
        partial(servers.with_json_entry, comments=True),
    ),
    restorer=parts.Restorer(
        transcript_path=layout.transcript_path,
        side_path=layout.side_path,
        resume=_resume,
        program=parts.Program("Gemini CLI", "https://github.com/google-gemini/gemini-cli"),
        content=clocks.put_back,
        is_taken=layout.is_taken,
        required_files=layout.required_files,
        copy_path=lambda path: f"{path}l" if path.endswith(".json") else path,
        needs_project=True,
    ),
)
