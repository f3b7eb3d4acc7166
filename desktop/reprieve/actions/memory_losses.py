"""Memory files that were deleted or lost most of their text: saying so, and the two answers."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from reprieve import advice, words
from reprieve.actions import memory
from reprieve.capture import memory_watch
from reprieve.capture.memory_watch import MemoryLoss
from reprieve.capture.scan import Scan
from reprieve.system.paths import ends_with, full_path, is_within, shown
from reprieve.workspace import Workspace, activity


class GotBack(NamedTuple):
    paths: Sequence[str]
    text: str
    problems: Sequence[str]


def memory_losses(workspace: Workspace, given: str = "") -> list[MemoryLoss]:
    """All, or those at or below a path, of which the end is enough."""
    if not workspace.has_archive():
        return []
    workspace.ledger_index.catch_up()
    losses = memory_watch.look(workspace, Scan(workspace)).losses
    if not given:
        return list(losses)
    exact = [loss for loss in losses if is_within(loss.path, full_path(given))]
    end = os.path.normpath(given)
    return exact or [
        loss for loss in losses if ends_with(loss.path, end) or ends_with(_folder(loss), end)
    ]


def describe_losses(losses: Sequence[MemoryLoss]) -> tuple[str, str]:
    """A headline and a detail."""
    deleted = sum(loss.is_deleted for loss in losses)
    if len(losses) == 1:
        fate = "was deleted" if deleted else "lost most of its text"
        detail = f"The archive has the last full version of {_shown(losses[0].path)}."
        return f"{_names(losses)} {fate}", f"{detail} {advice.GET_MEMORY_BACK}"
    fate = "were deleted" if deleted else "lost most of their text"
    if 0 < deleted < len(losses):
        fate = "were deleted or cut short"
    folders = set(map(_folder, losses))
    place = f", from {_shown(folders.pop())}" if len(folders) == 1 else ""
    detail = f"The archive has the last full versions of {_names(losses)}{place}."
    headline = f"{words.count(len(losses), 'memory file')} {fate}"
    return headline, f"{detail} {advice.GET_ALL_MEMORY_BACK}"


def get_memory_back(workspace: Workspace, losses: Sequence[MemoryLoss]) -> GotBack:
    """Put back the last full version of each that is still lost."""
    losses, files = _still(workspace, losses), {f.key: f for f in memory.memory_files(workspace)}
    reversals, problems = [], []
    for loss in losses:
        if (file := files.get(loss.key)) and (number := file.number_of(loss.stage)):
            reversals.append(memory.Reversal(file, number))
        else:
            problems.append(f"The archive lacks that version of {_shown(loss.path)}.")
    problems += memory.restore_several(workspace, reversals)
    left = {loss.key for loss in memory_losses(workspace)}
    if not (back := [loss for loss in losses if loss.key not in left]):
        return GotBack([], "No memory file was put back.", problems)
    text = f"{_names(back)} {'is' if len(back) == 1 else 'are'} back."
    if not all(loss.is_deleted for loss in back):
        text += " What was there is kept as an earlier version."
    return GotBack([loss.path for loss in back], text, problems)


def dismiss_memory(workspace: Workspace, losses: Sequence[MemoryLoss]) -> None:
    """The user meant it. A further loss warns again."""
    losses = _still(workspace, losses)
    keys = [loss.key for loss in losses]
    live = list(filter(None, map(Scan(workspace).file, keys)))
    memory.capture_or_fail(workspace, live)
    memory_watch.accept(workspace, keys, live)
    if losses:
        activity.note(workspace, f"Dismissed the warning about {_names(losses)}.")


def _still(workspace: Workspace, losses: Sequence[MemoryLoss]) -> list[MemoryLoss]:
    """A notice may be answered long after the file came back by other means."""
    keys = {loss.key for loss in losses}
    return [loss for loss in memory_losses(workspace) if loss.key in keys]


def _names(losses: Sequence[MemoryLoss]) -> str:
    return words.listed([words.one_line(os.path.basename(loss.path), 40) for loss in losses])


def _folder(loss: MemoryLoss) -> str:
    return os.path.dirname(loss.path)


def _shown(path: str) -> str:
    return words.one_line(shown(path))
