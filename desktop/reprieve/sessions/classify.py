"""Sorting files by the session that they belong to, reading those whose path does not tell."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from reprieve.archive.versions import Version
from reprieve.capture.sources import ClientFolder, Key, LiveFile, Scan, client_of, is_imported
from reprieve.clients.parts import Client
from reprieve.clients.types import FileRole, Role, Summary
from reprieve.sessions.history_files import Evidence, HistoryFiles, worth_reading
from reprieve.sessions.summaries import Summariser
from reprieve.system.walk import Found
from reprieve.workspace import Workspace

_UNREAD = Summary()


class Classified(NamedTuple):
    client: Client
    place: FileRole
    summary: Summary = _UNREAD


class Classifier:
    def __init__(
        self,
        workspace: Workspace,
        versions: Sequence[Version],
        scan: Scan | None = None,
        differing: Collection[Key] = (),
    ) -> None:
        """Without a scan it sorts the archive alone, and reads no more than it must for that."""
        self.registers = HistoryFiles()
        self.loose_versions: dict[Key, list[Version]] = defaultdict(list)
        self.loose_files: dict[Key, Found] = {}
        self._scan, self._differing = scan, differing
        self._newest = workspace.ledger_index.newest_of(versions)
        self._summariser = Summariser(workspace)
        stored, live = self._place_versions(versions), self._place_files()
        unarchived = (
            file for _, file, f in live if self._is_read(f) and file.key not in self._newest
        )
        self._summariser.prepare([v for v, f in stored if self._is_read(f)], list(unarchived))
        stored = [(version, self._read(version, filed)) for version, filed in stored]
        live = [(source, file, self._read(file, filed)) for source, file, filed in live]
        if scan:
            self._summariser.tidy()
        every = [filed for _, filed in stored] + [filed for _, _, filed in live]
        self._mains = {
            f.summary.session
            for f in every
            if f.place.role is Role.TRANSCRIPT and not f.summary.parent
        }
        self.versions = [(v, self._settled(v, f)) for v, f in stored if _has_session(f)]
        self.files = [
            (s, file.found, self._settled(file, f)) for s, file, f in live if _has_session(f)
        ]

    def _place_versions(self, versions: Sequence[Version]) -> list[tuple[Version, Classified]]:
        placed, registers = [], {}
        for version in versions:
            if not (client := client_of(version.source)):
                continue
            if not (place := client.layout.role(version.path)):
                self.loose_versions[version.source, version.path].append(version)
            elif place.role is Role.HISTORY_FILE:
                registers[version] = Classified(client, place)
            else:
                placed.append((version, Classified(client, place)))
        wanted = sorted(worth_reading(registers), key=lambda v: not is_imported(v.source))
        return [(version, registers[version]) for version in wanted] + placed

    def _place_files(self) -> list[tuple[ClientFolder, LiveFile, Classified]]:
        placed = []
        for source, tree in self._scan.trees.items() if self._scan else ():
            for found in tree.files:
                if self._scan and (place := source.client.layout.role(found.path)):
                    # Folders that share a file by a link each have a copy, of the one file.
                    file = self._scan.file(found)._replace(found=found)
                    placed.append((source, file, Classified(source.client, place)))
                else:
                    self.loose_files[source.name, found.path] = found
        return placed

    def _is_read(self, filed: Classified) -> bool:
        role, session, has_summary, *_ = filed.place
        return not session or bool(self._scan and (role is Role.TRANSCRIPT or has_summary))

    def _read(self, file: Evidence, filed: Classified) -> Classified:
        if not self._is_read(filed):
            return filed
        if isinstance(file, Version):
            summary = self._summariser.of_version(file)
        elif (newest := self._newest.get(file.key)) and file.key not in self._differing:
            summary = self._summariser.of_version(newest)
        else:
            summary = self._summariser.of_file(file, newest)
        self.registers.add(filed.client, file, summary)
        return filed._replace(summary=summary)

    def _settled(self, file: Evidence, filed: Classified) -> Classified:
        client, place, summary = filed
        place = place if place.session else place._replace(session=summary.session)
        if place.role is not Role.TRANSCRIPT:
            return Classified(client, place, summary)
        if summary.parent and summary.parent in self._mains:
            return Classified(
                client, place._replace(role=Role.SIDE_FILE, session=summary.parent), summary
            )
        return Classified(
            client, place, self.registers.completed(client, file, place.session, summary)
        )


def _has_session(filed: Classified) -> bool:
    return filed.place.role is not Role.HISTORY_FILE
