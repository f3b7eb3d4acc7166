"""Runs the steps of a set-up. All output goes to standard error, which leaves --json clean."""

import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]


class SetupError(Exception):
    """Its message says what happened and what to do."""


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def run(command: Sequence[str | Path], *, advice: str, cwd: Path | None = None) -> None:
    words = [str(word) for word in command]
    program, *_ = words
    try:
        subprocess.run(words, cwd=cwd, stdout=sys.stderr, check=True)
    except subprocess.CalledProcessError as error:
        raise SetupError(f"This failed: {shlex.join(words)}\n{advice}") from error
    except OSError as error:
        raise SetupError(f"Could not start {program}: {error.strerror}.\n{advice}") from error
