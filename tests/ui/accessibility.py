"""What a screen reader and the Tab key make of a window."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QWidget,
)

_WHOLES = (QAbstractSpinBox, QComboBox, QFileDialog)


def faults(window):
    """The controls in sight that have no name, or that Tab passes by."""
    found = []
    for widget in window.findChildren(QWidget):
        if not widget.isVisible() or _is_a_part(widget):
            continue
        is_stop = widget.focusPolicy().value & Qt.FocusPolicy.TabFocus.value
        is_button, name = isinstance(widget, QAbstractButton), _name(widget)
        where = (
            f"{type(widget).__name__} in {type(widget.parent()).__name__} of {window.windowTitle()}"
        )
        if (is_stop or is_button) and not any(map(str.isalnum, name)):
            found.append(f"no name: {where}")
        if is_button and not is_stop and not _has_another_way(widget):
            found.append(f"no Tab stop: “{name}”, {where}")
    return found


def _name(widget):
    if isinstance(widget, QComboBox):  # On Linux, Qt gives its value in the place of its name.
        return widget.accessibleName()
    return QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)


def _is_a_part(widget):
    """Of a control, or a dialog, that Qt puts together."""
    if widget.focusProxy():
        return True
    while widget := widget.parentWidget():
        if isinstance(widget, _WHOLES):
            return True
    return False


def _has_another_way(button):
    """Arrows move within a group of choices, and Escape clears a field."""
    is_choice = button.group() or button.autoExclusive()
    return is_choice or isinstance(button.parent(), QLineEdit)
