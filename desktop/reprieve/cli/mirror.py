import os
import sys
import time

import click

from reprieve import advice, api, words
from reprieve.cli._console import fail_on, json_option, report, tell, work

_NONE = "There is no mirror. “reprieve mirror add” sets one up."


@click.group("mirror")
def command() -> None:
    """Copies of the archive in a git repository or another folder."""


@command.command()
@click.argument("name")
@click.argument("target")
@click.option("--git", is_flag=True, help="TARGET is a git repository's address.")
@click.option("--key-file", metavar="FILE", default="", help="Use this key, or make one there.")
@click.option("--ask-key", is_flag=True, help="Read the recovery key from standard input.")
@click.option("--ask-token", is_flag=True, help="Read an access token from standard input.")
@click.option("--no-encrypt", is_flag=True, help="Whoever can read the mirror can read it all.")
@click.option("--leave-out", metavar="DIR", multiple=True, help="Keep this project at home.")
@click.option("--moved", type=(str, str), metavar="OLD NEW", multiple=True, help="Map a folder.")
@json_option
def add(
    name: str,
    target: str,
    git: bool,
    key_file: str,
    ask_key: bool,
    ask_token: bool,
    no_encrypt: bool,
    leave_out: tuple[str, ...],
    moved: tuple[tuple[str, str], ...],
    as_json: bool,
) -> None:
    """Begin a mirror, or join one that another machine began."""
    if no_encrypt and (key_file or ask_key):
        raise click.UsageError("--no-encrypt goes with no key.")
    secret = _ask("Recovery key") if ask_key else ""
    token = _ask("Access token") if ask_token else ""
    request = api.MirrorRequest(
        name, target, git, not no_encrypt, key_file, secret, token, leave_out
    )
    added = work(lambda workspace: api.add_mirror(workspace, request))
    work(lambda workspace: api.set_moved(workspace, dict(moved)))
    made, key = added.mirror, added.new_key
    lines = [f"Added the mirror “{made.name}”. The tray syncs it, or “reprieve mirror sync” does."]
    if added.location.is_subfolder:
        lines.append(f"It lies in {api.shown(made.target)}, apart from the other files there.")
    if key:
        place = f"The key is in {api.shown(made.key_file)}" if key_file else key.secret
        lines += ["", api.KEY_ADVICE, f"  {place}"]
    value = {
        "name": made.name,
        "encrypted": not no_encrypt,
        "key_is_new": bool(key),
        "target": made.target,
        "same_disk": added.location.is_on_same_disk,
    }
    report(as_json, value, *lines)
    if added.location.is_on_same_disk:
        tell([api.SAME_DISK])
    if added.can_import:
        offer = api.Command(("reprieve", "import", made.name)).text()
        tell([f"The repository has other branches. For any sessions in them, run: {offer}"])
    absent = (api.shown(path) for path in made.leave_out if not os.path.isdir(path))
    tell(f"{path} is left out, but is no folder here. Check its spelling." for path in absent)
    if key and as_json:
        tell([f"{api.KEY_ADVICE} “reprieve mirror key” shows it."])


def _ask(what: str) -> str:
    if sys.stdin.isatty():
        return str(click.prompt(what, hide_input=True, err=True))
    given = next((line for line in sys.stdin if not line.startswith("#")), "")
    if not given.strip():
        raise click.UsageError(f"No {what.lower()} came on standard input.")
    return given


@command.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--check", is_flag=True, help="Read every bundle back, and replace damaged ones.")
@json_option
def sync(names: tuple[str, ...], check: bool, as_json: bool) -> None:
    """Archive what is new, fetch what other machines sent, and send the rest."""
    api.use_one_heap()  # So that what a large capture took can go back before git runs.
    outcomes, mistakes = work(lambda workspace: api.sync_now(workspace, names, check=check))
    value = [
        {"name": s.mirror.name, "sent": s.sent, "fetched": s.fetched, "problems": s.problems}
        for s in outcomes
    ]
    report(as_json, value, *(s.text for s in outcomes if s.sent or s.fetched or not s.problems))
    tell([s.warning for s in outcomes] if outcomes or mistakes else [_NONE])
    fail_on([*(problem for s in outcomes for problem in s.problems), *mistakes])


@command.command("list")
@json_option
def list_mirrors(as_json: bool) -> None:
    """Say when each mirror last synced, and what is waiting."""
    (found, mistakes), now, lines = work(api.list_mirrors), time.time(), []
    for each in found:
        plain = "" if each.mirror.public_key else ", not encrypted"
        lines.append(f"{each.mirror.name}: {api.shown(each.mirror.target)}{plain}")
        lines += [f"  Leaves out {api.shown(path)}" for path in each.mirror.leave_out]
        said = each.text(now), advice.for_terminal(each.last.problem), each.last.warning
        lines += [f"  {text}" for text in said if text]
        lines += [f"  {api.SAME_DISK}"] if each.is_on_same_disk else []
    report(as_json, [_fields(each, now) for each in found], *lines)
    tell(mistakes if found or mistakes else [_NONE])


def _fields(found: "api.MirrorStatus", now: float) -> dict[str, object]:
    return {
        "name": found.mirror.name,
        "target": found.mirror.target,
        "git": found.mirror.git,
        "encrypted": bool(found.mirror.public_key),
        "leave_out": found.mirror.leave_out,
        "synced_at": found.last.succeeded and words.iso(found.last.succeeded),
        "waiting_bytes": found.waiting_bytes,
        "stale": found.is_stale(now),
        "same_disk": found.is_on_same_disk,
        "problem": advice.for_terminal(found.last.problem) or None,
    }


@command.command()
@click.argument("name")
@json_option
def remove(name: str, as_json: bool) -> None:
    """Forget a mirror's address. The mirror and its key stay as they are."""
    gone = work(lambda workspace: api.remove_mirror(workspace, name))
    done = f"Forgot “{gone.name}”. {api.shown(gone.target)} is unchanged."
    report(as_json, {"name": gone.name}, done)


@command.command()
@click.argument("name")
@json_option
def key(name: str, as_json: bool) -> None:
    """Print a mirror's recovery key."""
    found = work(lambda workspace: api.recovery_key(workspace, name))
    report(as_json, {"key": found.secret, "public_key": found.public}, found.secret)
