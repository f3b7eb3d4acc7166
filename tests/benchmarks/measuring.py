"""What benchmarks share: a scratch home, whole-process measurements and a table of results."""

import argparse
import compileall
import contextlib
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest

from tests.support.isolation import isolate

MB = 10**6


class Measured(NamedTuple):
    seconds: float
    cpu: float
    peak: int
    """In bytes. Linux counts what the caller held at the start, so keep the caller small."""
    output: bytes = b""

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.cpu:.2f} s CPU, {self.peak / MB:.0f} MB"


def measure(*command, given=b""):
    """Run a command to its end, with a short standard input. A failure stops the benchmark."""
    began, ended = time.perf_counter(), threading.Event()
    with (
        subprocess.Popen(
            [*map(str, command)], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as process,
        ThreadPoolExecutor(1) as pool,
    ):
        together = pool.submit(_peak_with_children, psutil.Process(process.pid), ended)
        with process.stdin:
            process.stdin.write(given)
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        seconds = time.perf_counter() - began
        ended.set()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command, output)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Measured(seconds, usage.ru_utime + usage.ru_stime, max(peak, together.result()), output)


def _peak_with_children(process, ended):
    peak = 0
    while not ended.wait(0.25):
        with contextlib.suppress(psutil.Error, AttributeError):  # One may end meanwhile.
            # Until a new child has started its own program, it reports its parent's memory.
            started = (c for c in process.children(True) if c.cmdline() != c.parent().cmdline())
            family = [process, *started]
            peak = max(peak, sum(member.memory_info().rss for member in family))
    return peak


def reprieve(*arguments, **options):
    return measure(sys.executable, "-P", "-m", "reprieve", *arguments, **options)


def typical(runs):
    """The median times and the highest peak."""
    seconds, cpu, peaks, outputs = zip(*runs, strict=True)
    return Measured(statistics.median(seconds), statistics.median(cpu), max(peaks), outputs[-1])


@contextlib.contextmanager
def scratch_home(copy_of=None):
    """Make a new folder the home, with REPRIEVE_HOME beside it. TMPDIR says on which disk."""
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        home = isolate(patch, Path(folder))
        if copy_of:
            shutil.copytree(Path(copy_of, ".claude"), home / ".claude")
            os.sync()  # Or the first thing measured would pay for writing the copy.
        yield home


def make_tenfold(home):
    """Add nine copies of every project, with new session ids."""
    projects = home / ".claude/projects"
    for path in [path for path in projects.rglob("*") if path.is_file()]:
        project, *names = path.relative_to(projects).parts
        stem = names[0].removesuffix(".jsonl") if names else ""
        for copy in range(1, 10):
            other = str(uuid.uuid5(uuid.NAMESPACE_OID, f"{stem} {copy}"))
            renamed = [name.replace(stem, other) if len(stem) == 36 else name for name in names]
            target = projects.joinpath(f"{project}-{copy}", *renamed)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, target)


def reprieve_home():
    return Path(os.environ["REPRIEVE_HOME"])


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def size_on_disk(folder):
    """With each file rounded up to whole blocks, and the folders themselves."""
    return sum(path.lstat().st_blocks * 512 for path in folder.rglob("*"))


class Report:
    """Prints figures as they come. `finish` exits with 1 if any was over its limit."""

    def __init__(self):
        self._missed = []
        system = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
        print(f"{system}, Python {platform.python_version()}, load {os.getloadavg()[0]:.1f}")

    def note(self, name, text):
        print(f"{name:52} {text}", flush=True)

    def limit(self, name, value, most, unit=""):
        verdict = "ok" if value <= most else "MISSED"
        self.note(name, f"{value:.2f}{unit} (at most {most:g}{unit}: {verdict})")
        if value > most:
            self._missed.append(name)

    def least(self, name, value, least, unit=""):
        verdict = "ok" if value >= least else "MISSED"
        self.note(name, f"{value:.1f}{unit} (at least {least:g}{unit}: {verdict})")
        if value < least:
            self._missed.append(name)

    def finish(self):
        if self._missed:
            sys.exit(f"Missed: {'; '.join(self._missed)}")


def main(about, cases, *, peer=None, needs_home=True):
    """Run the cases that the command line picks. The case "home" needs the `peer` program."""
    parser = argparse.ArgumentParser(description=about)
    if needs_home:
        parser.add_argument("home", type=Path)
    parser.add_argument("--only", choices=cases, action="append")
    if peer:
        parser.add_argument(f"--{peer}", default=peer, dest="peer", metavar="PROGRAM")
    options = parser.parse_args()
    chosen = options.only or list(cases)
    if needs_home and not (options.home / ".claude/projects").is_dir():
        parser.error(f"{options.home} holds no .claude/projects")
    if peer and "home" in chosen and not shutil.which(options.peer):
        parser.error(f"{peer} was not found: install it, or name it with --{peer}")
    # As an installation has it, even where Python is told to write no bytecode.
    compileall.compile_dir(Path(__file__).parents[2] / "desktop", quiet=1)
    report = Report()
    for case in chosen:
        cases[case](report, options)
    report.finish()
