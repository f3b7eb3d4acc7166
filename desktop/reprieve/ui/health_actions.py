"""What can be done about each reason in health. The notification, menu and window all offer it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QApplication, QWidget

from reprieve import api, words
from reprieve.api import Reason, ReasonKind, Session
from reprieve.ui.controller import Controller


class HealthAction(NamedTuple):
    label: str
    act: Callable[[], object]
    about: str = ""
    """What it does, where the label alone does not say."""

    @property
    def explained(self) -> str:
        """For a line in a menu, which can have no tooltip."""
        return f"{self.label} ({self.about})" if self.about else self.label


def actions_for(controller: Controller, reason: Reason) -> list[HealthAction]:
    """The first two get buttons in the window. mypy refuses a kind of reason that has none."""
    sessions = reason.sessions
    show = HealthAction("Show", partial(controller.window_wanted.emit, sessions))
    dismiss = HealthAction("Dismiss", partial(controller.dismiss, sessions))
    again = HealthAction("Try again", controller.archive_now)
    diagnostics = HealthAction("Copy diagnostics", controller.copy_diagnostics)

    def page(name: str) -> HealthAction:
        return HealthAction(f"Open {name}", partial(controller.page_wanted.emit, name))

    match reason.kind:
        case ReasonKind.EXPIRING:
            return against_expiry(controller, sessions)
        case ReasonKind.UNPROTECTED:
            return [_rescue(controller, sessions), show]
        case ReasonKind.LOSS:
            return [
                HealthAction("Restore", partial(controller.restore_all, sessions)),
                dismiss,
                show,
            ]
        case ReasonKind.MEMORY:
            label = "Get it back" if len(reason.memory) == 1 else "Get them back"
            return [
                HealthAction(label, partial(get_memory_back, controller, reason.memory)),
                HealthAction("Dismiss", partial(_dismiss_memory, controller, reason.memory)),
                page("Memory"),
            ]
        case ReasonKind.NOTES:
            decline = partial(controller.run, partial(api.decline_suggestions, paths=reason.notes))
            # A notice names only a few, and nothing is archived unseen.
            if len(reason.notes) != 1:
                return [page("Memory"), HealthAction("No, thanks", decline)]
            add = partial(controller.run, partial(api.add_memory, given=reason.notes[0]))
            return [HealthAction("Archive it", add), HealthAction("No, thanks", decline)]
        case ReasonKind.BROKEN:
            return [HealthAction("Repair", partial(controller.repair, sessions)), dismiss, show]
        case ReasonKind.UNSAVED:
            return [show, dismiss]
        case ReasonKind.RETIRING:
            carry = partial(_offer_carrying, controller, sessions)
            return [show, HealthAction("Continue in…", carry)] if sessions else [show]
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
            return [again, anew, page("Settings")] if is_missing else [again, page("Settings")]
        case ReasonKind.ERASE_WAITING:
            return [HealthAction("Review…", partial(_review_erasures, controller))]
        case ReasonKind.ERASED_IS_BACK:
            return [
                HealthAction("Erase again…", partial(_erase_again, controller)),
                HealthAction("Archive it again", partial(_archive_again, controller)),
            ]
        case ReasonKind.FAILING | ReasonKind.ERASE_UNFINISHED:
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
        case ReasonKind.UNKNOWN | ReasonKind.UNPARSED:
            return [diagnostics]
        case ReasonKind.FAULT:
            return [HealthAction("Dismiss", controller.dismiss_fault), diagnostics]
        case ReasonKind.WAITING | ReasonKind.STALE:
            return [HealthAction("Archive now", controller.archive_now)]


def get_memory_back(controller: Controller, losses: "Sequence[api.MemoryLoss]") -> None:
    controller.run(
        partial(api.get_memory_back, losses=losses),
        lambda back: controller.conclude(back.text, back.problems),
    )


def _dismiss_memory(controller: Controller, losses: "Sequence[api.MemoryLoss]") -> None:
    from reprieve.ui.dialogs.base import confirm

    dismiss = partial(controller.run, partial(api.dismiss_memory, losses=losses))
    if len(losses) == 1:
        dismiss()
        return
    title = f"Leave these {len(losses):,} files as they are?"
    text = "They stay in the archive, but can then only be restored one at a time, under Memory."
    confirm(QApplication.activeWindow(), title, text, "Leave them", dismiss)


def against_expiry(controller: Controller, sessions: Sequence[Session]) -> list[HealthAction]:
    """The quick cure, the lasting one, and then what fewer people want."""
    survey, is_one = controller.survey, len(sessions) == 1
    it, stays = ("it", "it stays") if is_one else ("them", "they stay")
    return [
        _rescue(controller, sessions),
        HealthAction(
            api.longer_period_label(survey, sessions) if survey else "Change the period…",
            partial(offer_longer_period, controller),
        ),
        HealthAction("Show", partial(controller.window_wanted.emit, sessions)),
        HealthAction("Keep", partial(controller.keep, sessions, True), f"renew {it} for good"),
        HealthAction(
            f"Let {it} go",
            partial(controller.leave_to_archive, sessions),
            f"{stays} in the archive, with no warning",
        ),
        HealthAction(
            "Never warn about archived sessions", partial(controller.ask_about_archived, False)
        ),
    ]


def _rescue(controller: Controller, sessions: Sequence[Session]) -> HealthAction:
    about = f"a fresh period for {api.describe.named(sessions)}" if sessions else ""
    return HealthAction("Rescue", partial(controller.rescue, sessions), about)


def offer_longer_period(controller: Controller, window: QWidget | None = None) -> None:
    from reprieve.ui.dialogs.retention import RetentionDialog

    if survey := controller.survey:
        RetentionDialog(controller, survey, window or QApplication.activeWindow()).present()


def _offer_carrying(controller: Controller, sessions: Sequence[Session]) -> None:
    """For the latest of them, which the dialog names."""
    from reprieve.ui.dialogs.carrying import CarryDialog

    latest = max(sessions, key=lambda session: session.last_activity or 0)
    controller.window_wanted.emit([latest])
    CarryDialog(controller, latest, QApplication.activeWindow()).present()


def _review_erasures(controller: Controller) -> None:
    from reprieve.ui.erase.waiting import WaitingDialog

    WaitingDialog(controller, QApplication.activeWindow()).present()


def _erase_again(controller: Controller) -> None:
    from reprieve.ui.erase.asking import erase_returned

    erase_returned(controller, QApplication.activeWindow())


def _archive_again(controller: Controller) -> None:
    def allow(workspace: api.Workspace) -> int:
        returned = api.returned_sessions(workspace)
        api.allow_sessions(workspace, [session.full_id for session in returned])
        return len(returned)

    controller.run(
        allow, lambda n: controller.told.emit(f"Archiving {words.count(n, 'session')} again.")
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
