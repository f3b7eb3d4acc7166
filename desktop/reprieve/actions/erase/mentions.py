"""Taking what is erased out of Reprieve's own notes: its activity, its log and its state."""

import functools
import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from reprieve import advice, words
from reprieve.actions.erase import live
from reprieve.actions.erase.plan import ErasePlan
from reprieve.actions.erase.typed import typed_spans
from reprieve.archive.erasures import Span
from reprieve.capture import memory_watch
from reprieve.errors import ReprieveError, explain
from reprieve.sessions import lookup
from reprieve.sessions.computers import computer_names
from reprieve.sessions.session import EMPTY, UNREADABLE, UNTITLED, Session
from reprieve.system import logs
from reprieve.system.paths import shown
from reprieve.workspace import Workspace, activity

# Titles are cut short where they are quoted, but never shorter than this.
_QUOTED = re.compile(r"“([^”]{0,27})")


def forget_mentions(workspace: Workspace, plan: ErasePlan) -> None:
    """Before the archive changes, since afterwards nothing tells what to look for.

    Nobody knows every title that a session has had. So a line stays only if all that it quotes is
    known to be something else.
    """
    names = [*workspace.settings.mirrors, *computer_names(workspace).values()]
    names += [UNTITLED, UNREADABLE, EMPTY, *_titles(plan.known)]
    if not plan.secret:  # Then it may know only a few of the sessions.
        gone = {session.key for session in plan.sessions}
        names += (
            words.one_line(title) for key, title in lookup.titles(workspace) if key not in gone
        )
    others = _quoted([*(f"“{name}”" for name in names), *advice.IN_TERMINAL])
    others -= _quoted(f"“{title}”" for title in _titles(plan.sessions))
    texts = [*(s.id for s in plan.sessions), *(plan.secret.starts if plan.secret else ())]

    def is_unwanted(line: str) -> bool:
        return any(text in line for text in texts) or not _quoted([line]) <= others

    activity.forget(workspace, is_unwanted)
    logs.forget(workspace.folders.log, is_unwanted)
    keys = {session.full_id for session in plan.sessions}
    workspace.state.reading.change(
        lambda record: record._replace(places=[p for p in record.places if p[0] not in keys])
    )
    memory_watch.forget(workspace, {(v.source, v.path) for v in plan.extent.dropped})


def forget_typed(plan: ErasePlan) -> None:
    """Before the archive changes too. These lists know a session only by its words."""
    for file, prompts in plan.typed.items():
        try:
            live.blank(str(file), functools.partial(_typed_in, prompts))
        except OSError as error:
            raise ReprieveError(
                f"Nothing was erased, since {shown(file)} cannot be changed: {explain(error)}. "
                "Quit its client, and check its permissions."
            ) from error


def _typed_in(prompts: set[str], stream: BinaryIO) -> list[Span]:
    return typed_spans(stream.read(), prompts)


def _quoted(texts: Iterable[str]) -> set[str]:
    return {start for text in texts for start in _QUOTED.findall(text)}


def _titles(sessions: Iterable[Session]) -> Iterator[str]:
    for session in sessions:
        summaries = [session.summary, *(transcript.summary for transcript in session.transcripts)]
        yield from map(words.one_line, {session.title, *(each.title for each in summaries)})
