"""What the user adds to a session, and how the ledger writes it down."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import orjson

MARK = "mark"

_MEMBERS = {"labels": "label", "stars": "star"}
"""The marks that are lists, and what each calls its members."""
_LISTS = {member: name for name, member in _MEMBERS.items()}
_DERIVED = "derived"


class Mark(NamedTuple):
    """A note on a session. Of those with one name the last holds, and None clears it."""

    client: str
    session: str
    name: str
    value: Any

    @property
    def entry(self) -> dict[str, object]:
        return {"kind": MARK, **self._asdict()}

    @property
    def said(self) -> bytes:
        """All that the user may have written into it, as JSON."""
        return orjson.dumps([self.name, self.value])

    def entries(self, before: Any) -> Iterator[dict[str, object]]:
        """What records the change from that value.

        Each member of a list is a mark of its own, so that two computers can add one each. The
        whole list follows, for the first release.
        """
        if not (member := _MEMBERS.get(self.name)):
            yield self.entry
            return
        old, new = _by_key(before), _by_key(self.value)
        for key in sorted(old.keys() | new.keys()):
            if old.get(key) != new.get(key):
                yield self._replace(name=f"{member} {key}", value=new.get(key)).entry
        yield self.entry | {_DERIVED: True}


def read_mark_entry(entry: dict[str, Any]) -> Mark | None:
    match entry:
        case {"kind": "mark", "client": str(client), "session": str(session), "name": str(name)}:
            return Mark(client, session, name, entry.get("value"))
    return None


def is_derived(entry: Mapping[str, Any]) -> bool:
    """Whether it only repeats what other entries say."""
    return _DERIVED in entry


def values(marks: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """One session's marks by name, given each name's last value in the order of their entries."""
    found: dict[str, Any] = {}
    for name, value in marks:
        member, _, key = name.partition(" ")
        if key and (whole := _LISTS.get(member)):
            members = _by_key(found.get(whole)) | {key: value}
            name, value = whole, [members[k] for k in sorted(members) if members[k]] or None
        found[name] = value
    return found


def _by_key(members: Any) -> dict[str, str]:
    return {str(m).casefold(): str(m) for m in members} if isinstance(members, list) else {}
