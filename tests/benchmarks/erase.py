"""What an erase costs, here and in a mirror, and how that depends on the rest of the archive.

Run `python -m tests.benchmarks.erase HOME [--only CASE]`.
"""

import json
import os
import time

from tests.benchmarks import measuring
from tests.benchmarks.measuring import MB, reprieve
from tests.erase.prompts import ask
from tests.support.sessions import FakeSession

ROUNDS = 3


def _sessions(home, texts):
    """Each is archived and synced by itself, as one that is held over a day would be."""
    reprieve("mirror", "add", "drive", home.parent / "drive", "--key-file", home.parent / "key")
    reprieve("mirror", "sync")
    made = []
    for text in texts:
        session = ask(FakeSession(home / ".claude"), text)
        made.append(session.use("Bash", os.urandom(MB // 2).hex(), command="cat").aged(1))
        reprieve("mirror", "sync")
    time.sleep(2)  # A file that has only just been written is read twice.
    for command in ("archive", "list"):
        reprieve(command)
    return made


def _one_session(report, options, times):
    with measuring.scratch_home(options.home) as home:
        if times > 1:
            measuring.make_tenfold(home)
        erases, syncs = [], []
        for session in _sessions(home, ["Hello"] * ROUNDS):
            erases.append(reprieve("erase", session.id, "--yes"))
            syncs.append(reprieve("mirror", "sync", "--json"))
        (synced,) = json.loads(syncs[-1].output)
        report.note(f"Erasing a session of 1 MB, home x {times}", measuring.typical(erases))
        report.note(
            f"  the sync, which replaces {synced['cleaned_bundles']}", measuring.typical(syncs)
        )
        report.note("  a pass with no change", reprieve("archive"))
        return measuring.typical(erases).seconds


def a_session(report, options):
    small, large = (_one_session(report, options, times) for times in (1, 10))
    report.limit("  the erase against the smaller's", large / small, 1.5)


def a_secret(report, options):
    with measuring.scratch_home(options.home) as home:
        secrets = [f"sk-ant-api03-{os.urandom(24).hex()}" for _ in range(ROUNDS)]
        _sessions(home, secrets)
        reprieve("index")
        verifies, erases = [], []
        for secret in secrets:
            verifies.append(reprieve("verify"))
            erases.append(reprieve("erase", "--text", "--yes", "--json", given=secret.encode()))
            assert json.loads(erases[-1].output)["erased"]
            indexed = reprieve("index")
        verify, erase = map(measuring.typical, (verifies, erases))
        report.note("verify", verify)
        report.note("erase --text", erase)
        report.limit("  time against verify's", erase.seconds / verify.seconds, 2)
        report.note("Building the search index again", indexed)
        report.note(
            f"Comparing every live file, after {ROUNDS} secrets", reprieve("archive", "--deep")
        )


if __name__ == "__main__":
    measuring.main(__doc__, {"session": a_session, "text": a_secret})
