"""One memory file: any version of it, or what changed between two."""

import os

from PySide6.QtGui import QColor, QSyntaxHighlighter, QTextCharFormat
from PySide6.QtWidgets import QComboBox, QPlainTextEdit, QWidget

from reprieve import api, words
from reprieve.api import Level, Workspace, shown
from reprieve.ui import theme, widgets
from reprieve.ui.controller import Controller
from reprieve.ui.jobs import Jobs

# Qt takes seconds to lay out one very long word.
_LONGEST_LINE = 5000


class FileHistory(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._file: api.MemoryFile | None = None
        self._jobs = Jobs(self)
        self.title, self.place = widgets.label(scale=1.15, bold=True), widgets.quiet_label()
        self.version, self.against = QComboBox(), QComboBox()
        for box, name in ((self.version, "Version"), (self.against, "Compare with")):
            box.setAccessibleName(name)
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.version.activated.connect(self._pick_version)
        self.against.activated.connect(self._load)
        self.restore = widgets.styled(
            "primary", widgets.button("Restore this version", self._restore)
        )
        self.restore.setToolTip("What the file holds now is archived first")
        self.text = widgets.named("Content", QPlainTextEdit(readOnly=True, tabChangesFocus=True))
        self.text.setProperty("paper", True)
        theme.use_mono(self.text)
        self._colours = _DiffColours(self.text)
        self._jobs.failed.connect(lambda message: self._show([message], is_diff=False))
        self._lay_out()
        self.show_file(None)

    def _lay_out(self) -> None:
        row = widgets.row(self.version, self.against, widgets.STRETCH, self.restore)
        header = widgets.column(self.title, self.place, 4, row, gap=4)
        self._header = widgets.padded(header, 16, 12, 16, 12)
        widgets.stack(self, self._header, widgets.rule(), self.text)

    def show_file(self, file: api.MemoryFile | None, number: int | None = None) -> None:
        """With a number, that version is shown whole. Otherwise the latest change is."""
        self._file = file
        self._header.setVisible(file is not None)
        if not file:
            self._jobs.cancel()
            self.text.clear()
            return
        self.title.setText(words.storable(os.path.basename(file.path)))
        self.place.setText(shown(file.path) + (file.absence and f"  ·  {file.absence}"))
        self.version.clear()
        self.against.clear()
        self.against.addItem("Whole text", 0)
        for each, stage in reversed(list(enumerate(file.stages, 1))):
            self.version.addItem(f"Version {each}: {api.date_and_time(stage.written)}", each)
            self.against.addItem(f"Changes from version {each}", each)
        self.against.setVisible(len(file.stages) > 1)
        if number:
            self.version.setCurrentIndex(self.version.findData(number))
            self._load()
        else:
            self._pick_version()

    def _pick_version(self) -> None:
        self.against.setCurrentIndex(self.against.findData(self.version.currentData() - 1))
        self._load()

    def _load(self) -> None:
        if not (file := self._file):
            return
        number, against = self.version.currentData(), self.against.currentData()
        self.restore.setVisible(not file.live or number < len(file.stages))

        def read(workspace: Workspace) -> list[str]:
            if not against:
                return api.memory_text(workspace, file.stage(number)).splitlines()
            lines = api.diff_memory(workspace, file, against, number)[2:]
            return ["…" if line.startswith("@@") else line for line in lines[1:]] or ["No change."]

        self._jobs.run_instead(read, lambda lines: self._show(lines, is_diff=bool(against)))

    def _show(self, lines: list[str], *, is_diff: bool) -> None:
        self._colours.is_on = is_diff
        cut = (f"{line[:_LONGEST_LINE]}…" if len(line) > _LONGEST_LINE else line for line in lines)
        self.text.setPlainText("\n".join(cut))

    def _restore(self) -> None:
        if file := self._file:
            number, tell = self.version.currentData(), self._controller.told.emit
            self._controller.run(
                lambda workspace: api.restore_memory(workspace, file, number),
                lambda path: tell(f"{shown(path)} is back at version {number}."),
            )


class _DiffColours(QSyntaxHighlighter):
    def __init__(self, view: QPlainTextEdit) -> None:
        super().__init__(view.document())
        self._view, self.is_on = view, False

    def highlightBlock(self, text: str) -> None:
        level = {"+": Level.SAFE, "-": Level.DANGER}.get(text[:1])
        if self.is_on and level is not None:
            ink: QColor = theme.ink(level, self._view.palette())
            style = QTextCharFormat()
            style.setForeground(ink)
            style.setBackground(theme.faded(ink, 0.1))
            self.setFormat(0, self.currentBlock().length(), style)
