"""What each record of a Qwen Code session says. They form a tree, and hold Gemini's parts."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import BinaryIO

from reprieve.clients import user_role
from reprieve.clients.gemini import records
from reprieve.clients.qwen import layout
from reprieve.clients.tree_facts import TreeFacts
from reprieve.conversation import messages
from reprieve.conversation.lines import GLANCE, Record, parse
from reprieve.conversation.messages import Item, Message, Rank, Step, Title
from reprieve.conversation.model import Kind
from reprieve.conversation.reader import Reader
from reprieve.conversation.records import Json, blocks, moment, object_at, text_at, value_at
from reprieve.conversation.source import Source
from reprieve.conversation.tree import TreeOrder

_SAID = ("user", "assistant", "tool_result")
_BESIDE_THE_TREE = ("session_artifact_", "session_sources_", "managed_session_")
_STATE = frozenset(
    """ui_telemetry at_command attribution_snapshot custom_title parent_session rewind
    agent_bootstrap agent_retry agent_session_ready file_history_snapshot session_source
    session_model omni_recall branch_checkpoint goal_state goal_turn_end turn_result
    user_text_elements""".split()  # noqa: SIM905
)
_NOTICES = {"notification": "Notification", "cron": "Scheduled prompt", "goal_runtime": "Goal"}
_PARTS = {"text", "inlineData", "functionCall", "functionResponse", "thoughtSignature"}
_ENVELOPE = {"uuid", "parentUuid", "sessionId", "timestamp", "cwd", "version", "subtype"}
_ADDED = re.compile(r"(?s)\s*<(system-reminder|qwen:user-prompt-submit-context)>.*</\1>\s*")
_REFERENCES = "\n--- Content from referenced files ---"
_AFTER_A_SUMMARY = "\n\nResume the prior task using the summary above."
_ASKING, _ANSWERED = "ask_user_question", "User has provided the following answers:"


class QwenOrder(TreeOrder):
    def add(self, step: Step, items: list[Item]) -> int:
        if not self.header and "cwd" in step.data:
            self.header = {name: text_at(step.data, name) for name in ("cwd", "version")}
        return super().add(step, items)

    def parent_of(self, step: Step) -> str | None:
        is_beside = text_at(step.data, "subtype").startswith(_BESIDE_THE_TREE)
        is_linked = "parentUuid" in step.data and not is_beside
        return text_at(step.data, "parentUuid") if is_linked else None

    def kept_by(self, step: Step) -> str | None:
        return "" if value_at(step.data, "systemPayload", "compressedHistory") else None


class QwenReader(Reader):
    assistant = "Qwen"

    def steps(self, record: Json) -> Sequence[Step]:
        id, name = text_at(record, "uuid"), text_at(record, "systemPayload", "customTitle")
        identity = id if record.get("type") in _SAID else ""
        model, title = text_at(record, "model"), Title(name, Rank.NAMED) if name else None
        is_subagent = bool(record.get("isSidechain"))
        return (Step(record, id, moment(record), identity, model, is_subagent, title),)

    def parse(self, step: Step) -> Iterator[Item]:
        record, kind = step.data, text_at(step.data, "type")
        parts = records.parts_in(value_at(record, "message", "parts"))
        if kind not in _SAID:
            yield from _from_system(record)
            return
        if kind == "user":
            yield from _from_user(record, parts)
        elif kind == "assistant":
            yield from _from_assistant(parts, text_at(record, "cwd"))
        else:
            yield from _from_tool(record, parts)
        yield from (messages.unknown("", p) for p in parts if p and not p.keys() & _PARTS)

    def recognises(self, start: Sequence[Json]) -> bool:
        return bool(layout.locate([""], start))

    def order(self) -> QwenOrder:
        return QwenOrder()

    def is_conversation(self, source: Source, side_name: str) -> bool:
        return side_name.endswith(".jsonl")

    def is_note(self, side_name: str) -> bool:
        return side_name.endswith(".meta.json")

    def read_note(self, stream: BinaryIO, side_name: str) -> dict[str, str]:
        call = text_at(parse(stream.read(GLANCE)), "toolUseId")
        return {call: f"{side_name.removesuffix('.meta.json')}.jsonl"} if call else {}


class QwenFacts(TreeFacts):
    reader, parent_field = QwenReader(), "parentUuid"

    def note(self, record: Record, step: Step) -> None:
        super().note(record, step)
        if not self.known.project:
            self.known = self.known._replace(project=text_at(step.data, "cwd"))


def _from_user(record: Json, parts: Sequence[Json]) -> Iterator[Message]:
    texts, images = records.texts_in(parts), records.attachments_in({"content": parts})
    if label := _NOTICES.get(text_at(record, "subtype")):
        text = "\n\n".join(texts)
        yield Message(Kind.NOTICE, text, label, copied=text, needs_answer=True)
        return
    sent = list(itertools.takewhile(lambda text: text != _REFERENCES, texts))
    # A prompt in one part is the user's, whatever it looks like.
    added = [text for text in sent if len(sent) > 1 and _ADDED.fullmatch(text)]
    own = "\n\n".join(text for text in sent if text and text not in added)
    typed = text_at(record, "systemPayload", "displayText") or own
    yield user_role.read(typed, images)
    if typed.strip() not in own:
        yield Message(Kind.NOTICE, own, "Sent as")
    if files := "".join(texts[len(sent) + 1 :]):
        yield Message(Kind.NOTICE, files, "Referenced files")
    yield from (messages.bookkeeping("Added context", text=text) for text in added)


def _from_assistant(parts: Sequence[Json], project: str) -> Iterator[Item]:
    yield Message(Kind.THINKING, "".join(text_at(p, "text") for p in parts if p.get("thought")))
    images = records.attachments_in({"content": parts})
    yield Message(Kind.ASSISTANT, "".join(records.texts_in(parts)), attachments=images)
    for call in filter(None, (object_at(part, "functionCall") for part in parts)):
        name, arguments = text_at(call, "name"), object_at(call, "args")
        if name == _ASKING:
            yield messages.questions(arguments)
        else:
            yield messages.ToolCall(text_at(call, "id"), name, arguments, folder=project)


def _from_tool(record: Json, parts: Sequence[Json]) -> Iterator[Item]:
    """The answer to a question is speech."""
    result, images = object_at(record, "toolCallResult"), records.attachments_in({"content": parts})
    for part in (part for part in parts if "functionResponse" in part):
        response, text = object_at(part, "functionResponse"), records.output_of({"result": part})
        if response.get("name") != _ASKING:
            has_failed = "error" in object_at(response, "response")
            images += records.attachments_in({"content": response.get("parts")})
            yield messages.ToolOutput(text_at(response, "id"), text.rstrip(), images, has_failed)
            images = []
        elif text.startswith(_ANSWERED):
            answers = blocks(value_at(result, "resultDisplay", "answers"))
            said = "\n\n".join(text_at(answer, "answer") for answer in answers)
            yield Message(Kind.USER, said or text.removeprefix(_ANSWERED).strip())
        else:
            yield Message(Kind.NOTICE, text, "Not answered")
    if added := "\n\n".join(filter(None, records.texts_in(parts))):
        yield Message(Kind.NOTICE, added, "Qwen Code")


def _from_system(record: Json) -> Iterator[Message]:
    kind, payload = text_at(record, "subtype"), object_at(record, "systemPayload")
    if kind == "chat_compression":
        first, *_ = blocks(payload.get("compressedHistory")) or [{}]
        summary, _, _ = "".join(records.texts_in(first.get("parts"))).partition(_AFTER_A_SUMMARY)
        yield user_role.compaction(summary)
    elif kind == "slash_command" and payload.get("phase") == "invocation":
        typed = text_at(payload, "rawCommand")
        name, _, arguments = typed.partition(" ")
        yield Message(Kind.COMMAND, arguments, name, arguments, title=Title(typed, Rank.VAGUE))
    elif kind == "slash_command":
        shown = (text_at(item, "text") for item in blocks(payload.get("outputHistoryItems")))
        yield messages.command_output("\n".join(filter(None, shown)))
    elif kind == "agent_launch_prompt":
        yield Message(Kind.USER, text_at(payload, "displayText"))
    elif kind in _STATE or kind.startswith(_BESIDE_THE_TREE):
        yield messages.bookkeeping(kind)
    else:
        yield messages.unknown(kind or text_at(record, "type"), record, _ENVELOPE)
