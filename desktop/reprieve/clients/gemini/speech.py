"""Tells what the user and the model said from what Gemini CLI wrote in their names."""

import re
from collections.abc import Iterator

from reprieve.clients.gemini import records
from reprieve.conversation import messages
from reprieve.conversation.lines import parse
from reprieve.conversation.messages import Item, Message, ToolCall, ToolOutput, unknown
from reprieve.conversation.model import Kind
from reprieve.conversation.records import Json, blocks, object_at, strings, text_at

ACKNOWLEDGEMENT = "Got it. Thanks for the additional context!"
"""The client's own reply to the summary of a compaction."""
TYPED = "The user typed: "
"""In a copy, it goes before a prompt that the client would take for its own, and not send."""

_CLIENT = "Gemini CLI"
_GO_ON = "Please continue."
_CONTEXT = ("<session_context>", "<hook_context>")
_ADDED_CONTEXT = re.compile(
    r"(?s)\A(?:\s*<(session_context|hook_context)>.*?</\1>\s*)+"
    r"|\A<session_context>(?! ).*|<hook_context>(?:(?!<hook_context>).)*</hook_context>\s*\Z"
)
_INJECTED = (
    "Here is the user's editor context as a JSON object.",
    "Here is a summary of changes in the user's editor context",
    "- **Workspace Directories:**\n",
    "This is the Gemini CLI. We are setting up the context",
    "[Continuing from previous AI thoughts...]",
)
_NOTICES = (
    "[System: You ",
    "System: Please continue.",
    "System: Potential loop detected.",
    "User has manually exited Plan Mode.",
    "Background execution update:\n",
)
_INTERRUPTED = "[The previous response was interrupted before it completed.]"
_REFERENCES = "--- Content from referenced files ---"
_STEERING = re.compile(
    r"User (?:steering update|hints):\n<user_input>\n(?P<words>.*)\n</user_input>", re.DOTALL
)
_SHELL = re.compile(
    r"I ran the following shell command:\n```sh\n(?P<command>.*?)\n```\n\n"
    r"This produced the following result:\n```\n(?P<output>.*)\n```",
    re.DOTALL,
)
_SHELL_ESCAPE = re.compile(r"\\([\\`])")
_FEEDBACK = re.compile(
    r"(?<=\APlan rejected\.) User feedback: (?P<words>.*)(?=\n\nThe plan is stored at)", re.DOTALL
)
_CUT = re.compile(r"Output too large\. [^\n]{0,100}For full output see: (?P<file>[^\n]+)\n")
_KNOWN_PARTS = {"text", "inlineData", "functionCall", "functionResponse", "thoughtSignature"}


def is_dropped(prompt: str) -> bool:
    """Whether the client leaves a prompt that begins so out of a resumed conversation."""
    return prompt.lstrip().startswith(("/", "?", *_CONTEXT))


def is_acknowledgement(message: Json) -> bool:
    return "tokens" not in message and records.texts_in(message.get("content")) == [ACKNOWLEDGEMENT]


def is_follow_up(message: Json, prompt: Json) -> bool:
    """When a hook makes the model go on, the hook's words are displayed as the last prompt's."""
    typed = "".join(records.texts_in(message.get("displayContent")))
    return (
        typed == "".join(records.texts_in(prompt.get("displayContent") or prompt.get("content")))
        and not is_dropped(typed)
        and not any(
            _REFERENCES in text or typed in text for text in strings(message.get("content"))
        )
    )


def items_in(message: Json) -> Iterator[Item]:
    """All that a message says, with its tool calls."""
    kind, parts = text_at(message, "type"), records.parts_in(message.get("content"))
    text = "".join(records.texts_in(parts))
    if kind == "user":
        yield from _from_user(message)
    elif kind == "gemini":
        yield Message(Kind.THINKING, "\n\n".join(map(_thought, blocks(message.get("thoughts")))))
        if text == _INTERRUPTED:
            yield Message(Kind.NOTICE, "", "Interrupted")
        elif not is_acknowledgement(message):
            yield Message(Kind.ASSISTANT, text, attachments=records.attachments_in(message))
    elif kind not in ("info", "warning", "error"):
        yield unknown(kind, message, {"id", "timestamp"})
        return
    elif text.strip():
        yield Message(Kind.NOTICE, text, _CLIENT, failed=kind == "error")
    yield from (unknown("", part) for part in parts if part and not part.keys() & _KNOWN_PARTS)
    for call in blocks(message.get("toolCalls")):
        yield from _from_call(call)


def _thought(thought: Json) -> str:
    subject, description = text_at(thought, "subject"), text_at(thought, "description")
    return f"**{subject}** {description}" if subject else description


def _from_user(message: Json) -> Iterator[Message]:
    sent = [text for text in records.texts_in(message.get("content")) if text.strip()]
    whole = "".join(sent).strip()
    if sent[:1] == [TYPED]:
        yield Message(Kind.USER, "".join(sent[1:]), attachments=records.attachments_in(message))
    elif hints := [found["words"] for text in sent if (found := _STEERING.match(text))]:
        yield Message(Kind.USER, "\n\n".join([*hints, *_typed(sent)]))
    elif whole.startswith(_NOTICES) or (whole == _GO_ON and "displayContent" in message):
        yield Message(Kind.NOTICE, whole, _CLIENT)
    elif records.is_tool_output(message):  # The call has the output, and its attachments.
        yield Message(Kind.USER, "\n\n".join(_typed(sent)))
    elif shell := _SHELL.fullmatch(whole):
        command, output = (_SHELL_ESCAPE.sub(r"\1", shell[name]) for name in ("command", "output"))
        yield messages.shell_command(command, copied=whole)
        yield messages.command_output(output)
    else:
        typed = "\n\n".join(_typed(records.texts_in(message.get("displayContent")) or sent))
        if typed.startswith("<state_snapshot>"):
            yield Message(Kind.COMPACTION, typed, "Compacted")
        else:
            yield Message(Kind.USER, typed, attachments=records.attachments_in(message))
        _, _, files = whole.partition(_REFERENCES)
        if files.strip():
            yield Message(Kind.NOTICE, files, "Referenced files")
        elif message.get("displayContent") and not any(typed in text for text in [*sent, whole]):
            yield Message(Kind.NOTICE, whole, _CLIENT)  # A command's expansion, or a hook's words.


def _typed(texts: list[str]) -> Iterator[str]:
    """The parts of a prompt up to the files that it refers to. The older format has one part."""
    for text in texts:
        typed, references, _ = text.partition(f"\n{_REFERENCES}")
        typed = _ADDED_CONTEXT.sub("", typed)
        if (
            typed.strip()
            and not typed.lstrip().startswith(_INJECTED)
            and not _STEERING.match(typed)
        ):
            yield typed
        if references:
            return


def _from_call(call: Json) -> Iterator[Item]:
    """A question with its answer, and the reason why a plan was refused, are speech."""
    id, name, arguments = text_at(call, "id"), text_at(call, "name"), object_at(call, "args")
    output = records.output_of(call)
    answers = object_at(parse(output.encode()), "answers") if name == "ask_user" else {}
    if answered := "\n\n".join(strings(answers)).strip():
        yield messages.questions(arguments)
        yield Message(Kind.USER, answered)
        return
    feedback = _FEEDBACK.search(output) if name == "exit_plan_mode" else None
    output = _FEEDBACK.sub("", output) if feedback else output
    cut, agent = _CUT.match(output), text_at(call, "agentId")
    yield ToolCall(id, name, arguments, text_at(call, "displayName"))
    yield ToolOutput(
        id,
        output[cut.end() if cut else 0 :].rstrip(),
        failed=call.get("status") in ("error", "cancelled"),
        whole=cut["file"] if cut else "",
        subagent=agent and f"{agent}.jsonl",
    )
    if feedback:
        yield Message(Kind.USER, feedback["words"])
