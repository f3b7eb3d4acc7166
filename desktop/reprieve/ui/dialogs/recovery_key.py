"""Showing a mirror's recovery key, to copy, save or print."""

from __future__ import annotations

import contextlib
import html
import time
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase, QGuiApplication, QTextDocument
from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QWidget

from reprieve import api
from reprieve.api import shown
from reprieve.ui import theme, widgets
from reprieve.ui.dialogs.base import Dialog
from reprieve.ui.dialogs.file_pickers import choose_new_file
from reprieve.ui.dialogs.mirror_words import place_of
from reprieve.ui.jobs import Jobs

_SHEET = """
<h2>{title}</h2>
<p>The mirror is a copy of your Reprieve archive, in {target}.<br>Printed on {date}.</p>
<p>&nbsp;</p>
<pre style="font-family: '{mono}'; font-size: 9pt">{secret}</pre>
<p>&nbsp;</p>
<p>The key has {length} characters. After AGE-SECRET-KEY-1 it has no letter O, I or B, and no 1.</p>
<p>To get your sessions back on another computer, install Reprieve, open Safety, add the mirror,
and type this key in. The mirror's own README.txt tells how to read it without Reprieve.</p>
<p>Whoever has this sheet and the mirror can read every session. Keep the two apart.</p>
"""


class KeyDialog(Dialog):
    def __init__(
        self, mirror: api.Mirror, key: api.MirrorKey, parent: QWidget, *, is_new: bool
    ) -> None:
        title = f"{'Save the recovery' if is_new else 'Recovery'} key for “{mirror.name}”"
        super().__init__(title, parent, icon="attention" if is_new else "", width=700)
        self._mirror, self._key = mirror, key
        self._jobs = Jobs(self)
        self._jobs.failed.connect(self._tell)
        self.say(f"It opens the mirror in {place_of(mirror)}.", quietly=True)
        self.say(api.KEY_ADVICE)
        self.text = widgets.named("Recovery key", QLineEdit(key.secret, readOnly=True))
        self.text.setCursorPosition(0)
        theme.use_mono(self.text)
        self.saved, self.outcome = QCheckBox("I have saved it somewhere else"), widgets.Note()
        for part in (self.text, self.saved, self.outcome):
            self.body.addWidget(part)
        self.saved.setVisible(is_new)
        self.saved.setChecked(not is_new)
        done = self.add_choice("Done", lambda: None)
        done.setEnabled(not is_new)
        self.saved.toggled.connect(done.setEnabled)
        self.add_choice("Copy", self._copy, closes=False)
        self.add_choice("Save to a file…", self._save, closes=False)
        self.add_choice("Print…", self._print, closes=False)

    def reject(self) -> None:
        """Escape is no way round saving it."""
        if self.saved.isChecked():
            super().reject()
        else:
            self.saved.setFocus()

    def _tell(self, outcome: str) -> None:
        self.outcome.say(outcome)
        self.fit()

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self._key.secret)
        self._tell("Copied.")

    def _save(self) -> None:
        def write(path: str) -> None:
            self._jobs.run(
                lambda _: key.write(Path(path)), lambda _: self._tell(f"Saved as {shown(path)}.")
            )

        key, name = self._key, f"Reprieve recovery key for {self._mirror.name}.txt"
        choose_new_file(self, "Save the recovery key", name, write)

    def _print(self) -> None:
        """The sheet goes from memory to the printer, so that no file of ours holds the key."""
        from PySide6.QtPrintSupport import QPrintDialog, QPrinter

        def send() -> None:
            _sheet(self._mirror, self._key).print_(printer)
            if printer.printerState() is QPrinter.PrinterState.Error:
                self._tell("It could not be printed. Check the printer, or save it to a file.")
            elif file := printer.outputFileName():
                with contextlib.suppress(OSError):  # Not every drive has modes.
                    Path(file).chmod(0o600)
                self._tell(f"Saved as {shown(file)}. That file holds the key.")
            else:
                self._tell("Sent to the printer.")

        printer = QPrinter(QPrinter.PrinterMode.HighResolution)
        printer.setDocName(f"Reprieve recovery key for {self._mirror.name}")
        dialog = QPrintDialog(printer, self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.accepted.connect(send)
        QDialog.open(dialog)  # PySide hides it behind a form that needs a receiver.


def _sheet(mirror: api.Mirror, key: api.MirrorKey) -> QTextDocument:
    facts = {
        "title": f"Recovery key for “{mirror.name}”",
        "target": place_of(mirror),
        "date": api.date_and_time(time.time()),
        "mono": QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family(),
        "secret": key.secret,
        "length": str(len(key.secret)),
    }
    sheet = QTextDocument()
    sheet.setHtml(_SHEET.format_map({name: html.escape(text) for name, text in facts.items()}))
    return sheet
