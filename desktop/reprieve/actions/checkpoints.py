"""A checkpoint: one message of a session, and all memory as it was at that moment."""

import hashlib
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from reprieve import advice, words
from reprieve.actions import marks, memory
from reprieve.actions.computers import memory_tag
from reprieve.actions.copies import lean
from reprieve.actions.memory import MemoryFile, Reversal
from reprieve.actions.restore.run import Restored
from reprieve.archive.marks import Mark
from reprieve.errors import ReprieveError
from reprieve.sessions import lookup
from reprieve.sessions.session import Session
from reprieve.workspace import Workspace

LONGEST_CHECKPOINT_NAME = 60
_MARK = "checkpoint "


class Checkpoint(NamedTuple):
    name: str
    session: Session
    message: str
    time: float
    reached: Mapping[str, int]
    """How far each ledger had come, which tells the state of every file."""
    absent: Collection[str]
    """Tags of the files that had been deleted by then."""


class Preview(NamedTuple):
    checkpoint: Checkpoint
    changes: Sequence[Reversal]
    newer: Sequence[MemoryFile]
    """The files that were made since, which are left as they are."""
    plan: lean.Plan


def checkpoints(workspace: Workspace) -> list[Checkpoint]:
    """Every checkpoint, the latest first."""
    return checkpoints_of(lookup.marked(workspace, lambda name: name.startswith(_MARK)))


def checkpoints_of(sessions: Sequence[Session]) -> list[Checkpoint]:
    found = (checkpoint for session in sessions for checkpoint in _of(session))
    return sorted(found, key=lambda checkpoint: -checkpoint.time)


def _of(session: Session) -> Iterator[Checkpoint]:
    for name, value in session.marks.items():
        match value:
            case {
                "message": str(message),
                "time": float(moment),
                "reached": dict(reached),
                "absent": list(absent),
            } if name.startswith(_MARK):
                given = name.removeprefix(_MARK)
                yield Checkpoint(given, session, message, moment, reached, absent)


def find_checkpoint(workspace: Workspace, name: str) -> Checkpoint:
    for checkpoint in checkpoints(workspace):
        if checkpoint.name.casefold() == name.strip().casefold():
            return checkpoint
    raise ReprieveError(
        f"There is no checkpoint “{words.one_line(name)}”. {advice.LIST_CHECKPOINTS}"
    )


def make_checkpoint(workspace: Workspace, session: Session, given: str) -> Checkpoint:
    name = words.one_line(given)
    if not 0 < len(name) <= LONGEST_CHECKPOINT_NAME:
        raise ReprieveError(f"Give it a name of 1 to {LONGEST_CHECKPOINT_NAME} characters.")
    if any(other.name.casefold() == name.casefold() for other in checkpoints(workspace)):
        raise ReprieveError(f"There is already a checkpoint “{name}”. Choose another name.")
    message = lean.lay_out(workspace, session).thread[-1].message
    memory.capture_or_fail(workspace, [*memory.live_memory(workspace), *session.files])
    absent = [
        memory_tag(file.stages[-1].version)
        for file in memory.memory_files(workspace)
        if not file.live
    ]
    moment, reached = time.time(), workspace.ledger_index.reached()
    value = {"message": message, "time": moment, "reached": reached, "absent": absent}
    marks.record(workspace, [Mark(session.client.name, session.id, _MARK + name, value)])
    return Checkpoint(name, session, message, moment, reached, absent)


def preview_checkpoint(workspace: Workspace, checkpoint: Checkpoint) -> Preview:
    """Memory is archived first, so that the preview is of what is there now."""
    memory.capture_or_fail(workspace, memory.live_memory(workspace))
    changes, newer, absent = [], [], set(map(str, checkpoint.absent))
    for file in memory.memory_files(workspace):
        then = [
            number
            for number, stage in enumerate(file.stages, 1)
            if stage.entry <= checkpoint.reached.get(stage.version.machine, 0)
        ]
        if not then or memory_tag(file.stages[-1].version) in absent:
            newer += [file] if file.live else []
        elif file.is_dropped or file.is_imported:
            continue
        elif not file.live or not _is_as_now(workspace, file, then[-1]):
            changes.append(Reversal(file, then[-1]))
    layout = lean.lay_out(workspace, checkpoint.session, until=checkpoint.message)
    return Preview(checkpoint, changes, newer, lean.plan(layout))


def restore_checkpoint(workspace: Workspace, previewed: Preview) -> Restored:
    """One file that cannot be put back does not stop the others."""
    problems = memory.restore_several(workspace, previewed.changes)
    copy = lean.make(workspace, previewed.plan)
    done = f"Put back {words.count(len(previewed.changes) - len(problems), 'memory file')}."
    return copy._replace(notes=[done], problems=problems + copy.problems)


def _is_as_now(workspace: Workspace, file: MemoryFile, number: int) -> bool:
    def digest(at: int) -> bytes:
        whole = hashlib.sha256()
        for chunk in memory.content(workspace, file.stage(at)):
            whole.update(chunk)
        return whole.digest()

    return number == len(file.stages) or digest(number) == digest(len(file.stages))
