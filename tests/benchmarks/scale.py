"""How the cost of a command, and of the tray's pass, depends on the number of sessions.

Run `python -m tests.benchmarks.scale [--only CASE]`. It makes its own sessions.
"""

import contextlib
import multiprocessing
import os
import random
import statistics
import time

from reprieve import words
from tests.benchmarks import measuring
from tests.benchmarks.measuring import reprieve
from tests.support.sessions import FakeSession, lines

ROUNDS = 7
RARE = "quillwort"


def _fill(home, number):
    """Sessions of four turns, 25 to a project. A third have a side file. Returns the last."""
    chance, prompts = random.Random(1), []
    for count in range(number):
        session = FakeSession(home / ".claude", f"/projects/{count // 25}")
        for turn in range(4):
            session.say(f"Question {turn} about topic{count}", "word " * 100)
        session.aged(chance.uniform(0, 29))
        if count % 3 == 0:
            session.side_file("tool-results/a.txt")
        typed = {"display": f"Question 0 about topic{count}", "timestamp": session.clock * 1000}
        prompts.append(typed | {"project": session.project, "sessionId": session.id})
    (home / ".claude/history.jsonl").write_bytes(lines(*prompts))
    return session.say(f"What is a {RARE}?")


@contextlib.contextmanager
def _archived_home(number):
    with measuring.scratch_home() as home:
        session = _fill(home, number)
        time.sleep(2)  # A file that has only just been written is read twice.
        for command in ("archive", "index", "list"):
            reprieve(command)
        yield session


def _one_session(number):
    with _archived_home(number) as session:
        runs = {name: [] for name in ("cat", "title", "restore", "search")}
        for count in range(ROUNDS):
            runs["cat"].append(reprieve("cat", session.id[:8]))
            runs["title"].append(reprieve("title", session.id[:8], f"Title {count}"))
            session.path.unlink()
            runs["restore"].append(reprieve("restore", session.id[:8]))
            runs["search"].append(reprieve("search", RARE))
        assert session.id[:8].encode() in runs["search"][-1].output
        return {name: measuring.typical(measured) for name, measured in runs.items()}


def naming_a_session(report, options):
    few, many = _one_session(500), _one_session(5000)
    for name in few:
        report.note(f"{name}, among 500 and 5,000", f"{few[name]}; {many[name]}")
        report.limit("  time against the smaller's", many[name].seconds / few[name].seconds, 1.5)


def all_sessions(report, options):
    with _archived_home(10_000):
        commands = ["archive", "status", "list", "list --json"]
        rounds = [[reprieve(*command.split()) for command in commands] for _ in range(ROUNDS)]
        unchanged, *others = map(measuring.typical, zip(*rounds, strict=True))
        report.note("A pass with no change, among 10,000", unchanged)
        for name, measured in zip(commands[1:], others, strict=True):
            report.note(name, measured)
            report.limit("  time against the pass's", measured.seconds / unchanged.seconds, 1.3)


def tray_pass(report, options):
    seconds = {}
    for number in (100, 10_000):
        with (
            _archived_home(number) as session,
            multiprocessing.get_context("spawn").Pool(1) as pool,
        ):
            seconds[number] = pool.apply(_time_passes, [session])
        report.note(f"The tray's pass after one turn, among {number:,}", f"{seconds[number]:.3f} s")
    report.limit("  time against the smaller's", seconds[10_000] / seconds[100], 1.25)


def _time_passes(session):
    """The CPU time of the whole process from a turn to its report, with real file events."""
    import queue

    from reprieve.monitor.loop import Monitor
    from reprieve.system.progress import unwatched

    reports, times = queue.Queue(), []
    monitor = Monitor(reports.put, unwatched)
    monitor.start()
    with contextlib.suppress(queue.Empty):
        while reports.get(timeout=15):  # Until the passes that follow a start are over.
            pass
    for _ in range(ROUNDS):
        began = time.process_time()
        size = os.path.getsize(session.say("One more thing").path)
        found = reports.get(timeout=words.MINUTE).survey
        time.sleep(0.5)  # It tidies up after its report.
        times.append(time.process_time() - began)
        assert [(s.size, s.archived) for s in found.by_id[session.id]] == [(size, True)]
    monitor.stop()
    return statistics.median(times)


CASES = {"one": naming_a_session, "all": all_sessions, "tray": tray_pass}


if __name__ == "__main__":
    measuring.main(__doc__, CASES, needs_home=False)
