"""Replays a transcript. What the client removes from its context stays, marked as forgotten."""

import os.path
import re
from collections.abc import Iterator

from reprieve.clients.copying import GAP, LEFT_OUT, gap_detail
from reprieve.clients.gemini import records
from reprieve.clients.gemini.records import ACKNOWLEDGEMENT, SUMMARY, parts_in, texts_in
from reprieve.conversation import calls
from reprieve.conversation.linear_reader import LinearReader
from reprieve.conversation.lines import Record
from reprieve.conversation.model import Entry, Kind, Origin, Part, Passage, Style, Voice, parts_of
from reprieve.conversation.records import Json, blocks, moment, object_at, strings, text_at
from reprieve.conversation.source import Source

ASSISTANT = "Gemini"

_RETOLD = "Told again"
_CUT = re.compile(r"Output too large\. [^\n]{0,100}For full output see: ([^\n]+)\n")
_FENCE = re.compile(r"\A<untrusted_context>\n|\n</untrusted_context>\Z")


class GeminiReading(LinearReader):
    """A step is known by its message's id."""

    def __init__(self, source: Source) -> None:
        super().__init__(source, ASSISTANT, records.records)
        self._context: list[str] = []
        # After a summary, the client writes the turns that it keeps again, under new ids.
        self._retold: list[str] | None = None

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
            self._forget(set(self._context) - {message["id"] for message in messages})
        self._take_patch(object_at(data, "$patch"), record)
        if (first := text_at(data, "$rewindTo")) and self._context:
            at = self._context.index(first) if first in self._context else 0
            self.rewind(self._context[at], record)
            del self._context[at:]
        self._retold = None
        if record.length:
            self.note(record, next(iter(data), "record"))

    def _take_message(self, message: Json, record: Record) -> None:
        id, earlier = message["id"], self.steps.get(message["id"])
        origin = Origin(record.offset, record.length, id)
        origins = (origin, *(earlier[0].origins[:3] if earlier else ()))
        blank = Entry(id, Kind.BOOKKEEPING, "", origins=origins, time=moment(message))
        entries = list(_entries(message, blank, self.header.get("kind") == "subagent"))
        if self._retold is not None and not earlier:
            self._retold.append(id)
            entries = []
        elif texts_in(message) == [ACKNOWLEDGEMENT] and "tokens" not in message:
            if earlier:
                return
            self._take_summary(is_copied="copied" in message)
            entries = []
        elif earlier and (earlier[0].kind is Kind.COMPACTION or earlier[0].title == _RETOLD):
            return
        title = _RETOLD if self._retold else text_at(message, "type") or "record"
        entries = entries or [blank._replace(title=title)]
        self.steps[id] = entries
        self._context += [] if earlier else [id]
        self.forgotten.discard(id)

    def _take_summary(self, *, is_copied: bool) -> None:
        if self._context and (entry := self.steps[self._context[-1]][0]).parts:
            parts = tuple(part._replace(style=Style.MARKDOWN) for part in entry.parts)
            summary = entry._replace(kind=Kind.COMPACTION, title="Compacted", parts=parts)
            self.steps[self._context[-1]] = [summary]
        # A lean copy has this pair too, and goes on with turns that are told only once.
        self._retold = None if is_copied else []

    def _take_patch(self, patch: Json, record: Record) -> None:
        for update in [patch, *blocks(patch.get("updates"))]:
            self._reword(update, record)
        self._forget(set(strings(patch.get("removeIds"))))

    def _reword(self, update: Json, record: Record) -> None:
        """Most updates only copy thoughts and calls into the content."""
        entries = self.steps.get(text_at(update, "id"), [])
        for at, entry in enumerate(entries):
            if entry.kind is Kind.ASSISTANT and (texts := texts_in(update)):
                origins = (*entry.origins[:4], Origin(record.offset, record.length))
                parts = parts_of(Style.MARKDOWN, texts[0])
                entries[at] = entry._replace(parts=parts, origins=origins)

    def _forget(self, ids: set[str]) -> None:
        if ids:
            gone = [id for id in self._context if id in ids]
            self.forgotten.update(gone[: max(0, len(gone) - len(self._retold or ()))])
            self._context = [id for id in self._context if id not in ids]


def _entries(message: Json, blank: Entry, is_subagent: bool) -> Iterator[Entry]:
    kind, texts = message.get("type"), texts_in(message)
    if kind == "user" and not records.is_tool_output(message):
        yield from _prompt(texts, _images(message), blank, is_subagent)
    elif kind == "gemini":
        blank = blank._replace(model=text_at(message, "model"))
        if thoughts := parts_of(Style.MARKDOWN, records.thoughts_in(message)):
            key = f"{blank.key} thinking"
            yield blank._replace(key=key, kind=Kind.THINKING, title="Thinking", parts=thoughts)
        if said := parts_of(Style.MARKDOWN, "".join(texts)) + _images(message):
            yield blank._replace(kind=Kind.ASSISTANT, title=ASSISTANT, parts=said)
        for number, call in enumerate(blocks(message.get("toolCalls"))):
            yield _call(call, blank._replace(key=f"{blank.key} call {number}"))
    elif kind in ("info", "warning", "error") and texts:
        parts, failed = parts_of(Style.TEXT, texts[0]), kind == "error"
        yield blank._replace(kind=Kind.NOTICE, title="Gemini CLI", parts=parts, failed=failed)


def _prompt(
    texts: list[str], images: tuple[Part, ...], blank: Entry, is_subagent: bool
) -> Iterator[Entry]:
    parts = images + tuple(Part.of(Style.TEXT, text) for text in texts)
    if texts and texts[0].startswith(GAP):
        yield blank._replace(kind=Kind.DAMAGE, title=LEFT_OUT, detail=gap_detail(texts[0]))
    elif parts:
        speaker = "Instructions" if is_subagent else "You"
        yield blank._replace(kind=Kind.USER, title=speaker, parts=parts)


def _images(message: Json) -> tuple[Part, ...]:
    inline = (object_at(part, "inlineData") for part in parts_in(message.get("content")))
    kinds = ((text_at(data, "data"), text_at(data, "mimeType")) for data in inline)
    return tuple(Part.of(Style.IMAGE, d, kind) for d, kind in kinds if kind.startswith("image/"))


def _call(call: Json, blank: Entry) -> Entry:
    arguments, output = dict(object_at(call, "args")), _FENCE.sub("", records.output_of(call))
    detail = calls.gist_of(arguments) or calls.path_in(arguments) or text_at(arguments, "prompt")
    parts = list(_arguments(text_at(call, "name"), arguments))
    if cut := _CUT.match(output):
        parts.append(Part.of(Style.OUTPUT, output[cut.end() :], whole=cut[1]))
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
        language = os.path.splitext(calls.path_in(arguments))[1]
        yield Part.of(Style.CODE, arguments.pop("content"), language)
    elif name == "replace":
        yield Part.of(Style.DIFF, "\n".join(calls.diff(arguments)))
        return
    yield from calls.listed(arguments)


class GeminiReader:
    begin = staticmethod(GeminiReading)
    records = staticmethod(records.records)

    def passages(self, record: Json) -> Iterator[Passage]:
        for message in records.messages_in(record):
            for voice, text in _voices(message):
                if text and text != ACKNOWLEDGEMENT:
                    yield Passage(voice, text, message["id"], moment(message))


def _voices(message: Json) -> Iterator[tuple[Voice, str]]:
    text = "\n\n".join(texts_in(message))
    if message.get("type") == "user" and not records.is_tool_output(message):
        yield Voice.ASSISTANT if SUMMARY in text else Voice.USER, text
    elif message.get("type") == "gemini":
        yield Voice.ASSISTANT, text
        yield Voice.THINKING, records.thoughts_in(message)
        for call in blocks(message.get("toolCalls")):
            yield Voice.TOOL_CALL, "\n".join(strings([call.get("name"), call.get("args")]))
            yield Voice.TOOL_OUTPUT, records.output_of(call)
