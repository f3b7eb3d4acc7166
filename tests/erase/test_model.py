"""Three computers capture, erase, sync and repair in any order. Only what was erased is gone."""

import itertools
import random
import re
import uuid
from collections import defaultdict

import pytest

from reprieve.archive import frames
from reprieve.mirrors.folder import Folder
from reprieve.workspace import perform
from tests.archive import plain_reader
from tests.archive.faults import Disk
from tests.archive.handling import flip
from tests.erase.prompts import ask
from tests.support.traces import traces


class Model:
    def __init__(self, machine, folder, key, patch, seed):
        self.random, self._patch, self._key = random.Random(seed), patch, key
        self.machines = [machine(skew=seconds) for seconds in (0, -86400, 3600)]
        self.mirrors = [folder / "x", folder / "y"]
        for each in self.machines:
            each("mirror", "add", "x", self.mirrors[0], "--key-file", key)
            each("mirror", "add", "y", self.mirrors[1], "--no-encrypt")
        self.files, self.contents, self.prompts = {}, defaultdict(list), defaultdict(set)
        self.secrets = [f"sk-{self.random.randbytes(9).hex()}-{n}" for n in range(3)]
        self.erased_sessions, self.erased_secrets = set(), set()
        self._numbers = itertools.count()

    def step(self):
        machine = self.random.choice(self.machines)
        ids = sorted(session["id"] for session in machine.json("list"))
        moves = [self.talk] * 4 + [self.sync] * 4 + [self.accept, self.cut_off]
        moves += [self.title, self.erase_session, self.erase_text, self.damage] if ids else []
        self.random.choice(moves)(machine, self.random.choice(ids or [None]))

    def word(self, id):
        """A text that only this session has, and perhaps a secret."""
        secret = self.random.choice([*self.secrets, "", ""])
        return f"{mark(id)}{next(self._numbers)}. {secret}"

    def talk(self, machine, id):
        """Begin a session, or go on with one, which may have to be restored first."""
        is_new = not id or self.random.random() < 0.4
        id = str(uuid.UUID(int=self.random.getrandbits(128))) if is_new else id
        session = self.files.setdefault((machine, id), machine.session_in(id=id))
        if not (is_new or session.path.exists()):
            session.append(machine.cat(id))
        ask(session, prompt := self.word(id))
        machine("archive")
        self.contents[id].append(session.path.read_bytes())
        self.prompts[id].add(prompt.partition(" ")[0])

    def title(self, machine, id):
        machine("title", id, self.word(id))

    def sync(self, machine, _, *options):
        machine.attempt("mirror", "sync", self.random.choice("xy"), *options)

    def accept(self, machine, _):
        self.sync(machine, _, "--accept-erasures")

    def erase_session(self, machine, id):
        if self._erase(machine, id):
            self.erased_sessions.add(id)
            assert traces(mark(id), machine.root) == []

    def erase_text(self, machine, _):
        secret = self.random.choice(self.secrets)
        if self._erase(machine, "--text", stdin=secret):
            self.erased_secrets.add(secret)
            assert traces(secret, machine.root) == []

    def _erase(self, machine, *arguments, **options):
        """Perhaps it is killed. Returns whether it came about."""

        def erasures():
            entries = plain_reader.entries(machine.archive)
            return sum(entry["kind"] == "answer" for entry in entries)

        before = erasures()
        with Disk(machine.root, "death", self.random.randrange(150)).in_use():
            machine("erase", *arguments, "--yes", **options)
        machine("archive")
        assert listed(afresh=False) == listed(afresh=True)
        return erasures() > before

    def damage(self, machine, _):
        """Only once the mirrors have everything, so that a repair can always succeed."""
        if machine.attempt("mirror", "sync", "--accept-erasures").exit_code:
            return
        if stored := sorted(machine.archive.glob("*/files/**/*.zst"), key=lambda p: p.name):
            flip(self.random.choice(stored), -1)
            assert machine.json("verify", "--repair", status=None)["damaged"] == []

    def cut_off(self, machine, _):
        """The drive goes after a few changes."""
        left = iter(range(self.random.randrange(5)))

        def failing(real):
            def call(*arguments):
                if next(left, None) is None:
                    raise OSError(5, "The drive was pulled out")
                return real(*arguments)

            return call

        with self._patch.context() as patch:
            for name in ("add", "remove"):
                patch.setattr(Folder, name, failing(getattr(Folder, name)))
            self.sync(machine, None)

    def without_secrets(self, content):
        for secret in self.erased_secrets:
            content = content.replace(secret.encode(), b"x" * len(secret))
        return content


def listed(*, afresh):
    """What the catalog says that the archive holds."""

    def read(workspace):
        (index := workspace.ledger_index).catch_up(afresh=afresh)
        entries = {m: list(workspace.entries.between(m, 1, n)) for m, n in index.reached().items()}
        stored = {v: (index.frames(v), index.stages(v)) for v in index.versions()}
        return entries, stored, index.marks()

    return perform(read)


def mark(id):
    return f"said{id[:8]}n"


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1, 2, 19])
def test_all_else_reads_back_exact_and_what_was_erased_is_nowhere(
    seed, machine, tmp_path, key, monkeypatch
):
    monkeypatch.setattr(frames, "MOST_CONTENT", [frames.MOST_CONTENT, 333][seed % 2])
    model = Model(machine, tmp_path, key, monkeypatch, seed)
    for _ in range(50):
        model.step()
    for each in model.machines * 3:
        each.attempt("mirror", "sync", "--accept-erasures")
    machines = [*model.machines, machine(model.mirrors[0])]
    for each in reversed(machines):
        assert each.json("mirror", "sync")[0]["erasures_waiting"] == 0
        assert each.json("verify")["damaged"] == []
        assert all(mirror["cleaned"] for mirror in each.json("mirror", "list"))
        each("index")

    everywhere = [*model.mirrors, *(each.archive.parent for each in machines)]
    gone = [*model.erased_secrets, *map(mark, model.erased_sessions)]
    assert gone
    assert [found for text in gone for found in traces(text, *everywhere, key=key)] == []
    kept = model.contents.keys() - model.erased_sessions
    for each in machines:
        assert {session["id"] for session in each.json("list")} == kept
        for id in kept:
            versions = each.versions(id)
            for once in map(model.without_secrets, model.contents[id]):
                assert any(version.startswith(once) for version in versions)
        history = b"".join(plain_reader.versions(each.archive)["history.jsonl"]).decode()
        typed = {prompt for id in kept for prompt in model.prompts[id]}
        assert set(re.findall(r"said\w+\.", history)) == typed
