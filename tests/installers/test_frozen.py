"""What the program does about being frozen, or having no console."""

import os
import subprocess
import sys

import pytest

from reprieve.system import frozen
from tests.support.needs import only_on_linux


def test_a_job_runs_without_standard_streams():
    without = "import sys; sys.stdin = sys.stdout = sys.stderr = None"
    start = f"{without}; from reprieve.__main__ import main; main()"
    assert subprocess.run([sys.executable, "-c", start, "run", "nightly"]).returncode == 0


@only_on_linux("only Linux has the variable")
@pytest.mark.parametrize("own", [{}, {"LD_LIBRARY_PATH_ORIG": "/mine"}])
def test_other_programs_get_the_library_path_that_the_user_had(monkeypatch, own):
    given = {"LD_LIBRARY_PATH": "/bundle:/mine", "_PYI_PARENT_PROCESS_LEVEL": "0", "LANG": "C"}
    monkeypatch.setattr(os, "environ", given | own)
    frozen.keep_libraries_private()
    assert os.environ == {"LANG": "C"} | ({"LD_LIBRARY_PATH": "/mine"} if own else {})
