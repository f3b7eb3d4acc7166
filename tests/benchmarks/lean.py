"""How small and how quick lean copies are, and whether one that keeps tool calls resumes.

Run `python -m tests.benchmarks.lean HOME [--only CASE]`. It needs the tests' Claude Code.
`tests.words` counts the words of plain copies, for every client.
"""

import json
import multiprocessing
import statistics
import subprocess
from pathlib import Path

from tests.benchmarks import measuring
from tests.benchmarks.measuring import MB, reprieve
from tests.benchmarks.viewer import write_session
from tests.support.claude import NEXT_PROMPT, Claude
from tests.support.resuming import assert_in_order, assert_paired, spoken
from tests.support.sessions import FakeSession

WITH_TOOLS = ("--stubs", "--whole-turns", 2, "--images", "--max-tokens", 20_000)


def every_session(report, options):
    with measuring.scratch_home(options.home) as home:
        claude, shrunk, resumed, empty = Claude(home, visible=home.parent), [], 0, 0
        for session in json.loads(reprieve("list", "--json").output):
            if session["client"] != "claude":
                continue
            try:
                plain, with_tools = _lean(session["id"]), _lean(session["id"], *WITH_TOOLS)
            except subprocess.CalledProcessError:
                original = next(home.glob(f".claude/projects/*/{session['id']}.jsonl"), None)
                assert not (original and spoken(original)), session["id"]
                empty += 1
                continue
            sent = claude.resume(with_tools["id"])
            # After a compaction, the texts would be gone from the request.
            assert_in_order([*spoken(Path(with_tools["path"])), NEXT_PROMPT], sent.text)
            assert_paired(sent.messages)
            resumed += 1
            if plain["bytes_before"] > 2 * MB:
                shrunk.append(100 * plain["bytes_after"] / plain["bytes_before"])
        report.note(
            "Sessions whose copies resumed whole", f"{resumed}; {empty} had no conversation"
        )
        if shrunk:
            name = f"Median size left of the {len(shrunk)} over 2 MB (most {max(shrunk):.1f}%)"
            report.limit(name, statistics.median(shrunk), 5, "%")


def _lean(id, *options):
    return json.loads(reprieve("lean", id, "--json", *options).output)


def large(report, options):
    for megabytes in (10, 1000):
        with measuring.scratch_home() as home:
            session = FakeSession(home / ".claude").append(b"")
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                pool.apply(write_session, (session.path,), {"size": megabytes * MB})
            reprieve("archive")
            reprieve("list")
            measured = reprieve("lean", session.id)
            report.note(f"A session of {megabytes} MB", measured)
            if megabytes == 10:
                report.limit("  time", measured.seconds, 1, " s")
            report.limit("  memory", measured.peak / MB, 300, " MB")


if __name__ == "__main__":
    measuring.main(__doc__, {"home": every_session, "large": large})
