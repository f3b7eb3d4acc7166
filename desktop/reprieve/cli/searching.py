"""`index` and `search`."""

import os
import time
from collections.abc import Sequence
from datetime import datetime, timedelta

import click

from reprieve import words
from reprieve.actions.search import find
from reprieve.actions.search.find import Filters, Group, Hit, Results
from reprieve.actions.search.update import pending, update_index
from reprieve.cli.console import fail_on, json_option, report, tell, work
from reprieve.clients import CLIENTS
from reprieve.conversation.model import Voice
from reprieve.errors import ReprieveError
from reprieve.sessions import describe
from reprieve.sessions.session import Session
from reprieve.sessions.survey import Survey, survey
from reprieve.workspace import Workspace

_SPEAKERS = {voice.replace(" ", "-"): voice for voice in Voice}
_DAY = click.DateTime(["%Y-%m-%d"])
_HITS_AMONG_OTHERS = 3
_HITS_ALONE = 200


@click.command()
@json_option
def index(as_json: bool) -> None:
    """Bring the search index up to date with the archive."""

    files, length, problems = work(update_index)
    done = f"Indexed {words.size(length)} from {words.count(files, 'file')}."
    value = {"files": files, "bytes": length, "problems": problems}
    report(as_json, value, done if files else "Nothing new was indexed.")
    fail_on(problems)


@click.command()
@click.argument("query", metavar="QUERY", nargs=-1, required=True)
@click.option("--project", "projects", metavar="NAME|DIR", multiple=True, help="Only this project.")
@click.option("--session", "ids", metavar="ID", multiple=True, help="Only this session.")
@click.option("--since", type=_DAY, metavar="YYYY-MM-DD", help="Only from this day on.")
@click.option("--until", type=_DAY, metavar="YYYY-MM-DD", help="Only up to the end of this day.")
@click.option(
    "--speaker",
    "speakers",
    type=click.Choice(list(_SPEAKERS), case_sensitive=False),
    multiple=True,
    help="Only what this speaker wrote.",
)
@click.option(
    "--client",
    "clients",
    type=click.Choice(sorted({client.name for client in CLIENTS.values()}), case_sensitive=False),
    multiple=True,
    help="Only this client's sessions.",
)
@click.option(
    "--limit", type=click.IntRange(1, 10**9), default=30, metavar="N", help="Sessions to show (30)."
)
@click.option(
    "--hits",
    type=click.IntRange(1, 10**9),
    metavar="N",
    help=f"Matches to show of each ({_HITS_AMONG_OTHERS}, or {_HITS_ALONE} with --session).",
)
@click.option("--no-index", is_flag=True, help="Search what is indexed, without waiting for more.")
@json_option
def search(
    query: tuple[str, ...],
    projects: tuple[str, ...],
    ids: tuple[str, ...],
    since: datetime | None,
    until: datetime | None,
    speakers: tuple[str, ...],
    clients: tuple[str, ...],
    limit: int,
    hits: int | None,
    no_index: bool,
    as_json: bool,
) -> None:
    """Find words in everything archived, after indexing what is new.

    All the words must be in one message, and the last may be unfinished. Double quotes within
    QUERY make a phrase. Put -- before a QUERY that starts with a dash.
    """
    if since and until and since > until:
        raise click.UsageError("--since is later than --until.")
    per_session = hits or (_HITS_ALONE if ids else _HITS_AMONG_OTHERS)

    def action(workspace: Workspace) -> tuple[Survey, Results, list[str]]:
        found = survey(workspace)
        sessions = list({s.id: s for s in map(found.find_readable, ids)}.values())
        sessions = sessions or found.with_lost
        filters = Filters(
            projects={path for given in projects for path in _projects(found, given)},
            clients=clients,
            speakers=[_SPEAKERS[speaker] for speaker in speakers],
            since=_moment(since) if since else None,
            until=_moment(until, days_later=1) if until else None,
        )
        may_index = not no_index and not found.archive_is_missing
        for _ in range(2):  # Damage to the index may only show when it is searched.
            notes = list(update_index(workspace).problems) if may_index else []
            results = find.search(workspace, sessions, " ".join(query), filters, limit, per_session)
            if not results.is_rebuilding:
                break
        if not found.archive_is_missing and (left := pending(workspace)):
            notes.append(f"{words.size(left)} of the archive is not indexed, so was not searched.")
        return found, results, notes + _unarchived(sessions)

    found, results, notes = work(action)
    if as_json:
        report(as_json, [_fields(hit) for group in results.groups for hit in group.hits])
    else:
        for group in results.groups:
            _show(group)
        tell([] if results.groups else ["Nothing was found."])
    tell(["More sessions match. Add words, or raise --limit."] * results.has_more + notes)
    fail_on([found.archive_problem] if found.archive_is_missing else [])


def _moment(day: datetime, days_later: int = 0) -> float:
    """Local midnight. No session is older or newer than the years that every system can show."""
    day = day if 1971 <= day.year <= 2999 else day.replace(min(max(day.year, 1971), 2999), 1, 1)
    return (day + timedelta(days_later)).timestamp()


def _projects(found: Survey, given: str) -> set[str]:
    """Those with this name or in this folder."""
    folder = os.path.abspath(os.path.expanduser(given))
    projects = {
        project
        for project in {session.project for session in found.with_lost}
        if project in (given, folder)
        or describe.project_name(project).casefold() == given.casefold()
        or project.startswith(os.path.join(folder, ""))
    }
    if not projects:
        raise ReprieveError(
            f"No session is in a project “{words.one_line(given)}”. “reprieve list” shows them all."
        )
    return projects


def _unarchived(sessions: Sequence[Session]) -> list[str]:
    waiting = sum(not session.archived and not session.is_lost for session in sessions)
    note = (
        f"Search covers only what is archived, which leaves out all or part of "
        f"{words.count(waiting, 'session')}. Run “reprieve archive”."
    )
    return [note] if waiting else []


def _fields(hit: Hit) -> dict[str, object]:
    return {
        "id": hit.session.id,
        "snippet": hit.snippet,
        "message": hit.message or None,
        "ranges": hit.ranges,
        "speaker": _speaker(hit),
        "time": None if hit.time is None else words.iso(hit.time),
        "version": hit.version,
        "subagent": hit.subagent or None,
        "client": hit.session.client.name,
        "lost": hit.session.is_lost,
        "title": hit.session.title,
        "project": hit.session.project or None,
    }


def _speaker(hit: Hit) -> str:
    return hit.speaker.replace(" ", "-") if hit.speaker else "title"


def _show(group: Group) -> None:
    session = group.session
    about = [describe.project_name(session.project), describe.last_activity(session, time.time())]
    about += ["lost"] * session.is_lost
    heading = click.style(words.one_line(session.title, 80), bold=True)
    aside = words.one_line(", ".join(filter(None, about)))
    click.echo(f"{words.one_line(session.id)}  {heading}  ({aside})")
    for hit in group.hits:
        places = [f"version {hit.version}"] * bool(hit.version) + ["subagent"] * bool(hit.subagent)
        click.echo(f"  {', '.join([hit.speaker or 'title', *places])}: {_highlighted(hit)}")
    click.echo("  and more\n" if group.has_more else "")


def _highlighted(hit: Hit) -> str:
    """A snippet holds no control codes, so it cannot drive the terminal."""
    line, done = "", 0
    for start, end in hit.ranges:
        line += hit.snippet[done:start] + click.style(hit.snippet[start:end], reverse=True)
        done = end
    return line + hit.snippet[done:]
