"""What an earlier reading left in the caches is read again, unasked."""

from reprieve.catalog import summaries
from reprieve.catalog.search import index
from reprieve.clients.types import READING_VERSION
from reprieve.conversation.reader import Reader
from tests.support.cases import claude_case


def test_summaries_and_the_index_are_rebuilt(home, reprieve, monkeypatch):
    session = claude_case(home, "refused-tool")
    with monkeypatch.context() as earlier:
        earlier.setattr(Reader, "items", lambda reader, step: [])
        for module, name in ((summaries, "SCHEMA"), (index, "_SCHEMA")):
            schema = getattr(module, name).replace(f"reading {READING_VERSION}", "reading 0")
            earlier.setattr(module, name, schema)
        reprieve("archive")
        assert not reprieve.json("search", "marmalade")
        assert "tidy up" not in reprieve("list").stdout
    assert reprieve.session(session.id)["title"] == "tidy up"
    assert [hit["speaker"] for hit in reprieve.json("search", "marmalade")] == ["user"]
