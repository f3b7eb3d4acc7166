"""A chat from a data export goes on in a terminal client, or in a new web chat."""

import pytest

from tests.support.carrying import entries
from tests.support.exports import ASIDE, GARDEN_FILES, LIVE, claude_soup, export_of, gpt_garden
from tests.support.resuming import assert_in_order


@pytest.fixture(params=[claude_soup, gpt_garden])
def sample(request, reprieve, tmp_path):
    reprieve("import", export_of(tmp_path, request.param(), files=GARDEN_FILES))
    return request.param


def test_every_word_of_the_live_branch_reaches_claude_code(sample, reprieve, tmp_path):
    chat = sample()
    id = reprieve.json("lean", chat.id, "--to", "claude", "--project", tmp_path)["id"]
    carried = entries(reprieve, id)
    rest = iter(carried)
    for kind, text in LIVE[sample]:
        assert next(k for k, said in rest if text in said) == kind.replace("command", "user")
    assert [text for _, text in ASIDE[sample] if text in str(carried)] == []
    assert reprieve.session(id)["carried_from"] == f"{chat.service}:{chat.id}"


def test_it_is_copied_for_a_web_chat(sample, reprieve):
    text = reprieve("lean", sample().id, "--to", "web").stdout
    turns = text.split("\n## ")
    for kind, said in LIVE[sample]:
        (turn,) = (turn for turn in turns if said in turn)
        assert turn.startswith("Assistant" if kind == "assistant" else "User")
    assert_in_order([said for _, said in LIVE[sample]], text)
    assert [said for _, said in ASIDE[sample] if said in text] == []
