"""The installers' smoke test, which must keep up with the commands."""

import sys

import pytest

from installers import smoke
from installers.steps import SetupError
from tests.support.commands import PROGRAM
from tests.support.needs import need_programs


@pytest.mark.slow
def test_it_passes_on_this_checkout():
    need_programs("git")
    smoke.check(PROGRAM)


def test_it_fails_when_a_module_is_left_out():
    without = "import sys; sys.modules['pygments.lexers.python'] = None"
    start = f"{without}; from reprieve.__main__ import main; main()"
    with pytest.raises(SetupError, match=r"pygments\.lexers\.python"):
        smoke.check([sys.executable, "-P", "-c", start])
