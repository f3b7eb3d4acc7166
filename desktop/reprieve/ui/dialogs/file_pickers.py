"""The system's file pickers, without blocking the event loop."""

from collections.abc import Callable
from pathlib import PurePath

from PySide6.QtCore import QDir, Qt
from PySide6.QtWidgets import QFileDialog, QWidget

Chosen = Callable[[str], object]


def choose_folder(
    parent: QWidget, title: str, then: Chosen, *, hidden: bool = False
) -> QFileDialog:
    dialog = _picker(parent, title, then)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    if hidden:
        dialog.setFilter(dialog.filter() | QDir.Filter.Hidden)
    dialog.open()
    return dialog


def choose_file(parent: QWidget, title: str, kinds: str, then: Chosen) -> QFileDialog:
    dialog = _picker(parent, title, then)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.setNameFilter(kinds)
    dialog.open()
    return dialog


def choose_files(
    parent: QWidget, title: str, kinds: str, then: Callable[[list[str]], object]
) -> QFileDialog:
    dialog = _picker(parent, title, lambda _: None)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    dialog.setNameFilter(kinds)
    dialog.filesSelected.connect(lambda paths: then(list(map(QDir.toNativeSeparators, paths))))
    dialog.open()
    return dialog


def choose_new_file(parent: QWidget, title: str, name: str, then: Chosen) -> QFileDialog:
    """It asks before a file is replaced."""
    dialog = _picker(parent, title, then)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(PurePath(name).suffix.removeprefix("."))
    dialog.selectFile(name)
    dialog.open()
    return dialog


def _picker(parent: QWidget, title: str, then: Chosen) -> QFileDialog:
    dialog = QFileDialog(parent, title, QDir.homePath())
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    # When a path is typed fast, Qt's own picker may select folders on the way to it as well.
    dialog.filesSelected.connect(lambda paths: then(QDir.toNativeSeparators(max(paths, key=len))))
    return dialog
