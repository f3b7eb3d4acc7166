"""What the session list shows of a transcript, read a piece at a time as it grows."""

import re
from collections import Counter
from typing import BinaryIO

from reprieve import words
from reprieve.clients.claude import history, layout
from reprieve.clients.claude.records import typed_text, unwrap
from reprieve.clients.summary_builder import LONGEST_LINE
from reprieve.clients.types import Summary, digest
from reprieve.conversation.lines import Cause, Record, read_records
from reprieve.conversation.plain import pretty
from reprieve.conversation.records import Json, moment, text_at
from reprieve.system.paths import to_text

_MOST_FOLDERS = 20

_COMMAND, _FIRST_PROMPT = 1, 2
# By record type, as the client ranks them. `custom-title.json` has no type.
_TITLES = {
    "summary": ("summary", 3),
    "last-prompt": ("lastPrompt", 3),
    "ai-title": ("aiTitle", 4),
    "": ("customTitle", 5),
    "custom-title": ("customTitle", 6),
}
_SLUG = re.compile(r"[\w-]{1,200}")


def summarise(stream: BinaryIO, path: str, earlier: Summary) -> Summary:
    if path == "history.jsonl" or path.endswith(layout.INDEX):
        return history.summarise(stream, path, earlier)
    reading = _Reading(earlier)
    for found in read_records(stream, start=earlier.end, limit=LONGEST_LINE):
        if isinstance(found, Record):
            reading.take(found.data)
            reading.is_in_doubt |= found.is_salvaged
        elif found.cause is Cause.UNFINISHED:
            break
        reading.end = found.offset + found.length
    summary = reading.summary()
    if not reading.is_in_doubt:
        return summary
    from reprieve.clients.claude.reach import reach

    stranded, reached = reach(stream, LONGEST_LINE)
    return summary._replace(stranded=stranded, reached=reached)


class _Reading:
    def __init__(self, earlier: Summary) -> None:
        self.end = earlier.end
        self._session = earlier.session
        self._title, self._title_rank = earlier.title, earlier.title_rank
        self._project = earlier.project
        self._folders = dict.fromkeys(earlier.folders)
        self._last_activity = earlier.last_activity
        self._activity = Counter({pair[0]: pair[1] for pair in earlier.activity})
        self._models = dict.fromkeys(earlier.models)
        self._slugs: set[str] = set()
        self._needs = earlier.needs
        self._begun_in, self._ended_in = earlier.begun_in, earlier.ended_in
        self._digests = bytearray(earlier.digests)
        self._stranded, self._reached, self._tail = earlier.stranded, earlier.reached, earlier.tail
        self._earlier, self._known = earlier.digests, {earlier.tail}
        self.is_in_doubt = False
        """Whether the chain may be broken, which takes a closer reading to tell."""

    def take(self, record: Json) -> None:
        kind = text_at(record, "type")
        if kind in ("user", "assistant"):
            self._take_message(record, kind)
        elif kind in _TITLES:
            field, rank = _TITLES[kind]
            self._offer_title(text_at(record, field), rank)
        elif kind == "relocated":
            self._project = text_at(record, "relocatedCwd") or self._project
            self._note_folder(self._project)
        if (uuid := text_at(record, "uuid")) and not record.get("isSidechain"):
            self._take_link(record, uuid, kind)
        if front_end := text_at(record, "entrypoint"):
            self._begun_in, self._ended_in = self._begun_in or front_end, front_end
        if folder := text_at(record, "cwd"):
            self._project = self._project or folder
            self._note_folder(folder)

    def _take_link(self, record: Json, uuid: str, kind: str) -> None:
        parent = text_at(record, "parentUuid")
        if record.get("subtype") == "compact_boundary":
            self._stranded = self._reached = 0
        elif parent != self._tail and self._tail:
            is_known = parent and (parent in self._known or digest(parent) in self._earlier)
            self.is_in_doubt |= not is_known or bool(self._stranded)
        elif self._stranded and kind in ("user", "assistant"):
            self._reached += 1
        self._known.add(uuid)
        self._tail = uuid

    def _take_message(self, record: Json, kind: str) -> None:
        self._session = self._session or text_at(record, "sessionId")
        self._digests += digest(text_at(record, "uuid") or pretty(record))
        self._slugs.add(text_at(record, "slug"))
        if (when := moment(record)) is not None:
            self._last_activity = max(when, self._last_activity or when)
            self._activity[int(when // words.HOUR)] += 1
        if record.get("isSidechain"):
            return
        if kind == "user" and self._title_rank < _FIRST_PROMPT:
            self._offer_title(typed_text(record), _FIRST_PROMPT)
            # Of the commands in a session with no prompt, the longest says most.
            if len(command := _command(record)) > len(self._title):
                self._offer_title(command, _COMMAND)
        # The client's own stand-in replies name their model "<synthetic>".
        if (model := text_at(record, "message", "model")) and not model.startswith("<"):
            self._models.pop(model, None)
            self._models[model] = None

    def _offer_title(self, title: str, rank: int) -> None:
        if rank >= self._title_rank and title.strip():
            self._title, self._title_rank = title, rank

    def _note_folder(self, folder: str) -> None:
        if folder and len(self._folders) < _MOST_FOLDERS:
            self._folders[folder] = None

    def summary(self) -> Summary:
        plans = {to_text(f"plans/{slug}.md") for slug in self._slugs if _SLUG.fullmatch(slug)}
        return Summary(
            end=self.end,
            session=self._session,
            title=words.one_line(self._title),
            title_rank=self._title_rank,
            project=self._project,
            folders=list(self._folders),
            last_activity=self._last_activity,
            activity=sorted(self._activity.items()),
            models=list(self._models),
            needs=sorted(plans.union(self._needs)),
            begun_in=self._begun_in,
            ended_in=self._ended_in,
            stranded=self._stranded,
            reached=self._reached,
            tail=self._tail,
            digests=bytes(self._digests),
        )


def _command(record: Json) -> str:
    wrapped = dict(unwrap(text_at(record, "message", "content"))[1])
    return words.one_line(f"{wrapped.get('command-name', '')} {wrapped.get('command-args', '')}")
