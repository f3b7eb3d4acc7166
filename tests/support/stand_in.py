"""A program in place of Claude Code, which only the user's own shell can find."""


class StandIn:
    def __init__(self, home, monkeypatch):
        self._folder, self._record = home / "tools", home / "ran"
        self._folder.mkdir()
        # Nothing else is on that PATH, so a real client on this machine is never started.
        (home / ".profile").write_text('PATH="$HOME/tools"\n')
        monkeypatch.setenv("SHELL", "/bin/sh")

    def install(self):
        program = self._folder / "claude"
        program.write_text('#!/bin/sh\necho "$(pwd)" "$@" > "$HOME/ran"\nkill -KILL $PPID\n')
        program.chmod(0o755)
        return self

    def ran(self):
        """Its folder and arguments, once it has run. It then ends its terminal's shell."""
        return self._record.read_text().split() if self._record.exists() else []
