"""The viewer: a page with its toolbar, outline and find bar."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QSplitter, QWidget

from reprieve import api
from reprieve.api import Entry, Source
from reprieve.ui import widgets
from reprieve.ui.viewer.find_bar import FindBar
from reprieve.ui.viewer.loader import Loader, Wanted, warm_up
from reprieve.ui.viewer.matches import TextMatch, pattern_for
from reprieve.ui.viewer.open_transcript import OpenTranscript
from reprieve.ui.viewer.outline import Outline
from reprieve.ui.viewer.page import Page
from reprieve.ui.viewer.raw_window import RawWindow
from reprieve.ui.viewer.rows import can_unfold
from reprieve.ui.viewer.toolbar import Toolbar
from reprieve.ui.worker import Worker

_ROOM_FOR_OUTLINE = 900
_OUTLINE_WIDTH = 220


class Viewer(QWidget):
    menu_opening = Signal(QMenu, object)  # With the session's entry that it is for.
    selection_menu_opening = Signal(QMenu)
    moved = Signal(object)  # With the `ReadingPlace` to which the reader went in the session.

    def __init__(self, *, has_toolbar: bool = True) -> None:
        """Without `has_toolbar`, the caller finds a place for `toolbar`."""
        super().__init__()
        # The session, then each subagent opened from the last.
        self._open: list[OpenTranscript] = []
        self._outline_chosen = False
        self.page = Page()
        self.outline = Outline(self.page)
        self.find_bar = FindBar()
        self.toolbar = Toolbar(self)
        self.status = widgets.Note()
        self.status.setMargin(6)
        self._lay_out(has_toolbar)
        self._connect()
        self._warming = Worker(self)
        # Only once its window is up, which should not wait for this.
        QTimer.singleShot(0, self, lambda: self._warming.run(warm_up, lambda _: None))
        self.clear()

    def show_transcript(
        self,
        source: Source,
        reader: api.Reader,
        *,
        message: str | None = None,
        highlight: Iterable[str] = (),
        subagent: str = "",
        place: api.ReadingPlace | None = None,
    ) -> None:
        """Returns at once. With `subagent`, a side file's name, `message` is looked for there."""
        self._end_all()
        pattern = pattern_for(highlight)
        if subagent:
            self._open.append(OpenTranscript(self.page, Loader(source, reader)))
            source = api.SideTranscript(source, subagent)
        self._begin(Loader(source, reader, Wanted(message, pattern) if message else None), place)
        self.page.mark(pattern)

    def clear(self, placeholder: str = "") -> None:
        """Forget the transcript and free its memory."""
        self._end_all()
        self.page.placeholder = placeholder
        self._switched()

    def forget(self) -> None:
        """Clear it, with all else that may show some of the transcript."""
        self.clear()
        self.find_bar.field.setText("")
        for window in self.findChildren(RawWindow):
            window.close()

    def _end_all(self) -> None:
        while self._open:
            self._open.pop().end()

    def is_idle(self) -> bool:
        """Whether everything has been read, and everything asked for is on the page."""
        return self._warming.is_idle() and (not self._open or self._open[-1].is_idle())

    def resizeEvent(self, event: QResizeEvent) -> None:
        if not self._outline_chosen:
            self.toolbar.outline.setChecked(self.width() >= _ROOM_FOR_OUTLINE)

    def _lay_out(self, has_toolbar: bool) -> None:
        splitter = self._splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        # Added before what stands in front of it, so that the page is first to get the focus.
        splitter.addWidget(self.page)
        splitter.insertWidget(0, self.outline)
        splitter.setStretchFactor(1, 1)
        self.outline.hide()
        self.setLayout(layout := widgets.column(splitter, self.status, gap=0, grow=splitter))
        layout.insertWidget(0, self.find_bar)
        if has_toolbar:
            layout.insertWidget(0, widgets.rule())
            layout.insertWidget(
                0, widgets.padded(widgets.row(widgets.STRETCH, self.toolbar), 8, 4, 12, 4)
            )
        self.setFocusProxy(self.page)

    def _connect(self) -> None:
        bar, page = self.toolbar, self.page
        bar.back.triggered.connect(self._go_back)
        bar.outline.toggled.connect(self._show_outline)
        bar.outline.toggled.connect(self._fit_outline)
        bar.outline.triggered.connect(self._choose_outline)
        bar.conversation_only.toggled.connect(self._set_detail)
        bar.every_record.toggled.connect(self._set_detail)
        bar.search.triggered.connect(self.find_bar.summon)
        bar.find_next.triggered.connect(self.find_bar.next)
        bar.find_previous.triggered.connect(self.find_bar.previous)
        bar.next_prompt.triggered.connect(partial(page.step_landmark, 1))
        bar.previous_prompt.triggered.connect(partial(page.step_landmark, -1))
        bar.copy_markdown.triggered.connect(self._copy_as_markdown)
        page.toggled.connect(self._toggle)
        page.raw_wanted.connect(self._show_raw)
        page.subagent_wanted.connect(self._open_subagent)
        page.menu_wanted.connect(self._show_menu)
        self.find_bar.asked.connect(self._find)
        self.find_bar.chosen.connect(self._show_match)
        self.find_bar.closed.connect(self._end_find)

    def _begin(self, loader: Loader, place: api.ReadingPlace | None = None) -> None:
        self._open.append(transcript := OpenTranscript(self.page, loader, place))
        if len(self._open) == 1:
            transcript.moved.connect(self.moved)
        self._switched()

    def _switched(self) -> None:
        self.find_bar.reset()
        self.page.mark(None)
        self.toolbar.back.setVisible(len(self._open) > 1)
        self.status.hide()
        self._show_outline()
        if self._open:
            transcript = self._open[-1]
            transcript.changed.connect(self._changed, Qt.ConnectionType.UniqueConnection)
            transcript.found.connect(self.find_bar.set_matches, Qt.ConnectionType.UniqueConnection)
            transcript.enter(self.toolbar.detail())

    def _changed(self) -> None:
        self.status.say(self._open[-1].status)
        self._find_again()

    def _open_subagent(self, entry: Entry) -> None:
        transcript = self._open[-1]
        transcript.leave()
        self._begin(
            Loader(api.SideTranscript(self._open[0].source, entry.subagent), transcript.reader)
        )

    def _go_back(self) -> None:
        self._open.pop().end()
        self._switched()

    def _show_outline(self) -> None:
        self.outline.setVisible(self.toolbar.outline.isChecked() and bool(self._open))

    def _fit_outline(self) -> None:
        width = min(_OUTLINE_WIDTH, self.width() // 3)
        self._splitter.setSizes([width, self.width() - width])

    def _choose_outline(self) -> None:
        self._outline_chosen = True

    def _set_detail(self) -> None:
        self.toolbar.every_record.setEnabled(not self.toolbar.conversation_only.isChecked())
        if self._open:
            self._open[-1].set_detail(self.toolbar.detail())
            self._find_again()

    def _toggle(self, entry: Entry) -> None:
        if self._open:
            self._open[-1].toggle(entry)

    def _show_raw(self, entry: Entry) -> None:
        if self._open:
            self._open[-1].show_raw(entry)

    def _copy_as_markdown(self) -> None:
        if self.page.sheet.rows:
            self._open[-1].copy_as_markdown()

    def _find(self, query: str) -> None:
        if self._open:
            self._open[-1].find(pattern_for([query]), go=True)

    def _find_again(self) -> None:
        if query := self.find_bar.query():
            self._open[-1].find(pattern_for([query]), go=False)

    def _show_match(self, match: TextMatch) -> None:
        self._open[-1].show_match(match)

    def _end_find(self) -> None:
        self._find("")
        self.page.setFocus()

    def _show_menu(self, entry: Entry, where: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Copy", self.page.copy).setEnabled(self.page.has_selection())
        menu.addAction(self.toolbar.copy_markdown)
        menu.addAction("Select all", self.page.select_all)
        menu.addSeparator()
        if can_unfold(entry):
            menu.addAction("Fold or unfold", lambda: self._toggle(entry))
        if entry.origins:
            menu.addAction("Show raw record", lambda: self._show_raw(entry))
        if len(self._open) == 1:
            self.menu_opening.emit(menu, entry)
        if self.page.has_selection():
            self.selection_menu_opening.emit(menu)
        menu.popup(where)
