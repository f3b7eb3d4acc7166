"""Erasing a secret on one computer."""

import hashlib
import json

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from reprieve.actions.erase import secret
from reprieve.actions.erase.secret import Secret
from reprieve.archive import frames
from reprieve.archive.erasures import blanked
from reprieve.archive.fingerprints import search
from reprieve.system.paths import shown
from tests.archive.handling import archived, flip, forget, one_pass, put, root, snapshot, stored
from tests.erase.prompts import ask
from tests.support.traces import KEY, traces

CORE = KEY[13:]
FILLER = b"x" * len(KEY)


def erase(reprieve, text=KEY, *options, status=0):
    return reprieve("erase", "--text", "--yes", *options, stdin=text, status=status)


@pytest.fixture
def pasted(new_session, reprieve):
    session = ask(ask(new_session(), f"Use {KEY} now"), "marmalade")
    reprieve("archive")
    session.use("Bash", f"KEY={KEY}\n", command="env").side_file("tool-results/a.txt", KEY.encode())
    ask(new_session(), "Another")
    reprieve("archive")
    session.say("Later")
    reprieve("archive")
    reprieve("rescue", session.id)
    reprieve("index")
    return session


@pytest.mark.parametrize("frame", [frames.MOST_CONTENT, 37])
def test_filler_takes_its_place_and_all_else_stays(
    frame, request, reprieve, own, home, monkeypatch
):
    monkeypatch.setattr(frames, "MOST_CONTENT", frame)
    session = request.getfixturevalue("pasted")
    live, before, written = snapshot(home), archived(), session.path.stat()
    assert erase(reprieve).stdout.count("Revoke") == 1
    assert traces(CORE, own, home) == []
    assert snapshot(home) == {p: c.replace(KEY.encode(), FILLER) for p, c in live.items()}
    assert archived() == {
        p: [c.replace(KEY.encode(), FILLER) for c in v] for p, v in before.items()
    }
    assert session.path.stat().st_mtime == pytest.approx(written.st_mtime, abs=0.001, rel=0)
    assert reprieve.json("verify")["damaged"] == []
    assert reprieve.json("archive")["files"] == 0
    assert reprieve.state() == "safe"
    assert reprieve.session(session.id)["title"] == f"Use {FILLER.decode()} now"
    session.say("It grows on")
    reprieve("archive")
    assert archived()[f"projects/{session.path.parent.name}/{session.path.name}"] == [
        session.path.read_bytes()
    ]


def test_neither_it_nor_a_plain_hash_is_kept_or_printed(pasted, reprieve, own):
    printed = [reprieve("erase", "--text", *how, stdin=KEY).output for how in ([], ["--json"])]
    assert CORE[:8] not in "".join([*printed, erase(reprieve).output])
    for name in ("md5", "sha1", "sha256", "sha512", "blake2s"):
        digest = hashlib.new(name, KEY.encode())
        assert traces(digest.hexdigest()[:16], own) == traces(digest.digest()[:8], own) == []


def test_a_preview_changes_nothing(pasted, reprieve, home):
    before = snapshot(root()), snapshot(home)
    shown = reprieve.json("erase", "--text", stdin=KEY)
    assert not shown["erased"]
    assert shown["places"] == 5
    assert len(shown["changed_files"]) == 3
    assert [session["id"] for session in shown["changed_sessions"]] == [pasted.id]
    assert (snapshot(root()), snapshot(home)) == before


def test_it_is_never_taken_from_an_argument(pasted, reprieve):
    said = reprieve("erase", "--text", KEY, "--yes", status=2).output
    assert "standard input" in said
    assert CORE not in said


@pytest.mark.parametrize("saved", [f"{KEY}\n", f"\ufeff{KEY}\r\n", f"\n  {KEY} \n\n"])
def test_it_may_come_from_a_file_as_people_save_it(saved, pasted, reprieve, own):
    erase(reprieve, saved.encode())
    assert traces(CORE, own) == []


def test_text_that_is_nowhere_leaves_the_format_as_it_is(pasted, reprieve):
    assert "nowhere" in erase(reprieve, "sk-nothing-12345").stdout
    assert (root() / "FORMAT").read_text() == "reprieve-archive 1\n"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Use",
        "xxxxxxxxxxxx",
        "assistant",
        "parentUuid",
        '"role":"user"',
        "/projects/app",
        "claude-opus-4-5",
        "thanks a lot",
        "{id}",
        "{clock}",
        pytest.param("a1" * secret.LONGEST, id="long"),
        pytest.param(KEY.encode("utf-16"), id="utf-16"),
    ],
)
def test_text_that_would_wreck_transcripts_is_refused(text, pasted, reprieve, home):
    pasted.say("thanks a lot, " * 60)
    reprieve("archive")
    clock = json.loads((home / ".claude/history.jsonl").read_bytes().splitlines()[0])["timestamp"]
    before = snapshot(root()), snapshot(home)
    given = text.format(id=pasted.id, clock=clock) if isinstance(text, str) else text
    assert erase(reprieve, given, status=1 if isinstance(text, str) else 2).stderr
    assert (snapshot(root()), snapshot(home)) == before


def test_too_many_places_are_refused(pasted, reprieve, monkeypatch):
    monkeypatch.setattr(secret, "MOST_PLACES", 4)
    assert "over 4 places" in erase(reprieve, status=1).stderr


def go(text):
    escaped = {c: f"\\u{ord(c):04X}" for c in "<>&+="} | {"/": "\\/"}
    return "".join(escaped.get(c, c) for c in json.dumps(text))


def every_letter(text):
    return '"' + "".join(f"\\u{u}" for u in text.encode("utf-16-be").hex(" ", 2).split()) + '"'


ENCODERS = [json.dumps, lambda text: json.dumps(text, ensure_ascii=False), go]
AWKWARD = st.text('an"\\/\n\t<+ é😀', max_size=6)


@given(AWKWARD, AWKWARD, AWKWARD, st.lists(st.sampled_from(ENCODERS), max_size=2), st.data())
def test_every_spelling_is_found_and_leaves_valid_json(before, inside, after, nested, data):
    text = f"p4{inside}ssw0rd7"
    content = before + text + after
    for encode in (encoders := [*nested, data.draw(st.sampled_from([*ENCODERS, every_letter]))])[
        : None if encoders[-1] is not every_letter or not nested else -1
    ]:
        content = encode(content)
    found, written = Secret.given(text), content.encode()
    spans = found.search([written[:9], written[9:]], "a.txt")
    left = blanked(written, 0, spans).decode()
    assert blanked(written, 0, search([written], [found.fingerprint])).decode() == left
    while left.startswith('"') and left != before + "x" * (len(left) - len(before + after)) + after:
        left = json.loads(left)
    assert left == before + "x" * (len(left) - len(before + after)) + after


@pytest.mark.parametrize("text", ['pa"ss\\w0rd/é😀\\', "never-4-guess", "top\r\nsecret 42"])
def test_an_awkward_secret_leaves_every_record_whole(text, new_session, reprieve, own, home):
    session = ask(new_session(), f"It is {text} here").say(text, f"\n{text[1:]}")
    session.use("Bash", json.dumps({"said": text}), command=text)
    reprieve("archive")
    erase(reprieve, text)
    said = [
        json.loads(line)["message"]["content"] for line in session.path.read_bytes().splitlines()
    ]
    assert said[0].replace("x", "") == "It is  here"
    assert set(said[2]) == set(json.loads(said[-1][0]["content"])["said"]) == {"x"}
    assert reprieve.cat(session.id) == session.path.read_bytes()


def test_a_private_key_is_found_though_a_tool_numbered_its_lines(new_session, reprieve, own, home):
    body = [hashlib.sha256(bytes(n)).hexdigest() for n in range(3)]
    key = ["-----BEGIN PRIVATE KEY-----", *body, "-----END PRIVATE KEY-----"]
    new_session().use("Read", "".join(f"{n}\t{line}\n" for n, line in enumerate(key)))
    reprieve("archive")
    erase(reprieve, "\n".join(key))
    assert [line for line in body if traces(line, own, home)] == []


def test_a_memory_file_is_named_and_archived_with_filler_until_it_is_edited(pasted, reprieve, own):
    memory = put("CLAUDE.md", f"The key is {KEY}.".encode())
    reprieve("archive")
    assert f"Take it out of these yourself: {shown(memory)}" in erase(reprieve).stdout
    assert KEY in memory.read_text()
    forget("cache", "state")
    for turn in range(3):
        memory.write_text(f"Line {turn}. {memory.read_text()}")
        one_pass(background=True)
        assert traces(CORE, own) == []
    reprieve("archive")
    assert archived()["CLAUDE.md"][-1] == memory.read_bytes().replace(KEY.encode(), FILLER)
    assert reprieve.json("archive", "--deep")["files"] == 0
    assert reprieve.json("erase", "--text", stdin=KEY)["files_to_edit"]


def test_a_client_that_writes_it_again_does_not_bring_it_back(pasted, reprieve, own, home):
    remembered = pasted.path.read_bytes()
    erase(reprieve)
    pasted.path.write_bytes(remembered)
    ask(pasted, f"Again {KEY}")
    for command in ("list", "archive", "index"):
        reprieve(command)
    assert traces(CORE, own) == []
    assert reprieve.session(pasted.id)["versions"] == 1
    erase(reprieve)
    assert traces(CORE, home) == []


def test_titles_labels_held_states_and_backups_lose_it(pasted, reprieve, own):
    reprieve("title", pasted.id, "Older")
    reprieve("title", pasted.id, f"Key {CORE}")
    reprieve("label", pasted.id, CORE, "kept")
    reprieve("label", pasted.id, CORE, "--remove")
    put("settings.json", json.dumps({"env": {"KEY": CORE}}).encode())
    reprieve("retention", "--days", "400")
    for turn in range(2):
        pasted.path.write_bytes(pasted.path.read_bytes().replace(b"Later", b"Later%d" % turn))
        one_pass(background=True)
    assert traces(CORE, own / "backups")
    assert traces(CORE, own / "state/held")
    erase(reprieve, CORE)
    assert traces(CORE, own) == []
    now = reprieve.session(pasted.id)
    assert (now["title"], now["labels"]) == (f"Key {'x' * len(CORE)}", ["kept"])


def test_an_excluded_project_s_transcript_loses_it_too(new_session, reprieve, home):
    reprieve.configure('exclude = ["/projects/app"]')
    new_session().say(KEY)
    erase(reprieve)
    assert traces(CORE, home) == []


@pytest.mark.usefixtures("other_samples")
def test_a_transcript_that_its_client_compressed(reprieve, own, home):
    plain = max(home.glob(".codex/sessions/**/*.jsonl"))
    content = plain.read_bytes() + json.dumps({"type": "note", "payload": KEY}).encode() + b"\n"
    (packed := plain.with_suffix(".jsonl.zst")).write_bytes(original := zstandard.compress(content))
    plain.unlink()
    reprieve("archive")
    erase(reprieve)
    assert traces(CORE, own, home) == []
    (version,) = archived()[packed.relative_to(home / ".codex").as_posix()]
    assert version == packed.read_bytes()
    unpacked = zstandard.ZstdDecompressor().decompressobj().decompress(version)
    assert unpacked == content.replace(KEY.encode(), FILLER)
    assert reprieve.state() == "safe"
    packed.write_bytes(original)
    assert "erase --text” again" in reprieve("archive", status=1).stderr
    assert traces(CORE, own) == []


def test_damage_is_named_and_a_repair_does_not_bring_it_back(pasted, reprieve, own, home):
    side = stored("a.txt")
    flip(side, -1)
    assert "a.txt could not be searched" in erase(reprieve).stdout
    pasted.side_file("tool-results/a.txt", KEY.encode())
    reprieve("verify", "--repair")
    assert traces(CORE, own) == []
    assert reprieve.json("verify")["damaged"] == []


def test_a_second_secret_in_the_same_frames(pasted, reprieve, own):
    pasted.say(f"{KEY} and hunter2-hunter3").say("After")
    reprieve("archive")
    erase(reprieve)
    erase(reprieve, "hunter2-hunter3")
    assert traces(CORE, own) == traces("hunter2", own) == []
    assert reprieve.cat(pasted.id) == pasted.path.read_bytes()
    assert reprieve.json("verify")["damaged"] == []


def test_it_is_found_where_only_a_held_state_has_it(reprieve, own):
    for text in ("One text", "Another", f"A third, {KEY}"):
        put("CLAUDE.md", text.encode())
        one_pass(background=True)
    put("CLAUDE.md", b"Cleaned")
    assert traces(CORE, own / "state/held")
    erase(reprieve)
    reprieve("archive")
    assert traces(CORE, own) == []


def test_a_title_that_cut_it_short_loses_its_start(new_session, reprieve, own, home):
    session = new_session().say(f"Please deploy the site now with {KEY} thanks", "Yes")
    session.say("Keys look like sk-ant-api03-… there")
    reprieve("lean", session.id)
    reprieve("lean", session.id, "--to", "codex")
    erase(reprieve)
    assert traces(CORE[:5], own, home) == []
    assert b"sk-ant-api03-" in session.path.read_bytes()
