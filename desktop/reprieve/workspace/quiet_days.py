"""The quiet days that follow a notice about archived sessions. They last across restarts."""

import time

from reprieve import words
from reprieve.workspace import Workspace

SNOOZE = 7 * words.DAY


def is_quiet(workspace: Workspace, now: float) -> bool:
    # A start in the future means that the clock was wrong, and must not silence us for ever.
    since = workspace.state.notices.get().quiet_since
    return -words.DAY < now - since < workspace.settings.quiet_days * words.DAY


def is_answered(workspace: Workspace, now: float) -> bool:
    return is_quiet(workspace, now) and workspace.state.notices.get().answered


def begin_quiet(workspace: Workspace) -> None:
    workspace.state.notices.update(quiet_since=time.time(), answered=False)


def answer(workspace: Workspace) -> None:
    """An answer late in the quiet days does not prolong them, or sessions could go unannounced."""
    if not is_quiet(workspace, time.time()):
        begin_quiet(workspace)
    workspace.state.notices.update(answered=True)


def snoozed_until(workspace: Workspace, now: float) -> float | None:
    until = workspace.state.notices.get().snoozed_until
    return until if 0 < until - now <= SNOOZE + words.DAY else None


def snooze(workspace: Workspace, wanted: bool) -> None:
    """Hold back notifications for a week, or stop doing so. Danger is announced all the same."""
    workspace.state.notices.update(snoozed_until=time.time() + SNOOZE if wanted else 0)
