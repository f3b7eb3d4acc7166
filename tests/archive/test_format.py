"""Format 1 is permanent: what the manual says of it, and an archive that its first release made."""

import codecs
import os
import re
import subprocess
import tarfile
from importlib.resources import files
from pathlib import Path

import pytest

from reprieve.archive import frames
from reprieve.sessions.session import MarkName
from reprieve.system import host
from tests.archive import plain_reader
from tests.archive.handling import (
    add_entry,
    archived,
    entries,
    flip,
    forget,
    grow,
    month,
    noise,
    one_pass,
    put,
    root,
    snapshot,
    stored,
)
from tests.support.needs import need_programs, not_on_windows

FROZEN = Path(__file__).parents[1] / "data/format-1.tar.xz"
FROZEN_ID = "0f0f0f0f-1111-4222-8333-444444444444"


def manual(page):
    return files("reprieve_resources").joinpath(f"manual/{page}.md").read_text("utf-8")


@pytest.fixture
def frozen(tmp_path):
    """Unpacks the archive into place. Returns what it was made from: a folder for each path."""
    with tarfile.open(FROZEN) as bundle:
        bundle.extractall(tmp_path, filter="data")
    (tmp_path / "archive").rename(root())
    return tmp_path / "contents"


def test_the_frozen_archive_opens_whole(frozen, reprieve):
    wanted = {
        (folder / "path").read_text("utf-8"): [p.read_bytes() for p in sorted(folder.glob("v*"))]
        for folder in frozen.iterdir()
    }
    before = snapshot(root())
    assert archived() == wanted
    assert reprieve.json("verify")["files"] == sum(map(len, wanted.values())) == 7
    session = reprieve.session(FROZEN_ID)
    assert session["title"] == "Pruning the pear tree"
    assert session["labels"] == ["garden"]
    transcripts = wanted[f"projects/-projects-garden/{FROZEN_ID}.jsonl"]
    assert [reprieve.cat(FROZEN_ID, "--version", n) for n in (1, 2, 3)] == transcripts
    assert snapshot(root()) == before


def test_the_frozen_archive_takes_more(frozen, reprieve):
    before = snapshot(root())
    put("CLAUDE.md", b"Be brief.")
    reprieve("archive")
    after = snapshot(root())
    assert all(after[name].startswith(content) for name, content in before.items())
    assert b"Be brief." in archived()["CLAUDE.md"]
    reprieve("verify")


def test_a_reader_written_from_the_manual_reads_it_all(reprieve, new_session):
    session = new_session().say("Hello")
    odd = "plans/'é' \u2028.md" if os.name == "nt" else 'plans/"quoted" \\ \x01 \n é.md'
    large = noise(2**16) * 70
    put("plans/empty.md", b"")
    put("plans/once-empty.md", b"")
    put(odd, large)
    one_pass()
    grow("plans/once-empty.md", b"later")
    put(odd, b"rewritten")
    reprieve("title", session.id, "First")
    reprieve("title", session.id, "Second")
    one_pass()
    assert archived() == {
        f"projects/-projects-app/{session.id}.jsonl": [session.path.read_bytes()],
        "plans/empty.md": [b""],
        "plans/once-empty.md": [b"later"],
        odd: [large, b"rewritten"],
    }
    assert plain_reader.marks(root()) == {("claude", session.id, "title"): "Second"}
    assert {list(entry)[:3] == ["n", "time", "kind"] for entry in entries()} == {True}


def test_the_manual_names_every_field_and_mark(frozen):
    used = {name for entry in entries() for name in (*entry, entry["kind"])}
    assert {"link", "adopted", "mended", "loss", "flaw", "mark"} <= used
    invented = {"later", "field"}  # As a later release might write them.
    assert (used - invented - {"sum"}) | set(MarkName) <= set(
        re.findall(r"`(\w+)`", manual("format"))
    )


def test_an_entry_says_when_and_from_where():
    file = put("CLAUDE.md", b"text")
    os.utime(file, ns=(5, 1_700_000_000_123_456_789))
    one_pass()
    (entry,) = entries()
    assert entry["root"] == str(file.parent)
    assert entry["size"] == 4
    assert entry["mtime_ns"] == file.stat().st_mtime_ns


@not_on_windows("the guide is for a POSIX shell")
@pytest.mark.parametrize("guide", ["README.txt", "recovery"])
def test_zstd_alone_gives_a_file_back_as_the_guide_says(guide, home, new_session):
    need_programs("zstd", "sh")
    session = new_session().say("One")
    one_pass()
    session.say('A "version":7 of it').append(noise(5 * 2**20))
    one_pass()
    text = (root() / guide).read_text() if guide == "README.txt" else manual(guide)
    find, unpack, origin = re.findall(r"^ *((?:find|zstd|head) [.-].*)$", text, re.MULTILINE)

    def run(command, file=""):
        command = command.replace("SESSION-ID", session.id).replace("FILE.zst", file)
        done = subprocess.run(command, shell=True, cwd=root(), check=True, capture_output=True)
        return done.stdout.decode().strip()

    run(unpack, file := run(find))
    assert (home / f"{session.id}.jsonl").read_bytes() == session.path.read_bytes()
    path = f"projects/-projects-app/{session.id}.jsonl"
    assert run(origin, file) == f'"root":"{session.config}","path":"{path}","version":1'


def test_zstd_gives_what_comes_before_damage():
    need_programs("zstd")
    for piece in (b"sound", noise(1000)):
        grow("CLAUDE.md", piece)
        one_pass()
    flip(stored(), -500)
    done = subprocess.run(["zstd", "-dc", stored()], capture_output=True)
    assert done.returncode
    assert done.stdout.startswith(b"sound")


@pytest.mark.parametrize("declared", ["reprieve-archive 3\n", "reprieve-archive 3\nmore\n"])
@pytest.mark.parametrize(
    "command", [["archive"], ["archive", "--start-new"], ["verify", "--repair"]]
)
def test_a_newer_format_is_refused_and_nothing_written(declared, command, reprieve):
    put("CLAUDE.md", b"one")
    one_pass()
    (root() / "FORMAT").write_text(declared)
    grow("CLAUDE.md", b"two")
    before = snapshot(root())
    assert "Install a newer Reprieve" in reprieve(*command, status=1).stderr
    assert reprieve.json("status")["state"] == "danger"
    assert snapshot(root()) == before


def test_unknown_kinds_fields_and_files_are_kept(reprieve, new_session):
    session = new_session().say("One")
    one_pass()
    known = {k: v for k, v in entries()[0].items() if k not in ("n", "sum")}
    add_entry(kind="checkpoint", name={"nested": [1]})
    add_entry(**known, colour="blue")
    add_entry(kind="mark", client="claude", session=session.id, name="star", value=3, by="me")
    (root() / "NOTES").write_text("mine")
    before = month().read_bytes()
    session.say("Two")
    one_pass()
    assert month().read_bytes().startswith(before)
    assert [entry["n"] for entry in entries()] == [1, 2, 3, 4, 5]
    assert reprieve.cat(session.id) == session.path.read_bytes()
    reprieve("verify")


@pytest.mark.parametrize(
    "wrong",
    [
        {"time": "yesterday"},
        {"n": 2**63},
        {"version": 2**63},
        {"offset": -1},
        {"length": "4"},
        {"file": "../../outside.zst"},
    ],
    ids=str,
)
def test_a_sealed_entry_that_makes_no_sense_costs_only_itself(wrong, reprieve, new_session):
    session = new_session().say("One")
    one_pass()
    add_entry(**{k: v for k, v in entries()[0].items() if k not in ("n", "sum")} | wrong)
    forget("cache")
    session.say("Two")
    reprieve("archive")
    assert reprieve.cat(session.id) == session.path.read_bytes()


@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text,
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: text.replace(b"\n", b"\n\n"),
        lambda text: codecs.BOM_UTF8 + text.replace(b"\n", b"\r\n").rstrip(),
    ],
    ids=["BOM", "CRLF", "blank lines", "Notepad"],
)
def test_text_files_as_an_editor_saves_them(save, reprieve, new_session):
    first, second = new_session().say("One"), new_session().say("Two")
    one_pass()
    for path in (month(), root() / "FORMAT", root() / "ARRIVALS", *root().glob("*/HOST")):
        path.write_bytes(save(path.read_bytes()))
    reprieve("verify")
    first.say("More")
    assert one_pass().files == 1
    assert [entry["n"] for entry in entries()] == [1, 2, 3]
    assert reprieve.session(first.id)["versions"] == 1
    assert reprieve.cat(second.id) == second.path.read_bytes()
    reprieve("verify")


def test_a_home_cloned_to_another_host_writes_as_a_new_machine(reprieve, new_session, monkeypatch):
    grown, same = new_session().say("One"), new_session().say("Two")
    one_pass()
    original, first = month().parents[1], grown.path.read_bytes()
    before = snapshot(original)
    monkeypatch.setattr(host, "fingerprints", lambda: ["another host"])
    grown.say("More")
    assert one_pass().files == 1
    assert snapshot(original) == before
    assert len(list(root().glob("*/HOST"))) == 2
    assert reprieve.cat(grown.id, "--version", 1) == first
    assert reprieve.cat(grown.id, "--version", 2) == grown.path.read_bytes()
    assert reprieve.session(same.id)["versions"] == 1
    reprieve("verify")


@pytest.mark.parametrize("content", [b"", b"a", bytes(300_000), noise(300_000)], ids=len)
def test_a_frame_is_valid_only_when_it_is_whole(content):
    packed = frames.pack(content)
    assert frames.unpack(packed) == content
    assert frames.unpacks_to(packed, content)
    assert not frames.unpacks_to(packed, content + b"a")
    assert not frames.unpacks_to(packed[:-1] + bytes([packed[-1] ^ 1]), content)
    assert {frames.unpack(packed[:-cut]) for cut in range(1, 13)} == {None}
