"""Carrying on: from a deleted session to a real terminal."""

import pytest
from PySide6.QtWidgets import QApplication

from tests.archive.handling import one_pass
from tests.support.needs import need_programs
from tests.support.sessions import MODEL
from tests.support.stand_in import StandIn


@pytest.fixture
def client(home, monkeypatch):
    return StandIn(home, monkeypatch)


@pytest.fixture
def deleted(new_session, tmp_path):
    session = new_session(tmp_path).say("The garden")
    one_pass()
    session.path.unlink()
    return session


def test_continue_restores_asks_for_the_client_and_opens_it(
    start, deleted, client, desktop, reprieve, monkeypatch
):
    need_programs("xterm")
    screen = desktop(tray=None, notifications=None)
    for name in {"DISPLAY", "XAUTHORITY"} & set(screen.env):
        monkeypatch.setenv(name, screen.env[name])
    reprieve.configure('terminal = "xterm"')
    user = start()
    user.choose("The garden")
    user.press("Continue")
    user.sees("Claude Code is not installed")
    assert deleted.path.exists()
    user.press("Close")
    client.install()
    user.press("Continue")
    user.sees("Claude Code is opening in a terminal")
    assert user.until(client.ran) == [deleted.project, "--resume", deleted.id]


def test_the_command_is_copied_from_its_menu(start, deleted):
    user = start()
    user.choose("The garden")
    user.menu("More ways to continue", "Restore and copy the command for Opus 4.5")
    user.sees("The command is copied")
    command = f"cd {deleted.project} && claude --resume {deleted.id} '--model={MODEL}'"
    assert QApplication.clipboard().text() == command
    assert deleted.path.exists()
