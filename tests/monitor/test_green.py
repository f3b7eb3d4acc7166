"""States in which health must not say safe."""

import shutil

import pytest

from reprieve.actions import verify
from reprieve.clients.transcripts import Transcripts
from reprieve.errors import ArchiveUnusableError
from reprieve.monitor.upkeep import upkeep
from reprieve.workspace import perform
from tests.archive.handling import flip, forget, month, own_folder, root, stored
from tests.support.damage import spoil


@pytest.fixture
def session(new_session, reprieve):
    """It is only in the archive."""
    made = new_session().say("Hello")
    made.whole = made.path.read_bytes()
    reprieve("archive")
    reprieve("list")
    made.path.unlink()
    return made


def empty_the_state():
    for file in own_folder("state").iterdir():
        if file.is_file():
            file.write_bytes(b"")


def garble_the_state():
    for file in own_folder("state").iterdir():
        if file.is_file():
            file.write_bytes(file.read_bytes().replace(b"zst", b"zzz").replace(b"rch", b"rcc"))


LOSSES = {
    "emptied": empty_the_state,
    "garbled": garble_the_state,
    "deleted": lambda: forget("state"),
}


@pytest.mark.parametrize("command", ["cat", "restore", "export", "lean", "keep"])
def test_damage_that_a_command_met_is_danger(command, session, reprieve):
    flip(stored(session.id), -9)
    assert reprieve.state() == "safe"
    reprieve.attempt(command, session.id)
    assert reprieve.state() == "danger"


@pytest.mark.parametrize("command", [("index",), ("search", "Hello")], ids=" ".join)
def test_damage_that_indexing_met_is_danger(command, session, reprieve):
    flip(stored(session.id), -9)
    reprieve.attempt(*command)
    assert reprieve.state() == "danger"


@pytest.mark.parametrize("loss", LOSSES)
def test_losing_the_state_does_not_clear_damage(loss, session, reprieve):
    flip(stored(session.id), -9)
    reprieve("verify", status=1)
    LOSSES[loss]()
    reprieve("archive")
    assert reprieve.state() != "safe"
    reprieve("run", "upkeep", status=1)
    assert reprieve.state() == "danger"


@pytest.mark.parametrize("loss", LOSSES)
def test_a_sound_archive_is_safe_again_once_it_is_checked(loss, session, reprieve):
    LOSSES[loss]()
    reprieve("archive")
    assert "needs a check" in reprieve.reasons()
    reprieve("run", "upkeep")
    assert reprieve.state() == "safe"


@pytest.mark.parametrize("loss", LOSSES)
def test_losing_the_state_begins_no_second_archive(loss, session, reprieve, tmp_path):
    root().rename(tmp_path / "away")
    LOSSES[loss]()
    assert "missing" in reprieve("archive", status=1).stderr
    assert reprieve.state() == "danger"


@pytest.mark.parametrize("forgotten", [(), ("state", "cache")], ids=["alone", "with the state"])
@pytest.mark.parametrize("is_deleted", [False, True], ids=["emptied", "deleted"])
def test_losing_the_settings_does_not_undo_a_move(
    is_deleted, forgotten, session, new_session, reprieve, tmp_path
):
    reprieve("move", tmp_path)
    later = new_session().say("After the move")
    reprieve("archive")
    later.path.unlink()
    reprieve.configure("")
    if is_deleted:
        own_folder("settings.toml").unlink()
    forget(*forgotten)
    reprieve("archive")
    assert reprieve.session(later.id)["archived"]
    assert "no longer says where the archive is" in reprieve.reasons()
    reprieve("move", tmp_path)
    reprieve("verify")
    assert reprieve.state() == "safe"


def test_emptied_settings_do_not_drop_a_mirror_in_silence(session, reprieve, tmp_path):
    reprieve("mirror", "add", "usb", tmp_path / "drive", "--no-encrypt")
    reprieve("archive")
    reprieve.configure("")
    reprieve("archive")
    assert "no mirror is synced" in reprieve.reasons()


@pytest.fixture
def broken(new_session, reprieve):
    """Claude Code would resume it without its first messages."""
    made = spoil(new_session().say("One").say("Two").say("Three"), 2, "missing")
    reprieve("archive")
    return made


def test_a_recent_session_that_would_resume_short_needs_attention(broken, reprieve):
    assert reprieve.state() == "attention"
    assert "would resume with messages missing" in reprieve.reasons()


def test_that_warning_ends_after_a_week(broken, reprieve, clock):
    clock.move(days=7)
    reprieve("archive")
    assert reprieve.state() == "safe"


def test_that_warning_can_be_dismissed_until_more_goes_missing(broken, reprieve):
    reprieve("dismiss", broken.id)
    assert reprieve.state() == "safe"
    broken.leaf = "00000000-0000-4000-8000-000000000000"
    broken.say("Four")
    reprieve("archive")
    assert "would resume with messages missing" in reprieve.reasons()


def test_a_file_that_its_reader_fails_on_is_named(new_session, reprieve, monkeypatch):
    def fail(*arguments):
        raise KeyError

    monkeypatch.setattr(Transcripts, "summarise", fail)
    session = new_session().say("Hello")
    reprieve("archive")
    assert reprieve.state() == "attention"
    assert session.path.name in reprieve.reasons()


@pytest.mark.parametrize("harm", ["missing", "damaged"])
def test_nothing_is_called_safe_in_an_archive_that_lacks_it(harm, new_session, reprieve):
    new_session().say("Old").aged(25)
    reprieve("archive")
    assert "safe in the archive" in reprieve.reasons()
    if harm == "missing":
        shutil.rmtree(root())
    else:
        flip(stored(), -9)
        reprieve("verify", status=1)
    assert "safe in the archive" not in reprieve.reasons()


@pytest.mark.parametrize("harm", ["missing", "damaged"])
def test_lost_messages_are_not_promised_from_an_archive_that_lacks_them(
    harm, new_session, reprieve
):
    session = new_session().say("One")
    shorter = session.path.read_bytes()
    session.say("Two")
    reprieve("archive")
    session.path.write_bytes(shorter)
    reprieve("archive")
    assert "still has" in reprieve.reasons()
    if harm == "missing":
        shutil.rmtree(root())
    else:
        flip(stored(), -9)
        reprieve("verify", status=1)
    assert "still has" not in reprieve.reasons()


def test_damage_that_a_repair_met_before_it_failed_is_danger(session, reprieve, monkeypatch):
    def fail(*arguments):
        raise ArchiveUnusableError("The disk is full.")

    flip(stored(session.id), -9)
    monkeypatch.setattr(verify, "repair_file", fail)
    reprieve("verify", "--repair", status=1)
    assert reprieve.state() == "danger"


@pytest.mark.parametrize("action", [verify.verify, upkeep], ids=["verify", "daily check"])
@pytest.mark.parametrize("place", [stored, month], ids=["stored file", "ledger"])
def test_damage_that_a_check_met_before_it_was_stopped_is_danger(
    place, action, session, new_session, reprieve, monkeypatch
):
    def stop(doing, done, total):
        raise KeyboardInterrupt

    monkeypatch.setattr("reprieve.monitor.upkeep.CYCLE", 1)
    harmed = place()
    new_session().say("Later")
    reprieve("archive")
    flip(harmed, 20)
    with pytest.raises(KeyboardInterrupt):
        perform(action, stop)
    assert reprieve.state() == "danger"
