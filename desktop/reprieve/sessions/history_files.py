"""What clients' registers say of sessions: their titles and projects, and that they existed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from reprieve.archive.versions import Version
from reprieve.capture.sources import LiveFile, is_imported
from reprieve.clients.parts import Client
from reprieve.clients.summary_builder import NAMED
from reprieve.clients.types import Mention, Summary
from reprieve.system.paths import to_text

Evidence = Version | LiveFile


class Told(NamedTuple):
    client: Client
    evidence: Evidence
    mention: Mention


def worth_reading(versions: Iterable[Version]) -> list[Version]:
    """Of each register, the newest version, and the longest in case it was pruned since."""
    files = defaultdict(list)
    for version in sorted(versions, key=lambda version: version.arrival):
        files[version.machine, version.root, version.path].append(version)
    pairs = ((max(found[::-1], key=lambda v: v.length), found[-1]) for found in files.values())
    return [version for pair in pairs for version in dict.fromkeys(pair)]


class HistoryFiles:
    """Of two that differ, the one that is added later holds."""

    def __init__(self) -> None:
        self._told: dict[tuple[str, str], list[Told]] = defaultdict(list)

    def add(self, client: Client, evidence: Evidence, summary: Summary) -> None:
        for mention in summary.mentions:
            self._told[client.name, mention.subject].append(Told(client, evidence, mention))

    def with_evidence(self) -> Iterator[tuple[str, str]]:
        """The client and id of each session in which something was said."""
        for key, told in self._told.items():
            if any(mention.prompts or mention.is_evidence for _, _, mention in told):
                yield key

    def of(self, client: str, subject: str) -> Sequence[Told]:
        return self._told.get((client, subject), ())

    def project(self, client: Client, file: Evidence, key: str = "") -> str:
        """Another home may give the same folder to another project."""
        path = file.path if isinstance(file, Version) else file.found.path
        root = _root(file)
        own = [
            t
            for t in self.of(client.name, client.layout.folder_of(path))
            if _root(t.evidence) == root
        ]
        if isinstance(file, Version):
            own.sort(key=lambda told: getattr(told.evidence, "machine", "") == file.machine)
        by_key = self.of(client.name, key)
        is_sure = not isinstance(file, Version) or not is_imported(file.source)
        told = [*by_key, *own] if is_sure else [*own, *by_key]
        return told[-1].mention.project if told else ""

    def completed(self, client: Client, file: Evidence, session: str, summary: Summary) -> Summary:
        if not summary.project and (project := self.project(client, file, summary.project_key)):
            summary = summary._replace(project=project, folders=[project])
        names = (t.mention for t in reversed(self.of(client.name, session)))
        title = next((m.title for m in names if m.title and not m.prompts), "")
        if title and summary.title_rank < NAMED:
            summary = summary._replace(title=title, title_rank=NAMED)
        return summary


def _root(file: Evidence) -> str:
    return file.root if isinstance(file, Version) else to_text(file.source.root)
