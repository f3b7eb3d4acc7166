"""Mirrors as a source of what the archive has lost."""

import contextlib
import logging
from collections.abc import Iterator

from reprieve.actions.sync.connection import Connection, connect
from reprieve.archive import frames
from reprieve.archive.erasures import blanked
from reprieve.archive.versions import Frame, Version
from reprieve.errors import ReprieveError
from reprieve.mirrors.bundles import Bundle, Unpacked
from reprieve.workspace import Workspace

log = logging.getLogger(__name__)


class MirrorDonors(contextlib.ExitStack):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._connections: list[Connection] = []
        self._last: dict[Bundle, Unpacked] = {}  # Only one, since they are large.
        for mirror in workspace.settings.mirrors.values():
            with contextlib.suppress(ReprieveError):  # The sync beside a repair reports it.
                backend = self.enter_context(connect(workspace, mirror))
                self._connections.append(Connection(workspace, mirror, backend))

    def offers(self, version: Version, frame: Frame) -> Iterator[bytes]:
        numbers = self._workspace.entries.listing(version.file, frame.part)
        # A mirror that is not cleaned yet has the frame as it was before an erase.
        spans = [s for e in self._workspace.erasures().accepted for s in e.spans_in(version.file)]
        for connection in self._connections:
            for bundle in connection.bundles:
                if any(bundle.first <= number <= bundle.last for number in numbers):
                    unpacked = self._open(connection, bundle)
                    for packed in unpacked.offers(version, frame) if unpacked else ():
                        yield blanked(frames.unpack(packed) or b"", frame.offset, spans)

    def _open(self, connection: Connection, bundle: Bundle) -> Unpacked | None:
        try:
            if bundle not in self._last:
                self._last = {bundle: connection.unpack(*next(connection.read([bundle])))}
        except ReprieveError as error:
            log.warning("Cannot read %s from %s: %s", bundle.name, connection.mirror.name, error)
            return None
        return self._last[bundle]
