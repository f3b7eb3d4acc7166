"""The part of a dialog that asks where a mirror lies: in a folder, a bucket or git."""

from __future__ import annotations

import contextlib
from collections import Counter
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QGridLayout, QLineEdit, QWidget

from reprieve import api
from reprieve.api import MirrorKind, shown
from reprieve.errors import ReprieveError
from reprieve.ui import escaping, widgets
from reprieve.ui.dialogs.bucket_fields import BucketFields
from reprieve.ui.dialogs.file_pickers import choose_folder
from reprieve.ui.jobs import Jobs

_KINDS = {
    MirrorKind.FOLDER: "In a folder or on a drive",
    MirrorKind.BUCKET: "In a bucket of a storage service (S3)",
    MirrorKind.GIT: "In a git repository",
}
_HINTS = {
    MirrorKind.FOLDER: "Choose another drive or a network folder. Its files stay as they are.",
    MirrorKind.GIT: "Use a private repository. Reprieve adds a branch, and touches no other.",
}
_TYPING_MS = 300
_CLOUDS_IN_A_ROW = 4


class PlaceForm(QWidget):
    """A dialog adds its own rows to `form`, so that all labels line up.

    With `joining`, it asks for a mirror that exists, and its requests never begin one.
    """

    changed = Signal()
    """What it holds or shows is different, so it may need more room."""

    def __init__(self, kind: MirrorKind = MirrorKind.FOLDER, *, joining: bool = False) -> None:
        super().__init__()
        self._joining, self._clouds = joining, list[api.CloudFolder]()
        self._looks, self._search = Jobs(self), Jobs(self)
        self._looks.failed.connect(lambda problem: self._tell("", problem))
        self._kinds = widgets.named("Where", QComboBox())
        self._kinds.addItems(list(_KINDS.values()))
        self._kinds.setCurrentIndex(list(_KINDS).index(kind))
        self._hint, self._finding = widgets.quiet_label(), widgets.Note()
        self._warning = widgets.Note(is_warning=True)
        self._folder = widgets.named("Folder", QLineEdit())
        self._address = QLineEdit(placeholderText="For SSH or HTTPS")
        self._token = QLineEdit(placeholderText="Only if git cannot sign in itself")
        self._token.setEchoMode(QLineEdit.EchoMode.Password)
        self._lay_out()
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._pause.timeout.connect(self._look)
        for field in (self._folder, self._address, self._token):
            field.textChanged.connect(self._start_over)
        self._kinds.currentIndexChanged.connect(self._start_over)
        self._bucket.changed.connect(self._start_over)
        self._search.run(lambda _: api.cloud_places(), self._offer)
        self._tell("")
        self.first_field.setFocus()

    @property
    def first_field(self) -> QWidget:
        first = {MirrorKind.FOLDER: self._folder, MirrorKind.GIT: self._address}
        return first.get(self.kind, self._kinds)

    @property
    def kind(self) -> MirrorKind:
        return list(_KINDS)[self._kinds.currentIndex()]

    @property
    def is_filled(self) -> bool:
        if self.kind is MirrorKind.BUCKET:
            return self._bucket.is_filled
        return bool(self.request().target.strip())

    def request(self) -> api.MirrorRequest:
        """The place, with a name that suits it."""
        if self.kind is MirrorKind.BUCKET:
            request = self._bucket.request()
        elif self.kind is MirrorKind.GIT:
            request = api.MirrorRequest("Git", self._address.text(), True, token=self._token.text())
        else:
            request = api.MirrorRequest(self._service() or "Drive", self._folder.text())
        return request._replace(must_exist=self._joining)

    def fill(self, folder: str) -> None:
        self._kinds.setCurrentIndex(list(_KINDS).index(MirrorKind.FOLDER))
        self._folder.setText(folder)

    def _lay_out(self) -> None:
        self.form = form = QFormLayout()
        self.setLayout(whole := widgets.column(form, gap=10))
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        choose = partial(choose_folder, self, "The mirror's folder", self.fill)
        self._choose = widgets.button("Choose…", choose)
        self._folder_row, self._cloud_grid = widgets.row(self._folder, self._choose), QGridLayout()
        self._cloud_row = widgets.row(self._cloud_grid, widgets.STRETCH)
        form.addRow("&Where", self._kinds)
        form.addRow("", self._hint)
        form.addRow("Folder", self._folder_row)
        form.addRow("Or in", self._cloud_row)
        form.addRow("&Address", self._address)
        form.addRow("Access &token", self._token)
        self._bucket = BucketFields(form, self)
        self.test = widgets.button("Test", self._try)
        # Below a dialog's own rows too, so that no field moves as a message comes and goes.
        notes = widgets.column(self._finding, self._warning)
        notes.setContentsMargins(0, 5, 0, 0)
        foot = widgets.row(self.test, notes, widgets.STRETCH, gap=12, grow=notes)
        foot.setAlignment(self.test, Qt.AlignmentFlag.AlignTop)
        whole.addLayout(foot)

    def _offer(self, clouds: list[api.CloudFolder]) -> None:
        self._clouds, before, accounts = clouds, self._choose, Counter[str]()
        for number, cloud in enumerate(clouds):
            accounts[cloud.service] += 1
            count = accounts[cloud.service]
            text = cloud.service if count == 1 else f"{cloud.service} {count}"
            button = widgets.button(text, partial(self.fill, shown(cloud.path)))
            button.setToolTip(escaping.tip(shown(cloud.path.parent)))
            self._cloud_grid.addWidget(button, *divmod(number, _CLOUDS_IN_A_ROW))
            QWidget.setTabOrder(before, before := button)
        self._tell(self._finding.text(), self._warning.text())

    def _service(self) -> str:
        chosen = (cloud for cloud in self._clouds if shown(cloud.path) == self._folder.text())
        return next((cloud.service for cloud in chosen), "")

    def _start_over(self) -> None:
        """What was found of one place says nothing of the next."""
        self._looks.cancel()
        self._pause.start()
        self._tell("")

    def _look(self) -> None:
        """A path that is refused may be only half typed, so that is told when it is added."""

        def locate(workspace: api.Workspace) -> api.MirrorLocation | None:
            with contextlib.suppress(ReprieveError, OSError):
                return api.locate_mirror(workspace, request.target, git=request.git)
            return None

        request = self.request()
        if self.kind is not MirrorKind.BUCKET:
            self._looks.run_instead(locate, self._show_location)

    def _show_location(self, found: api.MirrorLocation | None) -> None:
        finding = warning = ""
        if found and found.is_begun:
            finding = f"There is a mirror in {shown(found.target)}. This computer will join it."
        elif found and found.is_subfolder and not self._joining:
            finding = f"It holds other files, so the mirror goes into {shown(found.target)}."
        if found and found.is_on_same_disk and not self._joining:
            if service := self._service():
                unseen = f"Reprieve cannot see {service}'s own copy, so it gives this one no tick."
                finding = f"{finding} {unseen}".strip()
            else:
                warning = api.SAME_DISK
        self._tell(finding, warning)

    def _try(self) -> None:
        request = self.request()
        self._pause.stop()
        self._tell("Testing…")
        self._looks.run_instead(
            lambda workspace: api.probe_mirror(workspace, request, try_writing=True),
            lambda found: self._tell(
                "It works. There is a mirror there, which this computer will join."
                if found.is_begun
                else "It works: Reprieve can read and write there."
            ),
        )

    def _tell(self, finding: str, warning: str = "") -> None:
        form, kind = self.form, self.kind
        self._hint.setText("" if self._joining else _HINTS.get(kind, ""))
        form.setRowVisible(self._hint, bool(self._hint.text()))
        self._finding.say(finding)
        self._warning.say(warning)
        form.setRowVisible(self._folder_row, kind is MirrorKind.FOLDER)
        form.setRowVisible(self._cloud_row, kind is MirrorKind.FOLDER and bool(self._clouds))
        for field in (self._address, self._token):
            form.setRowVisible(field, kind is MirrorKind.GIT)
        self._bucket.show_rows(kind is MirrorKind.BUCKET)
        self.test.setVisible(kind is not MirrorKind.FOLDER)
        self.test.setEnabled(self.is_filled)
        self.changed.emit()
