"""Where Windows differs. What must hold on every system is tested on every system."""

import contextlib
import ctypes
import errno
import os
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest

from reprieve.capture.scan import walk_memory
from reprieve.errors import ReprieveError
from reprieve.system import autostart, disk, paths, policy, scheduler, sharing
from reprieve.system.walk import Stamp
from reprieve.system.watcher import Watcher
from tests.archive.handling import root
from tests.support.commands import PROGRAM
from tests.support.needs import is_wine
from tests.support.sessions import FakeSession, age
from tests.support.waiting import wait_for


def test_a_client_can_move_and_delete_a_file_that_is_being_read(tmp_path):
    (file := tmp_path / "é 東.jsonl").write_bytes(b"one\r\n\x1atwo")
    with sharing.open_to_read(str(file)) as stream:
        file.rename(tmp_path / "moved").unlink()
        assert stream.read() == b"one\r\n\x1atwo"
    with pytest.raises(FileNotFoundError, match="jsonl"):
        sharing.open_to_read(str(file))


def test_a_write_outwaits_a_reader(tmp_path):
    disk.replace_file(file := tmp_path / "file", b"old")
    reading = threading.Timer(0.3, file.open("rb").close)
    reading.start()
    disk.replace_file(file, b"new")
    reading.join()
    assert file.read_bytes() == b"new"


def test_an_erase_outwaits_a_reader(new_session, reprieve, monkeypatch):
    session, unlink, refused = new_session().say("Hello"), Path.unlink, []
    reprieve("archive")

    def unlink_unless_open(path, missing_ok=False):
        if path.suffix == ".zst" and not refused:
            refused.append(path)
            raise PermissionError(errno.EACCES, "It is being used by another process")
        unlink(path, missing_ok)

    monkeypatch.setattr(sharing, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(Path, "unlink", unlink_unless_open)
    reprieve("erase", session.id, "--yes")
    assert [path.exists() for path in refused] == [False]


def test_a_file_has_one_stamp_whether_or_not_it_is_open(tmp_path):
    (file := tmp_path / "file").touch()
    os.utime(file, (10**9, 10**9))
    with file.open("rb") as stream:
        assert Stamp.of(os.fstat(stream.fileno())) == Stamp.of(file.stat())


def test_a_name_from_any_system_can_be_shown():
    assert paths.shown(paths.from_text("caf%E9 100%25")) == "caf? 100%"


def test_a_session_at_a_long_path_is_captured_rescued_and_restored(reprieve, home, monkeypatch):
    session = FakeSession(home / ".claude", "/" + "deep" * 45)
    session.path = Path(paths.unbounded(str(session.path)))
    content = session.say("Hello").aged(28).path.read_bytes()
    for name in ("stat", "scandir", "open", "utime", "mkdir"):
        monkeypatch.setattr(os, name, _bounded(getattr(os, name)))
    reprieve("rescue", session.id)
    assert age(session.path) < 1
    session.path.unlink()
    reprieve("restore", session.id)
    assert session.path.read_bytes() == content


def test_a_file_whose_real_path_is_withheld_is_still_rescued(new_session, reprieve, monkeypatch):
    session, real = new_session().say("Hello").aged(28), os.path.realpath

    def realpath(path, **options):
        if str(path).endswith(".jsonl"):
            raise OSError(errno.EINVAL, "More data is available", path)
        return real(path, **options)

    monkeypatch.setattr(os.path, "realpath", realpath)
    reprieve("rescue", session.id)
    assert age(session.path) < 1


def test_a_session_at_a_long_path_is_imported(reprieve, tmp_path, monkeypatch):
    session = FakeSession(tmp_path / ".claude", "/" + "deep" * 45)
    session.path = Path(paths.unbounded(str(session.path)))
    content = session.say("Hello").path.read_bytes()
    for name in ("lstat", "stat", "scandir"):
        monkeypatch.setattr(os, name, _bounded(getattr(os, name)))
    reprieve("import", session.config)
    assert reprieve.cat(session.id) == content


def _bounded(real):
    """Give a call Windows' usual limit on paths, which Wine and GitHub's machines lack."""

    def call(path, *arguments, **options):
        text = str(path)
        is_too_long = ".claude" in text and len(text) >= 260 and not text.startswith("\\\\?\\")
        if sys.platform == "win32" and is_too_long:
            raise FileNotFoundError(2, "The system cannot find the path specified", text)
        return real(path, *arguments, **options)

    return call


def test_a_drive_that_windows_has_put_its_own_folders_on_is_empty(reprieve, tmp_path):
    for folder in (root(), tmp_path / "mirror"):
        for name in ("$RECYCLE.BIN", "System Volume Information"):
            (folder / name).mkdir(parents=True)
    reprieve("archive")
    reprieve("mirror", "add", "main", tmp_path / "mirror", "--no-encrypt")


def test_arguments_and_output_pass_through_unchanged(new_session):
    session, title = new_session().say("Hello"), "~ $HOME %USERPROFILE% 東京"
    for arguments in (("title", session.id, title), ("list",)):
        done = subprocess.run([*PROGRAM, *arguments], capture_output=True, check=True)
    assert title in done.stdout.decode()


if sys.platform == "win32":
    import winreg

    @pytest.mark.parametrize("name", ["nul", "a/CON.md", "a./b", "a/.. ", "a:b", "a\\b", "C:/a"])
    def test_no_restore_goes_to_a_name_that_means_something_else(name, tmp_path):
        with pytest.raises(ReprieveError, match="cannot be written"):
            paths.inside(tmp_path, name)

    @pytest.mark.parametrize("top", ["C:\\", "\\\\server\\share\\"])
    def test_a_long_path_is_still_within_its_folder(top):
        path = paths.unbounded(plain := top + "long\\" * 50 + "name")
        assert path != plain
        assert paths.is_within(path, top + "long")
        assert paths.shown(path) == paths.to_text(path) == plain

    def test_a_new_folder_inherits_its_rights(tmp_path):
        """With 0o700, one that an elevated process made would shut the user out."""
        with mock.patch.object(os, "mkdir", wraps=os.mkdir) as mkdir:
            disk.make_folder(tmp_path / "above" / "new")
        assert {call.args[1] for call in mkdir.call_args_list} == {0o777}

    def test_reading_a_file_is_no_change(tmp_path, monkeypatch):
        from watchdog.observers import read_directory_changes, winapi

        made = mock.Mock(wraps=read_directory_changes.WindowsApiObserver)
        monkeypatch.setattr(read_directory_changes, "WindowsApiObserver", made)
        with contextlib.closing(Watcher((changed := []).append)) as watcher:
            watcher.watch({str(tmp_path): True})
            wait_for(lambda: (tmp_path / "file").write_text("new") and changed, "an event")
        assert not made.call_args.kwargs["notify_filter"] & winapi.FILE_NOTIFY_CHANGE_LAST_ACCESS

    def test_a_drive_is_one_source_however_it_is_spelt(tmp_path):
        spellings = str(tmp_path), str(tmp_path).replace(tmp_path.drive, tmp_path.drive.lower())
        assert len({source.name for path in spellings for source in walk_memory([path], [])}) == 1

    @pytest.mark.skipif(is_wine(), reason="Wine replaces such a file")
    def test_a_read_only_file_is_refused_and_nothing_is_left(tmp_path, monkeypatch):
        monkeypatch.setattr(sharing, "_PATIENCE", 0)
        (file := tmp_path / "file").touch()
        file.chmod(0o400)
        with pytest.raises(PermissionError):
            disk.replace_file(file, b"new")
        assert os.listdir(tmp_path) == ["file"]

    def test_start_at_login_follows_the_registry_and_task_manager(reprieve):
        def key(name):
            return winreg.CreateKey(winreg.HKEY_CURRENT_USER, rf"{autostart.KEY}\{name}")

        reprieve("setup", "autostart")
        with key("Run") as run:
            line, _ = winreg.QueryValueEx(run, "Reprieve")
        assert "pythonw.exe" in line
        subprocess.run(line.replace("--background", "archive"), check=True)
        assert (root() / "FORMAT").exists()
        with key(r"Explorer\StartupApproved\Run") as approved:
            winreg.SetValueEx(approved, "Reprieve", 0, winreg.REG_BINARY, b"\3" + bytes(11))
        assert not autostart.is_installed()
        reprieve("setup", "autostart")
        assert autostart.is_installed()
        reprieve("setup", "autostart", "--remove")
        assert not autostart.is_installed()

    def test_a_policy_in_the_registry_sets_the_period(reprieve, new_session, monkeypatch):
        monkeypatch.setattr(policy, "REGISTRY", rf"{autostart.KEY}\Policies")
        new_session().say("Hello")
        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, rf"{policy.REGISTRY}\ClaudeCode") as key:
            winreg.SetValueEx(key, "Settings", 0, winreg.REG_SZ, '{"cleanupPeriodDays": 7}')
        (period,) = reprieve.json("retention")
        assert period["days"] == 7
        assert period["file"].startswith("HKCU")

    def test_the_nightly_task_comes_and_goes(reprieve, monkeypatch):
        monkeypatch.setattr(scheduler, "_NAME", f"reprieve-test-{os.getpid()}")
        if is_wine():  # Or schtasks would start Wine's desktop, which keeps its pipes open.
            ctypes.windll.user32.GetDesktopWindow()
        try:
            for _ in range(2):
                assert "a scheduled task" in reprieve("setup", "nightly").stdout
            assert scheduler.is_installed()
        finally:
            assert "Removed" in reprieve("setup", "nightly", "--remove").stdout
        assert is_wine() or not scheduler.is_installed()  # Wine's query is a stub that says yes.
        assert "Nothing" in reprieve("setup", "nightly", "--remove").stdout
