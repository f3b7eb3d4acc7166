"""Finding words in everything that is archived and indexed.

Sessions rank by where they match: the title or a label, the conversation, then thinking and tools.
Within each, the very words typed come first, then many matches before few, then the latest.
"""

import functools
import itertools
import logging
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from reprieve import words
from reprieve.actions.search.update import Searchable, name_of, searchable
from reprieve.catalog.search import index
from reprieve.catalog.search.finding import Finder, Scope
from reprieve.catalog.search.query import Query, parse
from reprieve.catalog.search.snippets import Highlighter, Range
from reprieve.conversation.model import Passage, Voice
from reprieve.sessions.open import shows_live
from reprieve.sessions.session import Session, fullest_first
from reprieve.workspace import Workspace

log = logging.getLogger(__name__)

_MOST_TERMS = 32
# Among this many matches, the closest are no better than the rest, and slow to pick out.
_TOO_COMMON = 50_000


class Filters(NamedTuple):
    """An empty field lets everything through."""

    projects: Collection[str] = ()
    """Each as in `Session.project`."""
    clients: Collection[str] = ()
    speakers: Collection[Voice] = ()
    since: float | None = None
    until: float | None = None
    """The first moment that is left out. Both go by the message's own time."""


class Hit(NamedTuple):
    session: Session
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


class Group(NamedTuple):
    session: Session
    hits: Sequence[Hit]
    has_more: bool


class Results(NamedTuple):
    groups: Sequence[Group] = ()
    terms: Sequence[str] = ()
    """What to highlight in the viewer."""
    has_more: bool = False
    """Whether more sessions match than the limit allows."""
    is_rebuilding: bool = False
    """The index was damaged and is now empty, so `update_index` is due."""


def search(
    workspace: Workspace,
    sessions: Sequence[Session],
    query: str,
    filters: Filters = Filters(),  # noqa: B008 (It is immutable.)
    limit: int = 30,
    per_session: int = 3,
) -> Results:
    """The best `limit` of these sessions, which come latest first, with the best hits of each."""
    parsed = parse(query)
    if not parsed.terms:
        return Results()
    chosen = [
        session
        for session in sessions
        if (not filters.projects or session.project in filters.projects)
        and (not filters.clients or session.client.name in filters.clients)
    ]
    scope = Scope(filters.speakers, filters.since, filters.until)
    try:
        with index.opened(workspace.folders.cache) as connection:
            groups = _Search(Finder(connection), chosen, parsed, scope).groups(limit, per_session)
            found = list(itertools.islice(groups, limit + 1))
    except index.IndexDamagedError as error:
        log.warning("The search index will be rebuilt: %s", error.__cause__)
        return Results(is_rebuilding=True)
    return Results(found[:limit], _terms(parsed, found), len(found) > limit)


def _terms(query: Query, groups: Sequence[Group]) -> list[str]:
    """As typed, and as found: `userName` also finds `user_name`."""
    typed = [term.text for term in query.terms]
    found = (hit.snippet[a:b] for group in groups for hit in group.hits for a, b in hit.ranges)
    return list({term.lower(): term for term in (*typed, *found)}.values())[:_MOST_TERMS]


class _Search:
    def __init__(
        self, finder: Finder, sessions: Sequence[Session], query: Query, scope: Scope
    ) -> None:
        self._finder, self._sessions, self._query, self._scope = finder, sessions, query, scope
        self._highlighter = Highlighter(query)
        self._numbers = [finder.numbers.get(name, 0) for name in map(name_of, sessions)]

    def groups(self, limit: int, per_session: int) -> Iterator[Group]:
        """Best first. Thinking and tools are only asked if the conversation leaves room."""
        is_named = functools.cache(lambda at: self._is_named(self._sessions[at]))
        shelves = iter(self._scope.shelves)
        ids: dict[int, list[Sequence[int]]] = {}
        done: set[int] = set()
        for shelf in shelves:
            ranked = self._ranked(shelf, ids)
            if len(ranked) <= limit:
                ranked += [at for later in shelves for at in self._ranked(later, ids)]
            first = filter(is_named, itertools.chain(ranked, range(len(self._sessions))))
            for at in itertools.chain(first, ranked):
                if at in done:
                    continue
                done.add(at)
                session = self._sessions[at]
                hits = [self._name_hit(session)] if is_named(at) else []
                found = self._hits(at, itertools.chain.from_iterable(ids.get(at, ())))
                for file, passage in itertools.islice(found, per_session - len(hits)):
                    about = passage.message, passage.voice, passage.time
                    snippet = self._highlighter.snippet(passage.text)
                    hits.append(Hit(session, file.number, file.side_name, *about, *snippet))
                if hits:
                    yield Group(session, hits, any(found))

    def _ranked(self, shelf: index.Shelf, ids: dict[int, list[Sequence[int]]]) -> list[int]:
        """The places in the list of the sessions that match. Their passages are added to `ids`."""
        query = self._query.without_short_prefixes if shelf is index.Shelf.WORK else self._query
        expression, closest = query.expression, query.closest.expression
        every = self._finder.matches(shelf, expression, set(self._numbers), self._scope)
        best = every
        if closest != expression and sum(map(len, every.values())) < _TOO_COMMON:
            best = self._finder.matches(shelf, closest, every.keys(), self._scope)
        ranks = []
        for at, number in enumerate(self._numbers):
            if number in every:
                close = best.get(number, ())
                ids.setdefault(at, []).extend([close, every[number]])
                # Counts are compared roughly, so that of two alike the later session wins.
                ranks.append((not close, -len(close or every[number]).bit_length(), at))
        return [at for *_, at in sorted(ranks)]

    def _is_named(self, session: Session) -> bool:
        if self._scope.voices or not self._highlighter.has_every_term(_names(session)):
            return False
        hours = (hour * words.HOUR for hour, _ in session.summary.activity)
        return any(map(self._scope.admits, itertools.chain([session.summary.last_activity], hours)))

    def _name_hit(self, session: Session) -> Hit:
        text, ranges = self._highlighter.snippet(_names(session))
        return Hit(session, None, "", "", None, session.summary.last_activity, text, ranges)

    def _hits(self, at: int, ids: Iterator[int]) -> Iterator[tuple[Searchable, Passage]]:
        """One for each message, however many pieces and versions it has."""
        session = self._sessions[at]
        files = {index.file_key(name_of(session), f.version): f for f in _best_first(session)}
        tried, seen = set(), set()
        for id in ids:
            if id in tried:
                continue
            tried.add(id)
            passage, file = self._locate(id, files)
            if file and file.is_output:
                passage, file = self._behind(passage, file, self._numbers[at], files)
            if not file or not self._scope.admits(passage.time):
                continue
            if (place := (file.side_name, passage.message or id)) not in seen:
                seen.add(place)
                yield file, passage

    def _locate(self, id: int, files: dict[int, Searchable]) -> tuple[Passage, Searchable | None]:
        passage, keys = self._finder.passage(id)
        return passage, next((file for key, file in files.items() if key in keys), None)

    def _behind(
        self, output: Passage, file: Searchable, session: int, files: dict[int, Searchable]
    ) -> tuple[Passage, Searchable | None]:
        """The viewer shows an output file at the message that names it, and nowhere else."""
        for id in self._finder.naming(session, file.side_name.rpartition("/")[2]):
            preview, holder = self._locate(id, files)
            if holder and not holder.is_output:
                return preview._replace(text=output.text), holder
        return output, None


def _names(session: Session) -> str:
    return " · ".join([session.title, *session.labels]) if session.marks else session.title


def _best_first(session: Session) -> list[Searchable]:
    """The version that opens by default, then the others from the newest, then side files."""
    files = sorted(searchable(session), key=lambda file: -(file.number or 0))
    if not session.transcripts:
        return files
    usual = session.transcript() if shows_live(session) else fullest_first(session.transcripts)[0]
    return [Searchable(usual.version), *(file for file in files if file.number != usual.number)]
