"""`title`, `label` and `dismiss`."""

from collections.abc import Callable

import click

from reprieve.actions import marks
from reprieve.cli.console import json_option, report, work
from reprieve.sessions.session import Session
from reprieve.sessions.survey import survey
from reprieve.workspace import Workspace


@click.command()
@click.argument("id")
@click.argument("text")
@json_option
def title(id: str, text: str, as_json: bool) -> None:
    """Give a session your own title. An empty TEXT removes it."""
    session = _change(id, lambda workspace, session: marks.retitle(workspace, session, text))
    report(
        as_json, {"id": session.id, "title": session.title}, f"It is called {session.quoted_title}."
    )


@click.command()
@click.argument("id")
@click.argument("labels", metavar="LABEL...", nargs=-1, required=True)
@click.option("--remove", is_flag=True, help="Take these labels off instead.")
@json_option
def label(id: str, labels: tuple[str, ...], remove: bool, as_json: bool) -> None:
    """Put labels on a session."""
    on, off = ((), labels) if remove else (labels, ())
    session = _change(id, lambda workspace, session: marks.relabel(workspace, [session], on, off))
    now = ", ".join(session.labels) or "none"
    report(as_json, {"id": session.id, "labels": session.labels}, f"Its labels: {now}")


@click.command()
@click.argument("id")
@json_option
def dismiss(id: str, as_json: bool) -> None:
    """Stop the warning that a session lost messages or stopped saving."""
    session = _change(id, lambda workspace, session: marks.dismiss(workspace, [session]))
    report(
        as_json, {"id": session.id}, f"No more warnings about what {session.quoted_title} has lost."
    )


def _change(given: str, change: Callable[[Workspace, Session], None]) -> Session:
    def action(workspace: Workspace) -> Session:
        workspace.has_archive()
        session = survey(workspace).find(given)
        change(workspace, session)
        return survey(workspace).find(session.id)

    return work(action)
