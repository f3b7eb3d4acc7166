import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QCheckBox, QLineEdit


@pytest.fixture
def user(start):
    user = start()
    user.press("Safety")
    user.press("Add a bucket…")
    user.pick("Provider", "Another S3 service")
    return user


def test_plain_http_is_asked_about_only_where_it_leaves_the_computer(user):
    (box,) = (b for b in user.dialog().findChildren(QCheckBox) if "HTTP" in b.text())
    asked = {"http://nas.test": True, "http://127.0.0.1:9000": False, "HTTP://localhost/": False}
    for endpoint, is_asked in asked.items():
        user.type(endpoint, into="Endpoint")
        assert box.isVisible() is is_asked, endpoint


def test_what_the_test_says_moves_no_field(user, qtbot):
    def places():
        qtbot.wait(20)
        parts = [*dialog.findChildren(QLineEdit), user.control("Test")]
        return [part.mapTo(dialog, QPoint()) for part in parts if part.isVisible()]

    dialog = user.dialog()
    user.type("http://127.0.0.1:9000", into="Endpoint")
    user.type("x", into="Bucket")  # It is refused before anything connects.
    before = places()
    user.press("Test")
    user.sees("Give the bucket's name alone")
    assert places() == before
