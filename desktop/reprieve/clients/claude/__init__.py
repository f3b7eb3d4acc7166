"""Claude Code."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from reprieve.clients.claude import (
    clocks,
    history,
    hooks,
    layout,
    memory,
    periods,
    settings,
    summary,
)
from reprieve.clients.protocol import Client
from reprieve.clients.types import UUID
from reprieve.system.command import Command
from reprieve.system.paths import inside

if TYPE_CHECKING:
    from reprieve.clients.copying import Copier
    from reprieve.conversation.reading import Reader

_ROOT_VARIABLE = "CLAUDE_CONFIG_DIR"


class Claude(Client):
    key = name = "claude"
    title = "Claude Code"
    folder_name = ".claude"
    allowed = layout.ALLOWED
    secrets = layout.SECRETS
    has_hooks = True

    place = staticmethod(layout.place)
    side_name = staticmethod(layout.side_name)
    restore_path = staticmethod(layout.restore_path)
    beside = staticmethod(layout.beside)
    folder_of = staticmethod(layout.folder_of)
    summarise = staticmethod(summary.summarise)
    prompts = staticmethod(history.prompts)
    prompted = staticmethod(history.prompted)
    retention = staticmethod(periods.retention)
    settings_file = staticmethod(settings.of_user)
    with_period = staticmethod(settings.with_period)
    with_hooks = staticmethod(hooks.with_hooks)
    deadlines = staticmethod(clocks.deadlines)
    renew = staticmethod(clocks.renew)
    is_memory = staticmethod(layout.is_memory)
    memory_elsewhere = staticmethod(memory.elsewhere)
    locate = staticmethod(layout.locate)
    is_memory_elsewhere = staticmethod(memory.is_in_a_project)

    @property
    def reader(self) -> "Reader":
        from reprieve.clients.claude.reader import ClaudeReader

        return ClaudeReader()

    @property
    def copier(self) -> "Copier":
        from reprieve.clients.claude.copier import ClaudeCopier

        return ClaudeCopier()

    def roots(self) -> list[Path]:
        named = os.environ.get(_ROOT_VARIABLE)
        return [_usual_root(), *([Path(os.path.abspath(named))] if named else [])]

    def resume(self, root: Path, path: str, session: str, project: str, model: str = "") -> Command:
        # The client takes only a UUID as an id, but any transcript by its path.
        target = session if UUID.fullmatch(session) else str(inside(root, path))
        return Command(
            ("claude", "--resume", target, *([f"--model={model}"] if model else [])),
            folder=project if os.path.isdir(project) else None,
            env=() if root == _usual_root() else ((_ROOT_VARIABLE, str(root)),),
        )


def _usual_root() -> Path:
    return Path.home() / ".claude"
