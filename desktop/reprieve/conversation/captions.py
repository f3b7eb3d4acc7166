"""The words around an entry, the same in the viewer and in every export."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from reprieve.conversation.model import BY_THE_MODEL, MARKERS, SPEECH, Entry, Kind, Style
from reprieve.conversation.plain import without_markdown
from reprieve.words import count, one_line

_GLANCE = 160
_PROSE = (Style.TEXT, Style.MARKDOWN)


def speaker(entry: Entry, assistant: str) -> str:
    """Whose turn an entry belongs to, or "" for the client's own."""
    if entry.kind in BY_THE_MODEL:
        return assistant
    if entry.kind is Kind.USER:
        return entry.title
    return "You" if entry.kind is Kind.COMMAND else ""


class Turns:
    """Says where a heading belongs, given the entries in the order in which they are shown."""

    def __init__(self, assistant: str) -> None:
        self.assistant = assistant
        self._current: tuple[str, str] | None = None

    def heading(self, entry: Entry) -> str:
        """The speaker's name if this entry starts a turn, or ""."""
        name = speaker(entry, self.assistant)
        if entry.kind in MARKERS:
            self._current = None
        turn = name, entry.branch
        if not name or (turn == self._current and entry.kind is not Kind.USER):
            return ""
        self._current = turn
        return name


def with_sight_marks(entries: Sequence[Entry]) -> Iterator[Entry]:
    """The entries, with a marker at each end of every stretch that the model no longer sees."""
    is_inside = False
    for at, entry in enumerate(entries):
        if entry.forgotten != is_inside and _is_sent(entry):
            is_inside = entry.forgotten
            if is_inside:
                title, detail = "No longer seen by the model", _extent(entries, at)
            else:
                title, detail = "The model still sees", "what follows"
            # After its summary, that goes without saying.
            if is_inside or entry.kind is not Kind.COMPACTION:
                yield Entry(f"{entry.key} sight", Kind.SIGHT, title, detail)
        yield entry


def _is_sent(entry: Entry) -> bool:
    """Whether the model had it before it once, so that it can begin or end a stretch."""
    is_context = entry.kind is Kind.COMPACTION or speaker(entry, "the assistant")
    return bool(is_context and entry.origins and not entry.branch)


def _extent(entries: Sequence[Entry], start: int) -> str:
    messages, last = 0, None
    for entry in filter(_is_sent, map(entries.__getitem__, range(start, len(entries)))):
        if not entry.forgotten:
            break
        messages += entry.kind in SPEECH
        last = entry.time or last
    what = count(messages, "message") if messages else "what follows"
    return f"{what}, up to {when(last)}" if last else what


def about_turn(entry: Entry) -> str:
    """What follows the speaker's name."""
    state = "on a side branch" if entry.branch else ""
    return " · ".join(filter(None, (when(entry.time), state)))


def when(time: float | None) -> str:
    if time is None:
        return ""
    local = datetime.fromtimestamp(time, UTC).astimezone()
    return f"{local.day} {local:%b %Y, %H:%M}"


def gist(entry: Entry) -> str:
    """What follows the title on a folded line."""
    if entry.kind is Kind.COMPACTION:
        return " ".join(filter(None, (entry.detail, "into this summary" if entry.parts else "")))
    return one_line(entry.detail or opening_words(entry), _GLANCE)


def opening_words(entry: Entry) -> str:
    """Without Markdown's marks. Control codes may remain."""
    for part in entry.parts:
        if part.style is not Style.IMAGE:
            text = part.utf8[: 2 * _GLANCE].decode(errors="ignore")
            return (part.style in _PROSE and without_markdown(text)) or " ".join(text.split())
    return "Image" if entry.parts else ""


def badges(entry: Entry) -> list[tuple[str, str]]:
    """The class and text of what ends a folded line: a failure, or the size of a change."""
    if entry.failed:
        return [("minus", "failed")] if entry.kind is Kind.TOOL else []
    diff = b"".join(b"\n" + part.utf8 for part in entry.parts if part.style is Style.DIFF)
    counts = ("plus", "+", diff.count(b"\n+")), ("minus", "\N{MINUS SIGN}", diff.count(b"\n-"))
    return [(name, f"{sign}{lines}") for name, sign, lines in counts if lines]


def title_of(title: str) -> str:
    return one_line(title, 100) or "Untitled session"
