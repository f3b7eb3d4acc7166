"""Qwen Code. It began as a fork of Gemini CLI, and deletes no session by itself."""

import os
from collections.abc import Collection
from pathlib import Path

from reprieve.clients import instructions, parts, places
from reprieve.clients.gemini import history
from reprieve.clients.qwen import layout
from reprieve.system.command import Command

_ROOT_VARIABLE, _SESSIONS_VARIABLE = "QWEN_HOME", "QWEN_RUNTIME_DIR"


def _transcripts() -> "parts.Transcripts":
    from reprieve.clients.qwen import reader, writer
    from reprieve.clients.transcripts import Transcripts

    return Transcripts(
        reader.QwenReader(), reader.QwenFacts, writer.QwenWriter(), history.summariser_of
    )


def _roots() -> list[Path]:
    usual = Path.home() / ".qwen"
    named = places.from_variable(_ROOT_VARIABLE) or usual
    of_sessions = places.from_variable(_SESSIONS_VARIABLE) or places.from_setting(
        named / "settings.json", "advanced", "runtimeOutputDir"
    )
    return [usual, named, of_sessions or named]


def _memory_elsewhere(root: Path, projects: Collection[str]) -> set[str]:
    return instructions.with_imports(root / layout.INSTRUCTIONS, projects, layout.IN_PROJECTS)


def _resume(root: Path, path: str, session: str, project: str) -> Command:
    usual, named, _ = _roots()
    is_a_home = root == named or os.path.lexists(root / "settings.json")
    env = ((_ROOT_VARIABLE if is_a_home else _SESSIONS_VARIABLE, str(root)),)
    command = ("qwen", "--resume", session)
    return Command(command, places.if_there(project), () if root == usual else env)


CLIENT = parts.Client(
    key="qwen",
    name="qwen",
    title="Qwen Code",
    layout=parts.Layout(
        folder_name=".qwen",
        roots=_roots,
        allowed=layout.ALLOWED,
        secrets=layout.SECRETS,
        role=layout.role,
        locate=layout.locate,
        side_name=layout.side_name,
        folder_of=layout.folder_of,
        running=layout.open_sessions,
    ),
    load_transcripts=_transcripts,
    memory=parts.Memory(
        holds=layout.is_memory,
        elsewhere=_memory_elsewhere,
        is_elsewhere=lambda path: path[-1] == layout.INSTRUCTIONS,
        instructions=layout.INSTRUCTIONS,
    ),
    remains=parts.Remains(beside=lambda file: list(file.parent.glob(f"{file.stem}.*.json"))),
    history=parts.PromptHistory(history.prompts),
    restorer=parts.Restorer(
        transcript_path=layout.transcript_path,
        side_path=layout.side_path,
        resume=_resume,
        program=parts.Program("Qwen Code", "https://github.com/QwenLM/qwen-code"),
        content=layout.put_back,
        needs_project=True,
        records_project=True,
    ),
)
