"""How each kind of row looks. A block paints itself with its top left corner at the origin."""

import math
from collections.abc import Callable, Iterable

from PySide6.QtCore import QMargins, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen

from reprieve import api
from reprieve.api import MARKERS, SPEECH, Kind, Part, Style
from reprieve.ui.viewer.page_style import PageStyle
from reprieve.ui.viewer.pictures import Pictures
from reprieve.ui.viewer.rows import Row, RowRole, can_unfold
from reprieve.ui.viewer.text import Highlight, Text
from reprieve.words import one_line

OPEN_SUBAGENT = "Open the subagent's conversation"

# In lines of text.
_INDENT = 1.0
_RADIUS = 0.45
_TALLEST_PICTURE = 22


class RowBlock:
    """Text inside margins. The other blocks add what lies behind it."""

    def __init__(
        self, row: Row, theme: PageStyle, width: int, html: str, margins: QMargins
    ) -> None:
        self.row, self.theme, self.width = row, theme, width
        self.left = theme.units(_INDENT) if row.entry.branch else 0
        self.corner = QPointF(self.left + margins.left(), margins.top())
        self.room = max(theme.unit, width - self.left - margins.left() - margins.right())
        self.text = Text(html, theme, self.room)
        self.ink = theme.ink
        self.height = margins.top() + math.ceil(self.text.size().height()) + margins.bottom()

    def paint(
        self, painter: QPainter, clip: QRectF, marks: Iterable[Highlight], *, lit: bool
    ) -> None:
        """`lit` is for the row under the pointer, if a click would do something there."""
        if self.left:
            painter.fillRect(QRectF(self.left * 0.3, 0, 2, self.height), self.theme.rule)
        self._paint_behind(painter, lit=lit)
        painter.translate(self.corner)
        for listing in self.text.listings():
            self._round(painter, listing, self.theme.card)
        self.text.paint(painter, clip.translated(-self.corner), self.ink, marks)

    def _paint_behind(self, painter: QPainter, *, lit: bool) -> None:
        pass

    def _round(self, painter: QPainter, box: QRectF, colour: QColor) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawRoundedRect(box, self.theme.units(_RADIUS), self.theme.units(_RADIUS))


class FoldedLine(RowBlock):
    """A folded entry, or a marker between two rules."""

    def __init__(self, row: Row, theme: PageStyle, width: int) -> None:
        entry = row.entry
        self._outside = theme.units(0.9) if entry.kind in MARKERS else 0
        inside = theme.units(0.45 if entry.kind in MARKERS else 0.22)
        below = inside + (0 if row.unfolded else self._outside)
        margins = QMargins(theme.units(_INDENT), self._outside + inside, 0, below)
        bold = QFont(theme.small)
        bold.setBold(True)
        taken = " ".join([one_line(entry.title, 60), *(text for _, text in api.badges(entry))])
        room = width - QFontMetrics(bold).horizontalAdvance(taken)
        room -= theme.units(_INDENT * (3 if entry.branch else 2))
        metrics = QFontMetrics(theme.small)
        # Opening words would only repeat what an unfolded entry shows just below.
        words = "" if row.unfolded and not entry.detail else api.gist(entry)
        # It does not unfold, so what is cut from it could be read nowhere.
        wraps = "wraps" if entry.kind is Kind.SIGHT else ""
        if not wraps:
            words = metrics.elidedText(words, Qt.TextElideMode.ElideRight, room)
        line = api.line_html(entry, words)
        line = line.replace("</span> ", "</span>&ensp;")
        tone = "failed" if entry.failed and entry.kind is not Kind.TOOL else entry.kind
        super().__init__(row, theme, width, f'<p class="bar {tone} {wraps}">{line}</p>', margins)
        self._band = self.text.size().height() + 2 * inside

    def _paint_behind(self, painter: QPainter, *, lit: bool) -> None:
        theme = self.theme
        band = QRectF(self.left, self._outside, self.width - self.left, self._band)
        if self._outside:
            painter.fillRect(band, theme.card if lit else theme.paper)
            for y in (band.top(), band.bottom() - 1):
                painter.fillRect(QRectF(band.left(), round(y), band.width(), 1), theme.rule)
        elif lit:
            self._round(painter, band.adjusted(-theme.units(0.2), 0, 0, 0), theme.card)
        centre, reach = QPointF(self.left + theme.unit * 0.35, band.center().y()), theme.unit / 5
        if not can_unfold(self.row.entry):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.muted)
            painter.drawEllipse(centre, reach / 2.5, reach / 2.5)
            return
        chevron = [(-0.5, -1.0), (0.5, 0.0), (-0.5, 1.0)]
        if self.row.unfolded:
            chevron = [(y, x) for x, y in chevron]
        painter.setPen(QPen(theme.muted, theme.unit / 12, c=Qt.PenCapStyle.RoundCap))
        painter.drawPolyline([centre + QPointF(x, y) * reach for x, y in chevron])


class Card(RowBlock):
    """A piece of a prompt or of an unfolded entry. The pieces of one part join into one card."""

    def __init__(self, row: Row, theme: PageStyle, width: int, style: Style, html: str) -> None:
        prompt = row.entry.kind is Kind.USER
        self._colour = theme.prompt if prompt else theme.card
        self._indent = 0 if prompt else theme.units(_INDENT)
        self._gap = theme.units(0.2)
        side, end = theme.units(0.75), theme.units(0.55) + self._gap
        between = theme.units(0.55) if style is Style.MARKDOWN else 0
        top, bottom = end if row.first else 0, end if row.last else between
        margins = QMargins(self._indent + side, top, side, bottom)
        super().__init__(row, theme, width, html, margins)
        if row.first and row.last:  # Qt puts all of a line's spacing below it.
            self.corner += QPointF(0, theme.units(0.08))
        if row.entry.kind is Kind.THINKING:
            self.ink = theme.soft

    def _paint_behind(self, painter: QPainter, *, lit: bool) -> None:
        # An end that is not the card's lies outside the block, where it is clipped.
        top = self._gap if self.row.first else -self.theme.unit
        bottom = self.height + (-self._gap if self.row.last else self.theme.unit)
        box = QRectF(QPointF(self.left + self._indent, top), QPointF(self.width, bottom))
        self._round(painter, box, self._colour)


class Picture(RowBlock):
    def __init__(
        self, row: Row, theme: PageStyle, width: int, part: Part, pictures: Pictures
    ) -> None:
        self._part, self._pictures = part, pictures
        size = pictures.size(part)
        unreadable = size is not None and size.isEmpty()
        html = api.to_html(Part.of(Style.REMARK, api.UNREADABLE_IMAGE)) if unreadable else ""
        super().__init__(row, theme, width, html, plain_margins(row, theme))
        self._size = QSize() if size is None else size
        if not self._size.isEmpty():
            most = QSize(self.room, theme.units(_TALLEST_PICTURE)).boundedTo(self._size)
            self._size = self._size.scaled(most, Qt.AspectRatioMode.KeepAspectRatio)
            self.height = self._size.height() + theme.units(0.7)

    def _paint_behind(self, painter: QPainter, *, lit: bool) -> None:
        image = self._pictures.image(self._part)
        if image is not None and not self._size.isEmpty():
            # The painter's own scaling would make a screenshot's text ragged.
            pixels = self._size * painter.device().devicePixelRatioF()
            fitted = image.scaled(pixels, mode=Qt.TransformationMode.SmoothTransformation)
            painter.drawImage(QRectF(self.corner, self._size.toSizeF()), fitted)


def make_block(row: Row, theme: PageStyle, width: int, pictures: Pictures) -> RowBlock:
    if row.role is RowRole.LINE:
        return FoldedLine(row, theme, width)
    if row.piece and row.piece.style is Style.IMAGE:
        return Picture(row, theme, width, row.piece, pictures)
    return text_block(row, theme, width, api.to_html)


def text_block(row: Row, theme: PageStyle, width: int, to_html: Callable[[Part], str]) -> RowBlock:
    """For the rows that look the same on the screen and on paper."""
    entry, piece = row.entry, row.piece
    if row.role is RowRole.HEADING:
        tone = "you" if entry.kind in (Kind.USER, Kind.COMMAND) else ""
        html = (
            f'<p class="bar wraps"><span class="speaker {tone}">'
            f"{api.escape_html(row.speaker)}</span>&ensp;"
            f'<span class="about">{api.about_turn(entry)}</span></p>'
        )
        return RowBlock(
            row, theme, width, html, QMargins(0, theme.units(1.1), 0, theme.units(0.15))
        )
    if piece is None:
        html = f'<p class="bar"><span class="link">{OPEN_SUBAGENT} →</span></p>'
        return RowBlock(row, theme, width, html, plain_margins(row, theme))
    if entry.kind is Kind.ASSISTANT or piece.style is Style.REMARK:
        return RowBlock(row, theme, width, to_html(piece), plain_margins(row, theme))
    return Card(row, theme, width, piece.style, to_html(piece))


def plain_margins(row: Row, theme: PageStyle) -> QMargins:
    indent = 0 if row.entry.kind in SPEECH else theme.units(_INDENT)
    return QMargins(indent, theme.units(0.35), 0, theme.units(0.3))
