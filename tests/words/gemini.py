"""Who said what in Gemini CLI's transcripts."""

import re

from tests.words.said import Role, Said, Session, not_live, parsed, questions, records_in

_ADDED = (
    "<session_context>",
    "<hook_context>",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor",
    "System: Please continue.",
    "User has manually exited Plan Mode",
)
_AFTER_A_SUMMARY = "Got it. Thanks for the additional context!"
_IN_PLACE_OF_A_REPLY = (_AFTER_A_SUMMARY, "[The previous response was interrupted")
_REFERENCED_FILES = "--- Content from referenced files ---"
_SHELL = re.compile(r"I ran the following shell command:\n```sh\n(.*?)\n```", re.DOTALL)
_STEERING = re.compile(r"User steering update:\n<user_input>(.*?)</user_input>(.*)", re.DOTALL)
_FEEDBACK = re.compile(r"Plan rejected\. User feedback: (.*?)\n\nThe plan is stored", re.DOTALL)


def sessions(home):
    found = {}
    for path in sorted(home.glob(".gemini/tmp/*/chats/**/*.json*")):
        records = records_in(path.read_bytes())
        if not records:
            continue
        is_subagent = path.parent.name != "chats"
        id = path.parent.name if is_subagent else records[0]["sessionId"]
        session = found.setdefault(id, Session("gemini", id))
        session.files.append(path)
        session.records += records
        session.said += not_live(said_in(records)) if is_subagent else said_in(records)
    return list(found.values())


def said_in(records):
    is_subagent = records[0].get("kind") == "subagent"
    messages, rewound = _replayed(records)
    said, last_typed = [], None
    for message, following in zip(messages, [*messages[1:], {}], strict=False):
        text, typed = _text(message.get("content")), _text(message.get("displayContent"))
        if message.get("type") == "gemini":
            new = list(_replied(message))
        elif message.get("type") != "user":
            continue
        elif _text(following.get("content")) == _AFTER_A_SUMMARY:
            new = [Said(Role.CLIENT, text, "notice")]
        elif typed and typed == last_typed and not text.startswith(typed):
            new = [Said(Role.CLIENT, text, "added")]  # The client carries on that prompt's turn.
        elif is_subagent:
            new = [Said(Role.AGENT, text, "instructions")]
        else:
            new = list(_typed(text, typed))
            last_typed = next((one.text for one in new if one.how == "prompt"), last_typed)
        said += not_live(new) if message["id"] in rewound else new
    return [one for one in said if one.text.strip()]


def _replayed(records):
    """Each message in its last state, and the ids of those that were rewound."""
    messages, rewound = {}, set()
    for record in records:
        listed = record.get("messages") or record.get("$set", {}).get("messages") or []
        for message in [record] if "id" in record else listed:
            messages[message["id"]] = message
        if (target := record.get("$rewindTo")) in messages:
            rewound.update(list(messages)[list(messages).index(target) :])
        if removed := record.get("$patch", {}).get("removeIds"):
            _drop_those_written_again(messages, removed)
    return list(messages.values()), rewound


def _drop_those_written_again(messages, removed):
    def gist(id):
        return messages[id].get("type"), _text(messages[id].get("content"))

    ids = list(messages)
    last = max((ids.index(id) for id in removed if id in messages), default=0)
    again = [gist(id) for id in ids[last + 1 :]]
    for id in removed:
        if id in messages and gist(id) in again:
            again.remove(gist(id))
            del messages[id]


def _typed(text, typed):
    if text.startswith(_ADDED):
        yield Said(Role.CLIENT, text, "added")
    elif shell := _SHELL.match(text):
        yield Said(Role.COMMAND, shell[1], "command", is_live=False)
    elif steering := _STEERING.match(text):
        yield Said(Role.USER, steering[1], "queued")
        yield Said(Role.CLIENT, steering[2], "added")
    else:
        typed = typed or text.partition(_REFERENCED_FILES)[0]
        yield Said(Role.USER, typed, "prompt")
        yield Said(Role.CLIENT, text.removeprefix(typed), "added")


def _replied(message):
    if (text := _text(message.get("content"))).startswith(_IN_PLACE_OF_A_REPLY):
        yield Said(Role.CLIENT, text, "added")
    else:
        yield Said(Role.ASSISTANT, text, "reply")
    for call in message.get("toolCalls") or ():
        responses = [part.get("functionResponse", {}) for part in call.get("result") or ()]
        output = "".join(str(found.get("response", {}).get("output", "")) for found in responses)
        if call["name"] == "ask_user":
            yield from questions(call["args"].get("questions"))
            for answer in (parsed(output) or {}).get("answers", {}).values():
                yield Said(Role.USER, answer, "answer")
        elif call["name"] == "exit_plan_mode" and (feedback := _FEEDBACK.match(output)):
            yield Said(Role.USER, feedback[1], "refusal")


def _text(content):
    if isinstance(content, str):
        return content
    return "".join(part.get("text", "") for part in content or () if not part.get("thought"))
