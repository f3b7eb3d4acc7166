"""What can be done about each reason. The notification, menu and window offer the same."""

from collections.abc import Callable
from typing import NamedTuple

from reprieve.monitor.health import Kind, Reason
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
        case Kind.EXPIRING:
            return [
                rescue,
                Remedy("Keep in archive only", lambda: controller.leave_to_archive(sessions)),
                Remedy(
                    "Don't ask about archived sessions",
                    lambda: controller.ask_about_archived(False),
                ),
            ]
        case Kind.UNPROTECTED:
            return [rescue, show]
        case Kind.LOSS:
            return [Remedy("Restore", lambda: controller.restore_all(sessions)), show, dismiss]
        case Kind.UNSAVED:
            return [show, dismiss]
        case Kind.RETIRING:
            return [show]
        case Kind.MIRROR:
            return [Remedy("Sync now", controller.upkeeper.sync_now)]
        case Kind.DAMAGE:
            return [Remedy("Repair", lambda: controller.verify(repair=True))]
        case Kind.ARCHIVE | Kind.FAILING:
            return [Remedy("Try again", controller.archive_now)]
        case Kind.SETTINGS:
            return [Remedy("Open settings.toml", controller.open_settings)]
        case Kind.PAUSED:
            return [Remedy("Resume archiving", lambda: controller.pause(False))]
        case Kind.FAULT:
            return [Remedy("Dismiss", controller.dismiss_fault)]
        case Kind.WAITING | Kind.STALE:
            return [Remedy("Archive now", controller.archive_now)]
    return []
