"""Any history of changes, passes and crashes leaves the archive holding what a plain model does."""

import contextlib
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule

from reprieve.actions.verify import verify
from reprieve.archive import frames
from reprieve.capture import store
from reprieve.errors import ArchiveUnusableError
from reprieve.workspace import perform, state_file
from tests.archive.faults import Disk
from tests.archive.handling import archived, forget, grow, one_pass, own_folder, put, root
from tests.support.isolation import isolate

# On Windows and macOS, names that differ only in case are one file.
TWIN = "X" if sys.platform == "linux" else "z"
paths = st.sampled_from(["projects/a/x.jsonl", f"projects/a/{TWIN}.jsonl", "plans/y.md"])
# Two letters, so that a rewritten file often starts as it did before.
contents = st.text("ab\n", max_size=40).map(str.encode)
has_files = precondition(lambda self: self.live)


class Archiving(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack = contextlib.ExitStack()
        patch = self.stack.enter_context(pytest.MonkeyPatch.context())
        folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory())).resolve()
        self.config = isolate(patch, folder) / ".claude"
        patch.setattr(frames, "MOST_CONTENT", 16)
        patch.setattr(store, "BATCH", 32)
        self.live, self.versions = {}, {}
        self.unarchived = set()  # Each path and content that a background pass saw and put off.
        one_pass()

    def teardown(self):
        with self.stack:
            self.capture(deep=False)
            assert not perform(verify).damaged

    def pick(self, data):
        return data.draw(st.sampled_from(sorted(self.live)))

    @rule(path=paths, content=contents)
    def append(self, path, content):
        grow(path, content)
        self.live[path] = self.live.get(path, b"") + content

    @rule(path=paths, content=contents)
    def rewrite(self, path, content):
        put(path, content)
        self.live[path] = content

    @has_files
    @rule(data=st.data(), length=st.integers(0, 40))
    def truncate(self, data, length):
        path = self.pick(data)
        self.rewrite(path, self.live[path][:length])

    @has_files
    @rule(data=st.data(), target_path=paths)
    def move(self, data, target_path):
        path = self.pick(data)
        (self.config / target_path).parent.mkdir(parents=True, exist_ok=True)
        (self.config / path).replace(self.config / target_path)
        self.live[target_path] = self.live.pop(path)

    @has_files
    @rule(data=st.data())
    def delete(self, data):
        (self.config / (path := self.pick(data))).unlink()
        del self.live[path]

    @rule(path=paths, changes=st.lists(st.tuples(contents, st.booleans()), min_size=1, max_size=4))
    def rewrite_under_the_tray(self, path, changes):
        for content, keeps_the_rest in changes:
            rest = self.live.get(path, b"") if keeps_the_rest else b""
            self.rewrite(path, content + b"\n" + rest)
            assert not one_pass(background=True).failures
            self.unarchived.update(self.live.items())
            self.accept_additions()

    @rule(deep=st.booleans())
    def capture(self, deep):
        assert not one_pass(deep=deep).failures
        if self.unarchived:
            self.accept_additions()
        for path, content in self.unarchived:
            assert any(_has_text_of(version, content) for version in self.versions[path])
        self.unarchived.clear()
        for path, content in self.live.items():
            self.versions[path] = _with(self.versions.get(path, []), content)
        assert archived() == self.versions

    def accept_additions(self):
        """When a held state is archived is not modelled, but what was archived must stay."""
        left = archived()
        for path, before in self.versions.items():
            *closed, last = before
            assert left[path][: len(closed)] == closed
            assert left[path][len(closed)].startswith(last)
        self.versions = left

    @has_files
    @rule(fault=st.sampled_from(["torn death", "power cut", "torn", "full"]), at=st.integers(0, 12))
    def crash(self, fault, at):
        """Each file is left as it was, or with some start of its live content captured."""
        with Disk(root().parent, fault, at).in_use(), contextlib.suppress(ArchiveUnusableError):
            one_pass()
        state_file._unwritten.clear()
        assert not perform(verify).damaged
        if self.unarchived:
            self.accept_additions()
        left = archived()
        for path in {*left, *self.versions}:
            before, now = self.versions.get(path, []), left[path]
            if now != before:
                assert self.live[path].startswith(now[-1])
                assert now in (_with(before, now[-1]), [*before, now[-1]])
        self.versions = left

    @rule()
    def delete_catalog(self):
        forget("cache")

    @rule(at=st.integers(0, 9))
    def corrupt_catalog(self, at):
        with contextlib.suppress(FileNotFoundError):
            catalog = own_folder("cache") / "catalog.sqlite"
            with catalog.open("r+b") as file:
                file.seek(at * 4096)
                file.write(b"\xff" * 4096)


def _has_text_of(version, content):
    rest = iter(version.split())
    *lines, last = content.split() or [None]
    has_lines = all(line in rest for line in lines)
    return has_lines and (last is None or any(line.startswith(last) for line in rest))


def _with(versions, content):
    is_growth = versions and content.startswith(versions[-1])
    return [*(versions[:-1] if is_growth else versions), content]


TestArchiving = Archiving.TestCase
TestArchiving.settings = settings(max_examples=30, stateful_step_count=20)
