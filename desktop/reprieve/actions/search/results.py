"""What a search is asked, and what it answers."""

import enum
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from reprieve import words
from reprieve.capture.sources import Key
from reprieve.catalog.search.index import CUT
from reprieve.catalog.search.snippets import Range
from reprieve.conversation.model import Voice
from reprieve.sessions.session import Session

_REST_OF_WORD = r"(?:[-.+/~!@#$%^&*?]*\w)*"


class Filters(NamedTuple):
    """An empty field lets everything through."""

    projects: Collection[str] = ()
    """Each as in `Session.project`."""
    clients: Collection[str] = ()
    speakers: Collection[Voice] = ()
    days: range | None = None
    """Days on the user's calendar, as ordinals. They go by the message's own time."""
    memory: Collection[Key] | None = None
    """The memory files to search, or None for all."""
    is_exact: bool = False
    """Whether only the very words count: no other forms, no corrections, and none left out."""


class Likeness(enum.StrEnum):
    """How close the best message comes to the query."""

    EXACT = "exact"
    FORMS = "forms"  # It has every word that is not a common one, in some form.
    SOME = "some"


class Hit(NamedTuple):
    version: int | None
    """The version to open, or None if the default one has the message."""
    subagent: str
    """The side file that has the message, if it is not in the transcript itself."""
    message: str
    speaker: Voice | None
    """None for a title or labels, which have no message either."""
    time: float | None
    snippet: str
    """One line of plain text."""
    ranges: Sequence[Range]
    """The start and end of each match in it, as Python counts. Qt counts an emoji twice."""
    text: str
    """All of the passage, or of one piece of it."""

    @property
    def is_piece(self) -> bool:
        return self.text.startswith(CUT) or self.text.endswith(CUT)

    @property
    def matched(self) -> str:
        """The first run of matches, as it was written. No word is cut, since a key is one."""
        first, last = self.ranges[0] if self.ranges else (0, 0)
        for start, stop in self.ranges[1:]:
            if not any(map(str.isalnum, self.snippet[last:start])):
                last = stop
        core = r"\s+".join(map(re.escape, self.snippet[first:last].split()))
        found = re.search(core, self.text) if core else None
        if not found:
            return ""
        before = re.match(_REST_OF_WORD, self.text[: found.start()][::-1])
        after = re.match(_REST_OF_WORD, self.text[found.end() :])
        return f"{before[0][::-1] if before else ''}{found[0]}{after[0] if after else ''}"


class FoundFile(NamedTuple):
    """A memory file."""

    key: Key
    path: str
    versions: int


class Group(NamedTuple):
    """A session or a memory file, with its best hits."""

    subject: Session | FoundFile
    hits: Sequence[Hit]
    has_more: bool
    likeness: Likeness = Likeness.EXACT
    missing: Sequence[str] = ()
    """The words of the query that it was not found to have."""

    @property
    def caveat(self) -> str:
        """What to say of a match that lacks something."""
        if self.missing:
            return f"Only some words match. Missing: {words.listed(self.missing, 4)}"
        return "The words match, but not together" if self.likeness is Likeness.SOME else ""


class Results(NamedTuple):
    groups: Sequence[Group] = ()
    terms: Sequence[str] = ()
    """What to highlight in the viewer."""
    has_more: bool = False
    """Whether more sessions match than the limit allows."""
    is_rebuilding: bool = False
    """The index was damaged and is now empty, so `update_index` is due."""
    corrected: str = ""
    """The query that was searched for instead, if a word seemed mistyped."""

    @property
    def correction(self) -> str:
        return f"Showing results for “{words.one_line(self.corrected)}”." if self.corrected else ""
