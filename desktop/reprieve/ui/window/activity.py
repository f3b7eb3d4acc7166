"""The Activity page: what Reprieve did, and what failed."""

import html
import itertools
from datetime import UTC, date, datetime

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QTextBrowser, QWidget

from reprieve import api
from reprieve.api import Level
from reprieve.ui import theme, widgets
from reprieve.ui.controller import Controller
from reprieve.ui.jobs import Jobs

_MOST = 400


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
        copy = widgets.button("Copy diagnostics", controller.copy_diagnostics)
        head = widgets.padded(widgets.row(self.failures, widgets.STRETCH, copy), 20, 10, 20, 10)
        self._jobs.failed.connect(self.text.setPlainText)
        widgets.stack(self, head, widgets.rule(), self.text)
        controller.reported.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible():
            self._jobs.run_instead(api.events, self._take)

    def _take(self, found: list[api.Event]) -> None:
        if found != self._events:
            self._events = found
            self._list()

    def _list(self) -> None:
        only, bar = self.failures.isChecked(), self.text.verticalScrollBar()
        wanted = [event for event in self._events or () if event.failed or not only][:_MOST]
        rows: list[str] = []
        for day, group in itertools.groupby(wanted, lambda event: _local(event).date()):
            gap = "<br>" if rows else ""
            rows.append(f"<tr><td colspan=2>{gap}<b>{_named(day)}</b></td></tr>")
            rows += map(self._row, group)
        place, nothing = bar.value(), f"Nothing has {'failed' if only else 'happened yet'}."
        self.text.setHtml(f"<table cellpadding=3>{''.join(rows)}</table>" if rows else nothing)
        bar.setValue(place)

    def _row(self, event: api.Event) -> str:
        text = html.escape(event.text)
        if event.failed:
            ink = theme.ink(Level.DANGER, self.palette()).name()
            text = f'<span style="color: {ink}">\N{MULTIPLICATION SIGN} {text}</span>'
        return (
            f'<tr><td width=56 style="color: gray">{_local(event):%H:%M}</td><td>{text}</td></tr>'
        )


def _local(event: api.Event) -> datetime:
    return datetime.fromtimestamp(event.time, UTC).astimezone()


def _named(day: date) -> str:
    return f"{day:%A}, {day.day} {day:%B %Y}"
