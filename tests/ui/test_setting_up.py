"""Settings, activity, the manual, lost sessions and import."""

import re
import shutil

from PySide6.QtCore import QUrl

from reprieve.system import autostart
from reprieve.ui import manual
from reprieve.ui.dialogs.file_pickers import choose_folder
from reprieve.ui.dialogs.importing import ImportDialog
from tests.support.samples import CLEARED, transcript


def test_settings_go_both_ways_between_the_page_and_the_file(start, reprieve, tmp_path):
    user = start()
    page = user.window.settings
    user.click("Settings")
    page.warning_days.setValue(12)
    user.until(lambda: user.controller.report.settings.warning_days == 12)
    reprieve.configure(f"quiet_days = 9\nstart_at_login = true\nexclude = ['{tmp_path}']")
    user.until(lambda: page.quiet_days.value() == 9 and autostart.is_installed())
    user.click("Remove")
    user.until(lambda: not user.controller.report.settings.exclude)
    reprieve("setup", "autostart", "--remove")
    page.offer_move(str(tmp_path / "drive"))
    user.click("Move", user.dialog())
    user.until(lambda: user.controller.report.archive == tmp_path / "drive")
    user.click("Activity")
    user.until(lambda: "The archive is now in" in user.window.activity.text.toPlainText())
    assert user.controller.report.settings.start_at_login is False


def test_a_lost_session_is_read_and_then_imported(start, samples, tmp_path):
    shutil.move(transcript(samples, CLEARED), tmp_path)
    user = start()
    user.click("Lost")
    user.table.selectRow(0)
    user.sees("the replies are gone")
    user.until(lambda: "Remember this" in user.reading())
    (dialog := ImportDialog(user.controller, str(tmp_path), user.window)).present()
    user.sees("1 Claude Code transcript", dialog)
    user.click("Import", dialog)
    user.sees("1 lost session came back", dialog)
    user.click("Close", dialog)
    user.until(lambda: user.controller.survey and not user.controller.survey.lost)


def test_a_cancelled_import_takes_nothing_and_lets_the_next_begin(start, samples, tmp_path):
    shutil.move(transcript(samples, CLEARED), tmp_path)
    user = start()
    for _ in range(2):
        (dialog := ImportDialog(user.controller, str(tmp_path), user.window)).present()
        user.sees("1 Claude Code transcript", dialog)
        user.click("Cancel", dialog)
        user.until(lambda: not (user.controller.report.archive / ".importing").exists())
    assert len(user.controller.survey.lost) == 1


def test_a_picker_gives_the_folder_that_was_typed_and_none_on_the_way(start):
    chosen = []
    picker = choose_folder(start().window, "Choose", chosen.append)
    picker.filesSelected.emit(["/old", "/old/home"])
    assert chosen == ["/old/home"]


def test_every_link_in_the_manual_leads_somewhere(qtbot):
    pages = manual.pages()
    anchors = {
        name: {"", *map(manual.anchor, re.findall(r"(?m)^#+ (.*)", text))}
        for name, text in pages.items()
    }
    links = [
        (name, QUrl(link)) for name in pages for link in re.findall(r"\]\((.*?)\)", pages[name])
    ]
    assert [
        link for name, link in links if link.fragment() not in anchors.get(link.path() or name, ())
    ] == []
    window = manual.show_manual()
    window.follow(QUrl("clients.md#codex-cli"))
    assert window.text.toPlainText().startswith("Clients")
    assert window.text.verticalScrollBar().value() > 0
    window.close()
