"""Installs, uses, upgrades and removes Reprieve, silently.

    python -m installers.windows.check [--wine] INSTALLER

It sets up and removes the jobs of whoever runs it, so it is for a throwaway account.
"""

import argparse
import ctypes
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from installers import smoke
from installers.smoke import expect, wait_for
from installers.steps import SetupError, say

_WINDOWS = r"HKCU\Software\Microsoft\Windows\CurrentVersion"
_JOBS = ("autostart", "nightly", "hooks", "recall", "reminder")


def check(installer: Path, scratch: Path, *, wine: bool) -> None:
    folder = scratch / "with space"
    program, windowless = str(folder / "reprieve.exe"), str(folder / "reprievew.exe")
    trial = smoke.Trial([windowless], scratch)
    # Windows finds the Start menu through the real profile.
    trial.env |= {name: os.environ[name] for name in ("USERPROFILE", "APPDATA")}
    trial.env["CLAUDE_CONFIG_DIR"] = str(scratch / ".claude")

    def install() -> None:
        subprocess.run(f'"{installer}" /S /D={folder}', env=trial.env, check=True)  # /D: no quotes

    if wine and sys.platform == "win32":
        # Or schtasks would start Wine's desktop, which keeps its pipes open.
        ctypes.windll.user32.GetDesktopWindow()
    expect(not any(_traces(scratch).values()), "Reprieve is in use on this account.")
    say("Installing")
    install()
    # Wine has neither git nor PowerShell, and watches no subfolder that was there before.
    lacking = (smoke.mirrors, smoke.doctor) if wine else ()
    smoke.check([program], [part for part in smoke.PARTS if part not in lacking])
    trial.new_session()
    trial.run("archive")
    for job in _JOBS:
        trial.run("setup", job)
    smoke.doctor(trial, ["notice", "hook", "watch"] if wine else ["notice"])

    say("Upgrading over a running copy")
    (stale := folder / "_internal" / "stale").touch()
    tray = subprocess.Popen([windowless, "--background"], env=trial.env)
    try:
        trial.await_capture()
        install()
        expect(tray.poll() is not None, "The old tray still runs.")
    finally:
        tray.kill()
    trial.await_capture()  # By the new one
    expect(not stale.exists(), "Old files are left.")
    expect(all(_traces(scratch).values()), f"Something is missing: {_traces(scratch)}")
    trial.run("verify")
    _ask_recall(trial)

    say("Uninstalling")
    archive = _contents(scratch / "reprieve" / "archive")
    subprocess.run([folder / "uninstall.exe", "/S"], env=trial.env, check=True)
    # The uninstaller returns at once, and a copy of it does the work.
    wait_for(lambda: not folder.exists(), "the program to go")
    wait_for(lambda: not _traces(scratch)["listing"], "the uninstaller to finish")
    expect(not any(_traces(scratch).values()), f"Something is left: {_traces(scratch)}")
    after = _contents(scratch / "reprieve" / "archive")
    kept = (after.get(file, b"").startswith(content) for file, content in archive.items())
    expect(archive and all(kept), "The archive lost something.")  # The tray may have added to it.
    say("All is well.")


def _ask_recall(trial: smoke.Trial) -> None:
    """Starts the server as Claude Code would, by the entry in that client's settings."""
    settings = json.loads((trial.home / ".claude" / ".claude.json").read_bytes())
    entry = settings["mcpServers"]["reprieve"]
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}) + "\n"
    command = [entry["command"], *entry["args"]]
    done = subprocess.run(command, env=trial.env, input=request.encode(), capture_output=True)
    expect(b'"search_sessions"' in done.stdout, f"Recall did not answer: {done}")


def _traces(scratch: Path) -> dict[str, bool]:
    def has_key(*query: str) -> bool:
        return not subprocess.run(["reg", "query", *query], capture_output=True).returncode

    def holds(name: str, text: bytes) -> bool:
        file = scratch / ".claude" / name
        return file.exists() and text in file.read_bytes()

    menu = Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs")
    return {
        "listing": has_key(rf"{_WINDOWS}\Uninstall\Reprieve"),
        "shortcut": (menu / "Reprieve.lnk").exists(),
        "autostart": has_key(rf"{_WINDOWS}\Run", "/v", "Reprieve"),
        "nightly": any(Path(os.environ["SYSTEMROOT"], "System32/Tasks").glob("reprieve-nightly*")),
        "hooks": holds("settings.json", b"SessionEnd"),
        "recall": holds(".claude.json", b"reprieve"),
        "reminder": holds("settings.json", b"reminder"),
    }


def _contents(folder: Path) -> dict[Path, bytes]:
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Try the installer, in a throwaway account.")
    parser.add_argument("--wine", action="store_true", help="leave out what Wine cannot do")
    parser.add_argument("installer", type=Path)
    given = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as made:
            # The installer compares paths as text, and the temporary folder's can be in 8.3 form.
            check(given.installer.resolve(), Path(made).resolve(), wine=given.wine)
    except SetupError as error:
        sys.exit(str(error))
