"""How sessions are described, the same in the window, the menu and the terminal."""

import re
from collections.abc import Sequence

from reprieve import advice, words
from reprieve.clients.parts import Client
from reprieve.clients.types import Summary
from reprieve.sessions.session import ArchivedTranscript, Session

_MODEL = (
    r"claude-(?:(?P<before>[a-z]+)-)?(?P<number>\d(?:-\d\d?)?)(?:-(?P<after>[a-z]+))?(?:-\d{8})?"
)


def standing(session: Session, now: float) -> str:
    """Where it stands with its client, in a few words."""
    if session.is_lost:
        return "lost"
    if session.is_damaged:
        return "damaged in the archive"
    if session.is_chat and not session.archive_is_missing:
        return f"imported from {session.client.title}"
    if not session.live:
        return "archive out of reach" if session.archive_is_missing else "only in the archive"
    if session.is_foreign:
        return "more elsewhere"
    if session.is_excluded:
        return "excluded"
    if session.lost:
        return f"lost {words.count(session.lost, 'message')}"
    if session.is_broken:
        return "needs repair"
    if session.kept:
        return "kept"
    if session.is_empty:
        return "empty"
    return words.time_left(session.deadline.at - now) if session.deadline else "no cutoff"


def brief_standing(session: Session, now: float) -> str:
    """Where a session stands, for a badge. Empty if it is in its client, and will stay."""
    if session.is_lost:
        return "Lost"
    if session.is_damaged:
        return "Damaged"
    if session.is_chat and not session.archive_is_missing:
        return session.client.title
    if not session.live:
        return "Out of reach" if session.archive_is_missing else "Only in archive"
    if session.lost and not session.is_foreign:
        return "Lost messages"
    if session.kept or session.is_broken or session.lost or session.is_excluded:
        return standing(session, now).capitalize()
    if not session.deadline:
        return ""
    left = session.deadline.at - now
    return words.time_left(left) if left > 0 else "May go any time"


def outlook(session: Session, now: float) -> str:
    """Where a session stands with its client and with the archive, in full sentences."""
    client = session.client.title
    if session.is_lost:
        left = f"{words.count(session.prompts, 'prompt')} of yours survived, but the"
        return (
            f"Deleted from {client} before it could be archived. "
            f"{left if session.prompts else 'The prompts and'} replies are gone. "
            "An old backup may still have all of it."
        )
    if session.is_chat:
        return _outlook_of_chat(session)
    if session.archive_is_missing:
        there = f"It is still in {client}" if session.live else f"It is no longer in {client}"
        return f"{there}. The archive is out of reach, so nothing can be said of its copy there."
    if session.is_damaged:
        there = (
            f"It is still in {client}, but" if session.live else f"It is no longer in {client}, and"
        )
        return f"{there} its copy in the archive is damaged. Repair the archive."
    if session.is_foreign:
        more = f"Has {words.count(session.lost, 'message')} from" if session.live else "From"
        return f"{more} another computer. Restore it to carry on from there."
    if not session.live:
        return f"No longer in {client}. It is safe in the archive, and can be restored."
    if session.is_excluded:
        return "Its project is excluded, so nothing more of it is archived."
    if session.is_empty:
        return f"Nothing was said in it, so nothing is lost when {client} deletes it."
    safety = "Safe in the archive." if session.archived else "Not fully archived yet."
    if session.lost:
        lost = words.count(session.lost, "message")
        return f"The transcript in {client} has lost {lost}, which the archive still has."
    if session.is_broken:
        safety += f" {breakage(session, session.summary)}"
    if session.kept:
        return f"{safety} Kept in {client} too, for as long as Reprieve runs."
    if not (deadline := session.deadline):
        return f"{safety} {client} will not delete it for its age."
    what = f"its {deadline.part}" if deadline.part else "it"
    when = f"in {words.span(deadline.at - now)}" if deadline.at > now else "at any time"
    return f"{safety} {client} may delete {what} {when}. {deadline.advice}".rstrip()


def _outlook_of_chat(session: Session) -> str:
    imported = f"Imported from an export of {session.client.title}."
    if session.archive_is_missing:
        return f"{imported} The archive is out of reach, so nothing can be said of its copy there."
    if session.is_damaged:
        return f"{imported} Its copy in the archive is damaged. Repair the archive."
    return f"{imported} It is safe in the archive. A later export adds what was said since."


def resume_notes(client: Client, project: str) -> list[str]:
    """What to tell the user about a session that has just been put into its client."""
    restorer = client.require_restorer()
    notes = [restorer.note] if restorer.note else []
    if restorer.needs_project and not project:
        notes.append(
            f"{client.title} resumes it only in its project folder, which is not known. "
            f"{advice.RESTORE_TO_PROJECT}"
        )
    return notes


def named(sessions: Sequence[Session]) -> str:
    """One by its title, cut to fit a menu, and several by their number."""
    if len(sessions) == 1:
        return f"“{words.one_line(sessions[0].title, 30)}”"
    return words.count(len(sessions), "session")


def these(sessions: Sequence[Session]) -> str:
    more = f" and {len(sessions) - 1:,} more" if len(sessions) > 1 else ""
    return sessions[0].quoted_title + more


def breakage(session: Session, summary: Summary) -> str:
    total = words.count(summary.stranded + summary.reached, "message")
    return f"{session.client.title} would resume only the last {summary.reached:,} of {total}."


def last_activity(session: Session, now: float) -> str:
    moment = session.last_activity
    return "" if moment is None else words.when(moment, now)


def version(transcript: ArchivedTranscript, now: float) -> str:
    messages = words.count(len(transcript.summary.messages), "message")
    captured = words.when(transcript.version.captured, now)
    return f"Version {transcript.number}: {messages}, {captured}"


def project_name(project: str) -> str:
    """The last part of a path that may come from any system."""
    return re.split(r"[/\\]", project.rstrip("/\\"))[-1] or project


def model_name(model: str) -> str:
    """`claude-opus-4-5-20251101` is Opus 4.5. An unfamiliar form stays as it is."""
    found = re.fullmatch(_MODEL, model)
    if not found or bool(found["before"]) == bool(found["after"]):
        return model
    family = found["before"] or found["after"]
    return f"{family.capitalize()} {found['number'].replace('-', '.')}"
