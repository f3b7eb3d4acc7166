"""Stand-ins for the schedulers, since the real ones would change this computer's own schedule."""

import os

_CRONTAB = 'if [ "$1" = -l ]; then cat "$0.table"; else cat > "$0.table"; fi'


def stand_in_for_schedulers(folder, monkeypatch, *, systemd=False):
    """Returns the file that is the crontab."""
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    for name, script in {"systemctl": f"exit {int(not systemd)}", "crontab": _CRONTAB}.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    (table := folder / "crontab.table").write_text("0 0 * * * mine\n")
    return table
