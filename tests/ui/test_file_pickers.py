import pytest
from PySide6.QtWidgets import QWidget

from reprieve.ui.dialogs.file_pickers import choose_new_file


@pytest.mark.parametrize("name", ["CLAUDE (version 2).md", "JOURNAL (version 2)"])
def test_a_new_file_gets_the_name_that_was_offered(qtbot, home, name):
    qtbot.addWidget(window := QWidget())
    choose_new_file(window, "Save a copy", name, (chosen := []).append).accept()
    assert chosen == [str(home / name)]
