"""Numbers, sizes and times as people say them."""

from collections.abc import Sequence
from datetime import UTC, datetime

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
END_OF_TIME = 32 * 10**9
"""Not every platform can show a later moment as a date."""
# Joiners, and the spaces of other scripts.
_HARMLESS = "\u200c\u200d\xa0\u202f\u3000"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], most: int = 3) -> str:
    """Such as "a, b, c and 2 more"."""
    more = [f"{len(names) - most:,} more"] if len(names) > most else []
    *others, last = *names[:most], *more
    return f"{', '.join(others)} and {last}" if others else last


def size(length: float) -> str:
    for unit in ("B", "KB", "MB", "GB"):
        if length < 999.5:
            return f"{length:.{int(length < 9.95 and unit != 'B')}f} {unit}"
        length /= 1000
    return f"{length:.1f} TB"


def span(seconds: float) -> str:
    """Rounded down, so that a countdown never promises more time than there is."""
    if seconds < HOUR:
        return f"{max(1, int(seconds // MINUTE))} min"
    if seconds < 2 * DAY:
        return count(int(seconds // HOUR), "hour")
    if seconds < 730 * DAY:
        return count(int(seconds // DAY), "day")
    return count(int(seconds // (365 * DAY)), "year")


def ago(seconds: float) -> str:
    return "just now" if seconds < MINUTE else f"{span(seconds)} ago"


def time_left(seconds: float) -> str:
    return f"{span(seconds)} left" if seconds > 0 else "may be deleted at any time"


def when(moment: float, now: float) -> str:
    """How long ago for the last month, and the local date before that."""
    if -MINUTE < now - moment < 31 * DAY:
        return ago(now - moment)
    return date(moment)


def date(moment: float) -> str:
    local = datetime.fromtimestamp(moment, UTC).astimezone()
    return f"{local.day} {local:%b %Y}"


def when_briefly(moment: float, now: float) -> str:
    """The same, without the year if that is this one."""
    this_year = datetime.fromtimestamp(now, UTC).astimezone().year
    return when(moment, now).removesuffix(f" {this_year}")


def day_ahead(moment: float, now: float) -> str:
    """The local day on which something is due, as in “it expires on Friday”."""
    if moment <= now:
        return "at any time now"
    date, today = (datetime.fromtimestamp(at, UTC).astimezone().date() for at in (moment, now))
    days = (date - today).days
    if days < 2:
        return "tomorrow" if days else "today"
    return f"on {date:%A}" if days < 7 else f"on {date.day} {date:%B}"


def storable(text: str) -> str:
    """A path with its undecodable bytes replaced, which JSON and Qt need."""
    return text.encode(errors="replace").decode()


def iso(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds")


def printable(text: str, stand_in: str = "\ufffd") -> str:
    """Someone's text with a stand-in for each control code, so that it cannot drive a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in _HARMLESS else stand_in for c in text)


def one_line(text: str, limit: int = 200) -> str:
    """Someone's text made fit for a label or a terminal: no breaks and no control codes."""
    line = " ".join(printable(text.lstrip()[: limit * 4], " ").split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"
