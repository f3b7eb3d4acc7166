"""Searching every byte that is stored somewhere, as a person with the keys and patience would."""

import contextlib
import os
import re
import subprocess
from pathlib import Path

import pyrage
import zstandard

KEY = "sk-ant-api03-Zq7mKv2Lp9Xw4Rt8Nb3Hc6Jd1Fg5Ys0"


def traces(needle, *folders, key=None):
    """The files that hold it in any letter case: in their names, plainly, packed or encrypted."""
    wanted = (needle.encode() if isinstance(needle, str) else needle).lower()
    found = []
    for folder in folders:
        for parent, subfolders, names in os.walk(folder):
            for path in (Path(parent, name) for name in (*subfolders, *names)):
                name = os.fsencode(path.relative_to(folder))
                if any(wanted in each.lower() for each in (name, *_contents(path, key))):
                    found.append(path)
    return found


def left_of(text):
    """The files of Reprieve's and of the clients that still hold it."""
    return traces(text, Path(os.environ["REPRIEVE_HOME"]), Path.home())


def _contents(path, key):
    if path.is_file():
        yield from layers(path.read_bytes(), key)
    elif path.name == "objects" and (path.parent / "HEAD").exists():
        yield from git_objects(path.parent, key, "--batch-all-objects")


def git_objects(repository, key, *options, ids=b""):
    command = ["git", f"--git-dir={repository}", "cat-file", "--batch", *options]
    listed = subprocess.run(command, input=ids, capture_output=True, check=True).stdout
    at = 0
    while at < len(listed):
        start = listed.index(b"\n", at) + 1
        stop = start + int(listed[at:start].split()[-1])
        yield from layers(listed[start:stop], key)
        at = stop + 1


def layers(content, key):
    yield content
    if content.startswith(b"age-encryption.org/"):
        (secret,) = re.findall(r"AGE-SECRET-KEY-1\w+", key.read_text())
        with contextlib.suppress(pyrage.DecryptError):
            identity = pyrage.x25519.Identity.from_str(secret)
            yield from layers(pyrage.decrypt(content, [identity]), key)
    unpacked = []
    for frame in re.finditer(re.escape(zstandard.FRAME_HEADER), content):
        with contextlib.suppress(zstandard.ZstdError):
            reader = zstandard.ZstdDecompressor().decompressobj()
            unpacked.append(reader.decompress(memoryview(content)[frame.start() :]))
    if unpacked:
        yield from layers(b"".join(unpacked), key)
