"""Joins a rollout's items and events into one conversation, each message once."""

import re
import shlex
from collections.abc import Iterator

from reprieve.clients.codex import records
from reprieve.clients.codex.records import Call, id_of
from reprieve.clients.copying import GAP, LEFT_OUT, gap_detail
from reprieve.conversation import calls
from reprieve.conversation.linear_reader import LinearReader
from reprieve.conversation.lines import Record, parse, read_records
from reprieve.conversation.model import Entry, Kind, Origin, Part, Passage, Style, Voice, parts_of
from reprieve.conversation.records import Json, blocks, moment, strings, text_at, value_at
from reprieve.conversation.source import Source

ASSISTANT = "Codex"

_IMAGE = re.compile(r"data:(image/[\w+.-]+);base64,")
_PATCHED = re.compile(r"(?m)^\*\*\* \w+ File: (.+)$")
_PREAMBLE = re.compile(r"\A(?:[A-Z][^\n]{0,60}\n){1,5}?Output:\n")


class CodexReading(LinearReader):
    def __init__(self, source: Source) -> None:
        super().__init__(source, ASSISTANT)
        self._model = ""
        self._images: tuple[Part, ...] = ()
        self._prompts: list[str] = []
        self._unpaired: tuple[str, bool, str] | None = None
        self._last_reply = ""
        self._calls: dict[str, str] = {}
        self._remembered: list[str] = []

    def add(self, entry: Entry) -> None:
        super().add(entry)
        self._remembered.append(entry.key)

    def take(self, record: Record) -> None:
        data, item = record.data, records.item_in(record.data)
        if item.get("role") == "user":
            self._images = _images(item.get("content"))
        if (prompt := records.prompt_in(data)) is not None and (prompt.strip() or self._images):
            self._take_prompt(prompt, record)
        elif (reply := records.reply_in(data) or records.shown_reply_in(data)).strip():
            self._take_reply(reply, record, is_item=bool(item))
        elif thinking := parts_of(Style.MARKDOWN, text := records.thinking_in(item)):
            self.add(self._entry(record, Kind.THINKING, "Thinking", text)._replace(parts=thinking))
        elif call := records.call_in(item):
            detail, parts = _described(call)
            entry = self._entry(record, Kind.TOOL, call.name, call.id)
            self.add(entry._replace(detail=detail, parts=parts))
            self._calls[call.id] = entry.key
        elif records.is_output(item):
            self._take_output(item, record)
        elif data.get("type") == "compacted":
            self._take_compaction(record)
        else:
            self._take_other(record)

    def _entry(self, record: Record, kind: Kind, title: str, identity: str) -> Entry:
        origins = (Origin(record.offset, record.length, id_of(record.data, identity)),)
        model = self._model * (kind in (Kind.ASSISTANT, Kind.THINKING, Kind.TOOL))
        return Entry(str(record.offset), kind, title, "", (), origins, moment(record.data), model)

    def _take_prompt(self, text: str, record: Record) -> None:
        speaker = "Instructions" if isinstance(self.header.get("source"), dict) else "You"
        entry = self._entry(record, Kind.USER, speaker, text)
        if text.startswith(GAP):
            entry = entry._replace(kind=Kind.DAMAGE, title=LEFT_OUT, detail=gap_detail(text))
        elif text.startswith(records.SUMMARY):
            parts = parts_of(Style.MARKDOWN, text)
            entry = entry._replace(kind=Kind.COMPACTION, title="Compacted", parts=parts)
        else:
            entry = entry._replace(parts=self._images + parts_of(Style.TEXT, text))
        self.add(entry)
        self._prompts.append(entry.key)
        self._images, self._unpaired, self._last_reply = (), None, ""

    def _take_reply(self, text: str, record: Record, *, is_item: bool) -> None:
        entry = self._entry(record, Kind.ASSISTANT, ASSISTANT, text)
        if self._unpaired and self._unpaired[:2] == (text.strip(), not is_item):
            (first,) = self.steps[self._unpaired[2]]
            self.steps[first.key] = [first._replace(origins=first.origins + entry.origins)]
            self._unpaired = None
            return
        self.add(entry._replace(parts=parts_of(Style.MARKDOWN, text)))
        self._unpaired, self._last_reply = (text.strip(), is_item, entry.key), entry.key

    def _take_output(self, item: Json, record: Record) -> None:
        id, (text, failed) = text_at(item, "call_id"), records.output_of(item)
        entry = self._entry(record, Kind.TOOL, "Tool output", id)
        parts = parts_of(Style.OUTPUT, _PREAMBLE.sub("", text).rstrip())
        parts += _images(item.get("output"))
        if id not in self._calls:
            self.add(entry._replace(detail="its call is missing", parts=parts, failed=failed))
            return
        (call,) = self.steps[self._calls.pop(id)]
        agent = text_at(parse(text.encode()), "agent_id") if call.title == "spawn_agent" else ""
        both = call._replace(parts=call.parts + parts, origins=call.origins + entry.origins)
        self.steps[call.key] = [both._replace(failed=failed, subagent=agent and f"{agent}.jsonl")]

    def _take_compaction(self, record: Record) -> None:
        summary = text_at(record.data, "payload", "message")
        # The model wrote the summary as a reply, which the user never saw.
        for reply in self.steps.get(self._last_reply, ()):
            if summary.rstrip().endswith(reply.parts[0].text.strip()):
                self.steps[reply.key] = [reply._replace(kind=Kind.BOOKKEEPING, title="summary")]
        history = blocks(value_at(record.data, "payload", "replacement_history"))
        kept = {records.text_of(item.get("content")) for item in history}
        entries = [self.steps[key][0] for key in self._remembered]
        self._remembered = [e.key for e in entries if _is_said(e) and e.parts[-1].text in kept]
        self.forgotten |= {entry.key for entry in entries}.difference(self._remembered)
        entry = self._entry(record, Kind.COMPACTION, "Compacted", summary)
        self.add(entry._replace(parts=parts_of(Style.MARKDOWN, summary)))
        self._last_reply = ""

    def _take_other(self, record: Record) -> None:
        data, event = record.data, records.event_in(record.data)
        if not self.header and (header := records.header_in(data)):
            self.header = header | {"is_bare": records.is_bare(data)}
            if header.get("history_base"):
                detail = "its start is in an earlier file, which is not here"
                self.add(self._entry(record, Kind.DAMAGE, LEFT_OUT, "")._replace(detail=detail))
        self.title = text_at(event, "thread_name") or self.title
        if data.get("type") == "turn_context":
            self._model = text_at(data, "payload", "model") or self._model
        match event:
            case {"type": "thread_rolled_back", "num_turns": int(turns)} if turns > 0:
                for first in self._prompts[-turns:][:1]:
                    self.rewind(first, record)
                del self._prompts[-turns:]
            case {"type": "turn_aborted"}:
                self.add(self._entry(record, Kind.NOTICE, "Interrupted", ""))
                return
            case {"type": "error", "message": str(message)}:
                entry = self._entry(record, Kind.NOTICE, "Request failed", message)
                self.add(entry._replace(detail=message, failed=True))
                return
        self.note(record, text_at(data, "type") or "record", text_at(data, "payload", "type"))


def _is_said(entry: Entry) -> bool:
    return entry.kind in (Kind.USER, Kind.ASSISTANT)


def _images(content: object) -> tuple[Part, ...]:
    found = (_IMAGE.match(text_at(block, "image_url")) for block in blocks(content))
    return tuple(Part.of(Style.IMAGE, url.string[url.end() :], url[1]) for url in found if url)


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
        item, time = records.item_in(record), moment(record)
        said = {
            Voice.USER: records.prompt_in(record),
            Voice.ASSISTANT: records.reply_in(record),
            Voice.THINKING: records.thinking_in(item),
        }
        yield from (Passage(v, text, id_of(record, text), time) for v, text in said.items() if text)
        if call := records.call_in(item):
            text = "\n".join(strings([call.name, call.arguments]))
            yield Passage(Voice.TOOL_CALL, text, id_of(record, call.id), time)
        elif records.is_output(item) and (text := records.output_of(item)[0]):
            yield Passage(Voice.TOOL_OUTPUT, text, id_of(record, text_at(item, "call_id")), time)
