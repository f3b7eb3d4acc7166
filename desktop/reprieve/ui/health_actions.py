"""What can be done about each reason in health. The notification, menu and window all offer it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QApplication

from reprieve import api
from reprieve.api import Reason, ReasonKind
from reprieve.ui.controller import Controller


class HealthAction(NamedTuple):
    label: str
    act: Callable[[], object]


def actions_for(controller: Controller, reason: Reason) -> list[HealthAction]:
    """The likeliest choice comes first. mypy refuses a kind of reason that has none."""
    sessions = reason.sessions
    rescue = HealthAction("Rescue", partial(controller.rescue, sessions))
    show = HealthAction("Show", partial(controller.window_wanted.emit, sessions))
    dismiss = HealthAction("Dismiss", partial(controller.dismiss, sessions))
    again = HealthAction("Try again", controller.archive_now)
    diagnostics = HealthAction("Copy diagnostics", controller.copy_diagnostics)

    def page(name: str) -> HealthAction:
        return HealthAction(f"Open {name}", partial(controller.page_wanted.emit, name))

    match reason.kind:
        case ReasonKind.EXPIRING:
            stop_asking = partial(controller.ask_about_archived, False)
            return [
                rescue,
                HealthAction(
                    "Keep in archive only", partial(controller.leave_to_archive, sessions)
                ),
                HealthAction("Don't ask about archived sessions", stop_asking),
            ]
        case ReasonKind.UNPROTECTED:
            return [rescue, show]
        case ReasonKind.LOSS:
            return [
                HealthAction("Restore", partial(controller.restore_all, sessions)),
                show,
                dismiss,
            ]
        case ReasonKind.MEMORY:
            label = "Get it back" if len(reason.memory) == 1 else "Get them back"
            let_go = partial(controller.run, partial(api.dismiss_memory, losses=reason.memory))
            return [
                HealthAction(label, partial(get_memory_back, controller, reason.memory)),
                HealthAction("Dismiss", let_go),
                page("Memory"),
            ]
        case ReasonKind.BROKEN:
            return [HealthAction("Repair", partial(controller.repair, sessions)), show, dismiss]
        case ReasonKind.UNSAVED:
            return [show, dismiss]
        case ReasonKind.RETIRING:
            return [show]
        case ReasonKind.MIRROR:
            return [HealthAction("Sync now", controller.upkeep.sync_now), page("Safety")]
        case ReasonKind.CROWDED:
            return [page("Safety")]
        case ReasonKind.JOB:
            if not reason.job:
                return [page("Safety")]
            set_up = partial(controller.run, partial(api.set_up, job=reason.job, wanted=True))
            return [HealthAction("Set up again", set_up), page("Safety")]
        case ReasonKind.DAMAGE:
            return [HealthAction("Repair", partial(controller.verify, repair=True))]
        case ReasonKind.UNCHECKED:
            return [HealthAction("Check the archive", controller.verify)]
        case ReasonKind.ARCHIVE:
            anew = HealthAction("Start a new archive…", partial(_offer_new_archive, controller))
            is_missing = controller.survey and controller.survey.archive_is_missing
            return [again, page("Settings"), *([anew] if is_missing else [])]
        case ReasonKind.FAILING:
            return [again]
        case ReasonKind.UNAVAILABLE:
            return [again, page("Memory")]
        case ReasonKind.RETENTION:
            files = api.invalid_retention_files(controller.survey) if controller.survey else []
            opening = [HealthAction(f"Open {f.name}", partial(controller.edit, f)) for f in files]
            return [*opening[:1], again]
        case ReasonKind.SETTINGS:
            return [HealthAction("Open settings.toml", controller.open_settings)]
        case ReasonKind.PAUSED:
            return [HealthAction("Resume archiving", partial(controller.pause, False))]
        case ReasonKind.UNPARSED:
            return [diagnostics]
        case ReasonKind.FAULT:
            return [HealthAction("Dismiss", controller.dismiss_fault), diagnostics]
        case ReasonKind.WAITING | ReasonKind.STALE:
            return [HealthAction("Archive now", controller.archive_now)]


def get_memory_back(controller: Controller, losses: Sequence[api.MemoryLoss]) -> None:
    controller.run(
        partial(api.get_memory_back, losses=losses),
        lambda back: controller.conclude(back.text, back.problems),
    )


def _offer_new_archive(controller: Controller) -> None:
    from reprieve.ui.dialogs.base import confirm

    text = (
        "It begins with the sessions that your clients still have. Those that were only in the "
        "old archive come back only from a mirror or a backup. If its drive is only unplugged, "
        "connect that instead."
    )
    start = partial(controller.run, partial(api.archive_now, start_new=True), long=True)
    window = QApplication.activeWindow()
    confirm(window, "Start a new archive?", text, "Start a new archive", start, icon="attention")
