"""Notes that are not archived and probably should be, as the last search for them found."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from reprieve import words
from reprieve.system.paths import from_text, full_path, is_within, shown, to_text
from reprieve.workspace import Workspace


class Suggestion(NamedTuple):
    path: str
    reason: str

    @property
    def shown(self) -> str:
        return words.one_line(shown(self.path)) + (os.sep if os.path.isdir(self.path) else "")


def suggestions(workspace: Workspace) -> list[Suggestion]:
    """Those that the user has not answered. It is quick, since it searches for none."""
    record = workspace.state.suggestions.get()
    answered = [*map(from_text, record.declined), *map(str, workspace.settings.memory)]
    found = (Suggestion(from_text(path), reason) for path, reason in record.found.items())
    return [
        each
        for each in found
        if os.path.exists(each.path) and not any(is_within(each.path, path) for path in answered)
    ]


def decline_suggestions(workspace: Workspace, paths: Sequence[str]) -> None:
    """Never suggest these again, nor anything in them."""
    new = {to_text(full_path(path)) for path in paths}
    workspace.state.suggestions.change(
        lambda record: record._replace(declined=sorted({*record.declined, *new}))
    )


def describe_suggestions(found: Sequence[Suggestion]) -> tuple[str, str]:
    """A headline and a detail."""
    if len(found) == 1:
        name = words.one_line(os.path.basename(found[0].path), 40)
        return f"{name} is not archived", f"{found[0].shown}: {found[0].reason}"
    names = words.listed([words.one_line(os.path.basename(each.path), 40) for each in found])
    return "Some of your notes are not archived", f"Your sessions seem to rely on {names}."
