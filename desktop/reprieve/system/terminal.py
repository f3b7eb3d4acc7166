"""Runs a command in a new terminal window, which stays open afterwards."""

import base64
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from reprieve.errors import ReprieveError, explain
from reprieve.system.command import Command, quote_posix, quote_powershell
from reprieve.system.program import NO_WINDOW

# In order of preference, each with the words that come before the program to run.
# The first two stand for whichever terminal the user chose for the whole desktop.
_EMULATORS: dict[str, tuple[str, ...]] = {
    "xdg-terminal-exec": (),
    "x-terminal-emulator": ("-e",),
    "ptyxis": ("--",),
    "kgx": ("--",),
    "gnome-terminal": ("--",),
    "konsole": ("-e",),
    "xfce4-terminal": ("-x",),
    "mate-terminal": ("-x",),
    "qterminal": ("-e",),
    "lxterminal": ("-e",),
    "terminator": ("-x",),
    "tilix": ("-e",),
    "ghostty": ("-e",),
    "kitty": (),
    "alacritty": ("-e",),
    "wezterm": ("start", "--"),
    "foot": (),
    "urxvt": ("-e",),
    "xterm": ("-e",),
}
_SHELLS_THAT_READ_COMMANDS = {"sh", "dash", "bash", "ksh", "zsh", "fish"}
_INSTEAD = "You can also copy the command and paste it into a terminal yourself."
# A tray keeps the PATH that it had at login, which lacks whatever has been installed since.
_PRESENT_PATH = (
    "foreach ($scope in 'Machine', 'User') "
    "{ $env:PATH += [IO.Path]::PathSeparator + "
    "[Environment]::GetEnvironmentVariable('Path', $scope) }"
)
_NOT_FOUND = 86  # A status that no start-up file is likely to end a shell with.
_PATIENCE = 10
_PATIENCE_WITH_A_JOB = 600


def lacks(program: str) -> bool:
    """Whether a terminal is known not to find it. A shell that cannot be asked proves nothing.

    This process's PATH is no guide: a tray started at login has read no start-up file.
    """
    if sys.platform == "win32":
        test = f"Get-Command {quote_powershell(program)} -ErrorAction Ignore"
        argv = _powershell("-NonInteractive", f"if (-not ({test})) {{ exit {_NOT_FOUND} }}")
    else:
        argv = _users_shell(f"type {quote_posix(program)} || exit {_NOT_FOUND}")
    null = subprocess.DEVNULL
    try:
        # In a session of its own, or an interactive shell would take over our terminal.
        asked = subprocess.run(
            argv,
            stdin=null,
            stdout=null,
            stderr=null,
            timeout=_PATIENCE,
            start_new_session=True,
            creationflags=NO_WINDOW,
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return asked.returncode == _NOT_FOUND


def run_unseen(command: Command) -> str | None:
    """Run a command as a terminal would, and return what it printed. None if it is not found."""
    program, *arguments = command.argv
    # On Windows it is often a batch file, whose arguments would be read as commands.
    if sys.platform != "win32" and (found := shutil.which(program)):
        argv = [found, *arguments]
    elif lacks(program):
        return None
    elif sys.platform == "win32":
        argv = _powershell("-NonInteractive", command.text())
    else:
        argv = _users_shell(command.text())
    try:
        done = subprocess.run(
            argv,
            cwd=command.folder,
            env=os.environ | dict(command.env),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=_PATIENCE_WITH_A_JOB,
            start_new_session=True,
            creationflags=NO_WINDOW,
        )
    except subprocess.TimeoutExpired:
        return f"It had not finished after {_PATIENCE_WITH_A_JOB // 60} minutes"
    return done.stdout.decode(errors="replace")


def open_in_terminal(command: Command, preferred: str = "") -> None:
    """`preferred` names the terminal: a program with options, or on macOS an application."""
    try:
        if sys.platform == "win32":
            _open_on_windows(command)
        elif sys.platform == "darwin":
            _open_on_macos(command, preferred or "Terminal")
        else:
            _open_on_linux(command, preferred)
    except OSError as error:
        raise ReprieveError(f"Could not open a terminal: {explain(error)}. {_INSTEAD}") from error


def _open_on_windows(command: Command) -> None:
    new_console = 0x10  # subprocess.CREATE_NEW_CONSOLE, which only Windows defines
    argv = _powershell("-NoExit", command.text("win32"))
    _reap(subprocess.Popen(argv, creationflags=new_console))


def _powershell(option: str, line: str) -> list[str]:
    # Encoded, because Windows would parse the quotes once more on the way.
    encoded = base64.b64encode(f"{_PRESENT_PATH}; {line}".encode("utf-16-le")).decode()
    # npm starts a client by a script, which the default policy refuses. Its .cmd twin would have
    # cmd.exe parse the arguments again. This policy holds for that one window.
    return [
        "powershell.exe",
        option,
        "-ExecutionPolicy",
        "RemoteSigned",
        "-EncodedCommand",
        encoded,
    ]


def _users_shell(line: str) -> list[str]:
    shell = _shell() if Path(_shell()).name in _SHELLS_THAT_READ_COMMANDS else "/bin/sh"
    # Both login and interactive, since either kind of start-up file may put the client on PATH.
    return [shell, "-l", "-i", "-c", line]


def _shell() -> str:
    return os.environ.get("SHELL") or "/bin/sh"


def _open_on_macos(command: Command, application: str) -> None:
    script = _write_script(command)
    if subprocess.run(["open", "-a", application, script], capture_output=True).returncode:
        script.unlink()
        raise ReprieveError(f"Could not open {application}. Check that it is installed. {_INSTEAD}")


def _open_on_linux(command: Command, preferred: str) -> None:
    argv = [*_find_emulator(preferred), "/bin/sh", str(_write_script(command))]
    null = subprocess.DEVNULL
    _reap(subprocess.Popen(argv, stdin=null, stdout=null, stderr=null, start_new_session=True))


def _find_emulator(preferred: str) -> list[str]:
    for choice in [preferred] if preferred else [os.environ.get("TERMINAL", ""), *_EMULATORS]:
        try:
            program, *options = shlex.split(choice)
        except ValueError:  # empty, or an unclosed quote
            continue
        if shutil.which(program):
            flags = _EMULATORS.get(Path(program).name, ("-e",))
            return [program, *options, *(flag for flag in flags if flag not in options)]
    if preferred:
        raise ReprieveError(
            f"The terminal “{preferred}” was not found. Install it or choose another. {_INSTEAD}"
        )
    raise ReprieveError(f"No terminal program was found. Install one, such as xterm. {_INSTEAD}")


def _write_script(command: Command) -> Path:
    """A script that removes itself. Some terminals split their arguments again; a file is safe."""
    start = shlex.join(_users_shell(f"{command.text('linux')}; exec {quote_posix(_shell())} -l"))
    descriptor, name = tempfile.mkstemp(prefix="reprieve-", suffix=".command")
    with open(descriptor, "wb") as file:
        file.write(os.fsencode(f'#!/bin/sh\nrm -f -- "$0"\nexec {start}\n'))
    script = Path(name)
    script.chmod(0o700)
    return script


def _reap(process: subprocess.Popen[bytes]) -> None:
    """Wait for it in the background, so that a closed terminal leaves no zombie."""
    threading.Thread(target=process.wait, name="terminal", daemon=True).start()
