"""Replays a transcript. What the client removes from its context stays, marked as forgotten."""

import os.path
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from reprieve.clients.gemini import records, speech
from reprieve.clients.said import Said
from reprieve.conversation import calls
from reprieve.conversation.linear_reader import LinearReader
from reprieve.conversation.lines import Record
from reprieve.conversation.model import Entry, Kind, Origin, Part, Passage, Style, Voice, parts_of
from reprieve.conversation.records import Json, blocks, moment, object_at, strings, text_at
from reprieve.conversation.source import Source

ASSISTANT = "Gemini"

_REPEAT = "Written again"
_EARLIER_ORIGINS = 3
_CUT = re.compile(r"Output too large\. [^\n]{0,100}For full output see: (?P<file>[^\n]+)\n")


class _Turn(NamedTuple):
    """A message in the model's context."""

    steps: list[str]
    """Where it is shown: under its own id, or under those of the messages that it repeats."""
    fingerprints: list[int]
    """One for each of its texts."""
    is_generated: bool
    """It came straight from the model, so it repeats nothing."""


class GeminiReading(LinearReader):
    """Replays the records. A step is known by its message's id."""

    def __init__(self, source: Source) -> None:
        super().__init__(source, ASSISTANT, records.records)
        self._context: dict[str, _Turn] = {}
        self._last_prompt: Json = {}

    def take(self, record: Record) -> None:
        data = record.data
        settings, messages = records.settings_in(data), records.messages_in(data)
        for message in messages:
            self._take_message(message, record)
        if "id" in data and messages:
            return
        self.header |= {name: value for name, value in settings.items() if name != "messages"}
        self.title = text_at(self.header, "summary")
        if "messages" in settings:
            self._remove(self._context.keys() - {message["id"] for message in messages})
        self._remove(set(strings(object_at(data, "$patch").get("removeIds"))))
        if first := text_at(data, "$rewindTo"):
            self._rewind(first, record)
        if said := speech.unknown_record(data):
            self.add(said.entry(_blank(f"{record.offset}?", data, record), user="", assistant=""))
        elif record.length:
            self.note(record, next(iter(data), "record"))

    def _take_message(self, message: Json, record: Record) -> None:
        id, blank = message["id"], _blank(message["id"], message, record)
        if earlier := next(iter(self.steps.get(id, ())), None):
            if earlier.kind is Kind.COMPACTION or earlier.title == _REPEAT:
                return
            blank = blank._replace(origins=blank.origins + earlier.origins[:_EARLIER_ORIGINS])
        elif speech.is_acknowledgement(message):
            self._take_summary()
        self.steps[id] = list(self._entries_of(message, blank)) or [blank]
        self._context[id] = _Turn([id], _fingerprints(message), "model" in message)
        self.forgotten.discard(id)

    def _entries_of(self, message: Json, blank: Entry) -> Iterator[Entry]:
        if message.get("displayContent") and speech.is_follow_up(message, self._last_prompt):
            message = message | {"type": "info", "displayContent": None}
        elif message.get("type") == "user" and not records.is_tool_output(message):
            self._last_prompt = message
        blank = blank._replace(model=text_at(message, "model"))
        images = () if records.is_tool_output(message) else records.images_in(message)
        for said in speech.said_in(message):
            key = blank.key if not said.title else f"{blank.key} {said.title.lower()}"
            entry = self._entry(
                said, blank._replace(key=key, failed=message.get("type") == "error")
            )
            yield entry if said.title else entry._replace(parts=images + entry.parts)
        for number, call in enumerate(blocks(message.get("toolCalls"))):
            key = f"{blank.key} call {number}"
            if not speech.is_question(call):
                yield _call(call, blank._replace(key=key))
            for said in speech.said_in_call(call):
                yield self._entry(said, blank._replace(key=f"{key} {said.kind}"))

    def _entry(self, said: Said, blank: Entry) -> Entry:
        user = "Instructions" if self.header.get("kind") == "subagent" else "You"
        model = "" if said.kind is Kind.USER else blank.model
        return said.entry(blank._replace(model=model), user=user, assistant=ASSISTANT)

    def _take_summary(self) -> None:
        """A compaction's summary is in the user's name. Only the reply to it tells what it is."""
        step = next(reversed(self._context), "")
        for entry in self.steps.get(step, ()):
            if entry.kind is Kind.USER:
                parts = tuple(part._replace(style=Style.MARKDOWN) for part in entry.parts)
                summary = entry._replace(kind=Kind.COMPACTION, title="Compacted", parts=parts)
                self.steps[step] = [summary]

    def _rewind(self, first: str, record: Record) -> None:
        """As in the client, an unknown id takes back everything."""
        oldest = None
        while self._context and oldest != first:
            oldest, turn = self._context.popitem()
            self.rewound |= dict.fromkeys(turn.steps, f"branch {record.offset}")

    def _remove(self, ids: set[str]) -> None:
        """To shorten its context, the client writes what it keeps under new ids, then removes."""
        if not ids:
            return
        removed = [turn for id, turn in self._context.items() if id in ids]
        originals = defaultdict(list)
        for turn in removed:
            self.forgotten.update(turn.steps)
            for fingerprint in turn.fingerprints:
                originals[fingerprint].append(turn.steps)
        for id, turn in reversed(self._context.items()):
            if id in ids or turn.is_generated:
                break
            if all(originals[fingerprint] for fingerprint in turn.fingerprints):
                self._fold(turn, [step for f in turn.fingerprints for step in originals[f].pop()])
        self._context = {id: turn for id, turn in self._context.items() if id not in ids}

    def _fold(self, repeat: _Turn, originals: list[str]) -> None:
        """Hide a repeat, and let the messages that it repeats stand for it from now on."""
        for step in repeat.steps:
            self.steps[step] = [
                Entry(entry.key, Kind.BOOKKEEPING, _REPEAT, origins=entry.origins)
                for entry in self.steps[step]
            ]
        repeat.steps.extend(originals)
        self.forgotten.difference_update(originals)


def _blank(key: str, data: Json, record: Record) -> Entry:
    origins = (Origin(record.offset, record.length, text_at(data, "id")),)
    title = text_at(data, "type") or "record"
    return Entry(key, Kind.BOOKKEEPING, title, origins=origins, time=moment(data))


def _fingerprints(message: Json) -> list[int]:
    """The client may join the user's messages when it writes them again, but keeps their parts."""
    speaker, texts = text_at(message, "type"), records.texts_in(message.get("content"))
    if speaker != "user":
        texts = ["".join(texts)]
    return [hash((speaker, text)) for text in dict.fromkeys(map(str.strip, texts))]


def _call(call: Json, blank: Entry) -> Entry:
    arguments, output = dict(object_at(call, "args")), speech.tool_output(call)
    detail = calls.gist_of(arguments) or calls.path_in(arguments) or text_at(arguments, "prompt")
    parts = list(_arguments(text_at(call, "name"), arguments))
    if cut := _CUT.match(output):
        parts.append(Part.of(Style.OUTPUT, output[cut.end() :], whole=cut["file"]))
    else:
        parts += parts_of(Style.OUTPUT, output.rstrip())
    return blank._replace(
        kind=Kind.TOOL,
        title=text_at(call, "displayName") or text_at(call, "name") or "Tool",
        detail=detail,
        parts=tuple(parts),
        failed=call.get("status") in ("error", "cancelled"),
        subagent=f"{agent}.jsonl" if (agent := text_at(call, "agentId")) else "",
    )


def _arguments(name: str, arguments: Json) -> Iterator[Part]:
    if name == "run_shell_command" and text_at(arguments, "command"):
        arguments.pop("description", None)
        yield Part.of(Style.CODE, arguments.pop("command"), "bash")
    elif name == "write_file" and text_at(arguments, "content"):
        _, language = os.path.splitext(calls.path_in(arguments))
        yield Part.of(Style.CODE, arguments.pop("content"), language)
    elif name == "replace":
        yield Part.of(Style.DIFF, "\n".join(calls.diff(arguments)))
        return
    yield from calls.listed(arguments)


class GeminiReader:
    begin = staticmethod(GeminiReading)
    records = staticmethod(records.records)

    def passages(self, record: Json) -> Iterator[Passage]:
        if unknown := speech.unknown_record(record):
            yield from unknown.passages(text_at(record, "id"), moment(record))
        for message in records.messages_in(record):
            id, time = message["id"], moment(message)
            for said in speech.said_in(message):
                yield from said.passages(id, time)
            for call in blocks(message.get("toolCalls")):
                yield from _passages_of_call(call, id, time)


def _passages_of_call(call: Json, id: str, time: float | None) -> Iterator[Passage]:
    for said in speech.said_in_call(call):
        yield from said.passages(id, time)
    if speech.is_question(call):
        return
    if asked := "\n".join(strings([call.get("name"), call.get("args")])):
        yield Passage(Voice.TOOL_CALL, asked, id, time)
    if output := speech.tool_output(call):
        yield Passage(Voice.TOOL_OUTPUT, output, id, time)
