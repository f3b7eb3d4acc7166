import click

from reprieve import api
from reprieve.cli._console import fail_on, json_option, report, tell, work

_LOST_LINES = (
    "The stored files that the lost ledger lines described are listed again, where they are still "
    "there. If one of those lines held a title, a label or a Keep, set it again."
)


@click.command("verify")
@click.option(
    "--repair", is_flag=True, help="Mend damage from live files, other versions and mirrors."
)
@json_option
def command(repair: bool, as_json: bool) -> None:
    """Read and check the whole archive. Exits with 1 while damage remains."""
    verified = work(lambda workspace: api.verify(workspace, repair=repair))
    value = {
        "damaged": list(map(_fields, verified.damaged)),
        "repaired": list(map(_fields, verified.repaired)),
        "files": verified.files,
        "bytes": verified.length,
        "problems": verified.mirrors,
    }
    lines = [f"Repaired: {finding.text}" for finding in verified.repaired]
    lines += [f"Damaged: {finding.text}" for finding in verified.damaged]
    report(as_json, value, *lines, verified.text)
    if any(finding.damage.is_lost_entry for finding in verified.repaired):
        tell([_LOST_LINES])
    tell(verified.mirrors if verified.damaged else [])
    if verified.damaged and repair:
        fail_on(["No other copy of the damaged parts was found. Put the files back from a backup."])
    elif verified.damaged:
        fail_on(["The archive is damaged. Run “reprieve verify --repair”."])
    fail_on(verified.mirrors)


def _fields(finding: "api.Finding") -> dict[str, object]:
    damage = finding.damage
    return {
        "file": damage.file,
        "problem": damage.problem,
        "path": damage.version and damage.version.path,
        "sessions": [session.id for session in finding.sessions],
    }
