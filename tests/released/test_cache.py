"""The summaries and the index that the release cached are made again, unasked.

That release made `cache-1.tar.xz`, with `archive`, `index` and `list` on the cases `plan` and
`refused-tool`. It titled the one "Implement the following plan", and took what the user said in the
other for a tool's output.
"""

import tarfile
from pathlib import Path

import pytest

from reprieve.system.folders import find_folders
from tests.archive.handling import own_folder


@pytest.fixture(autouse=True)
def released_cache(home):
    with tarfile.open(Path(__file__).parents[1] / "data/cache-1.tar.xz") as tar:
        tar.extractall(find_folders().data, filter="data")


def test_its_summaries_are_made_again(reprieve):
    assert b"Implement the following plan" in own_folder("cache/catalog.sqlite").read_bytes()
    titles = {session["title"] for session in reprieve.json("list")}
    assert titles == {"Move billing to the new queue", "tidy up"}


def test_its_index_is_made_again(reprieve):
    assert b"marmalade" in own_folder("cache/search.sqlite").read_bytes()
    assert [hit["speaker"] for hit in reprieve.json("search", "marmalade")] == ["user"]
