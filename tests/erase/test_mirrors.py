"""An erase reaches the mirrors, and other computers only when their users accept it."""

import shutil

import pytest

from reprieve.actions.sync.fetch import Fetch
from reprieve.archive import ledger
from reprieve.catalog.erasures import Answer
from reprieve.mirrors.bundles import Bundle, Packer
from reprieve.mirrors.folder import Folder
from reprieve.mirrors.git import BRANCH, Repository
from tests.archive import plain_reader
from tests.archive.handling import flip, put, snapshot
from tests.erase.prompts import ask
from tests.mirrors.machines import git
from tests.support.traces import KEY, git_objects, traces

CORE, PLAIN = KEY[13:], "--no-encrypt"
WAITS = "Another computer erased something"


@pytest.fixture(params=["session", "text"])
def erase(request):
    def run(machine, session):
        if request.param == "text":
            return machine.json("erase", "--text", "--yes", stdin=KEY)
        return machine.json("erase", session.id, "--yes")

    return run


def talk(machine):
    """A session that has the key, between two syncs' worth of another that has not."""
    kept = ask(machine.session_in(), "marmalade")
    machine.sync()
    gone = ask(machine.session_in(), f"Use {KEY}")
    machine.sync()
    ask(kept, "more")
    machine.sync()
    return gone, kept


def own(machine):
    return machine.archive.parent


def bundle_names(drive):
    return {path.name for path in drive.glob("*/*.tar*")}


def test_each_kind_of_mirror_is_cleaned_and_gives_back_the_rest(erase, machine, target, key):
    one = machine(*target)
    gone, kept = talk(one)
    assert erase(one, gone)["mirrors_to_clean"] == ["main"]
    assert "not taken out of it yet" in one("mirror", "list").stdout
    assert one.sync()["cleaned_bundles"] == 1
    assert one.json("mirror", "list")[0]["cleaned"]
    assert one.sync()["sent"] == 0
    new = machine(*target)
    new.sync()
    assert traces(CORE, own(one), own(new), key=key) == []
    assert new.cat(kept.id) == kept.path.read_bytes()
    assert plain_reader.versions(new.archive) == plain_reader.versions(one.archive)
    assert (new.state(), new.json("verify")["damaged"]) == ("safe", [])


def test_only_the_bundles_that_held_it_are_read_or_replaced(
    erase, machine, drive, key, monkeypatch
):
    gone, _ = talk(one := machine(drive))
    before, read, content = bundle_names(drive), [], Folder._content
    (held,) = traces(CORE, drive, key=key)
    erase(one, gone)
    monkeypatch.setattr(Folder, "_content", lambda f, path: read.append(path) or content(f, path))
    one.sync()
    assert traces(CORE, drive, key=key) == []
    assert before - bundle_names(drive) == {held.name}
    assert [path for path in read if ".tar" in path.name] == [held]


class TestGit:
    @pytest.fixture
    def erased(self, machine, remote):
        gone, _ = talk(one := machine(remote, "--git"))
        git("-C", remote, "branch", "theirs", f"{BRANCH}~3")
        one("erase", gone.id, "--yes")
        return one

    def reachable(self, remote, key):
        listed = git("-C", remote, "rev-list", "--objects", "--no-object-names", BRANCH)
        return b"".join(git_objects(remote, key, ids=listed.encode()))

    def test_its_own_branch_alone_is_rewritten(self, erased, remote, key, monkeypatch):
        theirs = git("-C", remote, "rev-parse", "theirs")
        assert CORE.encode() in self.reachable(remote, key)
        erased.sync()
        assert CORE.encode() not in self.reachable(remote, key)
        assert git("-C", remote, "rev-parse", "theirs") == theirs
        git("-C", remote, "fsck")

    def test_no_bundle_is_fetched_to_be_pushed_again(self, erased, monkeypatch):
        absent, shed, forget = [], Repository._shed, Repository.forget_history

        def watched(repository):
            shed(repository, 0)
            absent.append(repository._absent())
            monkeypatch.setattr(Repository, "_shed", lambda *_, **__: None)
            forget(repository)
            absent.append(repository._absent())

        monkeypatch.setattr(Repository, "forget_history", watched)
        erased.sync()
        assert absent[0] == absent[1] != set()

    def test_what_another_computer_pushes_meanwhile_stays(
        self, erased, machine, remote, key, monkeypatch
    ):
        other, forget = machine(remote, "--git"), Repository.forget_history
        said = other.session_in().say("Meanwhile")

        def overtaken(repository):
            other.sync()
            erased.enter()
            forget(repository)

        monkeypatch.setattr(Repository, "forget_history", overtaken)
        erased.sync()
        assert git("-C", remote, "rev-list", "--count", BRANCH).strip() == "1"
        erased.sync()
        assert erased.cat(said.id) == said.path.read_bytes()
        assert not other.sync()["problems"]

    def test_a_host_that_refuses_is_listed_until_it_allows_it(self, erased, remote, key):
        git("-C", remote, "config", "receive.denyNonFastForwards", "true")
        assert "must allow force pushes" in erased.sync(status=1)["problems"][0]
        assert not erased.json("mirror", "list")[0]["cleaned"]
        git("-C", remote, "config", "receive.denyNonFastForwards", "false")
        erased.sync()
        assert CORE.encode() not in self.reachable(remote, key)


def test_a_mirror_that_is_away_brings_nothing_back_and_is_cleaned_later(erase, machine, drive, key):
    gone, _ = talk(one := machine(drive))
    drive.rename(away := drive.with_name("away"))
    erase(one, gone)
    one.sync(status=1)
    assert not one.json("mirror", "list")[0]["cleaned"]
    away.rename(drive)
    for name in ("state", "cache"):
        shutil.rmtree(own(one) / name)
    one("verify", "--repair")
    assert traces(CORE, drive, own(one), key=key) == []
    assert len(one.json("computer", "list")[0]["machines"]) == 1


def test_old_bundles_that_a_sync_service_puts_back_are_cleaned_again(erase, machine, drive, key):
    gone, _ = talk(one := machine(drive))
    shutil.copytree(drive, backup := drive.with_name("backup"))
    erase(one, gone)
    one.sync()
    shutil.copytree(backup, drive, dirs_exist_ok=True)
    one.sync()
    assert traces(CORE, drive, own(one), key=key) == []
    assert (drive / "FORMAT").read_text() == "reprieve-mirror 3\n"


def test_a_damaged_bundle_that_held_it_is_removed(erase, machine, drive):
    gone, kept = talk(one := machine(drive, PLAIN))
    flip(*traces(CORE, drive), -1)
    erase(one, gone)
    one.sync()
    assert traces(CORE, drive) == []
    assert (new := machine(drive, PLAIN)).sync()["problems"] == []
    assert new.cat(kept.id) == kept.path.read_bytes()


def test_without_its_key_a_mirror_is_not_called_clean(erase, machine, drive, key):
    gone, _ = talk(one := machine(drive))
    erase(one, gone)
    key.unlink()
    assert "still in it" in " ".join(one.sync(status=1)["problems"])
    assert not one.json("mirror", "list")[0]["cleaned"]


def test_a_mirror_that_leaves_projects_out_hears_of_it(erase, machine, drive):
    gone, _ = talk(one := machine(drive, PLAIN, "--leave-out", "/projects/other"))
    (other := machine(drive, PLAIN)).sync()
    erase(one, gone)
    one.sync()
    assert other.sync()["erasures_waiting"] == 1
    assert traces(CORE, drive) == []


def test_lost_ledger_lines_come_back_from_an_old_mirror_and_go_again(erase, machine, drive):
    gone, _ = talk(one := machine(drive, PLAIN))
    erase(one, gone)
    (month,) = one.archive.glob("*/ledger/*")
    lines = month.read_bytes().splitlines(keepends=True)
    month.write_bytes(b"".join(line for line in lines if b'"erased"' not in line))
    one("verify", "--repair")
    assert traces(CORE, drive, own(one)) == []
    assert one.json("verify")["damaged"] == []


def test_a_mirror_that_is_not_cleaned_yet_repairs_a_file_but_not_its_secret(machine, drive):
    gone, _ = talk(one := machine(drive, PLAIN))
    one("erase", "--text", "--yes", stdin=KEY)
    content = gone.path.read_bytes()
    for path in (gone.path, *one.archive.glob(f"**/{gone.id}*")):
        path.unlink()
    one("verify", "--repair")
    assert one.cat(gone.id) == content
    assert traces(CORE, drive, own(one)) == []


class TestAnotherComputer:
    @pytest.fixture
    def both(self, erase, machine, drive):
        """The first has erased and synced. The second has the session in its own client too."""
        one, other = machine(drive, PLAIN), machine(drive, PLAIN)
        gone, _ = talk(one)
        other.sync()
        theirs = other.session_in(id=gone.id).append(other.cat(gone.id))
        theirs.leaf = gone.leaf
        ask(theirs, f"Again {KEY}")
        erase(one, gone)
        one.sync()
        return one, other, theirs

    def test_it_waits_shows_what_would_go_and_sends_none_of_it(
        self, both, machine, drive, tmp_path
    ):
        one, other, theirs = both
        new = other.session_in().say("Unrelated")
        other("archive")
        before = plain_reader.versions(other.archive), snapshot(other.home)
        other("mirror", "add", "second", tmp_path / "second", PLAIN)
        assert theirs.id in other("mirror", "sync").stderr
        assert WAITS in other.reasons()
        (waiting,) = other.json("erase", "--waiting")
        assert [s["id"] for s in waiting["sessions"] + waiting["changed_sessions"]] == [theirs.id]
        assert any("had not seen" in note for note in waiting["notes"]) == bool(waiting["sessions"])
        assert snapshot(other.home) == before[1]
        now = plain_reader.versions(other.archive)
        assert all(now[path] == contents for path, contents in before[0].items())
        assert (other.archive / "FORMAT").read_text() == "reprieve-archive 1\n"
        assert traces(CORE, drive, tmp_path / "second") == []
        one.sync()
        assert one.cat(new.id) == new.path.read_bytes()
        assert len(other.json("computer", "list")[0]["machines"]) == 1

    def test_accepting_erases_it_there_too(self, both, drive):
        one, other, _ = both
        other("mirror", "sync", "--accept-erasures")
        one.sync()
        assert traces(CORE, one.root, other.root, drive) == []
        for each in (one, other):
            assert (each.state(), each.json("verify")["damaged"]) == ("safe", [])

    def test_declining_keeps_it_there_and_nowhere_else(self, both, drive):
        one, other, theirs = both
        other("mirror", "sync", "--decline-erasures")
        ask(theirs, f"Once more {KEY}")
        other("mirror", "sync", "--accept-erasures", "--check")
        one.sync()
        assert other.cat(theirs.id) == theirs.path.read_bytes()
        assert "erased is not sent" in other("mirror", "list").stdout
        assert (other.state(), one.state()) == ("safe", "safe")
        assert traces(CORE, one.root, drive) == []

    def test_it_still_waits_when_the_state_is_lost(self, both):
        other = both[1]
        other.sync()
        shutil.rmtree(own(other) / "state")
        assert other.sync()["erasures_waiting"] == 1

    def test_a_mirror_cannot_accept_in_its_name(self, both, drive):
        _, other, theirs = both
        other.sync()
        entries = plain_reader.entries(other.archive)
        (erase,) = (entry for entry in entries if entry["kind"] == "erase")
        (name,) = (path.parent.name for path in other.archive.glob("*/HOST"))
        number = ledger.last_number(other.archive / name / "ledger") + 1
        packer = Packer()
        forged = {"n": number, "time": erase["time"], **Answer(erase["sum"]).entry}
        packer.add(plain_reader.with_checksum(forged))
        content = packer.close()
        Folder(drive).add(Bundle.of(name, number, number, content, encrypted=False).name, content)
        assert other.sync()["erasures_waiting"] == 1
        other("archive")
        assert KEY.encode() in other.cat(theirs.id) == theirs.path.read_bytes()


def test_what_another_computer_sent_before_it_knew_is_erased_on_arrival(erase, machine, drive):
    one, other = machine(drive, PLAIN), machine(drive, PLAIN)
    gone, _ = talk(one)
    other.sync()
    ask(other.session_in(id=gone.id).append(other.cat(gone.id)), f"Again {KEY}")
    other("archive")
    other("title", gone.id, KEY)
    erase(one, gone)
    other.sync()
    one.sync()
    assert traces(CORE, one.root, drive) == []
    assert one.state() == "safe"


def test_what_its_own_computer_added_before_it_knew_leaves_the_mirror_too(machine, drive):
    one, other = machine(drive, PLAIN), machine(drive, PLAIN)
    session = other.session_in().say("Hello")
    other.sync()
    one.sync()
    one("erase", session.id, "--yes")
    session.say(KEY)
    other.sync()
    one.sync()
    assert traces(CORE, one.root, drive) == []


def test_what_waited_is_sent_whole_once_the_session_is_allowed_again(machine, drive):
    one, other = machine(drive, PLAIN), machine(drive, PLAIN)
    session = one.session_in().say("Hello")
    one.sync()
    theirs = other.session_in(id=session.id).say("Its own")
    one("erase", session.id, "--yes")
    one.sync()
    other.sync()
    one("erase", "--allow", session.id)
    one.sync()
    theirs.say("More")
    other.sync()
    one.sync()
    assert one.cat(session.id) == theirs.path.read_bytes()
    assert one.json("verify")["damaged"] == []
    assert WAITS not in other.reasons()


def test_a_second_computer_on_the_same_archive_clears_its_own_caches(machine):
    one, other = machine(), machine()
    session = one.session_in().say(KEY)
    one("archive")
    other.enter().configure(f"archive = {str(one.archive)!r}")
    assert other.json("search", CORE)
    one("erase", session.id, "--yes")
    other("archive")
    assert traces(CORE, other.root) == []


def test_a_fetch_after_an_erase_raises_no_alarm_on_its_way(machine, drive, monkeypatch):
    one, other, reasons = machine(drive, PLAIN), machine(drive, PLAIN), []
    one("erase", talk(one)[0].id, "--yes")
    other.session_in().say("Unrelated")
    other.sync()
    fetch = Fetch.run
    monkeypatch.setattr(Fetch, "run", lambda it: (fetch(it), reasons.append(one.reasons())))
    one.sync()
    assert reasons == [""]


def test_a_paste_that_arrives_for_an_erased_session_stays_if_another_has_it(machine, drive):
    one, other = machine(drive, PLAIN), machine(drive, PLAIN)
    paste = {"1": {"contentHash": "0123abcd"}}
    gone = one.session_in().say("Hello")
    ask(one.session_in(), "Pasted", **paste)
    one.enter()
    put("paste-cache/0123abcd.txt", b"Shared")
    one("erase", gone.id, "--yes")
    one("archive")
    ask(other.session_in(id=gone.id), "Pasted", **paste)
    other.sync()
    one.sync()
    assert plain_reader.versions(one.archive)["paste-cache/0123abcd.txt"] == [b"Shared"]


def test_a_computer_without_the_key_takes_no_cleaned_bundle_for_a_clone_s(machine, drive, key):
    one, other = machine(drive), machine(drive)
    gone, _ = talk(other)
    one.sync()
    one("erase", gone.id, "--yes")
    one.sync()
    secret = key.read_text()
    key.unlink()
    other.sync(status=1)
    key.write_text(secret)
    assert traces(CORE, drive, key=key) == []


@pytest.mark.parametrize(
    "fields",
    [{}, {"subjects": 1}, {"spans": {"a": [[0, 1, "long"]]}}, {"entries": {"a": [[1]]}}],
)
def test_a_malformed_erasure_is_passed_over(fields, machine, drive):
    one = machine(drive, PLAIN)
    talk(one)
    entry = {"n": 1, "time": "2026-01-01T00:00:00+00:00", "kind": "erase"}
    whole = {"subjects": {}, "files": [], "spans": {}, "entries": {}} if fields else {}
    packer = Packer()
    packer.add(plain_reader.with_checksum(entry | whole | fields))
    content = packer.close()
    Folder(drive).add(Bundle.of("a" * 12, 1, 1, content, encrypted=False).name, content)
    assert one.sync()["erasures_waiting"] == 0
