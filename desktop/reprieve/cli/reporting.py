"""`status` and `list`."""

import itertools
import shutil
import sys
import time

import click

from reprieve import words
from reprieve.capture.sources import Scan
from reprieve.cli.console import fail_on, json_option, report, tell, work
from reprieve.monitor.health import Health, assess
from reprieve.sessions import describe, retirements
from reprieve.sessions.session import Session
from reprieve.sessions.survey import Survey, survey
from reprieve.system.paths import shown
from reprieve.workspace import Workspace
from reprieve.workspace.settings import Settings

_SHORTEST_ID = 8


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Say whether all is well, without archiving anything."""

    def action(workspace: Workspace) -> tuple[Health, Survey, Scan, str]:
        tray_running, scan = workspace.is_tray_running(), Scan(workspace)
        found = survey(workspace, scan, tray_running=tray_running)
        return (
            assess(workspace, found, tray_running=tray_running),
            found,
            scan,
            str(workspace.archive.root),
        )

    health, found, scan, archive = work(action)
    value = {
        "state": str(health.level),
        "reasons": [reason.text for reason in health.reasons],
        "sessions": health.sessions,
        "unarchived": health.unarchived,
        "expiring": health.expiring,
        "lost": len(found.lost),
        "checked_at": health.checked and words.iso(health.checked),
        "archive": words.storable(archive),
    }
    lines = [f"{str(health.level).capitalize()}: {health.headline(found.time)}"]
    lines += [f"  {reason.detail}" for reason in health.reasons[:1]]
    lines += [f"Also: {reason.text}" for reason in health.reasons[1:]]
    lines += [
        "",
        f"Sessions  {health.sessions:,}, of which {health.unarchived:,} not archived "
        f"and {health.expiring:,} near the cutoff",
        f"Archive   {shown(archive)}",
    ]
    if found.lost:
        lines.append(
            f"Lost      {len(found.lost):,} before they were archived: see “reprieve lost”"
        )
    for source in scan.trees:
        is_absent = source not in found.retention
        lines.append(f"Source    {shown(source.root)}{' (not there)' if is_absent else ''}")
    report(as_json, value, *lines)


@click.command("list")
@click.option("--expiring", is_flag=True, help="Only those in the warning window.")
@click.option("--gone", is_flag=True, help="Only those that are only in the archive.")
@click.option("--kept", is_flag=True, help="Only the kept ones.")
@click.option("--label", metavar="LABEL", help="Only those with this label.")
@json_option
def list_sessions(expiring: bool, gone: bool, kept: bool, label: str | None, as_json: bool) -> None:
    """List all sessions, live or archived, the latest first."""
    found, settings = work(lambda w: (survey(w, tray_running=w.is_tray_running()), w.settings))
    sessions = [
        session
        for session in found.sessions
        if (not expiring or found.is_expiring(session))
        and (not gone or not session.live)
        and (not kept or session.kept)
        and (label is None or label.casefold() in map(str.casefold, session.labels))
    ]
    if as_json:
        report(as_json, [_fields(session, settings) for session in sessions])
    elif sessions:
        report(as_json, None, *_table(sessions, _id_length(found)))
    else:
        tell(["No session fits." if found.sessions else "No sessions were found."])
    fail_on([found.archive_problem] if found.archive_is_missing else [])


def _fields(session: Session, settings: Settings) -> dict[str, object]:
    activity, retiring = session.summary.last_activity, retirements.retirement(session, settings)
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
    }


def _id_length(found: Survey) -> int:
    """Enough to tell every session apart."""
    ids = {session.id for session in found.sessions}
    lengths = itertools.count(_SHORTEST_ID)
    return next(n for n in lengths if len({whole[:n] for whole in ids}) == len(ids))


def _table(sessions: list[Session], id_length: int) -> list[str]:
    now = time.time()
    rows = [("ID", "LAST ACTIVITY", "SIZE", "TIME LEFT", "PROJECT", "TITLE")]
    rows += [
        (
            session.id[:id_length],
            describe.last_activity(session, now),
            words.size(session.size),
            describe.standing(session, now),
            words.one_line(describe.project_name(session.project), 24),
            "".join(f"[{label}] " for label in session.labels) + session.title,
        )
        for session in sessions
    ]
    widths = [max(len(row[column]) for row in rows) for column in range(5)]
    room = shutil.get_terminal_size().columns - sum(widths) - 11 if sys.stdout.isatty() else 200
    return [
        "  ".join([*map(str.ljust, row, widths), words.one_line(row[-1], max(room, 24))])
        for row in rows
    ]
