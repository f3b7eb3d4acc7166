"""Sessions that Claude Code 2.1.358 wrote against a mock API.

The client's built-in prompts are replaced by filler. The timestamps lie within seconds of each
other, which hides broken parent links from the client.
"""

import tarfile
from pathlib import Path

PROJECT = "/tmp/demo/app"
PROJECT_FOLDER = "-tmp-demo-app"

# Tools, large output, images, a subagent, a rewind, a title, a compaction and file history.
FULL = "82868945-37d6-41ae-800c-85a1177eaf33"
# Begun by /clear in FULL, whose title it inherits. Has a long paste, and writes to memory.
CLEARED = "ca35e126-e6ab-405e-b091-dad3cf800184"
# A headless fork of FULL, without side files.
FORK = "d5cecd72-30b6-4702-ad5b-9cf83db394fa"


def unpack(home):
    """Write the samples to `home/.claude`, dated now, and return that folder."""
    extract("claude.tar.xz", home)
    return home / ".claude"


def extract(name, home):
    """Write the content of a file in `tests/data` to `home`, dated now."""
    with tarfile.open(Path(__file__).parents[1] / "data" / name) as tar:
        for member in tar:
            path = home / member.name
            if member.isdir():
                path.mkdir(parents=True, exist_ok=True)
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(tar.extractfile(member).read())
            path.chmod(member.mode)


def transcript(config, session):
    return config / "projects" / PROJECT_FOLDER / f"{session}.jsonl"
