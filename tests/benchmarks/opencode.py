"""What it costs to follow OpenCode's database: `python -m tests.benchmarks.opencode`.

It makes a database of 1,000 sessions, each with 100 messages that hold 4 KB of tool output.
"""

import json
import os
import random
import time

from reprieve.capture.scan import Scan
from reprieve.monitor.passes import full_pass, quick_pass
from reprieve.workspace import perform
from tests.benchmarks import measuring
from tests.benchmarks.measuring import MB, reprieve, reprieve_home, size_of
from tests.support import opencode_rows as rows
from tests.support.others import completions

SESSIONS, MESSAGES, ROUNDS = 1000, 100, 3
LONG_AGO = 1_700_000_000_000


def fill():
    chance = random.Random(1)
    vocabulary = [chance.randbytes(3).hex() for _ in range(2000)]
    columns = "id, project_id, slug, directory, title, version, time_created, time_updated"
    with rows.writing() as database:
        for session in (f"ses_{number:026x}" for number in range(SESSIONS)):
            values = [session, "global", "s", "/srv/shop", session, "1", LONG_AGO, LONG_AGO]
            database.execute(f"INSERT INTO session ({columns}) VALUES (?,?,?,?,?,?,?,?)", values)
            for number in range(MESSAGES):
                id, times = f"{number:012x}{session[-14:]}", [LONG_AGO + number] * 2
                state = {
                    "status": "completed",
                    "output": " ".join(chance.choices(vocabulary, k=570)),
                }
                part = json.dumps({"type": "tool", "tool": "bash", "callID": id, "state": state})
                message = [f"msg_{id}", session, *times, '{"role":"assistant"}']
                database.execute("INSERT INTO message VALUES (?,?,?,?,?)", message)
                values = [f"prt_{id}", f"msg_{id}", session, *times, part]
                database.execute("INSERT INTO part VALUES (?,?,?,?,?,?)", values)


def large(report, options):
    def after_a_turn(measure):
        rows.say("user", "One more")
        time.sleep(2)  # As the tray waits.
        return measure()

    def quick():
        nonlocal last
        began = time.perf_counter()
        last = perform(lambda w: quick_pass(w, last, [os.path.realpath(rows.database())]))
        assert last, "it took a full pass"
        return time.perf_counter() - began

    with measuring.scratch_home() as home:
        completions.unpack_samples(home)
        fill()
        os.sync()
        report.note("Database", f"{rows.database().stat().st_size / MB:.0f} MB")
        report.note("First archive", reprieve("archive"))
        report.note("Extracts", f"{size_of(reprieve_home() / 'cache/extracts') / MB:.0f} MB")
        time.sleep(2)
        unchanged = measuring.typical(reprieve("archive") for _ in range(ROUNDS))
        report.note("Pass with no change", unchanged)
        turns = (after_a_turn(lambda: reprieve("archive")) for _ in range(ROUNDS))
        report.note("Full pass after a turn", measuring.typical(turns))
        last = perform(lambda w: full_pass(w, Scan(w), captures=True, background=True))
        times = sorted(after_a_turn(quick) for _ in range(ROUNDS))
        report.note("The tray's pass after a turn", f"{times[ROUNDS // 2]:.2f} s")


if __name__ == "__main__":
    measuring.main(__doc__, {"large": large}, needs_home=False)
