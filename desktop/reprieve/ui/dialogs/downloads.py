"""What to fetch of an export that came as a list of links."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from reprieve import api, words
from reprieve.ui import widgets
from reprieve.ui.dialogs.base import Dialog

_MOST_SHOWN = 12


class DownloadsDialog(Dialog):
    def __init__(
        self, downloads: Sequence[api.Download], parent: QWidget, choose: Callable[[], object]
    ) -> None:
        super().__init__("Download your export first", parent, width=560)
        self.say(
            "This file only lists the parts of your export. Download each of them, then choose "
            "them here, all together."
        )
        rows = [_row(download) for download in downloads[:_MOST_SHOWN]]
        self.body.addWidget(widgets.card(widgets.column(*rows, gap=8)))
        if more := downloads[_MOST_SHOWN:]:
            self.say(f"The file has the links to {words.count(len(more), 'more part')}.")
        self.say(
            "Each link works once, in a browser in which you are logged in. "
            "The part with your account and logins is not needed.",
            quietly=True,
        )
        self.add_choice("Choose the downloaded files…", choose)
        self.add_way_out("Close")


def _row(download: api.Download) -> QWidget:
    """It shows where a link leads, since anyone can write such a file."""
    link, name = QUrl(download.link), widgets.label(words.one_line(download.name, 40))
    is_fit = link.scheme() == "https"
    site = widgets.quiet_label(words.one_line(link.host(), 40) if is_fit else "no link", wrap=False)
    fetch = widgets.button("Download", partial(QDesktopServices.openUrl, link))
    fetch.setEnabled(is_fit)
    fetch.setAutoDefault(False)
    widgets.named(f"Download {name.text()}", fetch)
    return widgets.padded(widgets.row(name, site, fetch, gap=12, grow=name), 0, 0, 0, 0)
