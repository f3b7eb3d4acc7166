"""Carrying a conversation to another client, or to a web chat."""

import re
import shutil
from pathlib import Path

import pytest

from reprieve.clients.codex.writer import CodexWriter
from reprieve.conversation.copies.types import Sort, estimate
from tests.support import exports, others
from tests.support.carrying import TARGETS, entries, speech
from tests.support.needs import need_links
from tests.support.resuming import assert_in_order
from tests.support.sessions import MODEL, long_talk

ELSEWHERE = [name for name in TARGETS if name != "claude"]


@pytest.fixture
def project(home):
    (folder := home / "shop").mkdir()
    return folder


@pytest.fixture
def talk(new_session, project):
    session = new_session(project).say("Count the jars.", "I will look.")
    session.use("Bash", "fig.jar plum.jar", command="ls jars").use("Read", "Fig", file_path="a.txt")
    return session.say("And the lids?", "Two lids.")


@pytest.mark.parametrize("target", ELSEWHERE)
def test_every_word_keeps_its_speaker_and_calls_become_remarks(target, talk, reprieve):
    before = talk.path.read_bytes()
    id = reprieve.json("lean", talk.id, "--to", target)["id"]
    assert speech(reprieve, id) == speech(reprieve, talk.id)
    origin, calls = (text for kind, text in entries(reprieve, id) if kind == "notice")
    assert "“Count the jars.”, was held in Claude Code with Opus 4.5" in origin
    assert calls == "Bash: ls jars\nRead: a.txt"
    assert talk.path.read_bytes() == before


@pytest.mark.parametrize("target", ELSEWHERE)
def test_it_is_archived_and_linked_under_a_mark_of_its_own(target, talk, project, reprieve):
    made = reprieve.json("lean", talk.id, "--to", target)
    listed = reprieve.session(made["id"])
    assert listed["client"] == target
    assert listed["title"] == "Count the jars. (from Claude Code)"
    assert Path(listed["project"]) == project
    assert listed["archived"]
    assert listed["carried_from"] == f"claude:{talk.id}"
    assert listed["copy_of"] is None  # Earlier releases take that for an id in the same client.
    assert MODEL not in Path(made["path"]).read_text("utf-8")


@pytest.mark.usefixtures("other_samples")
@pytest.mark.parametrize("source", [others.TOOLS, others.COMPRESSED, others.REWOUND, others.FORK])
def test_it_goes_there_and_back_again(source, project, reprieve):
    there = reprieve.json("lean", source, "--to", "claude", "--project", project)["id"]
    back = reprieve.json("lean", there, "--to", "codex")["id"]
    assert speech(reprieve, back) == speech(reprieve, there)
    assert speech(reprieve, there) == speech(reprieve, reprieve.json("lean", source)["id"])
    assert reprieve.session(back)["project"] == str(project)


@pytest.mark.parametrize("target", TARGETS)
def test_a_quoted_tag_of_any_client_is_carried(target, new_session, reprieve):
    session = new_session().say("Hello")
    session.say("<session_context>mine</session_context>").say("<skill>also mine</skill>")
    there = reprieve.json("lean", session.id, "--to", target)
    assert_in_order(
        ["<session_context>mine", "<skill>also mine"], Path(there["path"]).read_text("utf-8")
    )


def test_remarks_give_way_to_words(new_session, reprieve):
    session = new_session()
    for turn in range(20):
        session.say(f"Prompt {turn}. " + "ask " * 60)
        for call in range(5):
            session.use("Bash", "", command=f"ls {call} " + "x" * 90)
    made = reprieve.json("lean", session.id, "--to", "codex", "--max-tokens", 4500)
    assert speech(reprieve, made["id"]) == speech(reprieve, session.id)
    assert made["tokens_after"] <= 4500
    assert any("with input and output" in what for what in made["left_out"])


def test_a_copy_that_lacks_a_word_is_not_handed_over(talk, reprieve, monkeypatch, home):
    write = CodexWriter.write

    def forgetful(self, header, lines, label):
        return write(self, header, (line for line in lines if line.sort is not Sort.REPLY), label)

    monkeypatch.setattr(CodexWriter, "write", forgetful)
    assert "failed its check" in reprieve("lean", talk.id, "--to", "codex", status=1).stderr
    assert not (home / ".codex").exists()


def test_by_default_it_keeps_all_that_fits_whatever_the_original_sends(new_session, reprieve):
    session = new_session()
    for turn in range(30):
        session.say(f"Prompt {turn}.", "say " * 2000)
    session.compact("The summary.").say("Last")
    made = reprieve.json("lean", session.id, "--to", "codex", "--dry-run")
    assert made["tokens_after"] > 60_000
    assert made["messages_left_out"] == 0


@pytest.mark.parametrize("budget", [500, 3000, 100_000])
def test_the_document_for_a_web_chat_fits_its_budget(budget, new_session, reprieve):
    session = long_talk(new_session())
    for _ in range(30):
        session.use("Bash", "", command="найти " * 40).say("?", "!")
    text = reprieve("lean", session.id, "--to", "web", "--max-tokens", budget).stdout
    assert budget * 0.7 < estimate(text) <= budget
    assert re.search(r"Reprieve: [\d,]+ messages left out", text)
    assert len(reprieve.json("list")) == 1


def test_the_document_names_each_speaker(talk, reprieve):
    text = reprieve.json("lean", talk.id, "--to", "web")["text"]
    said = ["## User\n\nCount the jars.", "## Assistant\n\nI will look.", "Bash: ls jars"]
    assert_in_order(["Carried over from Claude Code", *said, "Two lids."], text)
    assert "plum.jar" not in text
    assert "plum.jar" in reprieve("lean", talk.id, "--to", "web", "--whole-turns", 2).stdout


def test_the_memory_files_come_along_only_when_asked(talk, project, home, reprieve):
    (project / "CLAUDE.md").write_text("Label each jar.")
    (home / ".claude/CLAUDE.md").write_text("Be brief.")
    assert "--with-memory brings along" in reprieve("lean", talk.id, "--to", "codex").stderr
    assert not (project / "AGENTS.md").exists()
    reprieve("lean", talk.id, "--to", "codex", "--with-memory")
    assert (project / "AGENTS.md").read_text() == "Label each jar."
    assert (home / ".codex/AGENTS.md").read_text() == "Be brief."


def test_a_memory_file_that_is_there_stays(talk, project, reprieve):
    (project / "CLAUDE.md").write_text("Label each jar.")
    (project / "GEMINI.md").write_text("Mine")
    assert "is there already" in reprieve("lean", talk.id, "--to", "gemini", "--with-memory").stderr
    assert (project / "GEMINI.md").read_text() == "Mine"


@pytest.mark.parametrize("name", [".netrc", "oauth_creds.json"])
def test_a_link_to_a_key_is_no_memory_file(name, talk, project, home, reprieve):
    need_links()
    (home / name).write_text("made up")
    (project / "CLAUDE.md").symlink_to(home / name)
    assert "no memory file" in reprieve("lean", talk.id, "--to", "codex", "--with-memory").stderr
    assert not (project / "AGENTS.md").exists()


def test_without_its_project_it_goes_on_in_the_home_folder(talk, project, home, reprieve):
    shutil.rmtree(project)
    made = reprieve.json("lean", talk.id, "--to", "gemini")
    assert "is no longer there" in made["notes"][0]
    assert Path(reprieve.session(made["id"])["project"]) == home


def test_its_own_client_gets_a_lean_copy_in_another_folder(talk, home, reprieve):
    (other := home / "other").mkdir()
    listed = reprieve.session(reprieve.json("lean", talk.id, "--project", other)["id"])
    assert listed["copy_of"] == talk.id
    assert listed["project"] == str(other)


@pytest.mark.parametrize(
    ("options", "status", "said"),
    [
        (["--to", "vim"], 1, "Choose one of claude, "),
        (["--to", "codex", "--project", "nowhere"], 1, "is not a folder"),
        (["--to", "codex", "--images"], 2, "own client"),
        (["--to", "web", "--with-memory"], 2, "A web chat takes neither"),
        (["--with-memory"], 2, "Name one with --to"),
    ],
)
def test_what_cannot_be_done_is_refused(options, status, said, talk, reprieve):
    assert said in reprieve("lean", talk.id, *options, status=status).stderr
    assert len(reprieve.json("list")) == 1


def test_what_a_web_chat_remembers_comes_along(reprieve, home, tmp_path):
    chat = exports.claude_soup()
    reprieve(
        "import", exports.export_of(tmp_path, chat, files={"memories.json": [exports.MEMORIES]})
    )
    reprieve("lean", chat.id, "--to", "claude", "--with-memory")
    assert (home / ".claude/CLAUDE.md").read_text().strip() == "Cooks on Sundays."


def test_it_stays_out_of_a_project_that_others_may_share(reprieve, project, tmp_path):
    chat = exports.claude_soup()
    reprieve(
        "import", exports.export_of(tmp_path, chat, files={"memories.json": [exports.MEMORIES]})
    )
    reprieve("lean", chat.id, "--to", "copilot", "--project", project, "--with-memory")
    assert list(project.iterdir()) == []
