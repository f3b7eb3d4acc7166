"""Mirrors as a source of what the archive has lost."""

import contextlib
import logging
from collections.abc import Iterator

from reprieve.actions.sync.link import Link, reaching
from reprieve.archive import frames
from reprieve.archive.versions import Frame, Version
from reprieve.errors import ReprieveError
from reprieve.mirrors.bundles import Bundle, Unpacked
from reprieve.workspace import Workspace

log = logging.getLogger(__name__)


class MirrorDonors(contextlib.ExitStack):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._links: list[Link] = []
        self._last: tuple[Bundle, Unpacked] | None = None
        for mirror in workspace.settings.mirrors.values():
            with contextlib.suppress(ReprieveError):  # The sync beside a repair reports it.
                place = self.enter_context(reaching(workspace, mirror))
                self._links.append(Link(workspace, mirror, place))

    def offers(self, version: Version, frame: Frame) -> Iterator[bytes]:
        numbers = self._workspace.entries.listing(version.file, frame.part)
        for link in self._links:
            for bundle in link.bundles:
                if any(bundle.first <= number <= bundle.last for number in numbers):
                    unpacked = self._open(link, bundle)
                    if unpacked and (packed := unpacked.packed(version, frame)):
                        yield frames.unpack(packed) or b""

    def _open(self, link: Link, bundle: Bundle) -> Unpacked | None:
        try:
            if not self._last or self._last[0] != bundle:
                self._last = bundle, link.unpack(*next(link.read([bundle])))
        except ReprieveError as error:
            log.warning("Cannot read %s from %s: %s", bundle.name, link.mirror.name, error)
            return None
        return self._last[1]
