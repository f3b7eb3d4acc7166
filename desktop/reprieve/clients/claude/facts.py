"""What Claude Code's records tell of a session: its folders, and how much a resume would reach."""

import re
from typing import BinaryIO

from reprieve.clients.claude.chain import Chain, is_boundary
from reprieve.clients.claude.reader import ClaudeReader, is_warm_up
from reprieve.clients.summary import Facts
from reprieve.clients.types import LONGEST_LINE, Summary, digest
from reprieve.conversation.lines import Cause, Damage, Record, read_records
from reprieve.conversation.messages import Step
from reprieve.conversation.records import text_at
from reprieve.system.paths import to_text

_MOST_FOLDERS = 20
_SLUG = re.compile(r"[\w-]{1,200}")
# The client passes over a missing parent if an earlier record is this close in time.
_BRIDGED = 5.0


class ClaudeFacts(Facts):
    def __init__(self, path: str, earlier: Summary) -> None:
        super().__init__(path, earlier)
        self._setting: object = None
        self._tail, self._links = earlier.tail, {earlier.tail}
        # Whether the chain may be broken, which takes a closer reading to tell.
        self._is_in_doubt = bool(earlier.refusal)
        self._awaited: set[str] = set()  # The client often writes a parent after its child.

    def note(self, record: Record, step: Step) -> None:
        data = step.data
        self._is_in_doubt |= record.is_salvaged
        if not record.offset and is_warm_up(data):
            self.known = self.known._replace(is_blank=True)
        if "relocatedCwd" in data:
            self._note_folder(text_at(data, "relocatedCwd"), has_moved=True)
        if "uuid" in data and step.id and not step.is_subagent:
            self._note_link(step)
        # These seldom change from one record to the next.
        setting = (
            data.get("cwd"),
            data.get("entrypoint"),
            data.get("slug"),
            bool(self.known.session),
        )
        if setting != self._setting and (step.identity or "cwd" in data):
            self._setting = setting
            self._note_setting(step)

    def finish(self, summary: Summary, stream: BinaryIO) -> Summary:
        if summary.refusal:
            summary = summary._replace(stranded=len(self.messages), reached=0)
        elif self._is_in_doubt or self._awaited:
            stranded, reached = _reach(stream)
            summary = summary._replace(stranded=stranded, reached=reached)
        return summary._replace(tail=self._tail)

    def _note_setting(self, step: Step) -> None:
        self._note_folder(text_at(step.data, "cwd"))
        known, front_end = self.known, text_at(step.data, "entrypoint")
        slug = _SLUG.fullmatch(text_at(step.data, "slug"))
        self.known = known._replace(
            session=known.session or text_at(step.data, "sessionId"),
            begun_in=known.begun_in or front_end,
            ended_in=front_end or known.ended_in,
            needs=sorted({*known.needs, to_text(f"plans/{slug[0]}.md")}) if slug else known.needs,
        )

    def _note_folder(self, folder: str, *, has_moved: bool = False) -> None:
        if folder:
            known = self.known
            folders = list(dict.fromkeys([*known.folders, folder]))[:_MOST_FOLDERS]
            project = folder if has_moved else known.project or folder
            self.known = known._replace(project=project, folders=folders)

    def _note_link(self, step: Step) -> None:
        parent, known = text_at(step.data, "parentUuid"), self.known
        if is_boundary(step.data):
            self.known = known._replace(stranded=0, reached=0, refusal="")
        elif parent != self._tail and self._tail:
            is_command = text_at(step.data, "message", "content").startswith("<")
            self._is_in_doubt |= bool(known.stranded) or is_command  # See `Chain.mislinked`.
            if not (parent and (parent in self._links or digest(parent) in self.messages)):
                self._awaited.add(parent)
        elif known.stranded and step.identity:
            self.known = known._replace(reached=known.reached + 1)
        if not step.identity:
            self._links.add(step.id)
        self._awaited.discard(step.id)
        self._tail = step.id


def _reach(stream: BinaryIO) -> tuple[int, int]:
    """How many messages a resume would drop without a word, and then how many it would send."""
    chain, reader = Chain(), ClaudeReader()
    messages, boundaries, legible = set[int](), set[int](), set[int]()
    loose: dict[int, str] = {}  # The records whose parent had not come, with that parent.
    last_time, follows_long_line = None, False
    for found in read_records(stream, limit=LONGEST_LINE):
        if isinstance(found, Damage):  # A long line is taken to be the next record's parent.
            follows_long_line |= found.cause is Cause.TOO_LONG
            continue
        (step,) = reader.steps(found.data)
        if (number := chain.add(step, [])) is None or "uuid" not in step.data:
            continue
        if step.identity:
            messages.add(number)
        if found.is_salvaged:
            continue
        parent, time = text_at(step.data, "parentUuid"), step.time
        is_near = time is not None and last_time is not None and 0 <= time - last_time <= _BRIDGED
        is_bridged = parent and (is_near or follows_long_line)
        if is_boundary(step.data):
            boundaries.add(number)
        elif chain.numbers.get(parent) not in legible and not is_bridged:
            loose[number] = parent
        legible.add(number)
        last_time, follows_long_line = time, False

    stranded = reached = 0
    is_cut_off = False
    for number in reversed(chain.path()):
        if number in boundaries:
            break
        if number in messages:
            is_lost = is_cut_off or number not in legible
            stranded, reached = stranded + is_lost, reached + (not is_lost)
        is_cut_off |= number in chain.mislinked
        is_cut_off |= number in loose and chain.numbers.get(loose[number]) not in legible
    return stranded, reached if stranded else 0
