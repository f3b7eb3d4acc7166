"""On macOS, only an app that is in the Dock has a menu bar."""

import sys
from unittest import mock

import pytest

from reprieve.ui import dock


def test_a_window_puts_the_app_in_the_dock(start, monkeypatch):
    monkeypatch.setattr(dock, "set_shown", (asked := []).append)
    start()
    assert asked == [True]


@pytest.mark.parametrize(("is_wanted", "policy"), [(True, 0), (False, 1)])
def test_the_app_is_regular_or_an_accessory(is_wanted, policy):
    runtime = mock.Mock()
    modules = dict.fromkeys(["rubicon", "rubicon.objc", "rubicon.objc.runtime"], runtime)
    with mock.patch.dict(sys.modules, modules), mock.patch.object(sys, "platform", "darwin"):
        dock.set_shown(is_wanted)
    assert runtime.send_message.call_args.args[1:] == ("setActivationPolicy:", policy)
