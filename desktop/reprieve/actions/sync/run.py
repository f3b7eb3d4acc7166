"""One sync: fetch, check if asked, then send. A mirror that fails does not stop the others."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from reprieve import words
from reprieve.actions.sync.fetch import Fetch
from reprieve.actions.sync.link import Link, reaching
from reprieve.actions.sync.send import Send
from reprieve.capture.reconcile import reconcile_all
from reprieve.errors import DamageError, ReprieveError
from reprieve.mirrors.bundles import Bundle
from reprieve.mirrors.git import CROWDED
from reprieve.system.progress import Meter
from reprieve.workspace import Workspace, activity
from reprieve.workspace.settings import Mirror

Sample = Callable[[Sequence[Bundle]], Sequence[Bundle]]
"""Picks the bundles to read back."""


class Synced(NamedTuple):
    mirror: Mirror
    sent: int = 0
    fetched: int = 0
    refilled: int = 0
    """Bundles that were found damaged, and sent again."""
    problems: Sequence[str] = ()
    warning: str = ""

    @property
    def text(self) -> str:
        sent, fetched = words.size(self.sent), words.size(self.fetched)
        refilled = f" {words.count(self.refilled, 'damaged bundle')} replaced." * bool(
            self.refilled
        )
        return f"{self.mirror.name}: sent {sent}, fetched {fetched}.{refilled}"


def sync(workspace: Workspace, mirror: Mirror, sample: Sample = lambda bundles: ()) -> Synced:
    try:
        workspace.provide_archive()
        reconcile_all(workspace)
        with reaching(workspace, mirror) as place:
            link = Link(workspace, mirror, place)
            try:
                synced = _exchange(workspace, link, sample)
            finally:
                link.known.save()
    except ReprieveError as error:
        synced = Synced(mirror, problems=[str(error)])
    slot, now = workspace.state.mirror(mirror.target), time.time()
    last = slot.get()
    failures = last.failures + 1 if synced.problems else 0
    succeeded = last.succeeded if failures else now
    slot.update(
        tried=now, succeeded=succeeded, failures=failures, problem=" ".join(synced.problems[:2])
    )
    if failures == 1:
        text = f"The mirror “{mirror.name}” was not synced. {synced.problems[0]}"
        activity.note(workspace, text, failed=True)
    elif not failures and (synced.sent or synced.fetched or last.failures):
        activity.note(workspace, f"Synced the mirror “{mirror.name}”.")
    return synced._replace(problems=[f"Mirror “{mirror.name}”: {p}" for p in synced.problems])


def _exchange(workspace: Workspace, link: Link, sample: Sample) -> Synced:
    fetching = Fetch(workspace, link)
    fetching.run()
    damaged = _check(workspace, link, sample)
    sending = Send(workspace, link, reached := workspace.ledger_index.reached())
    sending.run()
    warning = _crowding(workspace) if link.mirror.git else ""
    if not sending.problems:
        workspace.state.mirror(link.mirror.target).update(reached=reached, warning=warning)
    problems = [*(fetching.problems or _lost_key(link)), *sending.problems]
    return Synced(link.mirror, sending.length, fetching.length, damaged, problems, warning)


def _check(workspace: Workspace, link: Link, sample: Sample) -> int:
    """By their hashes, which takes no key."""
    damaged = link.known.damaged
    before = len(damaged)
    chosen = sample([bundle for bundle in link.bundles if bundle.tag not in damaged])
    meter = Meter(workspace.progress, f"Checking {link.mirror.name}", len(chosen))
    for bundle, content in link.read(chosen):
        try:
            bundle.check(content)
        except DamageError:
            damaged.add(bundle.tag)
        meter.advance(1)
    return len(damaged) - before


def _lost_key(link: Link) -> list[str]:
    """A keyring is left alone, since asking may raise a prompt."""
    try:
        _ = link.mirror.key_file and link.key
    except ReprieveError as error:
        return [f"{error} Put the recovery key back there. Without it, nobody can read the mirror."]
    return []


def _crowding(workspace: Workspace) -> str:
    size = workspace.entries.beyond({}, workspace.ledger_index.reached())[1]
    return (size > CROWDED) * (
        f"The archive has grown to {words.size(size)}, and git hosts commonly allow 5 to 10 GB. "
        "Check your host's limit, or add a mirror in a folder."
    )
