"""Tells what the user and the model said from what Codex wrote in their names."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reprieve.clients import said
from reprieve.clients.codex import records
from reprieve.clients.said import Said
from reprieve.conversation.lines import parse
from reprieve.conversation.model import Kind
from reprieve.conversation.plain import pretty
from reprieve.conversation.records import Json, blocks, object_at, strings, text_at, value_at

REVIEW = "Review"
"""The title of the notice that holds a reviewer's findings."""

_SUMMARY = "Another language model started to solve this"
_INJECTED = re.compile(
    r"\s*(<(environment_context|user_instructions|turn_aborted|codex_internal_context|skill"
    r"|recommended_plugins)\b.*</\2>\s*\Z|# AGENTS\.md instructions|</?image\b[^\n]*>\Z)",
    re.DOTALL,
)
_WARNINGS = ("Warning: apply_patch was", "Warning: The maximum number of", "Warning: Your account")
_WRAPPED = re.compile(r"\s*<(?P<tag>\w+_\w+)\b[^>]*>(?P<body>.*)</(?P=tag)>\s*", re.DOTALL)
_SHELL = re.compile(
    r"<command>\n(?P<command>.*?)\n</command>\n<result>\n(?P<output>.*)</result>", re.DOTALL
)
_REQUEST = re.compile(r"^## My request(?: for Codex)?:\s*", re.MULTILINE)
_CITATION = "<oai-mem-citation>"
_PLAN_TAG = re.compile(r"^</?proposed_plan>\n?", re.MULTILINE)
_PLAN = re.compile(r"^<proposed_plan>.*?(?:^</proposed_plan>|\Z)", re.DOTALL | re.MULTILINE)
_QUESTION_TOOLS = ("request_user_input", "request_user_input_async")
_MESSAGE_TOOLS = ("send_user_message_async", "send_message_to_user_async")

# Types that hold the client's state, or that repeat an item. Any other type is shown.
_RECORDS = frozenset(
    """session_meta turn_context compacted world_state token_usage_record retained_context
    inter_agent_communication_metadata""".split()  # noqa: SIM905
)
_ITEMS = frozenset(
    """message reasoning compaction compaction_summary context_compaction compaction_trigger
    configuration_update additional_tools ghost_snapshot""".split()  # noqa: SIM905
)
_EVENTS = frozenset(
    """user_message UserMessage agent_message AgentMessage agent_reasoning Reasoning Plan
    agent_reasoning_raw_content task_started task_complete turn_aborted error token_count
    thread_rolled_back thread_name_updated thread_settings_applied thread_goal_updated
    context_compacted ContextCompaction entered_review_mode exited_review_mode EnteredReviewMode
    ExitedReviewMode exec_command_end CommandExecution patch_apply_end FileChange web_search_end
    WebSearch mcp_tool_call_end McpToolCall view_image_tool_call ImageView image_generation_end
    ImageGeneration dynamic_tool_call_request dynamic_tool_call_response DynamicToolCall
    FunctionCallOutput CollabAgentToolCall collab_agent_spawn_end collab_agent_interaction_end
    collab_waiting_end collab_close_end collab_resume_end""".split()  # noqa: SIM905
)


class Message(NamedTuple):
    """A prompt or a reply, which the client writes twice: as an item and as an event."""

    text: str
    is_reply: bool
    is_item: bool

    @property
    def is_second_best(self) -> bool:
        """Whether the other record says it better. The client's own items have no other."""
        if self.is_reply:
            return not self.is_item
        return self.is_item and any(text.kind is Kind.USER for text in self.said())

    def repeats(self, earlier: "Message") -> bool:
        if self.is_reply != earlier.is_reply:
            return False
        if self.is_item == earlier.is_item:  # Only the prompt of a review is announced twice.
            return self == earlier and not (self.is_item or self.is_reply)
        item, event = (self, earlier) if self.is_item else (earlier, self)
        if self.is_reply:
            return letters(_PLAN.sub("", item.text)) == letters(_PLAN.sub("", event.text))
        return letters(event.text) in letters(item.text)

    def said(self) -> Iterator[Said]:
        wrapped = _WRAPPED.fullmatch(self.text)
        if self.is_reply:
            yield Said(Kind.ASSISTANT, _PLAN_TAG.sub("", self.text))
        elif self.text.startswith(_SUMMARY):
            yield Said(Kind.COMPACTION, self.text, "Compacted")
        elif wrapped and (answers := _late_answers(wrapped["tag"], wrapped["body"])):
            yield Said(Kind.USER, answers)
        elif wrapped and self.is_item:
            yield _from_client(wrapped["tag"], wrapped["body"].strip())
        elif self.is_item and self.text.startswith(_WARNINGS):
            yield Said(Kind.NOTICE, self.text, "Codex CLI")
        elif self.text.lstrip().startswith("# ") and (request := _REQUEST.search(self.text)):
            if typed := self.text[request.end() :].rstrip():
                yield Said(Kind.USER, typed)
            yield Said(Kind.NOTICE, self.text[: request.start()].strip(), "Editor context")
        else:
            yield Said(Kind.USER, self.text)


def letters(text: str) -> str:
    """A text without its blanks, in which an item and its event can differ."""
    return "".join(text.split())


def message_in(record: Json) -> Message | None:
    item, event = records.item_in(record), records.event_in(record)
    content = item.get("content") or event.get("content") or event.get("message")
    if item.get("role") == "user" or event.get("type") in ("user_message", "UserMessage"):
        texts = (text_at(block, "text") for block in blocks(content))
        text = "\n\n".join(text for text in texts if text and not _INJECTED.match(text))
        is_said = text.strip() or records.images_in(item.get("content"))
        return Message(text, False, bool(item)) if is_said else None
    if item.get("role") == "assistant" or event.get("type") in ("agent_message", "AgentMessage"):
        text, _, _ = records.text_of(content).partition(_CITATION)
    elif item.get("name") in _MESSAGE_TOOLS and (call := records.call_in(item)):
        text = text_at(call.arguments, "message")
    else:
        return None
    return Message(text, True, bool(item)) if text.strip() else None


def goal_in(record: Json) -> str:
    """The objective that the user gave with /goal."""
    return text_at(records.event_in(record), "goal", "objective").strip()


def is_receipt(item: Json) -> bool:
    """Whether a tool's output only repeats or confirms something that is shown as speech."""
    output = text_at(item, "output")
    return item.get("name") == "goal_objective" or output == '{"accepted":true}'


def said_in(record: Json) -> Iterator[Said]:
    """All that a record says, unless it is a tool call or an output."""
    item = records.item_in(record)
    if message := message_in(record):
        yield from message.said()
    elif goal := goal_in(record):
        yield Said(Kind.USER, goal)
    elif item.get("type") == "reasoning":
        thinking = records.text_of(blocks(item.get("summary")) + blocks(item.get("content")))
        if thinking.strip():
            yield Said(Kind.THINKING, thinking, "Thinking")
    elif item.get("type") == "agent_message":
        yield Said(Kind.NOTICE, records.text_of(item.get("content")), "Another agent")
    elif item.get("name") in _QUESTION_TOOLS and (call := records.call_in(item)):
        yield from said.questions(call.arguments)
    elif records.is_output(item):
        yield from _answers(text_at(item, "output"))
    elif unknown := _unknown(record):
        yield unknown


def _unknown(record: Json) -> Said | None:
    if item := records.item_in(record):
        body, is_known = item, text_at(item, "type") in _ITEMS or bool(records.call_in(item))
        is_known |= bool(records.header_in(record)) or record.get("record_type") == "state"
    elif event := records.event_in(record):
        body, is_known = event, text_at(event, "type") in _EVENTS
    else:
        body, is_known = record, not record or text_at(record, "type") in _RECORDS
    return None if is_known else said.unknown(text_at(body, "type"), body)


def _answers(output: str) -> Iterator[Said]:
    """The question tool gives {"answers": {id: {"answers": [choice, "user_note: …"]}}}."""
    if output.startswith('{"answers"'):
        questions = object_at(parse(output.encode()), "answers").values()
        given = strings([value_at(question, "answers") for question in questions])
        if text := "\n\n".join(answer.removeprefix("user_note: ") for answer in given).strip():
            yield Said(Kind.USER, text)


def _late_answers(tag: str, body: str) -> str:
    """The answers to questions that the model did not wait for."""
    if tag != "send_user_message_question_reply":
        return ""
    replies = value_at(parse(f'{{"":{body}}}'.encode()), "")
    listed = replies if isinstance(replies, list) else [replies]
    return "\n\n".join(text_at(reply, "answer") for reply in listed).strip()


def _from_client(tag: str, body: str) -> Said:
    """What the client put to the model between tags, in the user's name."""
    if tag == "user_shell_command" and (shell := _SHELL.match(body)):
        return Said(Kind.COMMAND, shell["output"].rstrip(), "Shell", shell["command"])
    if tag == "subagent_notification" and (status := value_at(parse(body.encode()), "status")):
        return Said(Kind.NOTICE, "\n\n".join(strings(status)) or pretty(status), "Subagent")
    title = REVIEW if tag == "user_action" else tag.replace("_", " ").capitalize()
    return Said(Kind.NOTICE, body, title)
