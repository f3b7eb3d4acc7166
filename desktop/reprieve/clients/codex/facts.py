"""What a rollout tells of its session: its folder, and the sessions that it builds on."""

import re
from typing import BinaryIO

from reprieve.clients.codex import layout, records
from reprieve.clients.summary import Facts
from reprieve.clients.types import Summary
from reprieve.conversation.lines import Record
from reprieve.conversation.messages import Step
from reprieve.conversation.records import Json, moment, text_at, value_at

_BARE = "bare"
_CWD = re.compile(r"<cwd>(?P<path>[^<\n]+)</cwd>")


class CodexFacts(Facts):
    def __init__(self, path: str, earlier: Summary) -> None:
        super().__init__(path, earlier._replace(session=layout.thread_of(path)))

    def note(self, record: Record, step: Step) -> None:
        data, known = step.data, self.known
        # An older fork repeats the header of its original.
        if not known.begun_in and (header := records.header_in(data)):
            self._note_header(header, records.is_bare(data))
        elif (event := records.event_in(data)).get("type") == "task_started":
            self.known = known._replace(tail=text_at(event, "turn_id"))
        elif not known.project:
            found = _CWD.search(records.text_of(records.item_in(data).get("content")))
            self.known = known._replace(project=found["path"]) if found else known

    def is_inherited(self, step: Step) -> bool:
        known = self.known
        if step.title:
            return text_at(records.event_in(step.data), "thread_id") not in ("", known.session)
        return bool(known.parent) and records.is_earlier(known.tail, known.session)

    def finish(self, summary: Summary, stream: BinaryIO) -> Summary:
        # The client has dropped its first format.
        stranded = len(self.messages) if summary.begun_in == _BARE else 0
        folders = [summary.project] if summary.project else []
        return summary._replace(stranded=stranded, folders=folders)

    def _note_header(self, header: Json, is_bare: bool) -> None:
        base = text_at(header, "history_base", "thread_id")
        length = value_at(header, "history_base", "end_byte_offset")
        spawner = text_at(header.get("source"), "subagent", "thread_spawn", "parent_thread_id")
        root = text_at(header, "parent_thread_id") and text_at(header, "session_id")
        self.known = self.known._replace(
            project=text_at(header, "cwd"),
            begun_in=_BARE if is_bare else "wrapped",
            parent=root or spawner,
            base=base,
            base_length=length if isinstance(length, int) and 0 < length < 2**53 else 0,
            continuation=(moment(header) or 0) if base else 0,
            last_activity=moment(header),  # All that the first generation has.
        )
