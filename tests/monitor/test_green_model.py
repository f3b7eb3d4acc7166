"""Whatever has happened, either health is not safe, or every listed session reads back exact."""

import contextlib
import tempfile
import uuid
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule

from reprieve.system.folders import find_folders
from reprieve.workspace import state_file
from tests.archive.faults import Disk
from tests.archive.handling import flip, forget
from tests.support.commands import Reprieve
from tests.support.isolation import isolate
from tests.support.sessions import FakeSession

IDS = [str(uuid.UUID(int=number << 124)) for number in (1, 2)]
COMMANDS = [
    "archive",
    "archive --deep",
    "verify",
    "verify --repair",
    "run upkeep",
    "restore {id}",
    "title {id} Mine",
    "mirror sync",
    "move {new}",
]
ids, commands = st.sampled_from(IDS), st.sampled_from(COMMANDS)
HARMS = {
    "flip": lambda file: flip(file, -9),
    "cut": lambda file: file.write_bytes(file.read_bytes()[:-9]),
    "empty": lambda file: file.write_bytes(b""),
    "delete": Path.unlink,
}


class Green(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack = contextlib.ExitStack()
        patch = self.stack.enter_context(pytest.MonkeyPatch.context())
        self.folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory())).resolve()
        config = isolate(patch, self.folder) / ".claude"
        self.reprieve, self.moves = Reprieve(), 0
        self.sessions = {id: FakeSession(config, id=id).say("Hello") for id in IDS}
        self.whole = {id: session.path.read_bytes() for id, session in self.sessions.items()}
        self.reprieve("mirror", "add", "usb", self.folder / "drive", "--no-encrypt")
        self.reprieve("archive")

    def teardown(self):
        self.stack.close()

    def run(self, command, id):
        self.moves += 1
        place = {"id": id, "new": self.folder / f"moved{self.moves}"}
        self.reprieve.attempt(*(word.format(**place) for word in command.split()))

    def check(self):
        """A pass comes first, since the tray would make one and it clears most warnings."""
        self.reprieve.attempt("archive")
        if self.reprieve.state() == "safe":
            assert {session["id"] for session in self.reprieve.json("list")} == set(IDS)
            for id in IDS:
                assert self.reprieve.cat(id) == self.whole[id]

    @rule(id=ids)
    def talk(self, id):
        if (session := self.sessions[id]).path.exists():
            self.whole[id] = session.say("More").path.read_bytes()
            self.check()

    @rule(id=ids)
    def expire(self, id):
        self.sessions[id].path.unlink(missing_ok=True)
        self.check()

    @rule(command=commands, id=ids)
    def command(self, command, id):
        self.run(command, id)
        self.check()

    @rule(command=commands, id=ids, at=st.integers(0, 40))
    def kill(self, command, id, at):
        with Disk(self.folder, "torn death", at).in_use():
            self.run(command, id)
        state_file._unwritten.clear()
        self.check()

    @rule(id=ids, harm=st.sampled_from(list(HARMS)), reader=st.sampled_from(["cat", "verify"]))
    def damage(self, id, harm, reader):
        archive = Path(self.reprieve.json("status")["archive"])
        if files := sorted(
            f for f in archive.glob(f"*/files/**/{id}*.zst") if f.stat().st_size > 9
        ):
            HARMS[harm](files[-1])
            self.run("cat {id}" if reader == "cat" else "verify", id)
            self.check()

    @rule(harm=st.sampled_from(["empty", "delete"]), data=st.data())
    def lose_a_file(self, harm, data):
        folders = find_folders()
        files = sorted(
            f for f in [*folders.data.glob("*"), *folders.state.glob("*")] if f.is_file()
        )
        HARMS[harm](data.draw(st.sampled_from(files)))
        self.check()

    @rule(folder=st.sampled_from(["state", "cache"]))
    def lose_a_folder(self, folder):
        forget(folder)
        self.check()

    @rule()
    def unplug_for_a_pass(self):
        archive = Path(self.reprieve.json("status")["archive"])
        away = archive.rename(self.folder / "away")
        self.check()
        assert not archive.exists(), "A second archive was begun"
        away.rename(archive)


TestGreen = Green.TestCase
TestGreen.settings = settings(max_examples=20, stateful_step_count=12)


# Chance alone seldom strings the following steps together.


@pytest.fixture
def green():
    machine = Green()
    yield machine
    machine.teardown()


@pytest.mark.parametrize("reader", ["cat", "verify"])
def test_the_state_is_lost_after_damage(reader, green):
    green.command("mirror sync", IDS[0])
    green.expire(IDS[0])
    green.damage(IDS[0], "flip", reader)
    green.lose_a_folder("state")
    green.command("mirror sync", IDS[0])  # Until then, the mirror alone keeps health from safe.


@pytest.mark.parametrize("harm", ["empty", "delete"])
def test_the_settings_are_lost_after_a_move(harm, green):
    green.command("move {new}", IDS[0])
    green.talk(IDS[0])
    green.expire(IDS[0])
    HARMS[harm](find_folders().settings)
    green.command("verify", IDS[0])
