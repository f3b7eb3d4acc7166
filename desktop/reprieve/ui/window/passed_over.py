"""The files and folders that capture passes over, grouped by their reasons."""

from collections import defaultdict

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from reprieve import api, words
from reprieve.ui import widgets

_MOST_LINES = 16


class PassedOverList(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._summary = widgets.quiet_label()
        text = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.text = widgets.styled("card", widgets.named("What is not archived", text))
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextBrowserInteraction)
        self.text.document().setDocumentMargin(8)
        self.text.hide()
        self.setLayout(widgets.section("Not archived", "", self._summary, self.text))

    def show_survey(self, survey: api.Survey, *, has_suggestions: bool) -> None:
        places: dict[str, list[str]] = defaultdict(list)
        for each in survey.passed_over:
            places[each.reason].append(each.shown)
        text = "\n\n".join("\n    ".join([reason, *shown]) for reason, shown in places.items())
        count = words.count(len(survey.passed_over), "place")
        lines = [f"Reprieve passes over {count} in the folders that it archives."] if places else []
        if has_suggestions:
            lines.append("Some notes of yours are not archived. The Memory page offers them.")
        self._summary.setText(" ".join(lines) or "Nothing in the archived folders is passed over.")
        self.text.setVisible(bool(places))
        if text != self.text.toPlainText():  # Or the reader would lose their place.
            self.text.setPlainText(text)
            height = min(self.text.blockCount(), _MOST_LINES)
            self.text.setFixedHeight((height + 2) * self.text.fontMetrics().lineSpacing())
