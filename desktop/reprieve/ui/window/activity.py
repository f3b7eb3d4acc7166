"""The Activity page: what Reprieve did, and what failed."""

import html
import itertools
from datetime import UTC, date, datetime

from PySide6.QtGui import QGuiApplication, QShowEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QHBoxLayout, QTextBrowser, QWidget

from reprieve import api
from reprieve.api import Level
from reprieve.ui import look
from reprieve.ui.controller import Controller
from reprieve.ui.jobs import Jobs

_MOST = 400


def copy_diagnostics(controller: Controller) -> None:
    def copy(text: str) -> None:
        QGuiApplication.clipboard().setText(
            f"{text}\nQt platform: {QGuiApplication.platformName()}"
        )
        controller.told.emit("Copied. The diagnostics hold no transcript text, title or path.")

    controller.run(api.diagnostics, copy)


class ActivityPage(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._events: list[api.Event] | None = None
        self._jobs = Jobs(self)
        self.failures = QCheckBox("Only what failed")
        self.failures.toggled.connect(self._list)
        self.text = QTextBrowser(openLinks=False)
        self.text.setFrameShape(QFrame.Shape.NoFrame)
        self.text.setAccessibleName("Activity")
        self.text.setTabChangesFocus(True)
        self.text.document().setDocumentMargin(20)
        top = QHBoxLayout(head := QWidget())
        top.setContentsMargins(20, 10, 20, 10)
        top.addWidget(self.failures, 1)
        top.addWidget(look.button("Copy diagnostics", lambda: copy_diagnostics(controller)))
        look.stack(self, head, look.rule(), self.text)
        controller.reported.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible():
            self._jobs.cancel()
            self._jobs.run(api.events, self._take)

    def _take(self, found: list[api.Event]) -> None:
        if found != self._events:
            self._events = found
            self._list()

    def _list(self) -> None:
        only, bar = self.failures.isChecked(), self.text.verticalScrollBar()
        wanted = [event for event in self._events or () if event.failed or not only][:_MOST]
        rows: list[str] = []
        for day, group in itertools.groupby(wanted, lambda event: _local(event).date()):
            rows.append(f"<tr><td colspan=2>{'<br>' * bool(rows)}<b>{_named(day)}</b></td></tr>")
            rows += map(self._row, group)
        place, nothing = bar.value(), f"Nothing has {'failed' if only else 'happened yet'}."
        self.text.setHtml(f"<table cellpadding=3>{''.join(rows)}</table>" if rows else nothing)
        bar.setValue(place)

    def _row(self, event: api.Event) -> str:
        text = html.escape(event.text)
        if event.failed:
            ink = look.ink(Level.DANGER, self.palette()).name()
            text = f'<span style="color: {ink}">\N{MULTIPLICATION SIGN} {text}</span>'
        return (
            f'<tr><td width=56 style="color: gray">{_local(event):%H:%M}</td><td>{text}</td></tr>'
        )


def _local(event: api.Event) -> datetime:
    return datetime.fromtimestamp(event.time, UTC).astimezone()


def _named(day: date) -> str:
    return f"{day:%A}, {day.day} {day:%B %Y}"
