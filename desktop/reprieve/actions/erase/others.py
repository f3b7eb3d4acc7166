"""Other computers' erasures. Nothing leaves this archive for one, until its user accepts it."""

import contextlib
import functools
from collections.abc import Collection, Sequence

from reprieve import words
from reprieve.actions.erase.extent import EraseExtent
from reprieve.actions.erase.planning import plan_erasure
from reprieve.actions.erase.preview import ErasePreview, preview_of
from reprieve.actions.erase.run import RefusedError, carry_out
from reprieve.actions.erase.secret import Secret
from reprieve.archive.erasures import Erasure
from reprieve.capture.sources import Key
from reprieve.catalog.erasures import Answer, Erasures
from reprieve.errors import ReprieveError
from reprieve.workspace import Workspace, activity


def to_withhold(workspace: Workspace, erasures: Erasures, unsent: Collection[Key]) -> list[Erasure]:
    """What no mirror may be sent, given the files that have something to send.

    This archive may have more of an erased session or secret than the other computer knew of.
    It also notes which erasures have to wait for an answer.
    """
    withheld, accepted, waiting = list(erasures.known), erasures.accepted, set()
    for erasure in (each for each in erasures.known if each not in accepted):
        extent = EraseExtent(workspace)
        among = [version for version in extent.versions if (version.source, version.path) in unsent]
        secret = Secret.spelled(extent.add_erasure(erasure, extent.versions))
        extent.add_sessions(erasure.subjects, extent.versions)
        if secret:
            with contextlib.suppress(ReprieveError):  # Then it is too common to be a secret.
                extent.add_text([secret], secret.search, among)
        if extent:
            withheld.append(extent.erasure({})._replace(clock=erasure.clock))
            waiting.add(erasure.id)
    unanswered = {erasure.id for erasure in erasures.unanswered}
    workspace.state.erase.update(waiting=sorted(unanswered & waiting), withholds=bool(waiting))
    return withheld


def waiting_erasures(workspace: Workspace) -> dict[str, ErasePreview]:
    """What each would take from this computer, by its id."""
    plans = {e.id: plan_erasure(workspace, e) for e in _waiting(workspace)}
    return {id: preview_of(workspace, plan) for id, plan in plans.items()}


def accept_erasures(workspace: Workspace, ids: Collection[str] | None = None) -> list[ErasePreview]:
    """These, or all that are waiting. One that cannot be done now has its `refusals`."""
    done = []
    for erasure in _waiting(workspace, ids):
        try:
            done.append(carry_out(workspace, functools.partial(plan_erasure, workspace, erasure)))
        except RefusedError as error:
            done.append(ErasePreview(refusals=[str(error)]))
        else:
            _stop_waiting(workspace, [erasure])
    return done


def decline_erasures(workspace: Workspace, ids: Collection[str] | None = None) -> int:
    """This archive keeps all that they cover, and still sends none of it to a mirror."""
    if erasures := _waiting(workspace, ids):
        with workspace.writing() as writer:
            writer.record([Answer(erasure.id, accepted=False).entry for erasure in erasures])
        _stop_waiting(workspace, erasures)
        declined = words.count(len(erasures), "erase")
        activity.note(workspace, f"Declined {declined} of another computer.", every_time=True)
    return len(erasures)


def _waiting(workspace: Workspace, ids: Collection[str] | None = None) -> list[Erasure]:
    waiting = set(workspace.state.erase.get().waiting)
    if not (waiting and workspace.has_archive()):
        return []
    wanted = waiting if ids is None else waiting.intersection(ids)
    return [e for e in workspace.erasures(unanswered=True).unanswered if e.id in wanted]


def _stop_waiting(workspace: Workspace, erasures: Sequence[Erasure]) -> None:
    ids = {erasure.id for erasure in erasures}
    workspace.state.erase.change(lambda r: r._replace(waiting=sorted(set(r.waiting) - ids)))
