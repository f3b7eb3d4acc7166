"""What is particular to a mirror in git."""

import os

import pytest

from reprieve.actions.sync import run
from reprieve.mirrors import bundles
from reprieve.mirrors import git as repository
from tests.archive.handling import noise, snapshot
from tests.mirrors.machines import git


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
