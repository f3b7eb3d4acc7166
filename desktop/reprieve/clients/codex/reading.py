"""Joins a rollout's items and events into one conversation, each message once."""

import re
import shlex
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from reprieve.clients.codex import records, speech
from reprieve.clients.codex.records import Call, id_of
from reprieve.clients.copying import LEFT_OUT
from reprieve.clients.said import Said
from reprieve.conversation import calls
from reprieve.conversation.linear_reader import LinearReader
from reprieve.conversation.lines import Record, parse, read_records
from reprieve.conversation.model import (
    SPEECH,
    Entry,
    Kind,
    Origin,
    Part,
    Passage,
    Style,
    Voice,
    parts_of,
)
from reprieve.conversation.records import Json, blocks, moment, strings, text_at, value_at
from reprieve.conversation.source import Source

ASSISTANT = "Codex"

_FROM_MODEL = (Kind.ASSISTANT, Kind.THINKING, Kind.TOOL)
_PATCHED = re.compile(r"(?m)^\*\*\* \w+ File: (.+)$")
_PREAMBLE = re.compile(r"\A(?:[A-Z][^\n]{0,60}\n){1,5}?Output:\n")


class _Shown(NamedTuple):
    """A message that has been shown, and that the client may yet write a second time."""

    message: speech.Message
    step: str
    images: tuple[Part, ...]


class CodexReading(LinearReader):
    """Replays the records. A step is known by the offset of its first record."""

    def __init__(self, source: Source) -> None:
        super().__init__(source, ASSISTANT)
        self._model = self._turn = self._goal = self._last_reply = self._review = ""
        self._unpaired: _Shown | None = None
        self._prompts: list[str] = []
        self._calls: dict[str, str] = {}
        self._context: list[str] = []

    def add(self, entry: Entry) -> None:
        self._add_step(entry.key, [entry])

    def _add_step(self, step: str, entries: list[Entry]) -> None:
        self.steps[step] = entries
        self._context.append(step)

    def take(self, record: Record) -> None:
        data, item = record.data, records.item_in(record.data)
        if message := speech.message_in(data):
            self._take_message(message, record)
        elif said := list(speech.said_in(data)):
            self._take_said(said, record)
        elif call := records.call_in(item):
            detail, parts = _described(call)
            entry = self._blank(record, Kind.TOOL, call.name, call.id)
            self.add(entry._replace(detail=detail, parts=parts))
            self._calls[call.id] = entry.key
        elif records.is_output(item) and not speech.is_receipt(item):
            self._take_output(item, record)
        elif data.get("type") == "compacted":
            self._take_compaction(record)
        else:
            self._take_other(record)

    def _blank(self, record: Record, kind: Kind, title: str, identity: str) -> Entry:
        origins = (Origin(record.offset, record.length, id_of(record.data, identity)),)
        model = self._model if kind in _FROM_MODEL else ""
        return Entry(str(record.offset), kind, title, "", (), origins, moment(record.data), model)

    def _entries_of(self, texts: Iterable[Said], record: Record, step: str) -> Iterator[Entry]:
        is_delegated = isinstance(self.header.get("source"), dict) and not records.is_inherited(
            self._turn, text_at(self.header, "id")
        )
        user = "Instructions" if is_delegated else "You"
        for number, said in enumerate(texts):
            blank = self._blank(record, said.kind, "", said.text)
            blank = blank._replace(key=f"{step} {number}" if number else step)
            yield said.entry(blank, user=user, assistant=ASSISTANT)

    def _take_said(self, said: list[Said], record: Record) -> None:
        if goal := speech.goal_in(record.data):
            if goal == self._goal:  # It was only paused or resumed.
                self._take_other(record)
                return
            self._goal = goal
        step = str(record.offset)
        self._add_step(step, list(self._entries_of(said, record, step)))

    def _take_message(self, message: speech.Message, record: Record) -> None:
        step, first = str(record.offset), self._unpaired
        images = records.images_in(records.item_in(record.data).get("content"))
        if first and message.repeats(first.message):
            self._take_repeat(first, _Shown(message, step, images), record)
            return
        said = list(message.said())
        self._add_step(step, _with_images(self._entries_of(said, record, step), images))
        self._unpaired = _Shown(message, step, images)
        if message.is_reply and self._review:  # Later releases give the review as a reply too.
            self._hide(self._review, "review")
        self._review = step if any(text.title == speech.REVIEW for text in said) else ""
        self._last_reply = step if message.is_reply else ""
        if not message.is_reply and (not message.is_item or records.is_bare(record.data)):
            self._prompts.append(step)

    def _take_repeat(self, first: _Shown, second: _Shown, record: Record) -> None:
        """Of a prompt, the event has just what was typed. Of a reply, the item has all."""
        is_better = second.message.is_item == second.message.is_reply
        earlier = self.steps[first.step]
        later = list(self._entries_of(second.message.said(), record, first.step))
        origins = tuple(origin for entry in earlier + later for origin in entry.origins)
        if is_better:
            earlier = _with_images(later, first.images)
        elif second.images:
            earlier = _with_images(earlier, second.images)
        # Stars name a message by its first origin, which is the event's.
        origins = origins if second.message.is_item or second.message.is_reply else origins[::-1]
        self.steps[first.step] = [entry._replace(origins=origins) for entry in earlier]
        if first.message.is_item and not first.message.is_reply:
            self._prompts.append(first.step)
        self._unpaired = None

    def _hide(self, step: str, title: str) -> None:
        entries = self.steps[step]
        self.steps[step] = [e._replace(kind=Kind.BOOKKEEPING, title=title) for e in entries]

    def _take_output(self, item: Json, record: Record) -> None:
        id, output = text_at(item, "call_id"), records.output_of(item)
        entry = self._blank(record, Kind.TOOL, "Tool output", id)._replace(failed=output.failed)
        parts = parts_of(Style.OUTPUT, _PREAMBLE.sub("", output.text).rstrip())
        parts += records.images_in(item.get("output"))
        if id not in self._calls:
            self.add(entry._replace(detail="its call is missing", parts=parts))
            return
        (call,) = self.steps[self._calls.pop(id)]
        if call.title == "spawn_agent" and (
            agent := text_at(parse(output.text.encode()), "agent_id")
        ):
            call = call._replace(subagent=f"{agent}.jsonl")
        both = call._replace(parts=call.parts + parts, origins=call.origins + entry.origins)
        self.steps[call.key] = [both._replace(failed=output.failed)]

    def _take_compaction(self, record: Record) -> None:
        summary = text_at(record.data, "payload", "message")
        # The model wrote the summary as a reply, which the user never saw.
        if (reply := self._speech_of(self._last_reply)) and summary.rstrip().endswith(reply):
            self._hide(self._last_reply, "summary")
        history = blocks(value_at(record.data, "payload", "replacement_history"))
        kept = {said.text.strip() for item in history for said in speech.said_in(item)}
        self.forgotten.update(step for step in self._context if self._speech_of(step) not in kept)
        self._context = [step for step in self._context if step not in self.forgotten]
        entry = self._blank(record, Kind.COMPACTION, "Compacted", summary)
        self.add(entry._replace(parts=parts_of(Style.MARKDOWN, summary)))
        self._last_reply = ""

    def _speech_of(self, step: str) -> str | None:
        spoken = (entry for entry in self.steps.get(step, ()) if entry.kind in SPEECH)
        texts = (part for entry in spoken for part in entry.parts if part.style is not Style.IMAGE)
        return next((part.text.strip() for part in texts), None)

    def _take_other(self, record: Record) -> None:
        data, event = record.data, records.event_in(record.data)
        if not self.header and (header := records.header_in(data)):
            self.header = header | {"is_bare": records.is_bare(data)}
            if header.get("history_base"):
                detail = "its start is in an earlier file, which is not here"
                self.add(self._blank(record, Kind.DAMAGE, LEFT_OUT, "")._replace(detail=detail))
        if data.get("type") == "turn_context":
            self._model = text_at(data, "payload", "model") or self._model
        match event:
            case {"type": "task_started", "turn_id": str(turn)}:
                self._turn, self._review = turn, ""
            case {"thread_name": str(name)} if name:
                if event.get("thread_id", "") != self.header.get("forked_from_id"):
                    self.title = name
            case {"type": "thread_rolled_back", "num_turns": int(turns)} if turns > 0:
                if self._prompts:
                    self.rewind(self._prompts[max(-turns, -len(self._prompts))], record)
                del self._prompts[-turns:]
                self._unpaired = None
            case {"type": "turn_aborted"}:
                self.add(self._blank(record, Kind.NOTICE, "Interrupted", ""))
                return
            case {"type": "error", "message": str(message)}:
                entry = self._blank(record, Kind.NOTICE, "Request failed", message)
                self.add(entry._replace(detail=message, failed=True))
                return
        self.note(record, text_at(data, "type") or "record", text_at(data, "payload", "type"))


def _with_images(entries: Iterable[Entry], images: tuple[Part, ...]) -> list[Entry]:
    return [e._replace(parts=images + e.parts) if e.kind in SPEECH else e for e in entries]


def command_of(call: Call) -> str:
    given = call.arguments.get("cmd") or call.arguments.get("command")
    match given:
        case [_, "-c" | "-lc", str(script)] | str(script):
            return script
    return shlex.join(strings(given))


def _described(call: Call) -> tuple[str, tuple[Part, ...]]:
    if command := command_of(call):
        return command, (Part.of(Style.CODE, command, "bash"),)
    if call.name == "apply_patch" and (patch := text_at(call.arguments, "input")):
        body = patch.removeprefix("*** Begin Patch\n").rstrip().removesuffix("\n*** End Patch")
        return ", ".join(_PATCHED.findall(patch)), (Part.of(Style.DIFF, body),)
    detail = calls.gist_of(call.arguments) or text_at(call.arguments, "message")
    return detail or calls.path_in(call.arguments), tuple(calls.listed(call.arguments))


class CodexReader:
    begin = staticmethod(CodexReading)
    records = staticmethod(read_records)

    def passages(self, record: Json) -> Iterator[Passage]:
        item, time, message = records.item_in(record), moment(record), speech.message_in(record)
        said = list(speech.said_in(record))
        if message and message.is_second_best and not records.is_bare(record):
            return
        for text in said:
            yield from text.passages(id_of(record, text.text), time)
        if said or speech.is_receipt(item):
            return
        if call := records.call_in(item):
            asked = "\n".join(strings([call.name, call.arguments]))
            yield Passage(Voice.TOOL_CALL, asked, id_of(record, call.id), time)
        elif records.is_output(item) and (output := records.output_of(item).text):
            yield Passage(Voice.TOOL_OUTPUT, output, id_of(record, text_at(item, "call_id")), time)
