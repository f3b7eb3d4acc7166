"""Claude Code's tool calls and results, and the words that people say inside them."""

import re
from collections.abc import Iterator

from reprieve.conversation.messages import (
    Attachment,
    Item,
    Message,
    ToolCall,
    ToolOutput,
    questions,
)
from reprieve.conversation.model import Kind
from reprieve.conversation.plain import pretty, without_colours
from reprieve.conversation.records import Json, blocks, object_at, strings, text_at, value_at

ATTACHMENTS = ("image", "document")

_PERSISTED = re.compile(r"<persisted-output>\n[^\n]{0,200}saved to: ([^\n]+)\n+(?:Preview.*\n)?")
_REMINDER = "\n<system-reminder>"
# The first group is the client's own text, and the second holds the user's words.
_REFUSED = re.compile(
    r"(?s)((?:The user doesn't want to proceed with|Permission for) this tool use[^\n]*?)"
    r" (?:To tell you how to proceed, t|T)he user said:\n(.*?)"
    r"(?:\n\nNote: The user's next message may contain a correction.*)?"
)
_EDITED_PLAN = re.compile(
    r"(?s)(User has approved .*?)\n+"
    r"(?:## Approved Plan \(edited by user\)|The plan as the user edited it):\n(.*)"
)
_ANSWERED = re.compile(
    r"(?s)(User has answered your questions|Your questions have been answered|The user answered)"
    r': (".*"=.*?)(?:\. (?:You can now continue with|Read the answers carefully).*)?'
)
# The client's words in place of a reason, when the user leaves its questions half answered.
_LEFT_THE_QUESTIONS = (
    "The user wants to clarify these",
    "The user has indicated they have provided",
)
_PARTIAL_ANSWER = re.compile(r'(?ms)^  (?:Answer|User notes): (.*?)(?=\n- "|\n  User notes: |\Z)')


def attachment(block: Json) -> Attachment:
    media_type = text_at(block, "source", "media_type") or f"{block['type']}/"
    return Attachment(media_type, text_at(block, "source", "data"), text_at(block, "title"), block)


def from_call(block: Json, folder: str) -> Iterator[Item]:
    """A question or a plan is addressed to the user, so it is taken out of the call."""
    name, given = text_at(block, "name"), block.get("input")
    arguments = given if isinstance(given, dict) else {} if given is None else {"input": given}
    if name == "AskUserQuestion" and blocks(arguments.get("questions")):
        yield questions(arguments)
        arguments = {key: value for key, value in arguments.items() if key != "questions"}
    elif name == "ExitPlanMode" and (plan := text_at(arguments, "plan")):
        yield Message(Kind.ASSISTANT, plan)
        arguments = {key: value for key, value in arguments.items() if key != "plan"}
    yield ToolCall(text_at(block, "id"), name, arguments, "", folder)


def from_result(block: Json, record: Json) -> Iterator[Item]:
    content, details = block.get("content"), record.get("toolUseResult")
    inner = blocks([content] if isinstance(content, dict) else content)
    text = "\n".join(_text_of(item) for item in inner if item.get("type") not in ATTACHMENTS)
    if _REMINDER in text and text.rstrip().endswith("</system-reminder>"):
        text = text.rpartition(_REMINDER)[0]
    text, said = _without_the_users_words(without_colours(text).rstrip(), details)
    if persisted := _PERSISTED.match(text):
        text = text[persisted.end() :].removesuffix("</persisted-output>")
    agent = text_at(details, "agentId")
    yield ToolOutput(
        text_at(block, "tool_use_id"),
        text.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>"),
        [attachment(item) for item in inner if item.get("type") in ATTACHMENTS],
        bool(block.get("is_error")),
        persisted[1] if persisted else "",
        "\n".join(_patch(value_at(details, "structuredPatch"))),
        agent and f"agent-{agent}.jsonl",
    )
    if said:
        yield Message(Kind.USER, said)


def _text_of(item: Json) -> str:
    if item.get("type") == "text":
        return text_at(item, "text")
    return text_at(item, "tool_name") or pretty(item)


def _without_the_users_words(text: str, details: object) -> tuple[str, str]:
    """What is left of a result, and the reason, answers or plan that the user gave in it."""
    if found := _REFUSED.fullmatch(text) or _EDITED_PLAN.fullmatch(text):
        if found[2].startswith(_LEFT_THE_QUESTIONS):
            return found[1], "\n\n".join(_PARTIAL_ANSWER.findall(found[2]))
        return found[1], found[2]
    answers = object_at(details, "answers") if value_at(details, "questions") else {}
    if (found := _ANSWERED.fullmatch(text)) or answers:
        notes = (text_at(details, "annotations", question, "notes") for question in answers)
        said = filter(None, [*strings(answers), *notes, text_at(details, "response")])
        return "The user answered.", "\n\n".join(said) or (found[2] if found else "")
    return text, ""


def _patch(hunks: object) -> Iterator[str]:
    for hunk in blocks(hunks):
        start, lines = hunk.get("newStart"), hunk.get("lines")
        if isinstance(start, int) and isinstance(lines, list):
            yield f"@@ line {start}"
            yield from (line for line in lines if isinstance(line, str))
