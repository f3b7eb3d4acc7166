"""The erasures that the ledgers tell of, and how this archive has answered them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from reprieve.archive import order
from reprieve.archive.erasures import ANSWER, ERASE, TIDIED, UNERASE, Erasure
from reprieve.archive.fingerprints import Fingerprint

KINDS = (ERASE, UNERASE, ANSWER, TIDIED)
IN_CLIENTS, IN_CACHES = "clients", "caches"
PARTS = IN_CLIENTS, IN_CACHES
"""The parts of the work that follows an erase of the archive."""


class Answer(NamedTuple):
    """What an erasure means on this computer. It is never sent to a mirror."""

    id: str
    accepted: bool = True
    live: Sequence[str] = ()
    """The tags of the live files to delete, as they were then, and of those with the secret."""
    stays: Sequence[str] = ()
    """The subjects whose files are the user's own. They stay, and are not archived again."""
    fingerprint: Fingerprint | None = None

    @property
    def entry(self) -> dict[str, object]:
        fingerprint = self.fingerprint and self.fingerprint.fields
        return {"kind": ANSWER, order.LOCAL: True, **self._asdict(), "fingerprint": fingerprint}

    @classmethod
    def read(cls, entry: Mapping[str, Any]) -> "Answer":
        answer = cls._make(entry[name] for name in cls._fields)
        fields = entry["fingerprint"]
        return answer._replace(fingerprint=Fingerprint.read(fields) if fields else None)


class Erasures:
    def __init__(
        self,
        entries: Iterable[tuple[str, dict[str, Any]]] = (),
        local: Collection[str] = (),
        own: str | None = None,
    ) -> None:
        """`entries` are of the `KINDS`, each with its machine. Only `local` machines can answer."""
        self.answers: dict[str, Answer] = {}
        self.tidied: set[tuple[str, str]] = set()
        """An erasure's id, and a part of the work."""
        found: list[Erasure] = []
        allowed: dict[str, int] = {}
        for machine, entry in sorted(entries, key=lambda pair: order.clock_of(pair[1], 0)):
            if entry["kind"] == ERASE and (erasure := Erasure.read(machine, entry)):
                found.append(erasure)
            elif entry["kind"] == UNERASE:
                allowed[str(entry.get("subject"))] = order.clock_of(entry, 0)
            elif entry["kind"] == ANSWER and machine in local:
                self.answers[entry["id"]] = Answer.read(entry)
            # Each computer that uses the archive has caches of its own.
            elif entry["kind"] == TIDIED and machine in (
                local if entry.get("part") == IN_CLIENTS else [own]
            ):
                self.tidied.add((entry["id"], entry["part"]))
        self.known = [_unless_allowed(erasure, allowed) for erasure in found]
        """Oldest first, without the subjects that were allowed back since."""

    @property
    def accepted(self) -> list[Erasure]:
        return [e for e in self.known if e.id in self.answers and self.answers[e.id].accepted]

    @property
    def unanswered(self) -> list[Erasure]:
        return [erasure for erasure in self.known if erasure.id not in self.answers]

    @property
    def subjects(self) -> dict[str, Sequence[str]]:
        """With the tags from every erase of each, since a later one may have found fewer files."""
        found: dict[str, Sequence[str]] = {}
        for erasure in self.accepted:
            for subject, tags in erasure.subjects.items():
                found[subject] = [*found.get(subject, ()), *tags]
        return found

    @property
    def fingerprints(self) -> list[Fingerprint]:
        return [answer.fingerprint for answer in self.answers.values() if answer.fingerprint]

    def untidied(self, part: str) -> list[Erasure]:
        return [erasure for erasure in self.accepted if (erasure.id, part) not in self.tidied]

    def only(self, erasures: Sequence[Erasure]) -> "Erasures":
        some = Erasures()
        some.known, some.answers = list(erasures), {e.id: self.answers[e.id] for e in erasures}
        return some


def _unless_allowed(erasure: Erasure, allowed: Mapping[str, int]) -> Erasure:
    kept = {s: tags for s, tags in erasure.subjects.items() if allowed.get(s, 0) < erasure.clock}
    return erasure._replace(subjects=kept)
