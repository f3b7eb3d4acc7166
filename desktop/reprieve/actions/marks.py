"""What the user adds to sessions. It goes in the ledger, and lasts as long as they do."""

from collections.abc import Iterable, Sequence

from reprieve import words
from reprieve.archive.marks import Mark
from reprieve.errors import ReprieveError
from reprieve.sessions.session import MarkName, Session
from reprieve.workspace import Workspace, quiet_days, settings

LONGEST_TITLE = 200
LONGEST_LABEL = 40


def mark(workspace: Workspace, changes: Iterable[tuple[Session, MarkName, object]]) -> None:
    record(
        workspace,
        [
            Mark(session.client.name, session.id, name.value, value or None)
            for session, name, value in changes
            if (session.marks.get(name) or None) != (value or None)
        ],
    )


def record(workspace: Workspace, marks: Sequence[Mark]) -> None:
    if marks:
        workspace.provide_archive()
        with workspace.writing() as writer:
            writer.record([new.entry for new in marks])


def retitle(workspace: Workspace, session: Session, title: str) -> None:
    """An empty title brings back the client's own."""
    mark(workspace, [(session, MarkName.TITLE, _tidy(title, LONGEST_TITLE, "title"))])


def relabel(
    workspace: Workspace, sessions: Sequence[Session], add: Iterable[str], remove: Iterable[str]
) -> None:
    """Labels that differ only in letter case are one label."""
    added = [label for given in add if (label := _tidy(given, LONGEST_LABEL, "label"))]
    removed = {label.strip().casefold() for label in remove}

    def labels(session: Session) -> list[str]:
        kept = [label for label in session.labels if label.casefold() not in removed]
        by_key = {label.casefold(): label for label in [*kept, *added]}
        return [by_key[key] for key in sorted(by_key)]

    mark(workspace, [(session, MarkName.LABELS, labels(session)) for session in sessions])


def star(workspace: Workspace, session: Session, message: str, starred: bool) -> None:
    stars = {*session.stars, message} if starred else set(session.stars) - {message}
    mark(workspace, [(session, MarkName.STARS, sorted(stars))])


def leave_to_archive(workspace: Workspace, sessions: Sequence[Session]) -> None:
    """Let the client delete these, with no further notice."""
    mark(workspace, [(session, MarkName.ARCHIVE_ONLY, True) for session in sessions])
    quiet_days.answer(workspace)


def ask_about_archived(workspace: Workspace, wanted: bool) -> None:
    settings.change(workspace.folders.settings, "ask_about_archived", wanted)


def dismiss(workspace: Workspace, sessions: Sequence[Session]) -> None:
    """The user knows that these lost messages, stopped saving or need repair."""
    losses = [(s, MarkName.LOSS_SEEN, s.loss) for s in sessions if s.lost]
    stops = [(s, MarkName.UNSAVED_SEEN, s.unsaved) for s in sessions if s.unsaved]
    breaks = [(s, MarkName.BREAKAGE_SEEN, s.summary.stranded) for s in sessions if s.is_broken]
    mark(workspace, [*losses, *stops, *breaks])


def _tidy(text: str, longest: int, what: str) -> str:
    if len(text.strip()) > longest:
        raise ReprieveError(f"A {what} can have {longest} characters at most. Use a shorter one.")
    return words.one_line(text, longest)
