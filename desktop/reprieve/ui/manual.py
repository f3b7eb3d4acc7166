"""The manual, from the files that come with the program."""

import re
from importlib.resources import files

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QTextBrowser, QTreeWidget, QTreeWidgetItem

from reprieve.ui import theme, widgets
from reprieve.ui.separate_window import SeparateWindow, open_windows

_FIRST = (
    "using",
    "lost",
    "chats",
    "reading",
    "search",
    "recall",
    "carrying-on",
    "memory",
    "mirrors",
    "erasing",
    "computers",
    "unattended",
    "clients",
    "commands",
    "recovery",
    "installing",
)
_HEADING = re.compile(r"(<h\d>)(.*?)(?=</h)")
_SHEET = """
a {{ color: {link}; }}
p, li {{ line-height: 125%; }}
h2, h3 {{ margin-top: 22px; }}
table {{ border-collapse: collapse; margin: 8px 0; }}
th, td {{ border: 1px solid {rule}; padding: 5px 8px; text-align: left; }}
code {{ font-family: "{mono}"; }}
"""


def show_manual() -> "Manual":
    manual = next((w for w in open_windows if isinstance(w, Manual)), None) or Manual()
    manual.activateWindow()
    return manual


def pages() -> dict[str, str]:
    """The text of each, by its file's name. What everyone needs comes first."""
    found = {page.name: page for page in (files("reprieve_resources") / "manual").iterdir()}
    names = dict.fromkeys([*(f"{name}.md" for name in _FIRST), *sorted(found)])
    return {
        name: found[name].read_text("utf-8")
        for name in names
        if name in found and name.endswith(".md")
    }


def anchor(heading: str) -> str:
    """As git hosts make them, so that the same links work there."""
    return re.sub(r"<.*?>|&\w+;|[^\w -]", "", heading).lower().replace(" ", "-")


class Manual(SeparateWindow):
    def __init__(self) -> None:
        super().__init__("Reprieve's manual")
        self._pages = pages()
        self.contents = widgets.named("Contents", widgets.styled("paper", QTreeWidget()))
        self.contents.setHeaderHidden(True)
        self.contents.setIndentation(0)
        self._items = {
            name: QTreeWidgetItem(self.contents, [text.partition("\n")[0].lstrip("# "), name])
            for name, text in self._pages.items()
        }
        self.text = QTextBrowser(openLinks=False)
        self.text.setFrameShape(QFrame.Shape.NoFrame)
        self.text.setAccessibleName("Page")
        self.text.document().setDocumentMargin(24)
        self.contents.currentItemChanged.connect(lambda item: self._show(item.text(1)))
        self.text.anchorClicked.connect(self.follow)
        QShortcut(QKeySequence("Escape"), self, self.close)
        self.present(widgets.side_by_side(self.contents, self.text, 25))
        self.follow(QUrl(next(iter(self._pages))))

    def follow(self, link: QUrl) -> None:
        if link.scheme() == "https":
            QDesktopServices.openUrl(link)
            return
        if item := self._items.get(link.path()):
            self.contents.setCurrentItem(item)
        self.text.scrollToAnchor(link.fragment())

    def _show(self, name: str) -> None:
        from markdown_it import MarkdownIt  # Here, so that the menu bar does not load it.

        is_dark = theme.is_dark(self.palette())
        link, rule = ("#7db4f5", "#4a4e55") if is_dark else ("#1a5fb4", "#d8dadd")
        self.text.document().setDefaultStyleSheet(
            _SHEET.format(link=link, rule=rule, mono=theme.mono_family())
        )
        page = MarkdownIt("js-default").render(self._pages[name])
        self.text.setHtml(
            _HEADING.sub(lambda m: f'{m[1]}<a name="{anchor(m[2])}"></a>{m[2]}', page)
        )
