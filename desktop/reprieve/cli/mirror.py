import contextlib
import os
import sys
import time

import click

from reprieve import advice, api, words
from reprieve.cli._console import fail_on, json_option, report, tell, work
from reprieve.cli._erasing import lines as erase_lines
from reprieve.errors import ReprieveError

_NONE = "There is no mirror. “reprieve mirror add” sets one up."
_IN_KEYRING = "Its access keys are now in the keyring, for the tray and the nightly job."
_WAITING = "Nothing is erased here until you sync with --accept-erasures, or --decline-erasures."


@click.group("mirror")
def command() -> None:
    """Copies of the archive in another folder, a bucket or a git repository."""


@command.command()
@click.argument("name")
@click.argument("target")
@click.option("--git", is_flag=True, help="TARGET is a git repository's address.")
@click.option("--endpoint", metavar="URL", default="", help="The bucket's server, if not Amazon.")
@click.option("--region", default="", help="The bucket's region, if the endpoint does not tell.")
@click.option("--allow-http", is_flag=True, help="Reach a bucket on another computer without TLS.")
@click.option("--key-file", metavar="FILE", default="", help="Use this key, or make one there.")
@click.option("--ask-key", is_flag=True, help="Read the recovery key from standard input.")
@click.option("--ask-token", is_flag=True, help="Read a git token, or a bucket's two keys.")
@click.option("--no-encrypt", is_flag=True, help="Whoever can read the mirror can read it all.")
@click.option("--leave-out", metavar="DIR", multiple=True, help="Keep this project at home.")
@click.option("--moved", type=(str, str), metavar="OLD NEW", multiple=True, help="Map a folder.")
@json_option
def add(
    name: str,
    target: str,
    git: bool,
    endpoint: str,
    region: str,
    allow_http: bool,
    key_file: str,
    ask_key: bool,
    ask_token: bool,
    no_encrypt: bool,
    leave_out: tuple[str, ...],
    moved: tuple[tuple[str, str], ...],
    as_json: bool,
) -> None:
    """Begin a mirror, or join one that another machine began.

    TARGET is a folder, a bucket as s3://BUCKET/PREFIX, or with --git a repository.
    """
    if no_encrypt and (key_file or ask_key):
        raise click.UsageError("--no-encrypt goes with no key.")
    secret = _ask("Recovery key") if ask_key else ""
    key_id = token = ""
    if ask_token:
        key_id, token = _ask_access_keys() if api.is_bucket(target) else ("", _ask("Access token"))
    request = api.MirrorRequest(
        name, target, git, not no_encrypt, key_file, secret, token, leave_out
    )._replace(endpoint=endpoint, region=region, allow_http=allow_http, key_id=key_id)
    added = work(lambda workspace: api.add_mirror(workspace, request))
    work(lambda workspace: api.set_moved(workspace, dict(moved)))
    made, key = added.mirror, added.new_key
    exposed = None
    with contextlib.suppress(ReprieveError):  # The mirror is added, though the archive is away.
        exposed = work(api.likely_secrets) if no_encrypt else None
    lines = [f"Added the mirror “{made.name}”. The tray syncs it, or “reprieve mirror sync” does."]
    if added.location.is_subfolder:
        lines.append(f"It lies in {api.shown(made.target)}, apart from the other files there.")
    if made.kind is api.MirrorKind.BUCKET:
        lines.append(_IN_KEYRING if made.has_token else api.NOT_IN_KEYRING)
    if key:
        place = f"The key is in {api.shown(made.key_file)}" if key_file else key.secret
        lines += ["", api.KEY_ADVICE, f"  {place}"]
    value = {
        "name": made.name,
        "encrypted": not no_encrypt,
        "key_is_new": bool(key),
        "target": made.target,
        "same_disk": added.location.is_on_same_disk,
        "likely_secrets": len(exposed.secrets) if exposed else None,
    }
    report(as_json, value, *lines)
    if exposed and exposed.secrets:
        tell([f"This mirror is not encrypted. {exposed.mirror_warning}"])
    if as_json and made.kind is api.MirrorKind.BUCKET and not made.has_token:
        tell([api.NOT_IN_KEYRING])
    if added.location.is_on_same_disk:
        tell([api.SAME_DISK])
    if added.can_import:
        offer = api.Command(("reprieve", "import", made.name)).text()
        tell([f"The repository has other branches. For any sessions in them, run: {offer}"])
    absent = (api.shown(path) for path in made.leave_out if not os.path.isdir(path))
    tell(f"{path} is left out, but is no folder here. Check its spelling." for path in absent)
    if key and as_json:
        tell([f"{api.KEY_ADVICE} “reprieve mirror key” shows it."])


def _ask_access_keys() -> tuple[str, str]:
    return _ask("Access key ID"), _ask("Secret key")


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
@click.option("--accept-erasures", is_flag=True, help="Erase here what other computers erased.")
@click.option("--decline-erasures", is_flag=True, help="Keep it here, and out of the mirrors.")
@json_option
def sync(
    names: tuple[str, ...],
    check: bool,
    accept_erasures: bool,
    decline_erasures: bool,
    as_json: bool,
) -> None:
    """Archive what is new, fetch what other machines sent, and send the rest."""
    if accept_erasures and decline_erasures:
        raise click.UsageError("Give --accept-erasures or --decline-erasures, not both.")
    api.use_one_heap()  # So that what a large capture took can go back before git runs.
    outcomes, mistakes = work(lambda workspace: api.sync_now(workspace, names, check=check))
    erased = work(api.accept_erasures) if accept_erasures else []
    if any(each.is_done for each in erased):  # So that the mirrors are cleaned at once.
        again, _ = work(lambda workspace: api.sync_now(workspace, names, check=False))
        outcomes = [first.followed_by(then) for first, then in zip(outcomes, again, strict=True)]
    if decline_erasures and (declined := work(api.decline_erasures)):
        tell([f"Declined {words.count(declined, 'erase')}. This archive keeps it all."])
    tell(each.event for each in erased if each.is_done)
    if waiting := list(work(api.waiting_erasures).values()):
        tell([*(line for each in waiting for line in erase_lines(each)), _WAITING])
    mistakes = [*mistakes, *(p for each in erased for p in (*each.refusals, *each.unfinished))]
    value = [
        {
            "name": s.mirror.name,
            "sent": s.sent,
            "fetched": s.fetched,
            "cleaned_bundles": s.cleaned,
            "erasures_waiting": len(waiting),
            "problems": s.problems,
        }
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
        "kind": found.mirror.kind.value,
        "git": found.mirror.git,
        "encrypted": bool(found.mirror.public_key),
        "leave_out": found.mirror.leave_out,
        "synced_at": found.last.succeeded and words.iso(found.last.succeeded),
        "waiting_bytes": found.waiting_bytes,
        "stale": found.is_stale(now),
        "cleaned": found.is_clean,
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
def access(name: str, as_json: bool) -> None:
    """Read new access keys for a bucket from standard input: the ID, then the secret."""
    id, secret = _ask_access_keys()
    mirror = work(lambda workspace: api.change_access_keys(workspace, name, id, secret))
    value = {"name": mirror.name, "in_keyring": mirror.has_token}
    report(as_json, value, _IN_KEYRING if mirror.has_token else api.NOT_IN_KEYRING)


@command.command()
@click.argument("name")
@json_option
def key(name: str, as_json: bool) -> None:
    """Print a mirror's recovery key."""
    found = work(lambda workspace: api.recovery_key(workspace, name))
    report(as_json, {"key": found.secret, "public_key": found.public}, found.secret)
