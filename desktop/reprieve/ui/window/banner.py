"""Health, at the top of the window: what is so, why, and what can be done about it."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QPushButton, QWidget

from reprieve import api, words
from reprieve.api import Survey
from reprieve.ui import icons, theme, widgets
from reprieve.ui.controller import Controller
from reprieve.ui.health_actions import HealthAction, actions_for

_TINTS = {"attention": "#eb9a0c", "danger": "#e03131", "paused": "#76808f"}


class _Line(QWidget):
    """One reason, or the good news."""

    def __init__(self, *, is_first: bool) -> None:
        super().__init__()
        self._icon_size = 32 if is_first else 20
        self._is_first = is_first
        self._offers: Sequence[HealthAction] = ()
        self.icon = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.icon.setFixedWidth(32)
        self.headline = widgets.label(scale=1.2 if is_first else 1, bold=True)
        self.detail = widgets.quiet_label()
        self.detail.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.buttons: list[QPushButton] = []
        text = widgets.column(self.headline, self.detail, gap=2)
        self._row = widgets.row(self.icon, 4, text, gap=8, grow=text)
        self.setLayout(self._row)

    def fill(self, icon: str, headline: str, detail: str, offers: Sequence[HealthAction]) -> None:
        self.icon.setPixmap(icons.icon(icon).pixmap(self._icon_size, self._icon_size))
        self.icon.setAccessibleName(icon)
        self.headline.setText(headline)
        self.detail.setText(detail)
        self._offers = offers
        while len(self.buttons) < len(offers):
            self._add_button(len(self.buttons))
        for place, button in enumerate(self.buttons):
            button.setVisible(place < len(offers))
            button.setText(offers[place].label if place < len(offers) else "")

    def _add_button(self, place: int) -> None:
        button = QPushButton()
        button.setProperty("primary", self._is_first and place == 0)
        button.clicked.connect(lambda: self._offers[place].act())
        self._row.addWidget(button)
        self.buttons.append(button)


class Banner(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._state = ""
        self.lines = [_Line(is_first=True)]
        self.more = widgets.toggle()
        self.more.toggled.connect(self.refresh)
        self.progress = widgets.ProgressBar()
        policy = self.progress.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.progress.setSizePolicy(policy)

        self._lines = widgets.column(
            widgets.row(*self.lines, self.more, grow=self.lines[0]), gap=10
        )
        self._lines.setContentsMargins(16, 12, 16, 9)
        self.setLayout(widgets.column(self._lines, self.progress, gap=0))
        controller.changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        controller, work = self._controller, self._controller.work
        self._state = icons.state_of(controller)
        reasons = controller.health.reasons if controller.health else ()
        shown = reasons if self.more.isChecked() else reasons[:1]
        while len(self.lines) < len(shown):
            self.lines.append(_Line(is_first=False))
            self._lines.addWidget(self.lines[-1])
        for line, reason in zip(self.lines, shown, strict=False):
            offers = actions_for(controller, reason)
            line.fill(icons.icon_of(reason), reason.headline, reason.detail, offers)
        if not reasons:
            self.lines[0].fill(self._state, controller.headline, self._good_news(), ())
        for place, line in enumerate(self.lines[1:], 1):
            line.setVisible(place < len(shown))
        self.more.setVisible(len(reasons) > 1)
        self.more.setText(f"{len(reasons) - 1} more")
        self.progress.setVisible(work is not None)
        self.progress.show_share(work.share if work else 0)
        self.update()

    def _good_news(self) -> str:
        survey, work = self._controller.survey, self._controller.work
        if work:
            return "You can close this window, and it will carry on."
        return _what_is_held(survey) if survey else "This takes a moment."

    def paintEvent(self, event: QPaintEvent) -> None:
        painter = QPainter(self)
        painter.fillRect(self.rect(), self.palette().base())
        if tint := _TINTS.get(self._state):
            painter.fillRect(self.rect(), theme.faded(QColor(tint), 0.11))


def _what_is_held(survey: Survey) -> str:
    if not survey.sessions:
        return "Each new session will be archived within seconds."
    totals = api.totals(survey)
    size, gone = words.size(totals.size), totals.only_in_archive
    only = f" {words.count(gone, 'session')} would be gone without it." if gone else ""
    return f"The archive holds {size} of transcripts, checked as they were written.{only}"
