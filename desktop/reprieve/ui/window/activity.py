"""The Activity page: what Reprieve did, and what failed."""

import html
import itertools
from datetime import UTC, date, datetime

from PySide6.QtCore import QEvent
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QTextBrowser, QWidget

from reprieve import api
from reprieve.api import Level
from reprieve.ui import theme, widgets
from reprieve.ui.controller import Controller
from reprieve.ui.jobs import Jobs

_MOST = 400
_NO_EVENTS = "Nothing has happened yet", "Rescues, restores, checks and syncs will be listed here."
_NO_FAILURES = "Nothing has failed", "All that Reprieve has tried has worked."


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
        self.text.document().setDocumentMargin(0)
        copy = widgets.button("Copy diagnostics", controller.copy_diagnostics)
        copy.setToolTip("For a bug report. They hold no transcript text, title or path.")
        title = widgets.label("Activity", scale=1.5, bold=True)
        about = widgets.quiet_label("What Reprieve has done, the latest first.")
        choices = widgets.row(self.failures, widgets.STRETCH, copy)
        parts = widgets.column(title, about, choices, widgets.rule(), self.text, gap=8)
        body = widgets.padded(parts, 24, 24, 24, 0)
        body.setMaximumWidth(widgets.PAGE_WIDTH)
        self._nothing = widgets.EmptyState(self.text)
        self._jobs.failed.connect(self.text.setPlainText)
        widgets.stack(self, body)
        controller.reported.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.PaletteChange and self._events:
            self._list()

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
        place = bar.value()
        self.text.setHtml(f"<table cellpadding=4>{''.join(rows)}</table>")
        bar.setValue(place)
        self._nothing.say("activity", *(_NO_FAILURES if only else _NO_EVENTS))
        self._nothing.setVisible(not rows)

    def _row(self, event: api.Event) -> str:
        text = html.escape(event.text)
        if event.failed:
            ink = theme.ink(Level.DANGER, self.palette()).name()
            text = f'<span style="color: {ink}"><b>Failed:</b> {text}</span>'
        muted = theme.faded(self.palette().text().color(), 0.66).name(QColor.NameFormat.HexArgb)
        style = f"color: {muted}; padding-right: 16px; white-space: nowrap"
        time = f'<td style="{style}">{_local(event):%H:%M}</td>'
        return f"<tr>{time}<td width=100%>{text}</td></tr>"


def _local(event: api.Event) -> datetime:
    return datetime.fromtimestamp(event.time, UTC).astimezone()


def _named(day: date) -> str:
    return f"{day:%A}, {day.day} {day:%B %Y}"
