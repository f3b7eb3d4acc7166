"""The namespaces that a real client runs in: loopback only, and none of the user's files."""

import json
import os
import shutil
import socket
import struct
import subprocess
import sys
from pathlib import Path

from tests.support.needs import need_namespaces

CHECKOUT = Path(__file__).parents[2]
SIOCSIFFLAGS, IFF_UP = 0x8914, 1


class ClientError(Exception):
    """The client exited with an error. The message is what it printed."""


def drive(driver, job, env, keep, managed_settings=None):
    """Run a driver module inside. It takes the job on stdin, and answers on stdout."""
    import pwd  # not on Windows, where this module must still import

    inside = {
        "hide": list({"/tmp", pwd.getpwuid(os.getuid()).pw_dir} - {"/"}),
        "keep": [*keep, sys.base_prefix, CHECKOUT],
        "managed_settings": None if managed_settings is None else json.dumps(managed_settings),
    }
    namespaces = [*need_namespaces(), "--net", "--pid", "--kill-child", "--mount-proc"]
    done = subprocess.run(
        [*namespaces, sys.executable, "-m", driver],
        executable=shutil.which("unshare"),
        input=json.dumps(job | {"sandbox": inside}, default=str),
        stdout=subprocess.PIPE,
        text=True,
        cwd=CHECKOUT,
        env={"PATH": os.defpath, "TERM": "xterm-256color", **env},
        check=True,
    )
    return json.loads(done.stdout)


def set_up(hide, keep, managed_settings):
    """Cover the folders in `hide` with empty ones, except for those in `keep`."""
    import fcntl

    if os.getpid() != 1 or [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise RuntimeError("not in the rig's own namespaces")
    with socket.socket() as sock:
        fcntl.ioctl(sock, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))

    held = {Path(folder): os.open(folder, os.O_PATH) for folder in sorted(keep)}
    for folder in filter(os.path.isdir, sorted(hide)):
        _mount("-t", "tmpfs", "tmpfs", folder)
    for folder, fd in held.items():
        if not folder.exists():
            folder.mkdir(parents=True)
            _mount("--no-canonicalize", "--bind", f"/proc/self/fd/{fd}", folder, pass_fds=[fd])

    # The whole of /etc is replaced, since a mount point made in it would outlast the sandbox.
    etc = {name: Path("/etc", name).read_bytes() for name in ("passwd", "group")}
    _mount("-t", "tmpfs", "tmpfs", "/etc")
    for name, content in etc.items():
        Path("/etc", name).write_bytes(content)
    if managed_settings is not None:
        Path("/etc/claude-code").mkdir()
        Path("/etc/claude-code/managed-settings.json").write_text(managed_settings)


def _mount(*arguments, **options):
    subprocess.run(["mount", *arguments], check=True, **options)
