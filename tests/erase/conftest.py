import os
from pathlib import Path

import pytest

from tests.mirrors.conftest import bucket, drive, key, machine, remote, target  # noqa: F401


@pytest.fixture
def own():
    """All of Reprieve's folders."""
    return Path(os.environ["REPRIEVE_HOME"])
