"""What can be done about each reason. The notification, menu and window offer the same."""

from collections.abc import Callable
from typing import NamedTuple

from reprieve import api
from reprieve.api import Reason
from reprieve.ui.controller import Controller


class Remedy(NamedTuple):
    label: str
    act: Callable[[], object]


def remedies(controller: Controller, reason: Reason) -> list[Remedy]:
    """The likeliest choice comes first."""
    sessions = reason.sessions
    rescue = Remedy("Rescue", lambda: controller.rescue(sessions))
    show = Remedy("Show", lambda: controller.window_wanted.emit(sessions))
    dismiss = Remedy("Dismiss", lambda: controller.dismiss(sessions))
    match reason.kind:
        case api.ReasonKind.EXPIRING:
            return [
                rescue,
                Remedy("Keep in archive only", lambda: controller.leave_to_archive(sessions)),
                Remedy(
                    "Don't ask about archived sessions",
                    lambda: controller.ask_about_archived(False),
                ),
            ]
        case api.ReasonKind.UNPROTECTED:
            return [rescue, show]
        case api.ReasonKind.LOSS:
            return [Remedy("Restore", lambda: controller.restore_all(sessions)), show, dismiss]
        case api.ReasonKind.UNSAVED:
            return [show, dismiss]
        case api.ReasonKind.RETIRING:
            return [show]
        case api.ReasonKind.MIRROR:
            return [Remedy("Sync now", controller.upkeeper.sync_now)]
        case api.ReasonKind.DAMAGE:
            return [Remedy("Repair", lambda: controller.verify(repair=True))]
        case api.ReasonKind.ARCHIVE | api.ReasonKind.FAILING:
            return [Remedy("Try again", controller.archive_now)]
        case api.ReasonKind.SETTINGS:
            return [Remedy("Open settings.toml", controller.open_settings)]
        case api.ReasonKind.PAUSED:
            return [Remedy("Resume archiving", lambda: controller.pause(False))]
        case api.ReasonKind.FAULT:
            return [Remedy("Dismiss", controller.dismiss_fault)]
        case api.ReasonKind.WAITING | api.ReasonKind.STALE:
            return [Remedy("Archive now", controller.archive_now)]
    return []
