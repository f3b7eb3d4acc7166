"""Every journey is made twice: with the mouse, and with the keyboard alone."""

import pytest

from tests.ui.user import KeyboardUser, MouseUser


@pytest.fixture(params=[MouseUser, KeyboardUser], ids=["mouse", "keyboard"])
def kind_of_user(request):
    return request.param
