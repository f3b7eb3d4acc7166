"""Gemini CLI."""

import os
import sys
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from reprieve.clients import instructions
from reprieve.clients.gemini import clocks, layout, periods, summary
from reprieve.clients.protocol import Client
from reprieve.conversation.records import Json
from reprieve.system.command import Command

if TYPE_CHECKING:
    from reprieve.clients.copying import Copier
    from reprieve.conversation.reading import Reader

_HOME_VARIABLE = "GEMINI_CLI_HOME"


class Gemini(Client):
    key = name = "gemini"
    title = "Gemini CLI"
    folder_name = ".gemini"
    allowed = layout.ALLOWED
    secrets = layout.SECRETS
    resumes_anywhere = False

    place = staticmethod(layout.place)
    side_name = staticmethod(layout.side_name)
    folder_of = staticmethod(layout.folder_of)
    overlooks = staticmethod(layout.overlooks)
    is_memory = staticmethod(layout.is_memory)
    restore_path = staticmethod(layout.restore_path)
    beside = staticmethod(layout.beside)
    is_taken = staticmethod(layout.is_taken)
    required_files = staticmethod(layout.required_files)
    locate = staticmethod(layout.locate)
    summarise = staticmethod(summary.summarise)
    prompts = staticmethod(summary.prompts)
    retention = staticmethod(periods.retention)
    settings_file = staticmethod(periods.of_user)
    with_period = staticmethod(periods.with_period)
    deadlines = staticmethod(clocks.deadlines)
    renew = staticmethod(clocks.renew)
    put_back = staticmethod(clocks.put_back)

    @property
    def reader(self) -> "Reader":
        from reprieve.clients.gemini.reading import GeminiReader

        return GeminiReader()

    @property
    def copier(self) -> "Copier":
        from reprieve.clients.gemini.writing import GeminiDialect
        from reprieve.clients.linear_copy import LinearCopier

        return LinearCopier(GeminiDialect())

    def roots(self) -> list[Path]:
        home = Path.home()
        sandboxed = [home / ".cache"] if sys.platform == "darwin" else []
        named = Path(os.path.abspath(os.environ.get(_HOME_VARIABLE) or home))
        return [folder / self.folder_name for folder in (home, *sandboxed, named)]

    def projects(self, root: Path) -> dict[str, str]:
        by_slug = {f"tmp/{slug}": project for slug, project in layout.projects(root).items()}
        return by_slug | {layout.hashed(project): project for project in by_slug.values()}

    def memory_elsewhere(self, root: Path, projects: Collection[str]) -> set[str]:
        found = instructions.at_and_above(projects, [layout.INSTRUCTIONS])
        return found | instructions.imported([str(root / layout.INSTRUCTIONS), *found])

    def has_written(self, start: Sequence[Json]) -> bool:
        return any({"projectHash", "is_one_object"} & record.keys() for record in start)

    def is_memory_elsewhere(self, parts: Sequence[str]) -> bool:
        return parts[-1] == layout.INSTRUCTIONS

    def resume(self, root: Path, path: str, session: str, project: str, model: str = "") -> Command:
        return Command(
            ("gemini", "--resume", session, *([f"--model={model}"] if model else [])),
            folder=project if os.path.isdir(project) else None,
            env=() if root.parent == Path.home() else ((_HOME_VARIABLE, str(root.parent)),),
        )
