"""The fields that name a bucket and its keys, and the dialog that replaces those keys."""

from __future__ import annotations

from PySide6.QtCore import QObject, QUrl, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLabel, QLineEdit, QWidget

from reprieve import api
from reprieve.ui import widgets
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.base import Dialog
from reprieve.ui.jobs import Jobs


class BucketFields(QObject):
    """Rows that it adds to a form."""

    changed = Signal()

    def __init__(self, form: QFormLayout, parent: QWidget) -> None:
        super().__init__(parent)
        self._form = form
        self._providers = widgets.named("Provider", QComboBox())
        self._providers.addItems([provider.name for provider in api.PROVIDERS])
        self._hint, self._server_label = widgets.quiet_label(), QLabel()
        self._server, self._region = QLineEdit(), QLineEdit(placeholderText="If it has one")
        self._allow_http = QCheckBox("Allow plain HTTP")
        self._bucket = widgets.named("Bucket", QLineEdit())
        self._prefix = widgets.named("Folder in the bucket", QLineEdit("reprieve"))
        place = widgets.row(self._bucket, QLabel("Folder"), self._prefix, gap=8)
        first_row = form.rowCount()
        form.addRow("&Provider", self._providers)
        form.addRow("", self._hint)
        form.addRow(self._server_label, self._server)
        self._http_row, self._region_row = form.rowCount(), form.rowCount() + 1
        form.addRow("", self._allow_http)
        form.addRow("Re&gion", self._region)
        form.addRow("Bucket", place)
        self._key_id, self._secret = _add_key_rows(form)
        self._rows = range(first_row, form.rowCount())
        fields = self._server, self._region, self._bucket, self._prefix, self._key_id, self._secret
        for field in fields:
            field.textChanged.connect(self.changed)
        self._allow_http.toggled.connect(self.changed)
        self._providers.currentIndexChanged.connect(self.changed)

    @property
    def is_filled(self) -> bool:
        return bool(self._server.text().strip() and self._bucket.text().strip())

    def request(self) -> api.MirrorRequest:
        provider = api.PROVIDERS[self._providers.currentIndex()]
        is_other = provider is api.OTHER_PROVIDER
        bucket = self._bucket.text().strip().removeprefix("s3://").rstrip("/")
        return api.MirrorRequest(
            "Bucket" if is_other else provider.name,
            f"s3://{bucket}/{self._prefix.text().strip().strip('/')}",
            endpoint=provider.endpoint(self._server.text()),
            region=self._region.text() if is_other else "",
            allow_http=self._is_http_over_network() and self._allow_http.isChecked(),
            key_id=self._key_id.text(),
            token=self._secret.text(),
        )

    def show_rows(self, is_wanted: bool) -> None:
        provider = api.PROVIDERS[self._providers.currentIndex()]
        self._hint.setText(provider.hint)
        self._server_label.setText(provider.asks_for)
        self._server.setAccessibleName(provider.asks_for)
        self._server.setPlaceholderText(provider.example)
        only_if = {
            self._region_row: provider is api.OTHER_PROVIDER,
            self._http_row: self._is_http_over_network(),
        }
        for row in self._rows:
            self._form.setRowVisible(row, is_wanted and only_if.get(row, True))

    def _is_http_over_network(self) -> bool:
        server = QUrl(self._server.text().strip())
        address = api.BucketAddress(f"{server.scheme()}://{server.authority()}", "", "", "")
        return address.is_plain_http and not address.is_on_this_computer


class AccessKeysDialog(Dialog):
    def __init__(self, controller: Controller, mirror: api.Mirror, parent: QWidget) -> None:
        super().__init__(f"Access keys for “{mirror.name}”", parent)
        self._controller, self._name, self._jobs = controller, mirror.name, Jobs(self)
        self._jobs.failed.connect(self._refuse)
        self.say("Reprieve tries the new keys, and then keeps them in the system's keyring.")
        self.body.addLayout(form := QFormLayout())
        self._key_id, self._secret = _add_key_rows(form)
        self._problem = widgets.Note(is_warning=True)
        self.body.addWidget(self._problem)
        self._save = self.add_choice("Save", self._try, closes=False)
        self.add_way_out()

    def _try(self) -> None:
        given = self._name, self._key_id.text(), self._secret.text()
        self._save.setEnabled(False)
        self._jobs.run(lambda workspace: api.change_access_keys(workspace, *given), self._finish)

    def _refuse(self, message: str) -> None:
        self._problem.say(message)
        self._save.setEnabled(True)
        self.fit()

    def _finish(self, _mirror: api.Mirror) -> None:
        self.accept()
        self._controller.upkeep.sync_now()


def _add_key_rows(form: QFormLayout) -> tuple[QLineEdit, QLineEdit]:
    key_id = widgets.named("Access key ID", QLineEdit())
    secret = widgets.named("Secret key", QLineEdit(echoMode=QLineEdit.EchoMode.Password))
    form.addRow("Access key &ID", key_id)
    form.addRow("&Secret key", secret)
    return key_id, secret
