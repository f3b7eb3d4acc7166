"""A tray of each protocol. Either holds one icon, at the left end of its panel."""

from tests.support.desktop import xfce
from tests.support.desktop.screen import LEFT, RIGHT
from tests.support.desktop.session import WIDTH
from tests.support.needs import need_programs
from tests.support.waiting import wait_for

WATCHER = "org.kde.StatusNotifierWatcher"


class Tray:
    def __init__(self, screen, title):
        self._screen = screen
        self._title = title
        screen.window(title)

    def wait_for_icon(self):
        """Return the icon's place on the screen, once it is drawn."""
        return wait_for(self._icon, "an icon in the tray")

    def click(self, button=LEFT):
        self._screen.click(*self.wait_for_icon(), button)

    def open_menu(self):
        """Open the icon's menu, which then has the keyboard, and return its window."""
        x, y = self.wait_for_icon()
        before = {window.id for window in self._screen.windows("^")}
        self.click(RIGHT)

        def menus():
            # A menu need not have a title, so it is known by appearing beside the icon.
            new = [w for w in self._screen.windows("^") if w.id not in before]
            return [w for w in new if abs(w.x - x) < 40 and abs(w.y + w.height - y) < 40]

        return wait_for(menus, "the tray menu")[0]

    def _icon(self):
        # xdotool finds nothing at all if any window closes while it searches.
        if not (panels := self._screen.windows(self._title)):
            return None
        panel = max(panels, key=lambda window: window.width)
        x, y = panel.x + 13, panel.y + panel.height // 2
        start = 3 * (y * WIDTH + x - 11)
        row = self._screen.pixels()[start : start + 3 * 22]
        return (x, y) if row != row[:3] * 22 else None


class XEmbed(Tray):
    def __init__(self, screen):
        need_programs("trayer")
        options = "--edge bottom --align left --widthtype pixel --width 200 --height 32"
        screen.serve("trayer", *options.split())
        super().__init__(screen, "^panel$")


class StatusNotifier(Tray):
    def __init__(self, screen):
        need_programs("xfce4-panel")
        xfce.start_settings(screen)
        screen.serve("xfce4-panel", "--disable-wm-check", "--sm-client-disable")
        question = WATCHER, "/StatusNotifierWatcher", "org.freedesktop.DBus.Properties.Get"
        has_host = f"string:{WATCHER}", "string:IsStatusNotifierHostRegistered"
        wait_for(lambda: "true" in screen.ask_bus(*question, *has_host), "a StatusNotifier host")
        super().__init__(screen, "^xfce4-panel$")
