import itertools
import shutil
import sys
from collections import Counter
from collections.abc import Callable

import click

from reprieve import api, words
from reprieve.cli._console import fail_on, json_option, report, tell, work

_SHORTEST_ID = 8
_HEADINGS = ("ID", "LAST ACTIVITY", "SIZE", "TIME LEFT", "PROJECT", "TITLE")


@click.command("list")
@click.option("--expiring", is_flag=True, help="Only those in the warning window.")
@click.option("--gone", is_flag=True, help="Only those that are only in the archive.")
@click.option("--kept", is_flag=True, help="Only the kept ones.")
@click.option("--label", metavar="LABEL", help="Only those with this label.")
@json_option
@api.collector_paused()
def command(expiring: bool, gone: bool, kept: bool, label: str | None, as_json: bool) -> None:
    """List all sessions, live or archived, the latest first."""
    found, settings = work(api.list_sessions)
    api.keep_until_exit(found)
    flags = {api.Category.EXPIRING: expiring, api.Category.GONE: gone, api.Category.KEPT: kept}
    categories = [api.Category.ALL, *(category for category in flags if flags[category])]
    sessions = api.SessionFilter(categories, label).apply(found)
    if as_json:
        report(as_json, [_fields(session, settings) for session in sessions])
    elif sessions:
        report(as_json, None, *_table(sessions, found))
    else:
        tell(["No session fits." if found.sessions else "No sessions were found."])
    fail_on([found.archive_problem] if found.archive_is_missing else [])


def _fields(session: "api.Session", settings: "api.Settings") -> dict[str, object]:
    activity, retiring = session.last_activity, api.retirement(session, settings)
    return {
        "id": session.id,
        "client": session.client.name,
        "title": session.title,
        "project": session.project or None,
        "live": session.live,
        "archived": session.archived,
        "expires_at": words.iso(session.deadline.at) if session.deadline else None,
        "versions": len(session.transcripts),
        "models": list(session.summary.models),
        "last_activity": None if activity is None else words.iso(activity),
        "bytes": session.size,
        "kept": session.kept,
        "labels": session.labels,
        "lost_messages": session.lost,
        "stranded_messages": session.summary.stranded,
        "model_retires_on": retiring and retiring.day.isoformat(),
        "copy_of": session.copy_of or None,
        "carried_from": session.carried_from or None,
        "computer": session.computer or None,
    }


def _short_ids(found: "api.Survey") -> Callable[["api.Session"], str]:
    """Gives enough of an id to name its session, after the client if another has the same id."""
    ids = Counter(session.id for session in found.sessions)
    length = next(n for n in itertools.count(_SHORTEST_ID) if len({i[:n] for i in ids}) == len(ids))
    return lambda s: s.id[:length] if ids[s.id] == 1 else f"{s.client.name}:{s.id[:length]}"


def _table(sessions: list["api.Session"], found: "api.Survey") -> list[str]:
    describe, short_id = api.describe, _short_ids(found)
    projects = {session.project for session in sessions}
    names = {project: words.one_line(describe.project_name(project), 24) for project in projects}
    rows = [
        (
            short_id(session),
            describe.last_activity(session, found.time),
            words.size(session.size),
            describe.standing(session, found.time),
            f"{names[session.project]} ({session.computer})"
            if session.computer
            else names[session.project],
            "".join([*(f"[{label}] " for label in session.labels), session.title]),
        )
        for session in sessions
    ]
    *widths, _ = (max(map(len, column)) for column in zip(_HEADINGS, *rows, strict=True))
    room = shutil.get_terminal_size().columns - sum(widths) - 11 if sys.stdout.isatty() else 200
    start, room = "".join(f"{{:{width}}}  " for width in widths), max(room, 24)
    return [
        start.format(*cells) + words.one_line(title, room) for *cells, title in [_HEADINGS, *rows]
    ]
