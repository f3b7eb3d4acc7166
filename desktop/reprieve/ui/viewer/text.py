"""A small piece of laid-out text that can be pointed at, searched and marked."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt, QUrl
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QImage,
    QPainter,
    QPalette,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextLine,
    QTextOption,
    QTextTable,
)

from reprieve.ui.viewer.page_style import PageStyle
from reprieve.ui.widgets import utf16_length

_OFF_THE_PAGE = 5000


class Highlight(NamedTuple):
    start: int
    end: int
    background: QColor
    ink: QColor | None = None


class Text(QTextDocument):
    """Positions count UTF-16 units, as Qt's do."""

    def __init__(self, html: str, theme: PageStyle, width: int) -> None:
        super().__init__()
        self.setUndoRedoEnabled(False)
        self.setDocumentMargin(0)
        self.setIndentWidth(theme.units(1.4))
        self.setDefaultFont(theme.font)
        self.setDefaultStyleSheet(theme.style_sheet)
        option = QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        option.setTabStopDistance(theme.units(1.8))
        self.setDefaultTextOption(option)
        self.setHtml(html)
        self.setTextWidth(width)

    def loadResource(self, type: int, name: QUrl | str) -> QImage:
        """Nothing is ever loaded. Qt would read the file itself if this gave None."""
        return QImage()

    def length(self) -> int:
        return self.characterCount() - 1

    def position_at(self, point: QPointF) -> int:
        return max(0, self.documentLayout().hitTest(point, Qt.HitTestAccuracy.FuzzyHit))

    def top_of(self, position: int) -> int:
        block = self.findBlock(position)
        top = self.documentLayout().blockBoundingRect(block).top()
        line = block.layout().lineForTextPosition(position - block.position())
        return round(top + (line.y() if line.isValid() else 0))

    def line_spans(self) -> list[tuple[float, float]]:
        """The top and bottom of each line. Those of a table's cells lie side by side."""
        return [(top, top + line.height()) for top, line in self._lines()]

    def set_aside_above(self, y: float) -> None:
        """Move the lines above off the page. Qt draws one before any clip, and a PDF keeps it."""
        for top, line in self._lines() if y > 1 else ():
            if top + line.height() <= y:
                line.setPosition(QPointF(_OFF_THE_PAGE, line.y()))

    def _lines(self) -> Iterator[tuple[float, QTextLine]]:
        block = self.begin()
        while block.isValid():
            top, layout = self.documentLayout().blockBoundingRect(block).top(), block.layout()
            for line in map(layout.lineAt, range(layout.lineCount())):
                yield top + line.y(), line
            block = block.next()

    def word_at(self, position: int) -> tuple[int, int]:
        cursor = self._cursor(position, position)
        cursor.select(QTextCursor.SelectionType.WordUnderCursor)
        return cursor.selectionStart(), cursor.selectionEnd()

    def between(self, start: int, end: int) -> str:
        return self._cursor(start, end).selection().toPlainText()

    def matches(self, pattern: re.Pattern[str]) -> list[tuple[int, int]]:
        text, spans, done, position = self.toPlainText(), [], 0, 0
        for found in pattern.finditer(text):
            start = position + utf16_length(text[done : found.start()])
            done, position = found.end(), start + utf16_length(found[0])
            spans.append((start, position))
        return spans

    def listings(self) -> list[QRectF]:
        """Where the code blocks are. Qt cannot round their corners, so the caller paints them."""
        boxes, frames = [], self.rootFrame().childFrames()
        while frames:
            frame = frames.pop()
            frames += frame.childFrames()
            if isinstance(frame, QTextTable) and frame.format().border() == 0:
                cell = frame.cellAt(0, 0)
                if pad := cell.format().toTableCellFormat().topPadding():  # A quote has none.
                    code = self.documentLayout().blockBoundingRect(
                        cell.firstCursorPosition().block()
                    )
                    code.setRight(min(code.right(), self.textWidth() - pad))
                    boxes.append(code.adjusted(-pad, -pad, pad, pad))
        return boxes

    def paint(
        self, painter: QPainter, clip: QRectF, ink: QColor, marks: Iterable[Highlight]
    ) -> None:
        context = QAbstractTextDocumentLayout.PaintContext()
        palette = QPalette()
        palette.setColor(QPalette.ColorRole.Text, ink)
        context.palette, context.clip = palette, clip
        context.selections = [self._selection(mark) for mark in marks]
        self.documentLayout().draw(painter, context)

    def _selection(self, mark: Highlight) -> QAbstractTextDocumentLayout.Selection:
        form = QTextCharFormat()
        form.setBackground(mark.background)
        if mark.ink:
            form.setForeground(mark.ink)
        selection = QAbstractTextDocumentLayout.Selection()
        selection.cursor, selection.format = self._cursor(mark.start, mark.end), form
        return selection

    def _cursor(self, start: int, end: int) -> QTextCursor:
        cursor = QTextCursor(self)
        cursor.setPosition(min(start, self.length()))
        cursor.setPosition(min(end, self.length()), QTextCursor.MoveMode.KeepAnchor)
        return cursor
