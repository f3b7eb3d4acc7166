"""Counts, on a copy of any home, whether Reprieve gives back all that was said.

Run `python -m tests.words HOME`. It only reads HOME. It prints each fault with the words
concerned, then the totals, and exits with 1 if there was a fault.
"""

import argparse
import contextlib
import json
import shutil
import statistics
import sys
import tempfile
from collections import Counter
from pathlib import Path

import pytest

from tests.support.commands import PROGRAM, skip_welcome
from tests.support.desktop import Desktop
from tests.support.isolation import isolate
from tests.support.sessions import lines
from tests.support.waiting import wait_for
from tests.words.count import PLACES, count, reprieve, sessions_in
from tests.words.resuming import CLIENTS, faults_on_resuming

FOLDERS = (".claude/projects", ".gemini/tmp", ".codex/sessions", ".codex/archived_sessions")
FOLDERS += (".copilot/session-state", ".qwen/projects", ".pi/agent/sessions")
LARGE = 2_000_000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("--tray", action="store_true", help="let a real tray do the archiving")
    parser.add_argument(
        "--resume",
        action="store_true",
        help="resume copies in Claude Code, Gemini CLI and Codex CLI",
    )
    options = parser.parse_args()
    with contextlib.ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="words-")))
        home = isolate(stack.enter_context(pytest.MonkeyPatch.context()), scratch)
        for folder in FOLDERS:
            if (options.home / folder).is_dir():
                shutil.copytree(options.home / folder, home / folder)
        if not (sessions := sessions_in(home)):
            parser.error(f"{options.home} holds no transcripts in {', '.join(FOLDERS)}")
        if options.tray:
            _let_the_tray_archive(stack)
        else:
            reprieve("archive")
        result = count(sessions)
        if options.resume:
            result.faults += _resume(home, sessions, result.copies)
        _report(sessions, result, options.resume)
    sys.exit(bool(result.faults))


def _let_the_tray_archive(stack):
    """It goes on running until the count ends."""
    skip_welcome()
    Desktop(stack).start(*PROGRAM, "--background")
    wait_for(lambda: reprieve.json("status")["checked_at"], "the tray's first pass")


def _resume(home, sessions, copies):
    sessions = [session for session in sessions if session.client in CLIENTS]
    clients = {name: CLIENTS[name](home, home.parent) for name in {s.client for s in sessions}}
    for session in sessions:
        if copy := copies.get(session.id):
            if session.client == "gemini":
                _move_to_project(Path(copy["path"]), clients["gemini"])
            elif session.client == "codex":
                _give_to_the_mock(Path(copy["path"]))
            yield from faults_on_resuming(clients[session.client], session, copy["id"])


def _move_to_project(copy, gemini):
    """Gemini CLI resumes only in the session's project, which may be on another computer."""
    (chats := gemini.root / "tmp/project/chats").mkdir(parents=True, exist_ok=True)
    (chats.parent / ".project_root").write_text(str(gemini.project))
    copy.rename(chats / copy.name)


def _give_to_the_mock(copy):
    """Codex CLI resumes a session only with the provider that its header names."""
    first, _, rest = copy.read_bytes().partition(b"\n")
    header = json.loads(first)
    header["payload"]["model_provider"] = "mock"
    copy.write_bytes(lines(header) + rest)


def _report(sessions, result, has_resumed):
    def line(name, counter):
        parts = ", ".join(f"{key} {number:,}" for key, number in counter.most_common())
        print(f"{name}: {counter.total():,} ({parts})" if parts else f"{name}: 0")

    print(*result.faults, sep="\n")
    line("Sessions", Counter(session.client for session in sessions))
    print(f"Files: {sum(len(session.files) for session in sessions):,}")
    line(f"Things said, in {result.words.total():,} words", result.said)
    for (client, speaker), number in sorted(result.messages.items()):
        print(f"  {client}, {speaker}: {number:,}, in {result.words[client, speaker]:,} words")
    line("Long strings accounted for", result.strings)
    copied = Counter(session.client for session in sessions if session.id in result.copies)
    line("Lean copies made and resumed" if has_resumed else "Lean copies made", copied)
    large = [copy for copy in result.copies.values() if copy["bytes_before"] > LARGE]
    if sizes := [copy["bytes_after"] / copy["bytes_before"] for copy in large]:
        middle = statistics.median(sizes)
        print(
            f"Size left of the {len(sizes)} over 2 MB: median {middle:.1%}, most {max(sizes):.1%}"
        )
    print(f"Faults: {len(result.faults):,}")
    for place in ("archive", *PLACES, "strings", *(["request"] if has_resumed else [])):
        line(f"  {place}", Counter(fault.kind for fault in result.faults if fault.place == place))


if __name__ == "__main__":
    main()
