import sys
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from reprieve.ui import appearance
from tests.support.commands import skip_welcome
from tests.support.schedulers import stand_in_for_schedulers
from tests.ui.user import MouseUser


@pytest.fixture(autouse=True)
def _on_linux():
    if sys.platform != "linux":
        pytest.skip("written for the fonts, keys and dialogs that Qt has offscreen on Linux")


@pytest.fixture(autouse=True)
def _usual_appearance(qapp):
    yield
    appearance.current().show("system", appearance.USUAL_SIZE)


@pytest.fixture
def crontab(tmp_path, monkeypatch):
    return stand_in_for_schedulers(tmp_path, monkeypatch)


@pytest.fixture
def notices(monkeypatch):
    """The notifications that the app sends. tests/desktop has the real daemons."""
    sent = []

    def send(self, title, body, buttons, on_clicked, then):
        sent.append(
            SimpleNamespace(title=title, body=body, buttons=dict(buttons), click=on_clicked)
        )
        then(True)

    monkeypatch.setattr("reprieve.ui.notification_sender.Sender.send", send)
    return sent


@pytest.fixture
def kind_of_user():
    return MouseUser


@pytest.fixture
def start_first_run(qtbot, home, kind_of_user):
    """Call it to start the app. Offscreen there is no tray and no notification daemon."""
    users = []
    yield lambda: users.append(kind_of_user(qtbot)) or users[-1]
    for user in users:
        user.quit()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def start(start_first_run):
    """The same, for someone who has seen the welcome."""
    skip_welcome()
    return start_first_run
