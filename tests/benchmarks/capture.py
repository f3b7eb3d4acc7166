"""How fast and how small capture is, side by side with restic.

Run `python -m tests.benchmarks.capture HOME [--restic PROGRAM] [--only CASE]`. HOME holds a
`.claude` folder, and is only read. The cases need free space of twelve times its size, and 4 GB.
"""

import base64
import itertools
import json
import multiprocessing
import os
import random
import shutil
import time

from tests.benchmarks import measuring
from tests.benchmarks.measuring import MB, measure, reprieve, reprieve_home, size_of
from tests.support.sessions import FakeSession, lines

ROUNDS = 3


class Restic:
    def __init__(self, program, home):
        self.repository, self._source = home.with_name("restic"), home / ".claude"
        self._command = (program, "--quiet", "--repo", self.repository)
        self._command += ("--password-command", "echo benchmark")

    def start_afresh(self):
        shutil.rmtree(self.repository, ignore_errors=True)
        measure(*self._command, "init")

    def backup(self):
        return measure(*self._command, "backup", self._source)

    def check(self):
        return measure(*self._command, "check", "--read-data")


def first_archive(home):
    shutil.rmtree(reprieve_home(), ignore_errors=True)
    os.sync()
    measured = reprieve("archive", "--json")
    assert json.loads(measured.output)["bytes"] > 0, f"nothing to archive in {home}"
    return measured


def whole_home(report, options):
    with measuring.scratch_home(options.home) as home:
        restic, rounds = Restic(options.peer, home), []
        report.note("Home", f"{size_of(home) / MB:.0f} MB")
        time.sleep(2)  # A file that has only just been written is read twice.
        for _ in range(ROUNDS):
            restic.start_afresh()
            first = first_archive(home), restic.backup()
            unchanged = reprieve("archive"), restic.backup()
            rounds.append((*first, *unchanged, reprieve("verify"), restic.check()))
        figures = [measuring.typical(runs) for runs in zip(*rounds, strict=True)]
        limits = {"First archive": 0.8, "Pass with no change": 0.4, "Verify": 1}
        for name, ours, theirs in zip(limits, figures[::2], figures[1::2], strict=True):
            report.note(name, f"{ours}; restic {theirs}")
            report.limit("  time against restic's", ours.seconds / theirs.seconds, limits[name])
            report.limit("  memory", ours.peak / MB, 150, " MB")
        stored = reprieve_home() / "archive", restic.repository
        ours, theirs = (measuring.size_on_disk(folder) / MB for folder in stored)
        report.limit("Size on disk, against restic's", ours, round(theirs, 1), " MB")


def from_a_tar_file(report, options):
    with measuring.scratch_home(options.home) as home:
        first = measuring.typical(first_archive(home) for _ in range(ROUNDS))
        backup = shutil.make_archive(home.with_name("backup"), "tar", home)
        shutil.rmtree(home / ".claude")
        runs = []
        for _ in range(ROUNDS):
            shutil.rmtree(reprieve_home())
            os.sync()
            runs.append(reprieve("import", backup, "--json"))
        imported = measuring.typical(runs)
        sessions = json.loads(imported.output)["sessions"]
        report.note(f"Importing {sessions} sessions from a tar file", imported)
        report.limit("  time against a first archive", imported.seconds / first.seconds, 3)
        report.limit("  memory", imported.peak / MB, 250, " MB")


def growing_session(report, options):
    with measuring.scratch_home() as home:
        session = FakeSession(home / ".claude")
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            passes, seconds = pool.apply(_grow, (session, options.home))
        size, stored = session.path.stat().st_size, size_of(reprieve_home() / "archive")
        report.note(
            "A session written 20 lines at a time",
            f"{size / MB:.0f} MB in {passes} passes, {stored / MB:.1f} MB stored; "
            f"the last passes took {seconds * 1000:.0f} ms each",
        )
        report.limit("  archive and ledger against its size", stored / size, 0.25)
        assert json.loads(reprieve("verify", "--json").output)["bytes"] == size


def _grow(session, given_home):
    """With the lines of the home's longest transcripts, and a pass as the tray makes it."""
    from reprieve.capture.run import capture
    from reprieve.capture.scan import Scan
    from reprieve.workspace import perform

    transcripts = sorted(given_home.glob(".claude/projects/*/*.jsonl"))
    transcripts.sort(key=os.path.getsize, reverse=True)
    source = (line for path in transcripts for line in path.read_bytes().splitlines(True))
    times, size = [], 0
    while size < 50 * MB and (piece := b"".join(itertools.islice(source, 20))):
        session.append(piece)
        size, began = size + len(piece), time.perf_counter()
        perform(lambda workspace: capture(workspace, Scan(workspace), background=True))
        times.append(time.perf_counter() - began)
    return len(times), sum(times[-20:]) / len(times[-20:])


def ten_homes(report, options):
    with measuring.scratch_home(options.home) as home:
        time.sleep(2)
        once = first_archive(home)
        measuring.make_tenfold(home)
        time.sleep(2)
        tenfold = _large(report, f"Ten times the home ({size_of(home) / MB:.0f} MB)", home)
        report.limit("  first archive against one home's, by CPU", tenfold.cpu / once.cpu, 11)


def huge_file(report, options):
    with measuring.scratch_home() as home:
        session, chance = FakeSession(home / ".claude"), random.Random(1)
        for _ in range(25):  # Pictures pasted into prompts, which hardly compress.
            opening, _, ending = lines(session.record("user", "\x01")).partition(rb"\u0001")
            session.append(opening)
            for _ in range(80):
                session.append(base64.b64encode(chance.randbytes(750_000)))
            session.append(ending).say("And this one?")
        time.sleep(2)
        _large(report, "One 2 GB file with 80 MB lines", home)


def _large(report, name, home):
    report.note(name, "")
    runs = {"first archive": first_archive(home), "pass with no change": reprieve("archive")}
    runs["first list"] = reprieve("list", "--json")
    runs |= {command: reprieve(command, "--json") for command in ("list", "status", "verify")}
    for what, measured in runs.items():
        report.note(f"  {what}", measured)
    report.limit("  most memory", max(run.peak for run in runs.values()) / MB, 250, " MB")
    return runs["first archive"]


CASES = {
    "home": whole_home,
    "growth": growing_session,
    "tenfold": ten_homes,
    "huge": huge_file,
    "import": from_a_tar_file,
}


if __name__ == "__main__":
    measuring.main(__doc__, CASES, peer="restic")
