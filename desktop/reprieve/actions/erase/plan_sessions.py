"""Adding sessions, projects and memory files to a plan."""

import contextlib
from collections.abc import Sequence

from reprieve.actions.erase import live
from reprieve.actions.erase.extent import needed_by
from reprieve.actions.erase.plan import ErasePlan, EraseRequest
from reprieve.actions.erase.related import alike, builds_on, copies_of, of_project
from reprieve.actions.erase.typed import content_of, prompts_in, typed_lists, typed_spans
from reprieve.actions.memory import find_memory, memory_files
from reprieve.capture.guard import file_tag, history_spans, key_tag, session_tag
from reprieve.capture.sources import Key, client_of, is_memory, role_of
from reprieve.clients.types import Role
from reprieve.errors import ReprieveError
from reprieve.sessions import lookup
from reprieve.sessions.session import Session

MOST_FILES = 15_000


def add_named(plan: ErasePlan, request: EraseRequest) -> None:
    sessions = [lookup.choose(plan.known, given) for given in request.sessions]
    # Two computers, or a backup, may each have had a file at that path.
    paths = {find_memory(plan.workspace, given).path for given in request.memory}
    memory = [file for file in memory_files(plan.workspace) if file.path in paths] if paths else []
    for given in request.projects:
        theirs, its = of_project(plan.workspace, given, plan.known)
        sessions, memory = sessions + theirs, memory + its
    copies = copies_of(sessions, plan.known)
    add_sessions(plan, sessions + copies if request.with_copies else sessions)
    for file in memory:
        plan.extent.dropped.update(plan.workspace.ledger_index.versions_of([file.key]))
        plan.subjects[key_tag(file.key)] = [_tag(file.key)]
    if (files := len(plan.extent.dropped)) > MOST_FILES:
        raise ReprieveError(
            f"That is {files:,} stored files, and one erase takes {MOST_FILES:,} at most. "
            "Erase it in parts."
        )


def add_sessions(plan: ErasePlan, sessions: Sequence[Session]) -> None:
    chosen = {session.key: session for session in sessions}
    plan.sessions, plan.copies = list(chosen.values()), copies_of(sessions, plan.known)
    plan.alike = alike(sessions, plan.copies, plan.known)
    others = [session for session in plan.known if session.key not in chosen]
    shared = {tag for session in others if sessions for tag in _loose_tags(session)}
    for session in plan.sessions:
        subject = session_tag(*session.key)
        tags = {file_tag(session.client, path) for path in session.paths} - shared
        plan.subjects[subject] = sorted({*tags, *plan.subjects.get(subject, ())} - {subject})
        own = (v for v in session.side_files if file_tag(session.client, v.path) not in shared)
        plan.extent.dropped.update(own)
    plan.extent.add_sessions(plan.subjects, plan.extent.versions)
    for file, client in typed_lists(plan.workspace).items():
        prompts = prompts_in(plan.workspace, (s for s in sessions if s.client is client))
        plan.typed |= {file: prompts} if typed_spans(content_of(file), prompts) else {}
    plan.warn_of_remains(sessions)
    ids = {session.id for session in sessions}
    for fork in (session for session in plan.copies if builds_on(session, ids)):
        broken = f"{fork.quoted_title} has its beginning in what is erased, and would lose it."
        if plan.answering:
            plan.problems.append(broken)
        else:
            plan.refusals.append(f"{broken} So it has to go too. A lean copy of it can stay.")
    plan.refusals += [
        f"{session.client.title} has {session.quoted_title} open. Quit it there first, "
        "or it would write the session again."
        for session in live.in_use_now(plan.sessions)
    ]


def add_live_files(plan: ErasePlan) -> None:
    if not plan.subjects:
        return
    files, local = plan.live_files, plan.workspace.archive.local_machines()
    gone = plan.extent.dropped - plan.extent.packed
    loose = {(version.source, version.path) for version in gone if version.machine in local}
    for file in (each for each in files if role_of(*each.key) is Role.HISTORY_FILE):
        with contextlib.suppress(OSError):  # Capture reports it.
            content = b"".join(live.read(file.found.location, file.found.path))
            spans = history_spans(file.key, content, plan.subjects)
            theirs, others = needed_by(file.source.name, content, spans)
            loose.update((file.source.name, path) for path in theirs)
            loose.difference_update((file.source.name, path) for path in others)
            plan.to_change += [file] if spans and file not in plan.to_change else []
    tags = {tag for subject, tags in plan.subjects.items() for tag in (subject, *tags)}
    for file in files:
        is_named = not is_memory(*file.key) and _tag(file.key) in tags
        if is_named or (file.key in loose and not role_of(*file.key)):
            (plan.to_delete if live.is_clients_own(file) else plan.to_edit).append(file)
    # Pasted texts, so that no import brings them back.
    if pastes := {_tag(key) for key in loose if not role_of(*key)} - tags:
        plan.subjects[min(plan.subjects)] += sorted(pastes)


def _loose_tags(session: Session) -> set[str]:
    """Of the files that it needs, but that do not bear its name, such as plans."""
    said = [session.summary, *(transcript.summary for transcript in session.transcripts)]
    return {file_tag(session.client, path) for summary in said for path in summary.needs}


def _tag(key: Key) -> str:
    return file_tag(client_of(key[0]), key[1])
