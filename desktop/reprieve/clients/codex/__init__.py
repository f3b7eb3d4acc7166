"""Codex CLI. It deletes nothing by itself, and its databases are never read or written."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from reprieve.clients import instructions
from reprieve.clients.codex import layout, summary
from reprieve.clients.protocol import Client
from reprieve.system.command import Command

if TYPE_CHECKING:
    from reprieve.clients.copying import Copier
    from reprieve.conversation.reading import Reader

_ROOT_VARIABLE = "CODEX_HOME"


class Codex(Client):
    key = name = "codex"
    title = "Codex CLI"
    folder_name = ".codex"
    allowed = layout.ALLOWED
    secrets = layout.SECRETS
    restore_note = "Codex CLI's picker may not list it until this command has resumed it once."

    place = staticmethod(layout.place)
    side_name = staticmethod(layout.side_name)
    folder_of = staticmethod(layout.folder_of)
    is_memory = staticmethod(layout.is_memory)
    restore_path = staticmethod(layout.restore_path)
    beside = staticmethod(layout.beside)
    is_taken = staticmethod(layout.is_taken)
    put_back = staticmethod(layout.put_back)
    locate = staticmethod(layout.locate)
    summarise = staticmethod(summary.summarise)
    prompts = staticmethod(summary.prompts)

    @property
    def reader(self) -> "Reader":
        from reprieve.clients.codex.reading import CodexReader

        return CodexReader()

    @property
    def copier(self) -> "Copier":
        from reprieve.clients.codex.writing import CodexDialect
        from reprieve.clients.linear_copy import LinearCopier

        return LinearCopier(CodexDialect())

    def roots(self) -> list[Path]:
        usual = Path.home() / self.folder_name
        return [usual, Path(os.path.abspath(os.environ.get(_ROOT_VARIABLE) or usual))]

    def memory_elsewhere(self, root: Path, projects: Collection[str]) -> set[str]:
        return instructions.at_and_above(projects, layout.INSTRUCTIONS)

    def is_memory_elsewhere(self, parts: Sequence[str]) -> bool:
        return parts[-1] in layout.INSTRUCTIONS

    def resume(self, root: Path, path: str, session: str, project: str, model: str = "") -> Command:
        return Command(
            ("codex", "resume", session, *([f"--model={model}"] if model else [])),
            folder=project if os.path.isdir(project) else None,
            env=() if root == self.roots()[0] else ((_ROOT_VARIABLE, str(root)),),
            first=("codex", "unarchive", session) if path.startswith(layout.SHELVED) else (),
        )
