"""Clues that a transcript has to do with another session, by which the catalog can look it up.

They may point to too many sessions, but never to too few.
"""

from reprieve.capture.guard import file_tag
from reprieve.clients.parts import Client
from reprieve.clients.types import DIGEST, Summary
from reprieve.sessions.session import Session

# The end of a chain of forks does not name its start, so all forks share one clue.
_FORK = "fork"


def given_by(client: Client, transcript: Summary) -> set[str]:
    """Its first message, the files that it needs, and whether it builds on another transcript."""
    clues = {file_tag(client, path) for path in transcript.needs}
    return {*clues, transcript.digests[:DIGEST].hex(), transcript.base and _FORK} - {""}


def pointing_to(session: Session) -> set[str]:
    files = (file_tag(session.client, path) for path in session.paths)
    return {*files, *(message.hex() for message in session.summary.messages), _FORK}
