"""Finding words in everything that is archived and indexed.

Sessions rank by where they match: the title or a label, the conversation, then thinking and tools.
Within each, the very words typed come first, then many matches before few, then the latest.
"""

import itertools
import logging
import time
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from typing import NamedTuple

from reprieve.actions.listing import was_active
from reprieve.actions.search.update import Searchable, lost_prompts, side_files
from reprieve.catalog.search import index
from reprieve.catalog.search.query import Query, parse
from reprieve.catalog.search.reader import IndexReader, PassageFilter
from reprieve.catalog.search.snippets import Highlighter, Range, Snippet
from reprieve.conversation.model import Passage, Voice
from reprieve.sessions import lookup
from reprieve.sessions.open import shows_live
from reprieve.sessions.session import Session, SessionKey, fullest_first, latest_first
from reprieve.workspace import Workspace

log = logging.getLogger(__name__)

_MOST_TERMS = 32
# Among this many matches, the closest are no better than the rest, and slow to pick out.
_TOO_COMMON = 50_000
# Every system can give the moments of these days, and no session lies outside them.
_FIRST_DAY, _LAST_DAY = date(1971, 1, 1).toordinal(), date(2999, 1, 1).toordinal()


class Filters(NamedTuple):
    """An empty field lets everything through."""

    projects: Collection[str] = ()
    """Each as in `Session.project`."""
    clients: Collection[str] = ()
    speakers: Collection[Voice] = ()
    days: range | None = None
    """Days on the user's calendar, as ordinals. They go by the message's own time."""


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
    among: Sequence[Session] | None,
    query: str,
    filters: Filters = Filters(),  # noqa: B008 (It is immutable.)
    limit: int = 30,
    per_session: int = 3,
    unarchived: Sequence[Session] = (),
) -> Results:
    """The best `limit` sessions, with the best hits of each. It searches only what is indexed.

    With None it is among all sessions, of which only those that match are loaded. The
    `unarchived` ones can then be found by their titles.
    """
    parsed = parse(query)
    if not parsed.terms:
        return Results()
    try:
        with index.opened(workspace.folders.cache) as connection:
            candidates = _Candidates(workspace, among, filters, unarchived)
            finding = _Search(IndexReader(connection), candidates, parsed)
            found = list(itertools.islice(finding.best_first(limit, per_session), limit + 1))
    except index.IndexDamagedError as error:
        log.warning("The search index will be rebuilt: %s", error.__cause__)
        return Results(is_rebuilding=True)
    return Results(found[:limit], _terms(parsed, found), len(found) > limit)


def _terms(query: Query, groups: Sequence[Group]) -> list[str]:
    """As typed, and as found: `userName` also finds `user_name`."""
    typed = [term.text for term in query.terms]
    found = (hit.snippet[a:b] for group in groups for hit in group.hits for a, b in hit.ranges)
    return list({term.lower(): term for term in (*typed, *found)}.values())[:_MOST_TERMS]


def _midnight(day: int) -> float:
    return time.mktime(date.fromordinal(min(max(day, _FIRST_DAY), _LAST_DAY)).timetuple())


class _Candidates:
    """The sessions to search, under the names that the index has for them."""

    def __init__(
        self,
        workspace: Workspace,
        among: Sequence[Session] | None,
        filters: Filters,
        unarchived: Sequence[Session],
    ) -> None:
        self._workspace, self.filters = workspace, filters
        self._loaded = {session.key: session for session in unarchived}
        self.given = None if among is None else {session.full_id: session for session in among}

    def headings(self, word: str) -> list[tuple[SessionKey | str, str]]:
        """At least those that have the word, each after its session's key or name."""
        if self.given is not None:
            return [(name, _heading(session)) for name, session in self.given.items()]
        loaded = [(key, _heading(session)) for key, session in self._loaded.items()]
        return [*lookup.headings(self._workspace, word), *loaded]

    def load(self, names: Collection[str]) -> list[Session]:
        """Those of them that pass the filters, the latest first."""
        if self.given is None:
            keys = {SessionKey(*name.split(":", 1)) for name in names}
            new = lookup.load_archived(self._workspace, keys - self._loaded.keys())
            self._loaded.update((session.key, session) for session in new)
            found = sorted((s for key, s in self._loaded.items() if key in keys), key=latest_first)
        else:
            found = [session for name, session in self.given.items() if name in names]
        projects, clients = self.filters.projects, self.filters.clients
        found = [session for session in found if not projects or session.project in projects]
        return [session for session in found if not clients or session.client.name in clients]


class _Search:
    def __init__(self, reader: IndexReader, candidates: _Candidates, query: Query) -> None:
        self._reader, self._candidates, self._query = reader, candidates, query
        self._days = days = candidates.filters.days
        since, until = (_midnight(days.start), _midnight(days.stop)) if days else (None, None)
        self._scope = PassageFilter(candidates.filters.speakers, since, until)
        self._highlighter = Highlighter(query)
        self._passages: dict[str, list[Sequence[int]]] = {}

    def best_first(self, limit: int, per_session: int) -> Iterator[Group]:
        """Thinking and tools are only asked if the conversation leaves room."""
        named = self._named()
        tables = iter(self._scope.tables)
        done: set[str] = set()
        for table in tables:
            ranked = self._ranked(table)
            if len(ranked) <= limit:
                ranked += [session for later in tables for session in self._ranked(later)]
            for session in [*(s for s in ranked if s.full_id in named), *named.values(), *ranked]:
                if session.full_id in done:
                    continue
                done.add(session.full_id)
                hits = [self._name_hit(session)] if session.full_id in named else []
                found = self._hits(session)
                for file, passage in itertools.islice(found, per_session - len(hits)):
                    about = passage.message, passage.voice, passage.time
                    text, ranges = self._snippet(passage)
                    hits.append(Hit(session, file.number, file.side_name, *about, text, ranges))
                if hits:
                    yield Group(session, hits, any(found))

    def _ranked(self, table: index.TextTable) -> list[Session]:
        """The sessions that match on this table, best first. Their passages are noted."""
        query = self._query.without_short_prefixes if table is index.TextTable.WORK else self._query
        expression, closest = query.expression, query.closest.expression
        every = self._reader.matches(table, expression, self._candidates.given, self._scope)
        best = every
        if closest != expression and sum(map(len, every.values())) < _TOO_COMMON:
            best = self._reader.matches(table, closest, every.keys(), self._scope)
        ranks = {}
        for name, passages in every.items():
            close = best.get(name, ())
            self._passages.setdefault(name, []).extend([close, passages])
            # Counts are compared roughly, so that of two alike the later session wins.
            ranks[name] = not close, -len(close or passages).bit_length()
        return sorted(self._candidates.load(ranks), key=lambda session: ranks[session.full_id])

    def _named(self) -> dict[str, Session]:
        """The sessions whose title or labels match, the latest first."""
        matches = self._highlighter.has_every_term
        word = self._query.terms[0].spellings[-1][0]
        headings = [] if self._scope.voices else self._candidates.headings(word)
        return {
            session.full_id: session
            for session in self._candidates.load({str(k) for k, text in headings if matches(text)})
            if matches(_heading(session)) and (not self._days or was_active(session, self._days))
        }

    def _snippet(self, passage: Passage) -> Snippet:
        if passage.voice in (Voice.TOOL_CALL, Voice.TOOL_OUTPUT):
            return self._highlighter.snippet(passage.text)
        return self._highlighter.snippet_of_markdown(passage.text)

    def _name_hit(self, session: Session) -> Hit:
        text, ranges = self._highlighter.snippet(_heading(session))
        return Hit(session, None, "", "", None, session.last_activity, text, ranges)

    def _hits(self, session: Session) -> Iterator[tuple[Searchable, Passage]]:
        """One for each message, however many pieces and versions it has."""
        name = session.full_id
        files = {index.file_key(name, file.version): file for file in _best_first(session)}
        tried, seen = set(), set()
        for id in itertools.chain.from_iterable(self._passages.get(name, ())):
            if id in tried:
                continue
            tried.add(id)
            passage, file = self._locate(id, files)
            if file and file.is_output:
                passage, file = self._behind(passage, file, name, files)
            if not file or not self._scope.admits(passage.time):
                continue
            if (place := (file.side_name, passage.message or id)) not in seen:
                seen.add(place)
                yield file, passage

    def _locate(self, id: int, files: dict[int, Searchable]) -> tuple[Passage, Searchable | None]:
        passage, keys = self._reader.passage(id)
        return passage, next((file for key, file in files.items() if key in keys), None)

    def _behind(
        self, output: Passage, file: Searchable, session: str, files: dict[int, Searchable]
    ) -> tuple[Passage, Searchable | None]:
        """The viewer shows an output file at the message that names it, and nowhere else."""
        for id in self._reader.naming(session, file.side_name.split("/")[-1]):
            preview, holder = self._locate(id, files)
            if holder and not holder.is_output:
                return preview._replace(text=output.text), holder
        return output, None


def _heading(session: Session) -> str:
    return " · ".join([session.title, *session.labels]) if session.marks else session.title


def _best_first(session: Session) -> list[Searchable]:
    """The version that opens by default, then the others from the newest, then side files."""
    if not session.transcripts:
        left = [lost_prompts(session), *side_files(session.client, session.side_files)]
        return left if session.is_lost else []
    usual = session.transcript() if shows_live(session) else fullest_first(session.transcripts)[0]
    others = (t for t in reversed(session.transcripts) if t.number != usual.number)
    transcripts = [Searchable(usual.version), *(Searchable(t.version, t.number) for t in others)]
    return transcripts + side_files(session.client, session.side_files)
