"""Making the plan for a user's request, or for another computer's erasure. It changes nothing."""

from reprieve.actions.erase.extent import EraseExtent
from reprieve.actions.erase.plan import ErasePlan, EraseRequest
from reprieve.actions.erase.plan_secret import add_secret
from reprieve.actions.erase.plan_sessions import add_live_files, add_named, add_sessions
from reprieve.actions.erase.secret import Secret
from reprieve.archive.erasures import Erasure
from reprieve.capture.guard import session_tag
from reprieve.errors import ReprieveError
from reprieve.workspace import Workspace


def plan_request(workspace: Workspace, request: EraseRequest) -> ErasePlan:
    secret = None if request.text is None else Secret.given(request.text)
    plan = ErasePlan(workspace, None if secret or request.projects else request.sessions)
    if secret:
        add_secret(plan, secret)
    else:
        add_named(plan, request)
    add_live_files(plan)
    return plan


def plan_erasure(workspace: Workspace, erasure: Erasure) -> ErasePlan:
    plan = ErasePlan(workspace)
    plan.answering, plan.subjects = erasure, {s: [*t] for s, t in erasure.subjects.items()}
    secret = Secret.spelled(plan.extent.add_erasure(erasure, plan.extent.versions))
    add_sessions(plan, [s for s in plan.known if session_tag(*s.key) in erasure.subjects])
    is_waiting = any(session.waiting for session in plan.sessions)
    if is_waiting or (plan.sessions and not plan.extent.is_listed_by(erasure)):
        plan.problems.append("This computer has parts of it that the other one had not seen.")
    if secret:
        try:
            add_secret(plan, secret)
        except ReprieveError:
            plan.problems.append(
                "The text is too common here to be erased everywhere. Only the places that "
                "the other computer named are counted."
            )
            plan.to_change, plan.to_edit, plan.extent = [], [], EraseExtent(workspace)
            plan.extent.add_erasure(erasure, plan.extent.versions)
    add_live_files(plan)
    return plan
