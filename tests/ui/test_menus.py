from types import SimpleNamespace

import pytest
from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QDesktopServices

from reprieve.ui.window import menus


@pytest.mark.parametrize(("platform", "keys"), [("darwin", "Ctrl+Alt+3"), ("win32", "Alt+3")])
def test_no_key_of_a_page_types_a_character(start, monkeypatch, platform, keys):
    """Option+3 is “#” on a British Mac, and Ctrl+Alt is AltGr on Windows."""
    monkeypatch.setattr(menus, "sys", SimpleNamespace(platform=platform))
    actions = start().window.menuBar().findChildren(QAction)
    assert [a.shortcut().toString() for a in actions if a.text() == "Safety"] == [keys]


def test_the_manual_hands_a_web_link_to_the_browser(qapp, monkeypatch):
    monkeypatch.setattr(QDesktopServices, "openUrl", (opened := []).append)
    manual = menus.show_manual()
    for link in ("mirrors.md", "https://example.com/"):
        manual.follow(QUrl(link))
    manual.close()
    assert opened == [QUrl("https://example.com/")]
