"""What each event of a Copilot CLI session says. Subagents write among the session's own."""

import re
from collections.abc import Iterator, Sequence

from reprieve.clients import user_role
from reprieve.clients.copilot import layout
from reprieve.conversation import messages
from reprieve.conversation.messages import Attachment, Item, Message, Step
from reprieve.conversation.model import Kind
from reprieve.conversation.order import Author
from reprieve.conversation.plain import without_colours
from reprieve.conversation.reader import Reader
from reprieve.conversation.records import Json, blocks, moment, object_at, text_at
from reprieve.conversation.tree import TreeOrder

_SAID = ("user.message", "assistant.message", "tool.execution_complete")
# How the types begin that hold the client's state, or that repeat what another event says.
_STATE = tuple(
    """session.start session.resume session.shutdown session.usage_ session.mode session.fusion_
    session.compaction_ session.context_changed session.permission session.remote_steerable_
    session.session_limits_ session.plan_changed session.workspace_file_ session.schedule_
    session.autopilot_ session.auto_mode_ session.canvas. session.completion_ session.request_body_
    assistant.turn_ assistant.fusion_ tool.execution_start tool_search. external_tool. model. hook.
    permission. skill. subagent. mcp. system.message human_response.""".split()  # noqa: SIM905
)
_NOTICES = {
    "abort": "Interrupted",
    "session.error": "Request failed",
    "session.warning": "Warning",
    "session.info": "Copilot CLI",
    "session.truncation": "Earlier messages were cut from the context",
}
_ASKING, _CHOICES = "ask_user", ("enum", "oneOf", "anyOf")
_ANSWER = re.compile(r"(?s)User (?:responded|selected):\s*(?P<words>.*)")
_FEEDBACK = re.compile(r"(?s)(?<=rejected this tool call\.) User feedback: (?P<words>.*)")


class CopilotOrder(TreeOrder):
    def __init__(self) -> None:
        super().__init__()
        self._calls: set[str] = set()

    def add(self, step: Step, items: list[Item]) -> int:
        event, number = step.data, self.count
        self.header = self.header or layout.header_in(event)
        self._calls.update(item.id for item in items if isinstance(item, messages.ToolCall))
        is_a_call = text_at(event, "data", "toolCallId") in self._calls
        if is_a_call and _ANSWER.match(text_at(event, "data", "result", "content")):
            self.authors[number] = Author(Kind.NOTICE, "Tool output")  # It only looks like one.
        return super().add(step, items)

    def subagent_of(self, step: Step) -> str:
        return _subagent_of(step.data)

    def kept_by(self, step: Step) -> str | None:
        is_cut = _summary_in(step.data) or step.data.get("type") == "session.context_cleared"
        return "" if is_cut else None


class CopilotReader(Reader):
    assistant = "Copilot"

    def steps(self, record: Json) -> Sequence[Step]:
        id, kind = text_at(record, "id"), record.get("type")
        is_subagent = bool(_subagent_of(record))
        is_reply = kind == "assistant.message" and not is_subagent
        model = text_at(record, "data", "model") if is_reply else ""
        return (Step(record, id, moment(record), id if kind in _SAID else "", model, is_subagent),)

    def parse(self, step: Step) -> Iterator[Item]:
        kind, data = text_at(step.data, "type"), object_at(step.data, "data")
        text = text_at(data, "content")
        if kind == "user.message":
            yield from _from_user(data, step.is_subagent)
        elif kind == "assistant.message":
            yield Message(Kind.THINKING, text_at(data, "reasoningText"))
            yield Message(Kind.ASSISTANT, text)
            yield from map(_call, blocks(data.get("toolRequests")))
        elif kind == "assistant.reasoning":
            yield Message(Kind.THINKING, text)
        elif kind == "session.task_complete":
            yield Message(Kind.ASSISTANT, text_at(data, "summary"))
        elif kind == "tool.user_requested":
            yield messages.shell_command(text_at(data, "arguments", "command"), copied="")
        elif kind == "tool.execution_complete":
            yield from _from_tool(data)
        elif kind == "session.binary_asset":
            yield Message(Kind.NOTICE, "", "Attachment", attachments=[_attachment(data)])
        elif kind == "system.notification":
            yield Message(Kind.NOTICE, text, "Notification", copied=text, needs_answer=True)
        elif summary := _summary_in(step.data):
            yield user_role.compaction(summary)
        elif kind == "human_response.recorded" and (said := text_at(data, "response", "feedback")):
            yield Message(Kind.USER, said)
        elif label := _NOTICES.get(kind):
            has_failed = kind == "session.error"
            yield Message(Kind.NOTICE, text_at(data, "message"), label, failed=has_failed)
        elif kind.startswith(_STATE):
            yield messages.bookkeeping(kind)
        else:
            yield messages.unknown(kind, step.data, {"id", "parentId", "timestamp"})

    def recognises(self, start: Sequence[Json]) -> bool:
        return bool(layout.locate([""], start))

    def order(self) -> CopilotOrder:
        return CopilotOrder()


def _subagent_of(event: Json) -> str:
    return text_at(event, "agentId") or text_at(event, "data", "parentToolCallId")


def _summary_in(event: Json) -> str:
    is_compaction = event.get("type") == "session.compaction_complete"
    return text_at(event, "data", "summaryContent") if is_compaction else ""


def _from_user(data: Json, is_subagent: bool) -> Iterator[Message]:
    text, source, attached = (
        text_at(data, "content"),
        text_at(data, "source"),
        data.get("attachments"),
    )
    is_the_clients = source.startswith(("skill-", "agent-", "system", "schedule", "autopilot"))
    if data.get("isAutopilotContinuation") or (is_the_clients and not is_subagent):
        yield Message(Kind.NOTICE, text, "Copilot CLI", source, copied=text, needs_answer=True)
        return
    files = [_attachment(file) for file in blocks(attached) if "mimeType" in file]
    yield user_role.read(text, files)
    for other in (other for other in blocks(attached) if "mimeType" not in other):
        yield messages.unknown("Attached", other)


def _attachment(file: Json) -> Attachment:
    if "assetId" in file and "data" not in file:  # An earlier event holds it, and is shown.
        return Attachment("", "", text_at(file, "displayName") or "an image")
    return Attachment(
        text_at(file, "mimeType"), text_at(file, "data"), text_at(file, "displayName")
    )


def _call(request: Json) -> Item:
    name, arguments = text_at(request, "name"), object_at(request, "arguments")
    if name == _ASKING:
        return messages.questions({"questions": list(_questions(arguments))})
    if free_form := text_at(request, "arguments"):
        arguments = {"input": free_form}
    return messages.ToolCall(text_at(request, "toolCallId"), name, arguments)


def _questions(arguments: Json) -> Iterator[Json]:
    """One question with its choices, or in later releases a form."""
    asked = text_at(arguments, "question") or text_at(arguments, "message")
    yield {"question": asked, "options": arguments.get("choices")}
    for name, field in object_at(arguments, "requestedSchema", "properties").items():
        about = [text_at(field, "title") or name, text_at(field, "description")]
        lists = (
            object_at(each).get(key)
            for each in (field, object_at(field, "items"))
            for key in _CHOICES
        )
        yield {"question": ": ".join(filter(None, about)), "options": next(filter(None, lists), [])}


def _from_tool(data: Json) -> Iterator[Item]:
    """The answer to a question, and the reason why a call was refused, are speech."""
    result, error = object_at(data, "result"), text_at(data, "error", "message")
    text = without_colours(text_at(result, "content")).rstrip()
    if data.get("isUserRequested"):
        yield messages.command_output(text or error)
    elif answer := _ANSWER.fullmatch(text):
        yield Message(Kind.USER, answer["words"])
    elif "elicitation_action" in object_at(data, "toolTelemetry", "properties"):
        yield Message(Kind.NOTICE, text, "Not answered")
    else:
        images = [_attachment(image) for image in blocks(result.get("binaryResultsForLlm"))]
        call, has_failed = text_at(data, "toolCallId"), data.get("success") is False
        yield messages.ToolOutput(call, text or _FEEDBACK.sub("", error), images, has_failed)
        if feedback := _FEEDBACK.search(error):
            yield Message(Kind.USER, feedback["words"])
