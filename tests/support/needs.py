"""What a test needs from the machine. Lacking it is a skip, or a failure where CI provides it."""

import contextlib
import ctypes
import functools
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from glob import glob

import pytest

from installers import real_clients

# Debian's package for each program that tests need. `.ci/run` installs them all.
PACKAGES = {
    "age": "age",
    "dbus-daemon": "dbus",
    "dbus-send": "dbus",
    "dunst": "dunst",
    "fish": "fish",
    "gio": "libglib2.0-bin",
    "git": "git",
    "gnome-keyring-daemon": "gnome-keyring",
    "import": "imagemagick",
    "mount": "mount",
    "openbox": "openbox",
    "pdfimages": "poppler-utils",
    "pdftotext": "poppler-utils",
    "setpriv": "util-linux",
    "ssh": "openssh-client",
    "systemd-analyze": "systemd",
    "trayer": "trayer",
    "unshare": "util-linux",
    "xauth": "xauth",
    "xclip": "xclip",
    "xdotool": "xdotool",
    "xfce4-notifyd": "xfce4-notifyd",
    "xfce4-panel": "xfce4-panel",
    "xfconfd": "xfce4-panel",
    "xterm": "xterm",
    "Xvfb": "xvfb",
    "xwininfo": "x11-utils",
    "zsh": "zsh",
    "zstd": "zstd",
}
GET_CLIENTS = "install Node.js 22 or newer, then: python3 installers/bootstrap.py test"
GET_POWERSHELL = (
    "micromamba create --channel conda-forge --prefix build/pwsh powershell"
    " && PATH=$PATH:$PWD/build/pwsh/bin"
)
_BEFORE_REMEDY = ". To get it: "


def unavailable(reason, remedy=""):
    """`remedy` is a command where there is one. The last lines of a run repeat it."""
    __tracebackhide__ = True
    if os.environ.get("REPRIEVE_TEST_NO_SKIPS") == "1":
        pytest.fail(f"{reason}, and REPRIEVE_TEST_NO_SKIPS forbids skipping", pytrace=False)
    skip(reason, remedy)


def skip(reason, remedy=""):
    __tracebackhide__ = True
    pytest.skip(f"{reason}{_BEFORE_REMEDY}{remedy}" if remedy else reason)


def describe_skips(messages):
    """Lines that count the skipped tests by reason, with each remedy after its reasons."""
    by_remedy = defaultdict(Counter)
    for message in sorted(messages):
        reason, _, remedy = message.partition(_BEFORE_REMEDY)
        by_remedy[remedy][reason] += 1
    for remedy, reasons in sorted(by_remedy.items()):
        yield from (f"{count} skipped: {reason}" for reason, count in reasons.items())
        if remedy:
            yield f"    To run them: {remedy}"


def find_program(name):
    """On the PATH, or where Xfce keeps its daemons."""
    places = (f"/usr/{lib}/xfce4/*/{name}" for lib in ("lib/*", "lib*"))
    return shutil.which(name) or next((path for place in places for path in glob(place)), None)


def need_programs(*names):
    __tracebackhide__ = True
    if missing := [name for name in names if not find_program(name)]:
        unavailable(f"needs {', '.join(missing)}", _install_command(missing))


def _install_command(missing):
    """For all that any test lacks, so that one command is enough."""
    if sys.platform != "linux":
        return ""
    programs = [*missing, *(name for name in PACKAGES if not find_program(name))]
    packages = " ".join(sorted({PACKAGES.get(name, name) for name in programs}))
    command = f"apt-get install --no-install-recommends {packages}"
    command = f"sudo {command}" if os.geteuid() else command
    return command if shutil.which("apt-get") else f"your system's form of Debian's “{command}”"


def need_client(client):
    """Return the program of a `RealClient`, which runs only in namespaces."""
    __tracebackhide__ = True
    need_namespaces()
    if client.node and real_clients.node_version() < client.node:
        unavailable(f"needs Node.js {client.node}", GET_CLIENTS)
    if not (program := client.executable()):
        unavailable(f"needs {client.package} {client.version}", GET_CLIENTS)
    return program


def need_namespaces():
    """Return the start of a command that runs as root in a mount namespace of its own."""
    __tracebackhide__ = True
    if sys.platform != "linux":
        unavailable("needs Linux's namespaces")
    need_programs("unshare", "mount")
    unshare = ("unshare", "--mount", *(["--map-root-user"] if os.geteuid() else []))
    if refusal := _refusal(unshare):
        remedy = "run the tests as root, and in Docker with --privileged"
        unavailable(f"needs mount namespaces ({refusal})", remedy)
    return list(unshare)


@functools.cache
def _refusal(unshare):
    trial = [*unshare, "mount", "-t", "tmpfs", "tmpfs", "/tmp"]
    done = subprocess.run(trial, capture_output=True, text=True)
    return done.stderr.strip() if done.returncode else ""


def need_links():
    """Windows allows symbolic links only to developers and administrators. Wine only pretends."""
    __tracebackhide__ = True
    with tempfile.TemporaryDirectory() as folder, contextlib.suppress(OSError):
        os.symlink(__file__, link := os.path.join(folder, "link"))
        if os.path.islink(link):
            return
    unavailable("needs symbolic links", "turn on Developer Mode in the settings of Windows")


def is_wine():
    return sys.platform == "win32" and hasattr(ctypes.CDLL("ntdll"), "wine_get_version")


def not_on_windows(reason):
    return pytest.mark.skipif(sys.platform == "win32", reason=reason)


def only_on_linux(reason):
    return pytest.mark.skipif(sys.platform != "linux", reason=reason)
