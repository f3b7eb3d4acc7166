"""What is loaded stays in the tray's memory, so large libraries wait until they are needed."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize("module", ["launch", "window.main_window"])
def test_no_large_library_is_loaded_in_advance(module):
    script = f"import sys, reprieve.ui.{module}; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not loaded & {"asyncio", "keyring", "markdown_it", "pygments", "pyrage", "tarfile"}


def test_the_viewer_does_without_the_monitor():
    code = "import sys, reprieve.ui.viewer; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert [name for name in loaded if name.startswith("reprieve.monitor")] == []
