"""Imported chats on two computers."""

from tests.support.exports import GARDEN_FILES, MEMORIES, export_of, gpt_garden


def test_chats_and_their_files_arrive_and_each_computers_exports_join(machine, drive, tmp_path):
    one, two, chat = machine(drive), machine(drive), gpt_garden()
    files = GARDEN_FILES | {"memories.json": [MEMORIES]}
    one("import", export_of(tmp_path / "first", chat, files=files))
    chat.messages = [node for node in chat.messages if "egret" not in str(node)]
    two("import", export_of(tmp_path / "second", chat.say("Thanks", "Welcome.")))
    for each in (one, two, one):
        each.sync()
    assert one.session(chat.id)["versions"] == 2
    assert {hit["id"] for word in ("egret", "Welcome") for hit in two.json("search", word)} == {
        chat.id
    }

    two("import", export_of(tmp_path / "third", chat.say("One more", "Gladly.")))
    page = two("export", chat.id).stdout
    assert [word for word in ("egret", "kingfisher", "Welcome", "Gladly") if word not in page] == []
    assert "Nothing of another computer is waiting" in two("migrate", status=1).stderr
    assert "--to" in two("memory", "restore", "memory/memory.md", "--version", 1, status=1).stderr
    assert "another computer" not in two("status").stdout
