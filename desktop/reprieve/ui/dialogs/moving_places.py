"""The page of a move on which each old folder gets its place on this computer."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QScrollArea, QSizePolicy, QWidget

from reprieve import api, words
from reprieve.api import shown
from reprieve.ui import escaping, widgets
from reprieve.ui.dialogs.file_pickers import choose_folder

_ROWS_IN_SIGHT = 4.5


class PlacesPage(QWidget):
    answered = Signal()
    """The user chose a place, which may change the guesses for the others."""

    def __init__(self, plan: api.MigrationPlan) -> None:
        super().__init__()
        self.plan, self.chosen = plan, dict[str, str]()
        self._rows = {folder: _Row(folder) for folder in plan.folders}
        for folder, row in self._rows.items():
            row.use.toggled.connect(self._count)
            ask = partial(choose_folder, self, f"Where is {folder.path.name or 'it'} now?")
            row.change.clicked.connect(partial(ask, partial(self._answer, folder)))
        self._recent, self._kept, self._memory = boxes = QCheckBox(), QCheckBox(), QCheckBox()
        for box in boxes:
            box.setChecked(True)
        area = widgets.styled("card", QScrollArea(widgetResizable=True))
        lines = widgets.ruled(*self._rows.values())
        listed = widgets.padded(widgets.column(*lines, widgets.STRETCH, gap=8), 10, 6, 10, 6)
        area.setWidget(widgets.styled("paper", listed))
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        line = 2 * self.fontMetrics().height() + 28
        area.setMinimumHeight(int(min(len(self._rows), _ROWS_IN_SIGHT) * line) + 12)
        parts = [area] if self._rows else []
        rest = widgets.quiet_label("All else stays in the archive, to read or restore at any time.")
        self.setLayout(widgets.column(*parts, 4, *boxes, rest, gap=6, grow=area))

    @property
    def choices(self) -> api.MigrationChoices:
        wanted = self._recent.isChecked(), self._kept.isChecked(), self._memory.isChecked()
        places = {folder: row.path for folder, row in self._rows.items() if row.use.isChecked()}
        return api.MigrationChoices(places, *wanted)

    def show_guesses(self, guesses: Mapping[api.OldFolder, api.NewPlace]) -> None:
        for folder, row in self._rows.items():
            row.show_place(guesses[folder])
        self._count()

    def _answer(self, folder: api.OldFolder, path: str) -> None:
        self.chosen[str(folder.path)] = path
        self._rows[folder].use.setChecked(True)
        self.answered.emit()

    def _count(self) -> None:
        every = api.MigrationChoices(self.choices.places)
        recent = len(every._replace(kept=False).sessions(self.plan))
        kept = len(every._replace(recent=False).sessions(self.plan))
        files = len(every.memory_files(self.plan))
        _offer(self._recent, recent, "session", f" from its last {api.RECENT_DAYS} days")
        _offer(self._kept, kept, "kept session")
        _offer(self._memory, files, "memory file", ", such as instructions and journals")


def _offer(box: QCheckBox, number: int, noun: str, rest: str = "") -> None:
    box.setText(f"Put back {words.count(number, noun)}{rest}")
    box.setVisible(bool(number))


class _Row(QWidget):
    def __init__(self, folder: api.OldFolder) -> None:
        super().__init__()
        self._place: api.NewPlace | None = None
        self._is_answered = False
        self.use = QCheckBox(escaping.caption(words.one_line(folder.shown, 48)))
        self.use.setToolTip(escaping.tip(str(folder.path)))
        self.use.clicked.connect(self._note_answer)
        self.use.toggled.connect(self._describe)
        self.change = widgets.named(
            f"Change {folder.shown}", widgets.button("Change…", self.update)
        )
        self._where = widgets.quiet_label(wrap=False)
        self._where.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._where.setIndent(20)
        contents = widgets.quiet_label(folder.contents, wrap=False)
        text = widgets.column(widgets.row(self.use, widgets.STRETCH, contents), self._where, gap=0)
        self.setLayout(widgets.row(text, self.change, gap=12, grow=text))

    @property
    def path(self) -> str:
        return self._place.path if self._place else ""

    def show_place(self, place: api.NewPlace) -> None:
        self._place = place
        if not self._is_answered:
            self.use.setChecked(place.is_wanted)
        self._describe()

    def _note_answer(self) -> None:
        self._is_answered = True

    def _describe(self) -> None:
        if self._place:
            text = f"{self._place.state(self.use.isChecked())}: {shown(self._place.path)}"
            self._where.setText(text)
            self._where.setToolTip(escaping.tip(text))
            self.use.setAccessibleDescription(text)
