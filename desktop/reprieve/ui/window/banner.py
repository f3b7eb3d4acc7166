"""Health, at the top of the window: what is so, why, and what can be done about it."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QLabel, QProgressBar, QPushButton, QVBoxLayout, QWidget

from reprieve import words
from reprieve.api import Survey
from reprieve.ui import icons, look
from reprieve.ui.controller import Controller
from reprieve.ui.remedies import Remedy, remedies

_TINTS = {"attention": "#eb9a0c", "danger": "#e03131", "paused": "#76808f"}


class _Line(QWidget):
    """One reason, or the good news."""

    def __init__(self, *, is_first: bool) -> None:
        super().__init__()
        self._icon_size = 32 if is_first else 20
        self._is_first = is_first
        self._remedies: Sequence[Remedy] = ()
        self.icon = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.icon.setFixedWidth(32)
        self.headline = look.label(scale=1.2 if is_first else 1, bold=True)
        self.detail = look.quiet_label()
        self.detail.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.buttons: list[QPushButton] = []
        text = QVBoxLayout()
        text.setSpacing(2)
        text.addWidget(self.headline)
        text.addWidget(self.detail)
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(0, 0, 0, 0)
        self._row.setSpacing(8)
        self._row.addWidget(self.icon)
        self._row.addSpacing(4)
        self._row.addLayout(text, 1)

    def fill(self, icon: str, headline: str, detail: str, offers: Sequence[Remedy]) -> None:
        self.icon.setPixmap(icons.icon(icon).pixmap(self._icon_size, self._icon_size))
        self.icon.setAccessibleName(icon)
        self.headline.setText(headline)
        self.detail.setText(detail)
        self._remedies = offers
        while len(self.buttons) < len(offers):
            self._add_button(len(self.buttons))
        for place, button in enumerate(self.buttons):
            button.setVisible(place < len(offers))
            button.setText(offers[place].label if place < len(offers) else "")

    def _add_button(self, place: int) -> None:
        button = QPushButton()
        button.setProperty("primary", self._is_first and place == 0)
        button.clicked.connect(lambda: self._remedies[place].act())
        self._row.addWidget(button)
        self.buttons.append(button)


class Banner(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._state = ""
        self.lines = [_Line(is_first=True)]
        self.more = look.toggle()
        self.more.toggled.connect(self.refresh)
        self.progress = QProgressBar(textVisible=False, maximum=1000)
        self.progress.setAccessibleName("Progress")
        policy = self.progress.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.progress.setSizePolicy(policy)

        first = QHBoxLayout()
        first.addWidget(self.lines[0], 1)
        first.addWidget(self.more)
        self._lines = QVBoxLayout()
        self._lines.setContentsMargins(16, 12, 16, 9)
        self._lines.setSpacing(10)
        self._lines.addLayout(first)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(self._lines)
        layout.addWidget(self.progress)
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
            offers = remedies(controller, reason)
            line.fill(icons.icon_of(reason), reason.headline, reason.detail, offers)
        if not reasons:
            self.lines[0].fill(self._state, controller.headline, self._good_news(), ())
        for place, line in enumerate(self.lines[1:], 1):
            line.setVisible(place < len(shown))
        self.more.setVisible(len(reasons) > 1)
        self.more.setText(f"{len(reasons) - 1} more")
        self.progress.setVisible(work is not None)
        self.progress.setValue(work.done * 1000 // max(1, work.total) if work else 0)
        self.update()

    def _good_news(self) -> str:
        survey, work = self._controller.survey, self._controller.work
        if work:
            return "You can close this window, and it will carry on."
        return _holdings(survey) if survey else "This takes a moment."

    def paintEvent(self, event: QPaintEvent) -> None:
        painter = QPainter(self)
        painter.fillRect(self.rect(), self.palette().base())
        if tint := _TINTS.get(self._state):
            painter.fillRect(self.rect(), look.faded(QColor(tint), 0.11))


def _holdings(survey: Survey) -> str:
    if not survey.sessions:
        return "Each new session will be archived within seconds."
    size = words.size(sum(session.size for session in survey.sessions))
    gone = sum(not session.live for session in survey.sessions)
    only = f" {words.count(gone, 'session')} would be gone without it." if gone else ""
    return f"The archive holds {size} of transcripts, checked as they were written.{only}"
