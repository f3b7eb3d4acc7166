"""The state of the archive, at the foot of the sidebar. A click opens Safety."""

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtWidgets import QLabel, QPushButton, QSizePolicy

from reprieve.ui import icons, widgets
from reprieve.ui.controller import Controller

_LINES = 3


class StatusLine(QPushButton):
    def __init__(self, controller: Controller) -> None:
        super().__init__(flat=True)
        self._controller = controller
        self._icon = QLabel()
        self.headline = widgets.styled("quiet", widgets.label(scale=0.92))
        self.progress = widgets.ProgressBar()
        line = widgets.row(self._icon, self.headline, gap=8, grow=self.headline)
        self.setLayout(layout := widgets.column(line, self.progress, gap=4))
        layout.setContentsMargins(8, 4, 4, 4)
        layout.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setToolTip("Open Safety")
        self.clicked.connect(lambda: controller.page_wanted.emit("Safety"))
        controller.changed.connect(self._refresh)
        clock = QTimer(self, interval=30_000)
        clock.timeout.connect(self._refresh)
        clock.start()
        self._refresh()

    def sizeHint(self) -> QSize:
        return QSize(0, _LINES * self.fontMetrics().height() + 16)

    def _refresh(self) -> None:
        controller, work = self._controller, self._controller.work
        self._icon.setPixmap(icons.icon(icons.state_of(controller)).pixmap(16, 16))
        health, text = controller.health, controller.headline
        if health and health.reasons:  # The banner has the headline, and room for it.
            is_calm = icons.state_of(controller) == "attention"
            text = health.good_news if is_calm and health.good_news else "Needs attention"
        self.headline.setText(text)
        self.setAccessibleName(text)
        self.progress.setVisible(work is not None)
        self.progress.show_share(work.share if work else 0)
