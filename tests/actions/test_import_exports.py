"""Data exports of claude.ai and ChatGPT, from the download to the archive."""

import codecs
import json
import os
import re
import shutil

import pytest
import zstandard
from click.testing import CliRunner

from reprieve import api
from reprieve.cli import commands
from reprieve.system.folders import find_folders
from tests.support import exports as made
from tests.support.exports import (
    ASIDE,
    GARDEN_FILES,
    LIVE,
    MEMORIES,
    PRIVATE,
    PROJECT,
    ClaudeChat,
    GptChat,
    claude_soup,
    export_of,
    gpt_garden,
    listed,
    written,
    zipped,
)

SAMPLES = pytest.mark.parametrize("sample", [claude_soup, gpt_garden])
SERVICES = pytest.mark.parametrize("Chat", [ClaudeChat, GptChat])


def entries(reprieve, chat):
    return json.loads(reprieve("export", chat.id, "--format", "json").stdout)["entries"]


def text_of(entry):
    return "\n".join(part.get("text", "") for part in entry["parts"])


def spoken(reprieve, chat, *, aside=False):
    said = (e for e in entries(reprieve, chat) if e["kind"] in ("user", "assistant"))
    return [text_of(entry) for entry in said if bool(entry.get("branch")) == aside]


def titles(reprieve):
    return sorted(session["title"] for session in reprieve.json("list"))


def stored():
    """Every file of the archive, as zstd alone gives it."""
    files = {}
    for path in find_folders().archive.rglob("*.zst"):
        with zstandard.ZstdDecompressor().stream_reader(path.open("rb"), True, True) as stream:
            files[path.name] = stream.read()
    return files


def memory(reprieve):
    listed = reprieve("memory", "list").stdout.replace(os.sep, "/")
    paths = (line.partition("claude.ai/")[2] for line in listed.splitlines())
    return sorted(re.sub(r" \([0-9a-f]{6}\)| \(imported\)", "", path) for path in paths)


A, B = ClaudeChat("A").say("a", "b"), ClaudeChat("B").say("c", "d")
C, D = GptChat("C").say("e", "f"), GptChat("D").say("g", "h")
ACCOUNT = {"users.json": [{"email": PRIVATE}], "login_history.json": [{"ip": PRIVATE}]}
OF_CLAUDE = {"conversations.json": listed(A, B), **ACCOUNT}
OF_GPT = {
    "conversations-000.json": listed(C),
    "conversations-001.json": listed(D),
    "user.json": {"email": PRIVATE},
    "user_settings.json": {"email": PRIVATE},
    "chat.html": PRIVATE.encode(),
}
PARTS = {
    "conversations-000.zip": zipped({"conversations.json": listed(A)}),
    "conversations-001.zip": zipped({"conversations.json": listed(B)}),
    "light_metadata-000.zip": zipped(ACCOUNT),
}
PORTAL = {
    "User Online Activity/Conversations_x-chatgpt-0001.zip": zipped(OF_GPT),
    "Financial/invoices.json": [PRIVATE],
    "Financial/conversations.json": listed(GptChat(PRIVATE).say("Paid", "Yes")),
}
PACKAGINGS = {
    "one zip": ({"data.zip": zipped(OF_CLAUDE)}, "AB"),
    "numbered files": ({"data.zip": zipped(OF_GPT)}, "CD"),
    "numbered zips": (PARTS, "AB"),
    "zip of zips": ({"portal.zip": zipped(PORTAL)}, "CD"),
    "unpacked": (OF_CLAUDE, "AB"),
    "unpacked and numbered": (OF_GPT, "CD"),
    "bare": ({"conversations.json": listed(A, B)}, "AB"),
    "downloaded twice": ({"Conversations (1).JSON": listed(C, D)}, "CD"),
    "saved by an editor": (
        {
            "conversations.json": codecs.BOM_UTF8
            + json.dumps([A.data, B.data], indent=2).replace("\n", "\r\n").encode()
        },
        "AB",
    ),
}


@pytest.mark.parametrize("as_folder", [False, True])
@pytest.mark.parametrize("packaging", PACKAGINGS)
def test_every_packaging_gives_the_chats_and_nothing_of_the_account(
    packaging, as_folder, reprieve, tmp_path
):
    files, expected = PACKAGINGS[packaging]
    paths = written(tmp_path, files)
    done = reprieve.json("import", *([tmp_path] if as_folder else paths))
    assert titles(reprieve) == list(expected)
    assert [note for note in done["notes"] if not note.startswith("Never stored")] == []
    assert len(stored()) == 2
    assert [name for name, content in stored().items() if PRIVATE.encode() in content] == []


def test_a_bare_file_may_have_any_name_or_be_one_conversation(reprieve, tmp_path):
    for path in written(tmp_path, {"my chats.json": listed(A), "one.json": C.data}):
        reprieve("import", path)
    assert titles(reprieve) == ["A", "C"]


def test_what_is_passed_over_is_named(reprieve, tmp_path):
    more = {"design_chats-000.zip": zipped({"design_chats/1.json": {"messages": ["Blue"]}})}
    told = reprieve("import", *written(tmp_path, PARTS | more)).stderr
    assert re.search(r"Never stored.*login_history\.json, .*users\.json", told)
    assert re.search(r"Not imported.*design_chats/1\.json", told)


def test_a_file_in_another_encoding_is_named_with_the_cause(reprieve, tmp_path):
    (path,) = written(tmp_path, {"conversations.json": listed(A).decode().encode("utf-16")})
    assert "not UTF-8 JSON" in reprieve("import", path, status=1).stderr


def test_a_manifest_says_what_to_download(reprieve, tmp_path):
    manifest = made.manifest(*PARTS, "projects-000.zip")
    (path,) = written(tmp_path, {"manifest-1.json": manifest})
    told = reprieve("import", path, status=1).stderr
    assert "conversations-001.zip from https://claude.ai/x/conversations-001.zip" in told
    assert "light_metadata" not in told
    written(tmp_path, PARTS)
    assert "import them too: projects-000.zip." in reprieve("import", tmp_path).stderr
    assert [name for name, content in stored().items() if b"claude.ai/x" in content] == []


@SAMPLES
def test_every_word_is_shown_and_found_under_its_speaker(sample, reprieve, tmp_path):
    chat = sample()
    reprieve("import", export_of(tmp_path, chat, files=GARDEN_FILES))
    listing = reprieve.session(chat.id)
    assert (listing["title"], listing["client"]) == (chat.title, chat.service)
    assert listing["last_activity"].startswith("2026-01-05T10:")
    for said, is_aside in ((LIVE[sample], False), (ASIDE[sample], True)):
        shown = iter(e for e in entries(reprieve, chat) if bool(e.get("branch")) == is_aside)
        for kind, text in said:
            assert next(entry for entry in shown if text in text_of(entry))["kind"] == kind
            hits = reprieve.json("search", f'"{text}"')
            assert [hit["speaker"] for hit in hits] == [kind.replace("command", "user")]
    assert reprieve.state() == "safe"


@SAMPLES
def test_zstd_alone_gives_back_the_conversation_as_it_was_exported(sample, reprieve, tmp_path):
    chat = sample()
    reprieve("import", export_of(tmp_path, chat))
    (content,) = stored().values()
    header, *messages = map(json.loads, content.splitlines())
    exported, kept = chat.data, {line["id"]: line["exported"] for line in messages}
    original = exported.pop("mapping", None) or {
        m["uuid"]: m for m in exported.pop("chat_messages")
    }
    assert header["exported"] == exported
    assert kept == original


def test_files_are_kept_shown_and_searched_in_whichever_part_they_come(reprieve, tmp_path):
    chat, stray = gpt_garden(), {"file_99.dat": b"Of no conversation"}
    (files,) = written(tmp_path, {"Files_1.zip": zipped(GARDEN_FILES | stray)})
    assert "have to be imported first" in reprieve("import", files, status=1).stderr
    reprieve("import", export_of(tmp_path, chat))
    assert "did not come with the conversation" in reprieve("export", chat.id).stdout
    assert "file_99.dat" in reprieve("import", files).stderr
    page = reprieve("export", chat.id, "--format", "html").stdout
    assert "data:image/png;base64,iVBOR" in page
    assert "one kingfisher" in page
    assert [hit["id"] for hit in reprieve.json("search", "kingfisher")] == [chat.id]
    assert set(GARDEN_FILES.values()) < set(stored().values())
    assert len(stored()) == 3


def test_a_generated_file_joins_its_chat_through_the_library(reprieve, tmp_path):
    chat = GptChat("Drawing").say("Draw a heron", "Done.")
    drawn = {"file_id": "file_07", "mime_type": "image/png", "image_gen_generation_id": "g"}
    drawn |= {"origination_thread_id": chat.id, "origination_message_id": "absent"}
    files = {"library_files.json": [drawn], "file_07.dat": made.PNG}
    reprieve("import", export_of(tmp_path, chat, files=files))
    reprieve("import", export_of(tmp_path, chat.say("Thanks", "Welcome.")))
    images = [
        e["kind"] for e in entries(reprieve, chat) for p in e["parts"] if p["style"] == "image"
    ]
    assert images == ["assistant"]


def test_projects_and_memories_become_memory_files(reprieve, tmp_path):
    files = {"projects.json": [PROJECT], "memories.json": [MEMORIES]}
    reprieve("import", export_of(tmp_path, A, files=files))
    kitchen = [f"projects/Kitchen/{n}.md" for n in ("documents/pantry", "instructions", "memory")]
    assert memory(reprieve) == ["memory/memory.md", *kitchen]

    twin = {"uuid": "d2", "filename": "pantry.md", "content": "Spelt."}
    renamed = PROJECT | {"name": "Galley", "prompt_template": "Use cups."}
    renamed["docs"] = [*PROJECT["docs"], twin]
    profile = {"path": "/../profile.md", "content": "Left-handed."}
    later = {
        "projects-000.zip": zipped({f"projects/{PROJECT['uuid']}.json": renamed}),
        "memories-000.zip": zipped({"memories/u1.json": {"memory_files": [profile]}}),
    }
    assert reprieve.json("import", *written(tmp_path, later))["new"]["memory_files"] == 3
    assert len(memory(reprieve)) == 6
    assert (
        "-Use metric measures.\n+Use cups." in reprieve("memory", "diff", "instructions.md").stdout
    )
    assert "pantry.md" in reprieve("search", "lentils").stdout
    assert [name for name, content in stored().items() if PRIVATE.encode() in content] == []
    assert (
        "--to" in reprieve("memory", "restore", "instructions.md", "--version", 1, status=1).stderr
    )


@SERVICES
def test_a_later_export_adds_and_extends_and_never_removes(Chat, reprieve, tmp_path):
    gone, going = Chat("Gone").say("One", "Two"), Chat("Going on").say("Three", "Four")
    first = export_of(tmp_path / "first", gone, going)
    reprieve("import", first)
    going.say("Five", "Six").title = "On"
    later = export_of(tmp_path / "later", going, new := Chat("New").say("Seven", "Eight"))
    foreseen = reprieve.json("import", later, "--dry-run")["new"]
    done = reprieve.json("import", later)
    assert (done["added"], done["extended"]) == ([new.id], [going.id])
    assert foreseen == done["new"]
    for again in (first, later, tmp_path):
        assert "Nothing is new" in reprieve("import", again).stdout
    assert titles(reprieve) == ["Gone", "New", "On"]
    assert spoken(reprieve, going) == ["Three", "Four", "Five", "Six"]
    assert spoken(reprieve, going, aside=True) == []
    assert len(reprieve.json("search", "Three")) == 1


@SERVICES
def test_a_shorter_title_is_taken_from_the_newer_export(Chat, reprieve, tmp_path):
    chat = Chat("A very long title").say("One", "Two")
    reprieve("import", export_of(tmp_path, chat))
    chat.title, chat.time = "Short", chat.time + 1
    reprieve("import", export_of(tmp_path, chat))
    assert titles(reprieve) == ["Short"]


@pytest.mark.parametrize("order", [1, -1])
def test_tool_calls_stay_in_place_when_a_later_export_leaves_them_out(order, reprieve, tmp_path):
    chat = GptChat("Sums").user("Add them")
    asked = chat.last
    chat.add("assistant", {"content_type": "code", "text": "1 + 1"}, to="python")
    chat.add("tool", {"content_type": "execution_output", "text": "2"}).assistant("Two.")
    old = export_of(tmp_path / "old", chat)
    chat.say("And again?", "Four.")
    chat.messages[3]["parent"] = asked
    del chat.messages[1:3]
    for export in [old, export_of(tmp_path / "new", chat)][::order]:
        reprieve("import", export)
    shown = [entry["kind"] for entry in entries(reprieve, chat)]
    assert shown == ["user", "tool", "assistant", "user", "assistant"]


def test_words_that_a_later_export_changed_stay_as_a_branch(reprieve, tmp_path):
    chat = ClaudeChat("Changed").say("One", "The first wording").say("Three", "Cut sh")
    reprieve("import", export_of(tmp_path, chat))
    chat.messages[1] |= {"content": [], "text": "Withdrawn"}
    chat.messages[3] |= {"content": [], "text": "Cut short no more"}
    reprieve("import", export_of(tmp_path, chat))
    assert spoken(reprieve, chat) == ["One", "Withdrawn", "Three", "Cut short no more"]
    assert spoken(reprieve, chat, aside=True) == ["The first wording"]


def damaged(content, how):
    return {
        "no messages": re.sub(rb'"(chat_messages|mapping)"', b'"other"', content),
        "a lost quote": content.replace(b'Middle"', b"Middle", 1),
        "a lost end": content[:-2],
        "a lost middle": content[: content.index(b"Middle")],
        "zeros": content.replace(b'"Middle"', b"\0" * 5000, 1),
        "too deep": content.replace(b'"Middle"', b'[{"a":' * 300 + b"1" + b"}]" * 300, 1),
    }[how]


@SERVICES
@pytest.mark.parametrize(
    "how", ["no messages", "a lost quote", "a lost end", "a lost middle", "zeros", "too deep"]
)
def test_a_malformed_conversation_is_named_and_costs_only_itself(Chat, how, reprieve, tmp_path):
    first, bad, *rest = (listed(Chat(t).say("Middle", "Z"))[1:-1] for t in ("A", "Bad", "C", "D"))
    content = b"[" + b", ".join([first, damaged(bad, how), *rest]) + b"]"
    (path,) = written(tmp_path, {"conversations.json": content})
    (problem,) = reprieve.json("import", path, status=1)["problems"]
    assert "conversations.json, conversation 2 (“Bad”): it " in problem
    assert titles(reprieve) == ["A", "C", "D"]


@pytest.mark.parametrize("lost", [30, len(listed(B)) - 1])
def test_a_download_that_stopped_keeps_what_came(lost, reprieve, tmp_path):
    (path,) = written(tmp_path, {"conversations.json": listed(A, B)[:-lost]})
    assert "cut short" in reprieve("import", path, status=1).stderr
    assert titles(reprieve) == ["A"]


def test_an_id_never_chooses_a_path(reprieve, tmp_path):
    reprieve("import", export_of(tmp_path, A.data | {"uuid": "../../x"}, B.data | {"uuid": None}))
    assert [len(session["id"]) for session in reprieve.json("list")] == [36, 36]


@pytest.mark.parametrize("command", ["restore", "keep", "repair"])
def test_nothing_goes_back_into_the_service(command, reprieve, tmp_path):
    reprieve("import", export_of(tmp_path, A))
    assert "claude.ai" in reprieve(command, A.id, status=1).stderr
    reprieve("archive")
    assert reprieve.state() == "safe"


def test_a_stored_chat_opens_and_is_imported_as_a_file(reprieve, tmp_path, monkeypatch):
    reprieve("import", export_of(tmp_path, chat := gpt_garden(), files=GARDEN_FILES))
    (path,) = written(tmp_path, {"chat.jsonl": reprieve.cat(chat.id)})
    assert "## ChatGPT" in reprieve("export", path, "--format", "md").stdout
    archive = find_folders().archive
    monkeypatch.setenv("REPRIEVE_HOME", str(tmp_path / "other"))
    assert reprieve.json("import", path)["added"] == [chat.id]
    reprieve("import", archive)
    assert "one kingfisher" in reprieve("export", chat.id).stdout


def test_an_erased_chat_and_its_files_stay_out(reprieve, tmp_path):
    export = export_of(tmp_path, chat := gpt_garden(), C, files=GARDEN_FILES)
    reprieve("import", export)
    reprieve("erase", chat.id, "--yes")
    assert "since you erased them" in reprieve("import", export).stderr
    assert titles(reprieve) == ["C"]
    assert [name for name, content in stored().items() if b"kingfisher" in content] == []


def test_a_file_of_two_chats_goes_with_the_last_of_them(reprieve, tmp_path):
    upload = {"id": "file_02", "name": "sightings.txt", "mime_type": "text/plain"}
    chats = [gpt_garden(), GptChat("Again").user("Once more", attachments=[upload])]
    reprieve("import", export_of(tmp_path, *chats, files=GARDEN_FILES))
    for chat, is_left in zip(chats, (True, False), strict=True):
        reprieve("erase", chat.id, "--yes")
        assert any(b"one kingfisher" in content for content in stored().values()) == is_left


def test_an_erased_secret_makes_no_new_version(reprieve, tmp_path):
    secret = "sk-made-up-0123456789abcdef"
    export = export_of(tmp_path, chat := ClaudeChat("Key").say(f"Use {secret} here", "Done."))
    reprieve("import", export)
    CliRunner().invoke(commands, ["erase", "--text", "--yes"], input=secret)
    assert "Nothing is new" in reprieve("import", export).stdout
    assert [name for name, content in stored().items() if secret.encode() in content] == []
    assert spoken(reprieve, chat, aside=True) == []


def test_an_export_is_joined_with_the_archive_when_the_cache_is_gone(reprieve, tmp_path):
    chat = ClaudeChat("Kept").say("One", "Two")
    reprieve("import", export_of(tmp_path, chat))
    shutil.rmtree(find_folders().cache)
    del chat.say("Three", "Four").say("Five", "Six").messages[:2]
    foreseen = reprieve.json("import", export := export_of(tmp_path, chat), "--dry-run")["new"]
    assert (foreseen["added"], foreseen["extended"]) == ([], [chat.id])
    shutil.rmtree(find_folders().cache)
    assert reprieve.json("import", export)["extended"] == [chat.id]
    assert spoken(reprieve, chat)[:2] == ["One", "Two"]


@pytest.mark.parametrize("name", ["chat.html", "Chat.HTML", "page.zip"])
def test_the_page_of_an_export_points_to_its_conversations(name, reprieve, tmp_path):
    page = b"<html><script>var jsonData = %s</script></html>" % json.dumps([C.data]).encode()
    content = zipped({"chat.html": page}) if name.endswith(".zip") else page
    (path,) = written(tmp_path, {name: content})
    assert api.is_for_import(path)  # So that dropping it on the window gets the same answer.
    refused = CliRunner().invoke(commands, ["import", str(path)])
    assert refused.exit_code == 1
    assert "or the conversations.json" in refused.output


def test_the_page_is_not_blamed_where_the_conversations_are_there_too(tmp_path):
    (path,) = written(tmp_path, {"x.zip": zipped(OF_GPT | dict.fromkeys(list(OF_GPT)[:2], b"[]"))})
    refused = CliRunner().invoke(commands, ["import", str(path)])
    assert "holds no sessions" in refused.output
    assert "conversations.json" not in refused.output
