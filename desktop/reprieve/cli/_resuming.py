"""What the commands that end in a resumable session share."""

from collections.abc import Mapping

import click

from reprieve import api, words
from reprieve.cli._console import fail_on, report, tell

pin_option = click.option("--pin", is_flag=True, help="Resume with the model that wrote it.")
NO_COPY = dict.fromkeys(["id", "path", "resume_command"])
"""The JSON fields of a preview, which makes nothing to resume."""


def report_resumable(
    as_json: bool,
    restored: "api.Restored",
    done: str,
    more: Mapping[str, object],
    *lines: str,
    pin: bool = False,
) -> None:
    command = restored.resume.chosen(same_model=pin).text()
    value = {
        "id": restored.id,
        "path": words.storable(str(restored.path)),
        "resume_command": words.storable(command),
        "notes": restored.notes,
        **more,
    }
    place = f"{done} {api.shown(restored.path)}"
    report(as_json, value, *lines, place, "Resume it with:", f"  {command}")
    tell(restored.notes)
    fail_on(restored.problems)
