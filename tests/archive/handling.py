"""Filling, inspecting and harming the archive of the test that is running."""

import os
import random
import shutil
import subprocess
from pathlib import Path

from reprieve.capture.run import capture
from reprieve.capture.scan import Scan
from reprieve.workspace import perform
from tests.archive import plain_reader
from tests.support.commands import PROGRAM
from tests.support.needs import need_programs


def own_folder(name):
    return Path(os.environ["REPRIEVE_HOME"], name)


def root():
    return own_folder("archive")


def one_pass(**options):
    return perform(lambda workspace: capture(workspace, Scan(workspace), **options))


def put(path, content, mode="wb"):
    """Write a file in `~/.claude`."""
    file = Path.home() / ".claude" / path
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open(mode) as stream:
        stream.write(content)
    return file


def grow(path, content):
    return put(path, content, "ab")


def noise(length, seed=0):
    return random.Random(seed).randbytes(length)


def archived():
    return plain_reader.versions(root())


def entries(kind=None):
    return [entry for entry in plain_reader.entries(root()) if kind in (None, entry["kind"])]


def stored(name="", version=1):
    (path,) = root().glob(f"*/files/**/{name}*.v{version}.zst")
    return path


def month():
    return max(root().glob("*/ledger/*.jsonl"), key=lambda path: path.name)


def set_aside():
    return [path.read_bytes() for path in root().glob("*/aside/*.bin")]


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def flip(path, at, bit=0):
    content = bytearray(path.read_bytes())
    content[at] ^= 1 << bit
    path.write_bytes(content)


def add_entry(**fields):
    """As another program would."""
    entry = {"n": entries()[-1]["n"] + 1, "time": "2026-01-01T00:00:00+00:00", **fields}
    with month().open("ab") as stream:
        stream.write(plain_reader.with_checksum(entry) + b"\n")


def forget(*folders):
    for name in folders:
        shutil.rmtree(own_folder(name), ignore_errors=True)


def unprivileged(*arguments):
    """Run a command that file modes bind. Root gives up the rights that let it pass them."""
    prefix = []
    if os.geteuid() == 0:
        need_programs("setpriv")
        rights = "-dac_override,-dac_read_search"
        prefix = ["setpriv", f"--bounding-set={rights}", f"--inh-caps={rights}"]
    return subprocess.run([*prefix, *PROGRAM, *arguments], capture_output=True, text=True)
