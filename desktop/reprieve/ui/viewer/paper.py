"""A transcript on pages, for a PDF or a printer. All of it can run off the UI thread.

It is made of the viewer's own blocks, with everything unfolded. One page is held at a time.
"""

import re
import sys
import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QIODevice, QLocale, QMargins, QMarginsF, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QFontMetrics,
    QGuiApplication,
    QPagedPaintDevice,
    QPageLayout,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
)
from PySide6.QtPrintSupport import QPrinter
from PySide6.QtWidgets import QApplication

from reprieve import __version__, api, words
from reprieve.api import MARKERS, Document, Part, Style
from reprieve.errors import ReprieveError
from reprieve.ui.viewer import blocks
from reprieve.ui.viewer.blocks import RowBlock
from reprieve.ui.viewer.page_style import PageStyle
from reprieve.ui.viewer.pictures import decode
from reprieve.ui.viewer.rows import Row, RowRole, rows_of

Warn = Callable[[str], object]

_CANNOT_PRINT = "The printer did not take the pages. Check it, or export a PDF instead."
_POINTS = 9
_MARGINS = QMarginsF(20, 18, 20, 12)  # In millimetres. The foot of each page lies within them.
# In lines of text.
_FOOT = 2.5
_AFTER_A_HEADING = 4
_TALLEST_PICTURE = 26
_DEEPEST_INDENT = 4
# Only Reprieve's own tags are in this HTML, and they are written in one way.
_LINK = re.compile(r'<a href="([^"]*)"(?: title="([^"]*)")?>(.*?)</a>', re.DOTALL)


def start_without_display() -> None:
    """For a command. On Windows, the offscreen platform has no fonts, and none is needed."""
    if not QApplication.instance():
        offscreen = ["-platform", "offscreen", "-platformtheme", "offscreen"]
        QApplication(["reprieve", *([] if sys.platform == "win32" else offscreen)])


def draw_pdf(document: Document, warn: Warn) -> Iterator[bytes]:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(document.title)
    writer.setCreator(f"Reprieve {__version__}")
    writer.setResolution(300)
    is_letter = QLocale().territory() in (QLocale.Country.UnitedStates, QLocale.Country.Canada)
    writer.setPageSize(QPageSize.PageSizeId.Letter if is_letter else QPageSize.PageSizeId.A4)

    def written() -> bytes:
        """Qt only ever appends to a PDF, so what it has written need not be kept."""
        content = bytes(buffer.data().data())
        buffer.close()
        buffer.open(QIODevice.OpenModeFlag.WriteOnly | QIODevice.OpenModeFlag.Truncate)
        return content

    for _ in _draw(document, writer, warn):
        yield written()
    yield written()


def print_on(printer: QPrinter, document: Document, warn: Warn) -> None:
    printer.setDocName(document.title)
    for _ in _draw(document, printer, warn):
        pass
    if printer.printerState() is QPrinter.PrinterState.Error:
        raise ReprieveError(_CANNOT_PRINT)


class _Slice(NamedTuple):
    """The part of a block that is on one page."""

    block: RowBlock
    indent: int
    y: float
    start: float
    end: float


def _draw(document: Document, device: QPagedPaintDevice, warn: Warn) -> Iterator[None]:
    """Yields after each page."""
    if not QFontDatabase.families():
        raise ReprieveError("This computer has no font to draw with. Install one, such as DejaVu.")
    device.setPageMargins(_MARGINS, QPageLayout.Unit.Millimeter)
    theme, painter = _paper_style(), QPainter()
    if not painter.begin(device):
        raise ReprieveError(_CANNOT_PRINT)
    # Text is laid out in the screen's pixels, whatever the device.
    scale = device.logicalDpiY() / QFontMetrics(theme.font).fontDpi()
    area = QRectF(0, 0, device.width() / scale, device.height() / scale)
    pages = _pages(_blocks(document, theme, int(area.width())), area.height() - theme.units(_FOOT))
    wanted, is_first, characters = device.pageRanges(), True, set[str]()
    try:
        for number, slices in enumerate(pages, 1):
            if not wanted.isEmpty() and not wanted.contains(number):
                continue
            if not is_first and not device.newPage():
                raise ReprieveError(_CANNOT_PRINT)
            is_first = False
            painter.resetTransform()
            painter.scale(scale, scale)
            for each in slices:
                _paint_slice(painter, each)
                characters.update(each.block.text.toPlainText())
            _paint_foot(painter, theme, area, document.title, number)
            yield
    finally:
        painter.end()
    if lacking := _without_a_font(characters, theme.font):
        warn(
            f"The pages of “{words.one_line(document.title, 60)}” show boxes in place of "
            f"{words.count(len(lacking), 'character')} that no font on this computer has: "
            f"{words.one_line(' '.join(lacking), 20)}. Install such a font, or export a web page."
        )


def _paper_style() -> PageStyle:
    """Black on white at one size, whatever the window's theme and text size."""
    palette, font = QPalette(), QFont(QGuiApplication.font())
    palette.setColor(QPalette.ColorRole.Base, QColor("white"))
    palette.setColor(QPalette.ColorRole.Text, QColor("black"))
    font.setPointSizeF(_POINTS)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    font.setFeature(QFont.Tag("liga"), 0)  # Or a search of the PDF would miss “fi”.
    return PageStyle(palette, font)


def _without_a_font(characters: set[str], font: QFont) -> list[str]:
    metrics = QFontMetrics(font)
    drawn = (c for c in characters if unicodedata.category(c)[0] in "LNPS")
    return sorted(c for c in drawn if not metrics.inFontUcs4(ord(c)))


def _blocks(
    document: Document, theme: PageStyle, width: int, depth: int = 0
) -> Iterator[tuple[RowBlock, int]]:
    """Each with its indent. A subagent's conversation follows the call that started it."""
    turns, indent = api.Turns(document.assistant), theme.units(1.5 * min(depth, _DEEPEST_INDENT))
    if not depth:
        html = f"<h1>{api.escape_html(document.title)}</h1>"
        html += api.to_html(Part.of(Style.REMARK, document.note)) if document.note else ""
        row = Row(api.Entry("", api.Kind.NOTICE, document.title), RowRole.BODY)
        yield RowBlock(row, theme, width, html, QMargins(0, 0, 0, theme.units(0.3))), 0
    for entry in document.entries():
        if speaker := turns.heading(entry):
            yield _block(Row(entry, RowRole.HEADING, speaker), theme, width - indent), indent
        for row in rows_of(entry, unfolded=True):
            if row.role is not RowRole.SUBAGENT:
                yield _block(row, theme, width - indent), indent
        if subagent := document.subagent(entry):
            yield from _blocks(subagent, theme, width, depth + 1)
            turns = api.Turns(document.assistant)


def _block(row: Row, theme: PageStyle, width: int) -> RowBlock:
    if row.role is RowRole.LINE:
        return _WrappedLine(row, theme, width)
    if row.piece and row.piece.style is Style.IMAGE:
        return _Picture(row, theme, width, row.piece)
    return blocks.text_block(row, theme, width, _with_addresses)


def _with_addresses(part: Part) -> str:
    """A link cannot be followed from paper, so its address is written out."""

    def spelled(link: re.Match[str]) -> str:
        address, title, text = link.groups("")
        return link[0] if text == address else f"{link[0]} ({f'{address} {title}'.strip()})"

    return _LINK.sub(spelled, api.to_html(part))


class _WrappedLine(RowBlock):
    """The line that heads a call, or a marker. It wraps, where the viewer would cut it short."""

    def __init__(self, row: Row, theme: PageStyle, width: int) -> None:
        entry = row.entry
        self._is_marker = entry.kind in MARKERS
        line = api.line_html(entry, api.gist(entry) if entry.detail else "")
        above = theme.units(1.3 if self._is_marker else 0.3)
        html = f'<p class="text {entry.kind}">{line}</p>'
        super().__init__(row, theme, width, html, QMargins(0, above, 0, theme.units(0.1)))

    def _paint_behind(self, painter: QPainter, *, lit: bool) -> None:
        if self._is_marker:
            rule = QRectF(self.left, self.theme.units(0.9), self.width - self.left, 0.7)
            painter.fillRect(rule, self.theme.rule)


class _Picture(RowBlock):
    def __init__(self, row: Row, theme: PageStyle, width: int, part: Part) -> None:
        self._image = decode(part)
        unreadable = Part.of(Style.REMARK, api.UNREADABLE_IMAGE)
        html = api.to_html(unreadable) if self._image.isNull() else ""
        super().__init__(row, theme, width, html, blocks.plain_margins(row, theme))
        if not self._image.isNull():
            most = QSize(self.room, theme.units(_TALLEST_PICTURE)).boundedTo(self._image.size())
            self._size = self._image.size().scaled(most, Qt.AspectRatioMode.KeepAspectRatio)
            self.height = self._size.height() + theme.units(0.7)

    def _paint_behind(self, painter: QPainter, *, lit: bool) -> None:
        if not self._image.isNull():
            painter.drawImage(QRectF(self.corner, self._size.toSizeF()), self._image)


def _pages(placed: Iterator[tuple[RowBlock, int]], height: float) -> Iterator[list[_Slice]]:
    page: list[_Slice] = []
    y = 0.0
    for block, indent in placed:
        start = 0.0
        if block.row.piece is None and page:
            is_stranded = y + block.height + block.theme.units(_AFTER_A_HEADING) > height
            if is_stranded and page[-1].block.row.role is not RowRole.HEADING:
                yield page
                page, y = [], 0
        while block.height - start > height - y:
            end = _last_break(block, start, start + height - y)
            if end == start and not page:  # No break is to be had within a whole page.
                end = start + height
            if end > start:
                page.append(_Slice(block, indent, y, start, end))
            yield page
            page, y, start = [], 0, end
        page.append(_Slice(block, indent, y, start, block.height))
        y += block.height - start
    yield page


def _last_break(block: RowBlock, start: float, limit: float) -> float:
    """The lowest place before `limit` that cuts no line and has lines on both sides, or `start`."""
    found, reached = start, None
    for top, bottom in sorted(block.text.line_spans()):
        top, bottom = top + block.corner.y(), bottom + block.corner.y()
        if reached is not None and reached <= limit and top >= reached - 1:
            found = min(top, limit)
        if top >= start - 1:
            reached = max(reached or 0, bottom)
    return found


def _paint_slice(painter: QPainter, part: _Slice) -> None:
    box = QRectF(0, part.start, part.block.width, part.end - part.start)
    painter.save()
    painter.translate(part.indent, part.y - part.start)
    painter.setClipRect(box)
    part.block.text.set_aside_above(part.start - part.block.corner.y() + 1)
    # Less than the box, or a line that only touches it would be hidden there for a search to find.
    part.block.paint(painter, box.adjusted(0, 2, 0, -2), (), lit=False)
    painter.restore()


def _paint_foot(painter: QPainter, theme: PageStyle, area: QRectF, title: str, number: int) -> None:
    font = QFont(theme.small)
    font.setPixelSize(theme.units(0.7))  # Points would be scaled to the device a second time.
    title = QFontMetrics(font).elidedText(
        title, Qt.TextElideMode.ElideRight, int(area.width() * 0.8)
    )
    painter.setFont(font)
    painter.setPen(theme.muted)
    painter.drawText(area, Qt.AlignmentFlag.AlignBottom, title)
    painter.drawText(area, Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignRight, str(number))
