"""What every command shares: results on standard output, the rest on standard error."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import click
import orjson

from reprieve.system.progress import Progress
from reprieve.workspace import Workspace, perform

Result = TypeVar("Result")

_WORTH_SHOWING = 0.5
_BETWEEN_LINES = 5.0

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")


def work(action: Callable[[Workspace], Result]) -> Result:
    with _bar() if sys.stderr.isatty() else contextlib.nullcontext(_lines()) as progress:
        return perform(action, progress)


def report(as_json: bool, value: object, *lines: str) -> None:
    if as_json:
        click.echo(orjson.dumps(value, option=orjson.OPT_INDENT_2))
    else:
        for line in lines:
            click.echo(_harmless(line))


def tell(notes: Sequence[str]) -> None:
    for note in notes:
        click.echo(_harmless(note), err=True)


def fail_on(problems: Sequence[str]) -> None:
    tell([f"Error: {problem}" for problem in problems])
    if problems:
        raise click.exceptions.Exit(1)


def _harmless(line: str) -> str:
    """Names come from transcripts and file systems, and must not drive the terminal."""
    return "".join(c if c.isprintable() or c == "\u200d" else "\ufffd" for c in line)


def _lines() -> Progress:
    """For a log file: an occasional line, and none at all for short work."""
    last = time.monotonic()

    def progress(doing: str, done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last > _BETWEEN_LINES:
            last = time.monotonic()
            tell([f"{doing}: {done * 100 // total}%" if total else doing])

    return progress


@contextlib.contextmanager
def _bar() -> Iterator[Progress]:
    from rich import progress as rich
    from rich.console import Console

    columns = rich.TextColumn("{task.description}"), rich.BarColumn(), rich.TaskProgressColumn()
    bar = rich.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    )
    task, began = bar.add_task(""), time.monotonic()

    def progress(doing: str, done: int, total: int) -> None:
        bar.update(task, description=doing, completed=done, total=total or None)
        if time.monotonic() - began > _WORTH_SHOWING:
            bar.start()

    try:
        yield progress
    finally:
        if bar.live.is_started:
            bar.stop()
