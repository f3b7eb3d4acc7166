"""What is particular to a mirror in git."""

import contextlib
import os
import shutil
import socket

import pytest

from reprieve.actions.sync import run
from reprieve.errors import ReprieveError
from reprieve.mirrors import backend, bundles, git_program
from reprieve.mirrors import git as repository
from reprieve.mirrors.git_history import GitHistory
from tests.archive.handling import noise, snapshot
from tests.mirrors.machines import git
from tests.support.needs import need_programs, not_on_windows


def test_a_home_made_archive_in_the_repository_is_left_as_it_is(machine, remote, tmp_path):
    git("clone", remote, work := tmp_path / "work")
    (work / "old.jsonl").write_text("{}")
    for command in ("add .", "commit -m Mine", "push origin HEAD:refs/heads/main"):
        git("-C", work, *command.split())
    before = git("-C", remote, "show-ref")
    only = machine(remote, "--git")
    only.session_in().say("Hello")
    only.sync()
    mine, ours = git("-C", remote, "show-ref").splitlines(keepends=True)
    assert mine == before
    assert ours.split()[1] == "refs/heads/reprieve-mirror"
    git("-C", remote, "fsck", "--strict")


def test_a_large_upload_goes_in_parts_resumes_and_leaves_no_copy(machine, remote, monkeypatch):
    monkeypatch.setattr(bundles, "FULL", 10**6)
    monkeypatch.setattr(repository, "PUSH", 3 * 10**6)
    sender = machine(remote, "--git")
    session = sender.session_in().say("Hello")
    for part in range(8):
        session.side_file(f"{part}.bin", noise(2 * 10**6, part))
    hook = remote / "hooks/pre-receive"
    hook.write_text('#!/bin/sh\n[ "$(git rev-list --count reprieve-mirror)" -lt 3 ]\n')
    hook.chmod(0o755)
    sender.sync(status=1)
    hook.unlink()
    assert 7 * 10**6 < sender.sync()["sent"] < 9 * 10**6
    (receiver := machine(remote, "--git")).sync()
    assert receiver.json("verify")["bytes"] == sender.json("verify")["bytes"]
    for each in (sender, receiver):
        session.say("More")
        each.sync()
        assert sum(map(len, snapshot(each.root / "reprieve/cache/mirrors").values())) < 4 * 10**6


def test_the_user_is_told_before_a_host_would_refuse(machine, remote, monkeypatch):
    monkeypatch.setattr(run, "CROWDED", 10)
    only = machine(remote, "--git")
    only.session_in().say("Hello")
    only.sync()
    assert "host's limit" in only("mirror", "list").stdout


@pytest.mark.parametrize(
    "address", ["https://me:secret@example.invalid/a", "https://ghp_a@example.invalid/a", "ext::id"]
)
def test_an_address_with_a_secret_or_a_command_is_refused(address, machine):
    only = machine()
    assert "address" in only("mirror", "add", "a", address, "--git", status=1).stderr
    assert "secret" not in str(snapshot(only.root))


@pytest.mark.skipif(os.name != "posix", reason="needs a shell script for ssh")
def test_the_users_own_ssh_is_used_with_no_terminal_to_ask_on(machine, remote, monkeypatch):
    ssh = remote.with_name("ssh")
    ssh.write_text('#!/bin/sh\n(: </dev/tty) && exit 1\nfor last; do :; done\nexec sh -c "$last"\n')
    ssh.chmod(0o755)
    monkeypatch.setenv("GIT_SSH_COMMAND", str(ssh))
    sender, receiver = (machine(f"me@example.invalid:{remote}", "--git") for _ in range(2))
    session = sender.session_in().say("Hello")
    sender.sync(), receiver.sync()
    assert receiver.cat(session.id) == session.path.read_bytes()


@contextlib.contextmanager
def opened(remote, name):
    there = repository.Repository(str(remote), remote.with_name(name))
    there.names()
    yield there
    there.close()


def test_the_local_repository_does_not_grow_with_the_pushes(remote, monkeypatch):
    monkeypatch.setattr(repository, "_SPARE", 0)
    sizes = []
    for number in range(1, 7):
        with opened(remote, f"local{number % 2}") as there:
            for each in range(100 if number == 1 else 1):
                there.add(f"aaaaaaaaaaaa/{number}-{noise(32, each).hex()}", b"")
            there.flush()
        sizes.append(sum(map(len, snapshot(remote.with_name(f"local{number % 2}")).values())))
    assert sizes[-1] < 1.2 * sizes[0]
    assert git("-C", remote, "rev-list", "--count", "reprieve-mirror") == "6\n"
    git("-C", remote, "fsck", "--strict")


@pytest.mark.parametrize(("ours", "theirs"), [("sha256", "sha1"), ("sha1", "sha256")])
def test_the_remotes_hash_is_used_whatever_gits_default(
    ours, theirs, machine, tmp_path, monkeypatch
):
    need_programs("git")
    git("init", "--bare", f"--object-format={theirs}", remote := tmp_path / "remote.git")
    monkeypatch.setenv("GIT_DEFAULT_HASH", ours)
    sender, receiver = machine(remote, "--git"), machine(remote, "--git")
    session = sender.session_in()
    for word in ("Hello", "Again"):
        session.say(word)
        sender.sync(), receiver.sync()
    assert receiver.cat(session.id) == session.path.read_bytes()
    git("-C", remote, "branch", "mine", "reprieve-mirror")
    (local := tmp_path / "imported").mkdir()
    assert "FORMAT" in {blob.name for blob in GitHistory.fetched(str(remote), local, "").blobs}


def test_a_push_does_not_go_on_top_of_a_change_of_format(remote):
    with opened(remote, "one") as one:
        backend.begin(one, [], "none")
        with opened(remote, "two") as two:
            two.add("FORMAT", b"reprieve-mirror 9\n")
            two.flush()
        with pytest.raises(ReprieveError, match="changed its format"):
            backend.raise_format(one, backend.NESTED)
    assert git("-C", remote, "show", "reprieve-mirror:FORMAT") == "reprieve-mirror 9\n"


@not_on_windows("needs a shell script for ssh")
@pytest.mark.parametrize("chosen_by", ["PATH", "GIT_SSH", "GIT_SSH_COMMAND", "core.sshCommand"])
def test_ssh_is_told_to_ask_nothing_however_it_was_chosen(chosen_by, remote, monkeypatch):
    need_programs("ssh")
    (ssh := remote.with_name("my tools") / "ssh").parent.mkdir()
    told = remote.with_name("told")
    # With -G, the real one only prints the settings that it would connect with.
    ssh.write_text(f'#!/bin/sh\n{shutil.which("ssh")} -F none -G "$@" > {told}\nexit 1\n')
    ssh.chmod(0o755)
    for name in ("GIT_SSH", "GIT_SSH_COMMAND"):
        monkeypatch.delenv(name, raising=False)
    values = {"PATH": f"{ssh.parent}:{os.environ['PATH']}", "GIT_SSH": str(ssh)}
    value = values.get(chosen_by, f"'{ssh}' -l me")
    if chosen_by == "core.sshCommand":
        git("config", "--global", chosen_by, value)
    else:
        monkeypatch.setenv(chosen_by, value)
    with pytest.raises(ReprieveError):
        repository.Repository("me@example.invalid:a.git", remote.with_name("local")).names()
    assert {"batchmode yes", "connecttimeout 30", "user me"} <= set(told.read_text().split("\n"))


def test_a_server_that_never_answers_is_given_up(machine, monkeypatch):
    need_programs("git")
    monkeypatch.setattr(git_program, "_PATIENCE_FOR_GREETING", 0.2)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"http://127.0.0.1:{silent.getsockname()[1]}/a.git"
        refusal = machine()("mirror", "add", "a", address, "--git", "--no-encrypt", status=1)
    assert "did not finish" in refusal.stderr
