"""Everything slow about one transcript. All of it runs in the background, one job at a time."""

import gc
import re
import threading
import time
from collections.abc import Generator, Iterable
from itertools import islice
from typing import NamedTuple

from reprieve import api
from reprieve.api import Entry, Kind, Source, Style
from reprieve.errors import ReprieveError, explain
from reprieve.ui.viewer.matches import MAX_MATCHES, TextMatch, matches_in
from reprieve.ui.viewer.rows import Address, Detail, Folds, RowRole, Sheet, make_sheet

# Seconds of reading before other jobs get their turn.
SLICE = 0.05
# A long transcript is shown afresh each time this many times more of it is read.
_GROWTH = 6
_LONG = 4_000_000
_FENCED_LANGUAGE = re.compile(rb"```([\w+#-]+)")


class ReadSoFar(NamedTuple):
    done: bool
    sheet: Sheet | None = None
    problem: str = ""
    landing: TextMatch | None = None


class Wanted(NamedTuple):
    message: str
    pattern: re.Pattern[str] | None


class Loader:
    def __init__(self, source: Source, reader: api.Reader, wanted: Wanted | None = None) -> None:
        self.source = source
        self.reader = reader
        self._folds = Folds()
        self._wanted = wanted
        self._reading = api.TranscriptBuilder(source, reader)
        self._advance: Generator[int, None, None] | None = None
        self._transcript = api.Transcript("", "", ())
        self._side = api.SideFiles(source)
        self._size = -1
        self._try_again = False
        self._shown_at = 0
        self._prepared = 0
        self._problem = ""

    def step(self) -> ReadSoFar:
        """Read on for a moment. Once done, each further step looks for growth."""
        self._prepare_new_entries()
        try:
            if self._advance is None and not self._look_for_growth():
                return ReadSoFar(True, problem=self._problem)
            changed = self._read_a_slice()
            if changed:
                self._transcript = self._reading.transcript()
        except (OSError, ReprieveError) as error:
            self._try_again = True
            return ReadSoFar(True, problem=f"This transcript cannot be read. {explain(error)}")
        if not changed:
            return ReadSoFar(False)
        landing = self._land()
        return ReadSoFar(self._advance is None, self.sheet(), self._problem, landing)

    def sheet(self) -> Sheet:
        return make_sheet(self._transcript, self._folds)

    def set_detail(self, detail: Detail) -> Sheet:
        if detail is not self._folds.detail:
            self._folds.detail = detail
            self._folds.revealed.clear()
        return self.sheet()

    def toggle(self, entry: Entry) -> Sheet:
        if entry.key in self._folds.unfolded:
            self._folds.unfolded.remove(entry.key)
            self._folds.whole.pop(entry.key, None)
        else:
            self._unfold(entry)
        return self.sheet()

    def reveal(self, match: TextMatch) -> Sheet:
        for entry in self._transcript.entries:
            if entry.key == match.address.key:
                self._reveal(entry, unfold=match.address.number >= RowRole.BODY)
        return self.sheet()

    def find(self, pattern: re.Pattern[str], abandoned: threading.Event) -> list[TextMatch]:
        matches: list[TextMatch] = []
        for entry in self._transcript.entries:
            if abandoned.is_set() or len(matches) >= MAX_MATCHES:
                break
            if entry.kind not in self._folds.detail.value:
                found = matches_in(self._whole(entry), pattern)
                matches += islice(found, MAX_MATCHES - len(matches))
        return matches

    def close(self) -> None:
        if self._advance:
            self._advance.close()
        # Freeing a long transcript takes a moment, so it is done on this thread too.
        self._reading = api.TranscriptBuilder(self.source, self.reader)
        self._transcript, self._folds = api.Transcript("", "", ()), Folds()
        gc.unfreeze()
        api.give_back_memory()

    def _look_for_growth(self) -> bool:
        size = self.source.size()
        if size == self._size and not self._try_again:
            return False
        if size < self._size:
            self._reading = api.TranscriptBuilder(self.source, self.reader)
            self._folds = Folds(self._folds.detail)
        self._size, self._problem, self._try_again = size, "", False
        self._side = api.SideFiles(self.source)
        self._advance = self._reading.advance()
        return True

    def _read_a_slice(self) -> bool:
        """Whether enough is new to show. What came before a failure is still shown."""
        deadline = time.monotonic() + SLICE
        try:
            for position in self._advance or ():
                if time.monotonic() > deadline:
                    if position > _LONG:
                        # A full collection stops every thread, for 250 ms at 200 MB. Entries
                        # hold no cycles, so they are freed all the same.
                        gc.freeze()
                    if position < self._shown_at * _GROWTH:
                        return False
                    self._shown_at = position
                    return True
        except (OSError, ReprieveError) as error:
            self._problem = f"Reading stopped early. {explain(error)}"
        self._advance = None
        return True

    def _land(self) -> TextMatch | None:
        """The best place in the wanted message: its first match, or else its start."""
        if self._wanted is None:
            return None
        message, pattern = self._wanted
        entries = [
            entry
            for entry in self._transcript.entries
            if any(origin.message == message for origin in entry.origins)
        ]
        if self._advance is None:
            self._wanted = None
        entries.sort(key=lambda entry: entry.kind is Kind.BOOKKEEPING)
        for entry in entries:
            if pattern and (match := next(matches_in(self._whole(entry), pattern), None)):
                self._reveal(entry, unfold=True)
                return match
        if not entries:
            return None
        self._reveal(entries[0], unfold=True)
        return TextMatch(Address(entries[0].key), 0)

    def _reveal(self, entry: Entry, *, unfold: bool) -> None:
        self._folds.revealed.add(entry.key)
        if entry.branch:
            self._folds.unfolded.add(entry.branch)
        if unfold:
            self._unfold(entry)

    def _unfold(self, entry: Entry) -> None:
        self._folds.unfolded.add(entry.key)
        if api.has_preview(entry):
            self._folds.whole[entry.key] = self._whole(entry)
        _prepare([entry])

    def _whole(self, entry: Entry) -> Entry:
        return self._folds.whole.get(entry.key) or api.with_whole_outputs(entry, self._side)

    def _prepare_new_entries(self) -> None:
        entries = self._transcript.entries
        _prepare(entry for entry in entries[self._prepared :] if entry.kind is Kind.ASSISTANT)
        self._prepared = len(entries)


def warm_up() -> None:
    """Load what the first page needs, which takes longer than to read and draw that page."""
    api.TranscriptBuilder  # noqa: B018
    api.to_html(*api.chunks(api.Part.of(Style.MARKDOWN, "Text")))


def _prepare(entries: Iterable[Entry]) -> None:
    """Compile the lexers that these will need, which would otherwise stall scrolling."""
    for entry in entries:
        for part in entry.parts:
            if part.style is Style.CODE:
                api.lexer_for(part.language)
            elif part.style is Style.MARKDOWN:
                for language in _FENCED_LANGUAGE.findall(part.utf8):
                    api.lexer_for(language.decode())
