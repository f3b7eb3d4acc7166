"""Exporting and printing one session or many."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtWidgets import QCheckBox, QDialog, QRadioButton, QWidget

from reprieve import api, words
from reprieve.api import Format, Session, Workspace, shown
from reprieve.ui import toast, widgets
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.base import Dialog
from reprieve.ui.dialogs.file_pickers import choose_folder, choose_new_file
from reprieve.ui.viewer import paper

_FORMATS = {
    Format.HTML: "A web page, to read anywhere",
    Format.PDF: "A PDF, to keep or to print",
    Format.MARKDOWN: "Markdown, for notes and editors",
    Format.JSON: "JSON, for programs",
}
_OTHER_VERSIONS = "Another version has messages of its own: choose it above the text to get those."


class Output:
    """The work itself, which goes on when its dialog has closed."""

    def __init__(
        self,
        controller: Controller,
        sessions: Sequence[Session],
        version: int | None,
        window: QWidget,
    ) -> None:
        self.sessions, self.window = sessions, window
        self.controller = controller
        self._subjects = partial(api.subjects_of, sessions=sessions, version=version)
        self._warnings: list[str] = []
        self._notes: list[str] = []

    def export(self, options: api.ExportOptions) -> None:
        if options.format is Format.PDF:
            options = options._replace(draw=partial(paper.draw_pdf, warn=self._warnings.append))

        def one(workspace: Workspace, path: Path) -> api.Exported:
            subject = self._first_subject(workspace)
            return api.export_to_file(workspace, subject, path, options, overwrite=True)

        def many(workspace: Workspace, path: Path) -> api.Exported:
            return api.export_to_folder(workspace, self._subjects(workspace), path, options)

        def choose_file(name: str) -> None:
            if widgets.alive(self.window):
                choose_new_file(self.window, "Export", name, partial(self._write, one))

        if len(self.sessions) > 1:
            choose_folder(self.window, "Export to this folder", partial(self._write, many))
        else:
            self.controller.run(
                lambda w: api.export_name(self._subjects(w)[0], options), choose_file
            )

    def print(self, options: api.ExportOptions) -> None:
        printer = QPrinter(QPrinter.PrinterMode.HighResolution)

        def draw(workspace: Workspace) -> None:
            document = api.document_of(self._first_subject(workspace), options, workspace.progress)
            paper.print_on(printer, document, self._warnings.append)

        def conclude(_: None) -> None:
            if file := printer.outputFileName():
                self._conclude(f"Printed to {shown(file)}.", Path(file))
            else:
                self._conclude("Sent to the printer.", None)

        def begin() -> None:
            toast.tell(self.window, "Preparing the pages…")
            self.controller.run(draw, conclude, long=True)

        dialog = QPrintDialog(printer, self.window)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.finished.connect(lambda is_accepted: begin() if is_accepted else None)
        QDialog.open(dialog)

    def _first_subject(self, workspace: Workspace) -> api.Subject:
        first, *others = self._subjects(workspace)
        if others:
            self._notes.append(_OTHER_VERSIONS)
        return first

    def _write(self, write: Callable[[Workspace, Path], api.Exported], place: str) -> None:
        def conclude(done: api.Exported) -> None:
            self._warnings[:0] = done.problems
            what = f" {words.count(len(done.files), 'file')}" if len(self.sessions) > 1 else ""
            self._conclude(f"Exported{what} to {shown(place)}.", Path(place))

        toast.tell(self.window, "Exporting…")
        self.controller.run(lambda workspace: write(workspace, Path(place)), conclude, long=True)

    def _conclude(self, done: str, made: Path | None) -> None:
        action = ("Open", partial(self._open, made)) if made else None
        toast.tell(self.window, " ".join([done, *self._notes]), action=action)
        if self._warnings:
            self.controller.conclude(done, self._warnings)

    def _open(self, path: Path) -> None:
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
            self.controller.failed.emit(f"No program could be started to open {shown(path)}.")


class _OutputDialog(Dialog):
    def __init__(self, title: str, output: Output, *, conversation_only: bool) -> None:
        super().__init__(title, output.window, width=440)
        self.close_on_erase(output.controller.eraser)
        self.conversation_only = QCheckBox("Conversation only")
        self.conversation_only.setChecked(conversation_only)
        self.redact = QCheckBox("Redact keys and tokens")

    def _offer_options(self) -> None:
        for box, about in (
            (self.conversation_only, "Leaves out tool calls, thinking and notices."),
            (self.redact, "Finds the common kinds. Read the result before you share it."),
        ):
            box.setAccessibleDescription(about)
            explained = widgets.row(21, widgets.quiet_label(about), gap=0)
            self.body.addLayout(widgets.column(box, explained, gap=0))

    def _options(self, format: Format) -> api.ExportOptions:
        return api.ExportOptions(
            format, self.redact.isChecked(), self.conversation_only.isChecked()
        )


class ExportDialog(_OutputDialog):
    def __init__(self, output: Output, *, conversation_only: bool) -> None:
        title = f"Export {words.count(len(output.sessions), 'session')}"
        super().__init__(title, output, conversation_only=conversation_only)
        self.formats = {format: QRadioButton(text) for format, text in _FORMATS.items()}
        self.formats[Format.HTML].setChecked(True)
        self.body.addLayout(widgets.column(*self.formats.values(), 4, gap=8))
        self._offer_options()
        self.add_choice("Export…", lambda: output.export(self._options(self._format())))
        self.add_way_out()
        self.formats[Format.HTML].setFocus()

    def _format(self) -> Format:
        return next(format for format, button in self.formats.items() if button.isChecked())


class PrintDialog(_OutputDialog):
    """Before the system's own, which has no room for these choices."""

    def __init__(self, output: Output) -> None:
        super().__init__("Print", output, conversation_only=True)
        self._offer_options()
        self.add_choice("Print…", lambda: output.print(self._options(Format.PDF)))
        self.add_way_out()
