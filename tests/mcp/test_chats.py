import pytest

from tests.support.exports import ASIDE, LIVE, claude_soup, export_of, gpt_garden


@pytest.mark.parametrize("sample", [claude_soup, gpt_garden])
def test_an_imported_chat_is_found_and_read_only_where_all_projects_are_open(
    sample, assistant, reprieve, tmp_path
):
    reprieve("import", export_of(tmp_path, chat := sample()))
    assert chat.title not in assistant(projects=[str(tmp_path)])("search_sessions", query="write")
    assert chat.title in assistant()("search_sessions", query="write")
    page = assistant()("read_session", id=chat.id)
    heads = {"user": "[User ·", "command": "[User's command ·", "assistant": "[Assistant ·"}
    for said, is_aside in ((LIVE[sample], False), (ASIDE[sample], True)):
        for kind, text in said:
            (entry,) = (entry for entry in page.split("\n\n") if text in entry)
            assert entry.startswith(heads[kind])
            assert ("· rewound]" in entry) == is_aside
