"""Runs `reprieve` commands in this process, as a script would see them."""

import json

from click.testing import CliRunner

from reprieve.__main__ import SCREENS
from reprieve.cli import commands
from reprieve.system.folders import find_folders
from reprieve.system.program import own_command
from reprieve.workspace.state import State

PROGRAM = tuple(own_command())
"""The command that starts Reprieve, for a test that needs it in a process of its own."""


def skip_welcome():
    State(find_folders().state).tray.update(welcomed=True)


class Reprieve:
    def __call__(self, *arguments, status=0, stdin=None):
        """With None as the `status`, the command may end with any."""
        __tracebackhide__ = True
        words = [*map(str, arguments)]
        result = CliRunner().invoke(commands, words, stdin, obj=SCREENS, catch_exceptions=False)
        assert "fault of its own" not in result.stderr, result.exception.__context__
        assert status in (result.exit_code, None), result.output
        return result

    def attempt(self, *arguments):
        __tracebackhide__ = True
        return self(*arguments, status=None)

    def json(self, *arguments, status=0, stdin=None):
        __tracebackhide__ = True
        return json.loads(self(*arguments, "--json", status=status, stdin=stdin).stdout)

    def session(self, id):
        (found,) = (session for session in self.json("list") if session["id"] == id)
        return found

    def cat(self, id, *options):
        return self("cat", id, *options).stdout_bytes

    def reasons(self):
        return " ".join(self.json("status")["reasons"])

    def state(self):
        return self.json("status")["state"]

    def configure(self, text):
        find_folders().settings.write_text(text)
