"""Carrying out an erase that the user has confirmed."""

from collections.abc import Callable

from reprieve.actions.erase.commit import commit
from reprieve.actions.erase.finish import finish
from reprieve.actions.erase.live import state_tag
from reprieve.actions.erase.mentions import forget_mentions, forget_typed
from reprieve.actions.erase.plan import ErasePlan, EraseRequest
from reprieve.actions.erase.planning import plan_request
from reprieve.actions.erase.preview import ErasePreview, preview_of
from reprieve.capture.guard import key_tag, live_tag
from reprieve.capture.reconcile import reconcile_all
from reprieve.catalog.erasures import Answer
from reprieve.errors import ReprieveError
from reprieve.workspace import Workspace, activity


class RefusedError(ReprieveError):
    """Something stands in the way that the user can clear."""


def preview_erase(workspace: Workspace, request: EraseRequest) -> ErasePreview:
    return preview_of(workspace, plan_request(workspace, request))


def erase(workspace: Workspace, request: EraseRequest) -> ErasePreview:
    return carry_out(workspace, lambda: plan_request(workspace, request))


def carry_out(workspace: Workspace, make_plan: Callable[[], ErasePlan]) -> ErasePreview:
    """The plan is made under the archive's lock, so that nothing slips in after it."""
    workspace.provide_archive()
    stuck = finish(workspace)
    reconcile_all(workspace)
    with workspace.writing() as writer:
        plan = make_plan()
        if plan.refusals:
            raise RefusedError(f"Nothing was erased. {' '.join(plan.refusals[:3])}")
        done = preview_of(workspace, plan)._replace(is_done=True)
        if not plan.is_nothing:
            forget_typed(plan)
            forget_mentions(workspace, plan)
            finders = [plan.secret] if plan.secret else []
            commit(
                workspace,
                writer,
                plan.extent,
                finders,
                _answer(plan),
                plan.subjects,
                plan.answering,
            )
    # What an earlier erase is stuck on is this one's problem only if it is to go now too.
    names = [*done.deleted, *done.rewritten]
    problems = [p for p in finish(workspace) if p not in stuck or p.startswith(tuple(names))]
    if not plan.is_nothing:
        activity.note(workspace, done.event, every_time=True)
    return done._replace(unfinished=problems)


def _answer(plan: ErasePlan) -> Answer:
    doomed = map(state_tag, plan.to_delete)
    changed = map(live_tag, [*plan.to_change, *plan.in_databases] if plan.secret else ())
    stays = [key_tag(file.key) for file in plan.to_edit if key_tag(file.key) in plan.subjects]
    return Answer(
        "", True, [*doomed, *changed], stays, plan.secret.fingerprint if plan.secret else None
    )
