"""What every command shares: results on standard output, the rest on standard error."""

import codecs
import contextlib
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

import click
import orjson

from reprieve import advice, api, words

Result = TypeVar("Result")

_WORTH_SHOWING = 0.5
_BETWEEN_LINES = 5.0
_MESSAGES = ("problems", "notes", "reasons")
_CONTROLS = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)"

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
version_option = click.option(
    "--version", type=click.IntRange(min=1), metavar="N", help="That version, counted from 1."
)


def work(action: Callable[["api.Workspace"], Result]) -> Result:
    with _bar() if sys.stderr.isatty() else contextlib.nullcontext(_lines()) as progress:
        return api.perform(action, progress)


def report(as_json: bool, value: object, *lines: str) -> None:
    """Names come from transcripts and file systems, and must not drive the terminal."""
    if as_json:
        layout = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
        write([orjson.dumps(_with_commands(value), option=layout)])
    elif lines:
        click.echo("\n".join(map(words.printable, lines)))


def _with_commands(value: object) -> object:
    """Reprieve's own messages in a result get a terminal's advice. No other text is touched."""
    if isinstance(value, list):
        return [_with_commands(item) for item in value]
    if not isinstance(value, dict) or value.keys().isdisjoint(_MESSAGES):
        return value
    said = {key: list(map(advice.for_terminal, value[key])) for key in _MESSAGES if key in value}
    return value | said


def write(chunks: Iterable[bytes]) -> None:
    """A pipe or a file gets the exact bytes. A terminal gets control codes as JSON spells them."""
    if sys.stdout.isatty():
        for text in codecs.iterdecode(chunks, "utf-8", "replace"):
            sys.stdout.write(re.sub(_CONTROLS, lambda code: f"\\u{ord(code.group()):04x}", text))
    else:
        sys.stdout.buffer.writelines(chunks)
    sys.stdout.flush()


def tell(notes: Iterable[str]) -> None:
    """Print the notes that are not empty."""
    for note in filter(None, notes):
        click.echo(words.printable(advice.for_terminal(note)), err=True)


def fail_on(problems: Sequence[str]) -> None:
    tell([f"Error: {problem}" for problem in problems])
    if problems:
        raise click.exceptions.Exit(1)


def _lines() -> "api.Progress":
    """Progress for a log file: an occasional line, and none at all for short work."""
    last = time.monotonic()

    def progress(doing: str, done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last > _BETWEEN_LINES:
            last = time.monotonic()
            tell([f"{doing}: {done * 100 // total}%" if total else doing])

    return progress


@contextlib.contextmanager
def _bar() -> Iterator["api.Progress"]:
    from rich import progress as rich
    from rich.console import Console

    columns = (
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.TaskProgressColumn(),
    )
    bar = rich.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    )
    task, began = bar.add_task(""), time.monotonic()

    def progress(doing: str, done: int, total: int) -> None:
        bar.update(task, description=words.printable(doing), completed=done, total=total or None)
        if time.monotonic() - began > _WORTH_SHOWING:
            bar.start()

    try:
        yield progress
    finally:
        if bar.live.is_started:
            bar.stop()
