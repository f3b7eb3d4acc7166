import sys

import click

from reprieve import advice, api
from reprieve.cli._console import fail_on, json_option, report, tell, work
from reprieve.cli._erasing import fields, lines, secret_lines


@click.command("erase")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--project", "projects", metavar="DIR", multiple=True, help="All of this project.")
@click.option("--memory", metavar="PATH", multiple=True, help="This memory file.")
@click.option("--copies", is_flag=True, help="Also the copies that were made from the sessions.")
@click.option("--text", is_flag=True, help="Read a secret from standard input, and blank it.")
@click.option("--yes", is_flag=True, help="Do it. Without this, only say what would go.")
@click.option("--waiting", is_flag=True, help="Say what other computers' erases would take.")
@click.option("--secrets", is_flag=True, help="List the likely keys in the archive, masked.")
@click.option("--allow", is_flag=True, help="Have these erased sessions archived again.")
@json_option
def command(
    ids: tuple[str, ...],
    projects: tuple[str, ...],
    memory: tuple[str, ...],
    copies: bool,
    text: bool,
    yes: bool,
    waiting: bool,
    secrets: bool,
    allow: bool,
    as_json: bool,
) -> None:
    """Remove sessions, a project, a memory file or a secret for good.

    It takes them from the archive, from the client's own folder, and at the next sync from the
    mirrors. This cannot be undone.
    """
    is_named = bool(ids or projects or memory)
    if text and (is_named or copies):
        # The argument may be the secret, so it is not repeated.
        raise click.UsageError("--text takes no argument. It reads the secret from standard input.")
    if (
        is_named + text + waiting + secrets != 1
        or ((waiting or secrets) and (yes or copies))
        or (allow and (projects or memory or not ids))
    ):
        raise click.UsageError(
            "Give ids, --project or --memory. Or give --text, --secrets or --waiting alone."
        )
    if waiting:
        found = list(work(api.waiting_erasures).values())
        report(as_json, list(map(fields, found)), *(line for each in found for line in lines(each)))
        tell([] if found else ["No erase of another computer is waiting."])
    elif secrets:
        _list_secrets(as_json)
    elif allow:
        work(lambda workspace: api.allow_sessions(workspace, ids))
        report(as_json, {"allowed": ids}, "They are archived again from the next pass on.")
    else:
        request = api.EraseRequest(ids, projects, memory, copies, _secret() if text else None)
        done = work(lambda workspace: (api.erase if yes else api.preview_erase)(workspace, request))
        report(as_json, fields(done), *lines(done))
        if not (yes or done.is_nothing or as_json):
            tell(["Nothing was erased yet. Add --yes to do it. It cannot be undone."])
        fail_on([f"{problem} {advice.FINISH_ERASE}" for problem in done.unfinished])


def _list_secrets(as_json: bool) -> None:
    found = work(api.likely_secrets)
    value = [
        {
            "kind": each.secret.kind,
            "masked": each.secret.masked,
            "sessions": [
                {"id": session.id, "client": session.client.name, "title": title}
                for session, title in zip(each.sessions, each.titles, strict=True)
            ],
            "files": each.files,
        }
        for each in found.secrets
    ]
    listed = [line for each in found.secrets for line in secret_lines(each)]
    report(as_json, {"secrets": value, "problems": found.problems}, found.text, *listed)
    if found.secrets and not as_json:
        tell(["To erase one, give it to “reprieve erase --text”. Revoke it too."])
    fail_on(found.problems)


def _secret() -> str:
    if sys.stdin.isatty():
        return str(click.prompt("The secret (it is not shown)", hide_input=True, err=True))
    try:
        return sys.stdin.buffer.read(8 * api.LONGEST_SECRET).decode()
    except UnicodeError:
        raise click.UsageError("Standard input is not UTF-8. Save the secret as that.") from None
