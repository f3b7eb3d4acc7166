"""The viewer's colours, fonts and measures, made from the desktop's palette and font."""

from string import Template

from PySide6.QtGui import QColor, QFont, QFontInfo, QFontMetrics, QPalette

from reprieve import api
from reprieve.ui import theme


class PageStyle:
    def __init__(self, palette: QPalette, font: QFont) -> None:
        self.paper = palette.color(QPalette.ColorGroup.Active, QPalette.ColorRole.Base)
        text = palette.color(QPalette.ColorGroup.Active, QPalette.ColorRole.Text)
        dark = theme.is_dark(palette)
        named = {name: QColor(value) for name, value in api.transcript_colours(dark=dark).items()}
        self.accent = named["accent"]
        self.ink = self._tint(text, 0.9)
        self.soft = self._tint(text, 0.74)
        self.muted = self._tint(text, 0.6)
        self.rule = self._tint(text, 0.15)
        self.card = self._tint(text, 0.055 if dark else 0.04)
        self.prompt = self._tint(self.accent, 0.15 if dark else 0.085)
        self.selection = self._tint(self.accent, 0.4 if dark else 0.28)
        self.match = theme.marker(palette)
        self.current_match = QColor("#ffa733")

        self.font = QFont(font)
        points = QFontInfo(font).pointSizeF() * 1.08
        self.font.setPointSizeF(points)
        self.small = QFont(font)
        self.small.setPointSizeF(points * 0.92)
        self.unit = QFontMetrics(self.font).height()

        named |= {
            "soft": self.soft,
            "muted": self.muted,
            "rule": self.rule,
            "card": self.card,
            "chip": self._tint(text, 0.1 if dark else 0.06),
            "added": self._tint(named["plus"], 0.18),
            "removed": self._tint(named["minus"], 0.18),
        }
        self.style_sheet = Template(api.style_sheet("viewer.css")).substitute(
            {name: colour.name() for name, colour in named.items()},
            mono=theme.mono_family(),
            mono_size=f"{points * 0.9:.1f}",
            small_size=f"{self.small.pointSizeF():.1f}",
            gap=self.units(0.55),
            wide_gap=self.units(0.7),
        )

    def units(self, lines: float) -> int:
        """Pixels, so that every measure follows the text size."""
        return round(self.unit * lines)

    def _tint(self, colour: QColor, share: float) -> QColor:
        return theme.tint(self.paper, colour, share)
