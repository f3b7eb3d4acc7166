"""The words around an entry, the same in the viewer and in every export."""

from datetime import UTC, datetime

from reprieve.conversation.model import MARKERS, Entry, Kind, Style
from reprieve.words import one_line

FORGOTTEN = "no longer seen by the model"

_GLANCE = 160


def speaker(entry: Entry, assistant: str) -> str:
    """Whose turn an entry belongs to, or "" for the client's own."""
    match entry.kind:
        case Kind.USER:
            return entry.title
        case Kind.COMMAND:
            return "You"
        case Kind.ASSISTANT | Kind.THINKING | Kind.TOOL:
            return assistant
    return ""


class Turns:
    """Says where a heading belongs, given the entries in the order in which they are shown."""

    def __init__(self, assistant: str) -> None:
        self.assistant = assistant
        self._current: tuple[str, str, bool] | None = None

    def heading(self, entry: Entry) -> str:
        """The speaker's name if this entry starts a turn, or ""."""
        name = speaker(entry, self.assistant)
        if entry.kind in MARKERS:
            self._current = None
        turn = name, entry.branch, entry.forgotten
        if not name or (turn == self._current and entry.kind is not Kind.USER):
            return ""
        self._current = turn
        return name


def about_turn(entry: Entry) -> str:
    """What follows the speaker's name."""
    state = "on a side branch" if entry.branch else FORGOTTEN if entry.forgotten else ""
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
    """Quick, since an outline needs them for every prompt. Control codes may remain."""
    for part in entry.parts:
        if part.style is not Style.IMAGE:
            text = " ".join(part.utf8[: 2 * _GLANCE].decode(errors="ignore").split())
            return text.replace("**", "") if entry.kind is Kind.THINKING else text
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
