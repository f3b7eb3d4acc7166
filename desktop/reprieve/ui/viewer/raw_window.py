"""Shows the records behind an entry."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from reprieve import api
from reprieve.api import Entry, Source
from reprieve.ui import widgets
from reprieve.ui.viewer.page import Page
from reprieve.ui.viewer.rows import Detail, Folds, Sheet, make_sheet


def raw_sheet(entry: Entry, source: Source, reader: api.Reader) -> Sheet:
    records = api.raw_records(entry, source, reader)
    folds = Folds(Detail.EVERYTHING, unfolded={record.key for record in records})
    return make_sheet(api.Transcript("", "", records), folds)


class RawWindow(QDialog):
    def __init__(self, sheet: Sheet, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Raw record")
        self.resize(760, 600)
        self.page = widgets.named("Raw record", Page())
        self.page.set_sheet(sheet)
        self.setLayout(widgets.column(self.page))
