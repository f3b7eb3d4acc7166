"""What the user adds to a session, and how the ledger writes it down."""

from typing import Any, NamedTuple

MARK = "mark"


class Mark(NamedTuple):
    """A note on a session. Of those with one name the last holds, and None clears it."""

    client: str
    session: str
    name: str
    value: Any

    @property
    def entry(self) -> dict[str, object]:
        return {"kind": MARK, **self._asdict()}


def read_mark_entry(entry: dict[str, Any]) -> Mark | None:
    match entry:
        case {"kind": "mark", "client": str(client), "session": str(session), "name": str(name)}:
            return Mark(client, session, name, entry.get("value"))
    return None
