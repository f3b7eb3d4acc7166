"""What the commands that end in a resumable session share."""

import time
from collections.abc import Mapping

import click

from reprieve import words
from reprieve.actions.restore.run import Restored
from reprieve.cli.console import fail_on, report, tell
from reprieve.errors import ReprieveError
from reprieve.sessions import retirements
from reprieve.sessions.session import Session
from reprieve.system.paths import shown
from reprieve.workspace import Workspace

pin_option = click.option("--pin", is_flag=True, help="Resume with the model that wrote it.")


def check_pin(workspace: Workspace, session: Session) -> None:
    if retirements.to_pin(session, workspace.settings, time.time()):
        return
    why = retirements.authorship(session, workspace.settings, time.time()) or "It names no model."
    raise ReprieveError(
        f"The model of {session.quoted_title} cannot be pinned. {why} Leave out --pin."
    )


def report_resumable(
    as_json: bool,
    restored: Restored,
    done: str,
    more: Mapping[str, object],
    *lines: str,
    pin: bool = False,
) -> None:
    command = ((pin and restored.resume.pinned) or restored.resume.command).text()
    value = {
        "id": restored.id,
        "path": words.storable(str(restored.path)),
        "resume_command": words.storable(command),
        "notes": restored.notes,
        **more,
    }
    report(
        as_json, value, *lines, f"{done} {shown(restored.path)}", "Resume it with:", f"  {command}"
    )
    tell(restored.notes)
    fail_on(restored.problems)
