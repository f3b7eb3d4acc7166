"""Tells what the user and the model said from what Gemini CLI wrote in their names."""

import re
from collections.abc import Iterator

from reprieve.clients import said
from reprieve.clients.gemini import records
from reprieve.clients.said import Said
from reprieve.conversation.lines import parse
from reprieve.conversation.model import Kind
from reprieve.conversation.records import Json, blocks, object_at, strings, text_at

ACKNOWLEDGEMENT = "Got it. Thanks for the additional context!"
"""The client's own reply to the summary of a compaction."""

_CONTEXT = ("<session_context>", "<hook_context>")
_INJECTED = (
    *_CONTEXT,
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
_KNOWN_RECORDS = {"$set", "$patch", "$rewindTo"}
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


def is_question(call: Json) -> bool:
    """Whether a call is shown as speech alone. One that failed or was dismissed is a tool too."""
    return call.get("name") == "ask_user" and bool(_answers(call))


def unknown_record(record: Json) -> Said | None:
    """None for a message, a header or a change to them."""
    if record.keys() & _KNOWN_RECORDS or text_at(record, "id") or "projectHash" in record:
        return None
    name = text_at(record, "type") or next(iter(record), "")
    return said.unknown(name, record) if name else None


def said_in(message: Json) -> Iterator[Said]:
    """All of a message but its tool calls. No two of the texts have the same title."""
    kind, parts = text_at(message, "type"), records.parts_in(message.get("content"))
    text = "".join(records.texts_in(parts))
    if kind == "user":
        yield from _from_user(message)
    elif kind == "gemini":
        if thoughts := "\n\n".join(map(_thought, blocks(message.get("thoughts")))).strip():
            yield Said(Kind.THINKING, thoughts, "Thinking")
        if text == _INTERRUPTED:
            yield Said(Kind.NOTICE, "", "Interrupted")
        elif (text.strip() or records.images_in(message)) and not is_acknowledgement(message):
            yield Said(Kind.ASSISTANT, text)
    elif kind not in ("info", "warning", "error"):
        yield said.unknown(kind, message)
        return
    elif text.strip():
        yield Said(Kind.NOTICE, text, "Gemini CLI")
    if unknown := [part for part in parts if part and not part.keys() & _KNOWN_PARTS]:
        yield said.unknown("content", {"content": unknown})


def _thought(thought: Json) -> str:
    subject, description = text_at(thought, "subject"), text_at(thought, "description")
    return f"**{subject}** {description}" if subject else description


def _from_user(message: Json) -> Iterator[Said]:
    sent = [text for text in records.texts_in(message.get("content")) if text.strip()]
    whole = "".join(sent).strip()
    if hints := [found["words"] for text in sent if (found := _STEERING.match(text))]:
        others = [] if records.is_tool_output(message) else _typed(sent)
        yield Said(Kind.USER, "\n\n".join([*hints, *others]))
    elif records.is_tool_output(message):
        return
    elif shell := _SHELL.fullmatch(whole):
        command, output = (_SHELL_ESCAPE.sub(r"\1", shell[name]) for name in ("command", "output"))
        yield Said(Kind.COMMAND, output, "Shell", command)
    elif whole.startswith(_NOTICES) or (
        whole == "Please continue." and "displayContent" in message
    ):
        yield Said(Kind.NOTICE, whole, "Gemini CLI")
    else:
        typed = "\n\n".join(_typed(records.texts_in(message.get("displayContent")) or sent))
        if typed.startswith("<state_snapshot>"):
            yield Said(Kind.COMPACTION, typed, "Compacted")
        elif typed or records.images_in(message):
            yield Said(Kind.USER, typed)
        _, _, files = whole.partition(_REFERENCES)
        if files.strip():
            yield Said(Kind.NOTICE, files.strip(), "Referenced files")


def _typed(texts: list[str]) -> Iterator[str]:
    """The parts of a prompt up to the files that it refers to. The older format has one part."""
    for text in texts:
        typed, references, _ = text.partition(f"\n{_REFERENCES}")
        typed, _, _ = typed.partition("<hook_context>")
        if (
            typed.strip()
            and not typed.lstrip().startswith(_INJECTED)
            and not _STEERING.match(typed)
        ):
            yield typed
        if references:
            return


def said_in_call(call: Json) -> Iterator[Said]:
    """The speech within a tool call: a question and its answer, or why a plan was refused."""
    if is_question(call):
        yield from said.questions(object_at(call, "args"))
        yield Said(Kind.USER, _answers(call))
    elif call.get("name") == "exit_plan_mode" and (
        feedback := _FEEDBACK.search(records.output_of(call))
    ):
        yield Said(Kind.USER, feedback["words"])


def tool_output(call: Json) -> str:
    """The output of a call, less the user's words in it."""
    output = records.output_of(call)
    return _FEEDBACK.sub("", output) if call.get("name") == "exit_plan_mode" else output


def _answers(call: Json) -> str:
    answers = object_at(parse(records.output_of(call).encode()), "answers")
    return "\n\n".join(strings(answers)).strip()
