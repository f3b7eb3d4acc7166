"""What an erase takes, laid out to be read before it is confirmed, and after."""

from collections.abc import Iterator, Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QFrame, QLabel, QPlainTextEdit, QScrollArea, QWidget

from reprieve import api, words
from reprieve.api import Session
from reprieve.ui import widgets

_MOST_LINES = 8
_INSET = 80
# The rest of the screen is for the heading, the boxes and the buttons.
_SHARE_OF_SCREEN = 0.6


class EraseSummary(QScrollArea):
    """It scrolls only where the screen is too small for it."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName("What is erased")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.hide()

    def clear(self) -> None:
        self.setWidget(QWidget())
        self.hide()

    def show_preview(
        self, preview: "api.ErasePreview", width: int, cautions: Sequence[str]
    ) -> None:
        content = QWidget()
        content.setLayout(
            widgets.column(*_parts(preview, width, cautions), widgets.STRETCH, gap=10)
        )
        self.setWidget(content)
        self.show()
        most = int(self.screen().availableSize().height() * _SHARE_OF_SCREEN)
        needed = content.heightForWidth(width)
        self.setFixedHeight(min(needed, most))
        policy = Qt.FocusPolicy.TabFocus if needed > most else Qt.FocusPolicy.NoFocus
        self.setFocusPolicy(policy)


def _parts(preview: "api.ErasePreview", width: int, cautions: Sequence[str]) -> Iterator[QWidget]:
    if preview.warning:
        yield _selectable(widgets.label(preview.warning, bold=not preview.is_done))
    for text in (*preview.refusals, *preview.unfinished, *cautions):
        yield _selectable(widgets.styled("warning", widgets.label(text)))
    if preview.lines:
        yield _selectable(widgets.label("\n".join(f"•  {line}" for line in preview.lines)))
    if not preview.is_done and (names := _names(preview)):
        yield _listing(names, width)
    for text in preview.remarks:
        remark = _selectable(widgets.label(text))
        yield widgets.styled("warning", remark) if text in preview.problems else remark
    if preview.about_mirrors and not preview.is_done:
        yield _selectable(widgets.quiet_label(preview.about_mirrors))
    if preview.is_text:
        yield _selectable(widgets.label(preview.last_word, bold=preview.is_done))
    else:
        yield _selectable(widgets.quiet_label(preview.last_word))


def _names(preview: "api.ErasePreview") -> dict[str, Sequence[str]]:
    def named(session: Session) -> str:
        day = words.date(session.last_activity) if session.last_activity else ""
        title = words.one_line(preview.title_of(session), 52)
        return "  ·  ".join(filter(None, [title, session.client.title, day]))

    groups = {
        "Sessions that go": list(map(named, preview.sessions)),
        "Sessions that stay, without it": list(map(named, preview.changed)),
        "Memory files": preview.memory,
        "Deleted in the client's folder": preview.deleted,
        "Changed in the client's folder": preview.rewritten,
    }
    return {heading: names for heading, names in groups.items() if names}


def _listing(groups: Mapping[str, Sequence[str]], width: int) -> QPlainTextEdit:
    """All of them, however many: one line each, with the middle of a long path left out."""
    text = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    text.setTextInteractionFlags(Qt.TextInteractionFlag.TextBrowserInteraction)
    text.document().setDocumentMargin(6)
    cursor, metrics, bold = QTextCursor(text.document()), text.fontMetrics(), QTextCharFormat()
    bold.setFontWeight(QFont.Weight.DemiBold)
    for heading, names in groups.items():
        cursor.insertText(heading if cursor.atStart() else f"\n{heading}", bold)
        lines = (words.printable(name, " ") for name in names)
        cut = (metrics.elidedText(n, Qt.TextElideMode.ElideMiddle, width - _INSET) for n in lines)
        cursor.insertText("".join(f"\n    {line}" for line in cut), QTextCharFormat())
    text.moveCursor(QTextCursor.MoveOperation.Start)
    text.setFixedHeight((min(text.blockCount(), _MOST_LINES) + 2) * metrics.lineSpacing())
    return widgets.styled("card", widgets.named("Sessions and files", text))


def _selectable(label: QLabel) -> QLabel:
    label.setMinimumWidth(1)  # A long path cannot wrap, and must not widen the rest.
    return widgets.selectable(label)
