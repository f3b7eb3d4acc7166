"""Tells what the user and the model said from what Codex wrote in their names."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reprieve.clients.codex import records
from reprieve.conversation import messages
from reprieve.conversation.lines import parse, parse_value
from reprieve.conversation.messages import Attachment, Message
from reprieve.conversation.model import Kind
from reprieve.conversation.plain import pretty
from reprieve.conversation.records import Json, blocks, object_at, strings, text_at, value_at

REVIEW = "Review"
"""The title of the notice that holds a reviewer's findings."""

_SUMMARY = "Another language model started to solve this"
_INJECTED = re.compile(
    r"\s*(<(environment_context|user_instructions|turn_aborted|codex_internal_context|skill"
    r"|recommended_plugins)\b.*</\2>\s*\Z|</?image\b[^\n]*>\Z)",
    re.DOTALL,
)
_INSTRUCTIONS = re.compile(r"\s*# AGENTS\.md instructions(?: for |\n)")  # Never in an event.
_WARNINGS = ("Warning: apply_patch was", "Warning: The maximum number of", "Warning: Your account")
_WRAPPED = re.compile(r"\s*<(?P<tag>\w+_\w+)\b[^>]*>(?P<body>.*)</(?P=tag)>\s*", re.DOTALL)
_SHELL = re.compile(
    r"<command>\n(?P<command>.*?)\n</command>\n<result>\n(?P<output>.*)</result>", re.DOTALL
)
# Under any other heading, such as that of comments on a reply, there may be the user's words.
_EDITOR = ("# Context from my IDE setup", "# Files mentioned by the user", "# In app browser")
_REQUEST = re.compile(r"(?m)^(?:## My request(?: for Codex)?:\s*|(?=# Response annotations:))")
_CITATION = re.compile(r"(?s)<oai-mem-citation>(?:(?!<oai-mem-citation>).)*?</oai-mem-citation>")
_PLAN_TAG = re.compile(r"^</?proposed_plan>\n?", re.MULTILINE)
_PLAN = re.compile(r"^<proposed_plan>.*?(?:^</proposed_plan>|\Z)", re.DOTALL | re.MULTILINE)
_QUESTION_TOOLS = ("request_user_input", "request_user_input_async")
_MESSAGE_TOOLS = ("send_user_message_async", "send_message_to_user_async")


class Twin(NamedTuple):
    """A prompt or a reply, which the client writes twice: as an item and as an event."""

    text: str
    is_reply: bool
    is_item: bool

    @property
    def is_better(self) -> bool:
        """Of a prompt, the event has just what was typed. Of a reply, the item has all."""
        return self.is_item == self.is_reply

    def repeats(self, earlier: "Twin") -> bool:
        if self.is_reply != earlier.is_reply:
            return False
        if self.is_item == earlier.is_item:  # Only the prompt of a review is announced twice.
            return self == earlier and not (self.is_item or self.is_reply)
        if self.text == earlier.text:
            return True
        item, event = (self, earlier) if self.is_item else (earlier, self)
        if self.is_reply:
            return letters(_PLAN.sub("", item.text)) == letters(_PLAN.sub("", event.text))
        return letters(event.text) in letters(item.text)

    def messages(self, images: Sequence[Attachment] = ()) -> Iterator[Message]:
        text, wrapped = self.text, _WRAPPED.fullmatch(self.text)
        if self.is_reply:
            yield Message(Kind.ASSISTANT, _PLAN_TAG.sub("", text), attachments=images)
        elif text.startswith(_SUMMARY):
            yield compaction(text)
        elif wrapped and (answers := _late_answers(wrapped["tag"], wrapped["body"])):
            yield Message(Kind.USER, answers)
        elif wrapped and self.is_item:
            yield from _from_client(wrapped["tag"], wrapped["body"].strip(), text)
        elif self.is_item and text.startswith(_WARNINGS):
            yield Message(Kind.NOTICE, text, "Codex CLI")
        elif text.lstrip().startswith(_EDITOR) and (request := _REQUEST.search(text)):
            yield Message(Kind.USER, text[request.end() :].rstrip(), attachments=images)
            yield Message(Kind.NOTICE, text[: request.start()].strip(), "Editor context")
        else:
            yield Message(Kind.USER, text, attachments=images)


def letters(text: str) -> str:
    """A text without its blanks, in which an item and its event can differ."""
    return "".join(text.split())


def twin_in(record: Json) -> Twin | None:
    item, event = records.item_in(record), records.event_in(record)
    content = item.get("content") or event.get("content") or event.get("message")
    if item.get("role") == "user" or event.get("type") in ("user_message", "UserMessage"):
        texts = (text_at(block, "text") for block in blocks(content))
        own = (t for t in texts if not (_INJECTED.match(t) or (item and _INSTRUCTIONS.match(t))))
        text = "\n\n".join(filter(None, own))
        is_said = text.strip() or records.images_in(item.get("content"))
        return Twin(text, False, bool(item)) if is_said else None
    if item.get("role") == "assistant" or event.get("type") in ("agent_message", "AgentMessage"):
        text = _CITATION.sub("", records.text_of(content))
    elif item.get("name") in _MESSAGE_TOOLS and (call := records.call_in(item)):
        text = text_at(call.arguments, "message")
    else:
        return None
    return Twin(text, True, bool(item)) if text.strip() else None


def goal_in(record: Json) -> str:
    """The objective that the user gave with /goal."""
    return text_at(records.event_in(record), "goal", "objective").strip()


def compaction(summary: str) -> Message:
    """Only its opening words tell a summary from a prompt, so a copy must have them."""
    is_plain = summary.strip() and not summary.startswith(_SUMMARY)
    copied = f"{_SUMMARY} problem, and left this summary:\n{summary}" if is_plain else ""
    return Message(Kind.COMPACTION, summary, "Compacted", copied=copied)


def speech_in(record: Json) -> Iterator[Message]:
    """What a person or a model said in a record."""
    item = records.item_in(record)
    if twin := twin_in(record):
        yield from twin.messages(records.images_in(item.get("content")))
    elif goal := goal_in(record):
        yield Message(Kind.USER, goal)
    elif item.get("type") == "reasoning":
        thoughts = blocks(item.get("summary")) + blocks(item.get("content"))
        yield Message(Kind.THINKING, records.text_of(thoughts))
    elif item.get("type") == "agent_message":
        text = records.text_of(item.get("content"))
        yield from _from_client("another_agent", text, f"<another_agent>{text}</another_agent>")
    elif item.get("name") in _QUESTION_TOOLS and (call := records.call_in(item)):
        if (asked := messages.questions(call.arguments)).text.strip():
            yield asked
    elif records.is_output(item) and (answers := _answers(text_at(item, "output"))):
        yield Message(Kind.USER, answers)


def _answers(output: str) -> str:
    """The question tool gives {"answers": {id: {"answers": [choice, "user_note: …"]}}}."""
    if not output.startswith('{"answers"'):
        return ""
    questions = object_at(parse(output.encode()), "answers").values()
    given = strings([value_at(question, "answers") for question in questions])
    return "\n\n".join(answer.removeprefix("user_note: ") for answer in given).strip()


def _late_answers(tag: str, body: str) -> str:
    """The answers to questions that the model did not wait for."""
    if tag != "send_user_message_question_reply":
        return ""
    listed = replies if isinstance(replies := parse_value(body), list) else [replies]
    return "\n\n".join(text_at(reply, "answer") for reply in listed).strip()


def _from_client(tag: str, body: str, whole: str) -> Iterator[Message]:
    """What the client put to the model between tags, in the user's name."""
    if tag == "user_shell_command" and (shell := _SHELL.match(body)):
        yield messages.shell_command(shell["command"], copied=whole)
        yield messages.command_output(shell["output"].rstrip())
    elif tag == "subagent_notification" and (status := value_at(parse_value(body), "status")):
        text = "\n\n".join(strings(status)) or pretty(status)
        yield Message(Kind.NOTICE, text, "Subagent", copied=whole)
    else:
        label = REVIEW if tag == "user_action" else tag.replace("_", " ").capitalize()
        yield Message(Kind.NOTICE, body, label, copied=whole)
