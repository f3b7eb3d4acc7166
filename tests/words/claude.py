"""Who said what in Claude Code's transcripts."""

import html
import re
from dataclasses import replace

from tests.words.said import Role, Said, Session, not_live, questions, records_in

_ADDED = re.compile(r"<(system-reminder|ide_\w+)>.*?</\1>", re.DOTALL)
_NOTICE = re.compile(
    r"\[Request interrupted by user[^\]]*\]\s*\Z"
    r"|<(task-notification|local-command-std\w+|bash-std\w+)>.*</\1>",
    re.DOTALL,
)
_TEAMMATE = re.compile(r"<teammate-message[^>]*>(.*?)</teammate-message>", re.DOTALL)
_PASTE_TAG = re.compile(r"</?pasted_content[^>]*>")
_REFUSAL = re.compile(
    r"(?:The user doesn't want|Permission for this).*?the user said:\n"
    r"(.*?)(?:\n\nNote: The user's next message.*)?",
    re.DOTALL,
)
_CAVEAT = "Caveat: The messages"
_OWN_ERRANDS = ("agent-acompact-", "agent-aprompt_suggestion-")


def sessions(home):
    found = {}
    for path in sorted(home.glob(".claude/projects/*/**/*.jsonl")):
        records = records_in(path.read_bytes())
        is_subagent = path.name.startswith("agent-")
        _project, name, *deeper = path.relative_to(home / ".claude/projects").parts
        id = name.removesuffix(".jsonl")
        if is_subagent and not deeper:
            id = next((record["sessionId"] for record in records if "sessionId" in record), id)
        session = found.setdefault(id, Session("claude", id))
        session.files.append(path)
        if not (is_subagent and _is_the_clients_errand(path, records)):
            session.records += records
            session.said += said_in(records)
    return list(found.values())


def _is_the_clients_errand(path, records):
    """The client runs subagents of its own, to warm a cache, to compact and to suggest a prompt."""
    asked = [record["message"]["content"] for record in records if record.get("type") == "user"]
    return path.name.startswith(_OWN_ERRANDS) or asked[:1] == ["Warmup"]


def said_in(records):
    records = _each_once(records)
    rewound, said = _rewound(records), []
    waiting = []  # Places in `said` of the queued prompts that no record has repeated yet.
    removed, answered = [], set()  # Those that left the queue, and that a reply has followed.
    for record in records:
        new = [one for one in _said_by(record) if one.text.strip()]
        if record.get("uuid") in rewound or record.get("isSidechain"):
            new = not_live(new)
        if record.get("operation") == "enqueue":
            waiting += range(len(said), len(said) + len(new))
        elif record.get("operation") == "popAll":
            for at in [at for at in waiting if said[at].text in str(record.get("content"))]:
                said[at] = replace(said[at], is_live=False)
                waiting.remove(at)
            continue
        elif record.get("operation") == "remove":
            removed += [at for at in waiting if at not in removed][:1]
        elif record.get("type") == "assistant":
            answered.update(removed)
        else:
            for one in new:
                # After the reply, only the client's own note repeats it. The user may type it anew.
                is_note = "attachment" in record
                open_to = [at for at in waiting if is_note or at not in answered]
                if (at := _repeated(one, said, open_to)) is not None:
                    said[at] = None
                    waiting.remove(at)
        said += new
    return _with_unanswered_commands_left_out([one for one in said if one])


def _repeated(one, said, waiting):
    return next((at for at in waiting if said[at].text.split() == one.text.split()), None)


def _each_once(records):
    """A client may write a record again, with the same id."""
    unique = {}
    for number, record in enumerate(records):
        unique.setdefault(record.get("uuid") or number, record)
    return list(unique.values())


def _rewound(records):
    """The ids of each prompt that a later one with the same parent replaced, and what followed."""
    # Early releases put one caveat before every command and write it once, so it has many children.
    caveats = {
        record.get("uuid")
        for record in records
        if any(one.role is Role.CLIENT and one.text.startswith(_CAVEAT) for one in _said_by(record))
    }
    prompts = [
        record
        for record in records
        if record.get("type") == "user" and record.get("parentUuid") not in (None, *caveats)
        if any(one.how in ("prompt", "command") for one in _said_by(record))
    ]
    last = {record["parentUuid"]: record["uuid"] for record in prompts}
    rewound = {record["uuid"] for record in prompts} - set(last.values())
    for record in records:
        if (record.get("parentUuid") or record.get("logicalParentUuid")) in rewound:
            rewound.add(record["uuid"])
    return rewound


def _with_unanswered_commands_left_out(said):
    """A command such as /model is between the user and the client, so a copy may do without."""
    is_answered, result = False, []
    for one in reversed(said):
        if one.how == "command" and not is_answered:
            one = replace(one, is_live=False)
        if one.role is not Role.CLIENT and one.how != "arguments":
            is_answered = one.role is Role.ASSISTANT
        result.append(one)
    return result[::-1]


def _said_by(record):
    match record:
        case {"type": "assistant", "message": {"content": content} as message}:
            if message.get("model") != "<synthetic>":
                yield from _replied(content)
        case {"isCompactSummary": True, "message": {"content": content}}:
            yield from (Said(Role.CLIENT, text, "notice") for text in _texts(content))
        case {"type": "user", "message": {"content": content}}:
            origin = record.get("origin", {}).get("kind", "human")
            is_added = record.get("isMeta") or origin != "human"
            for text in _texts(content):
                yield from _typed(text, "prompt", is_added, record.get("isSidechain"))
            yield from _said_to_a_tool(content, record.get("toolUseResult"))
        case {"type": "queue-operation", "operation": "enqueue", "content": content}:
            for text in _texts(content):
                yield from _typed(text, "queued")
        case {"attachment": {"type": "queued_command", "prompt": content} as queued}:
            for text in _texts(content):
                yield from _typed(text, "queued", queued.get("commandMode", "prompt") != "prompt")
        case {"subtype": "local_command", "content": text}:
            yield from _typed(text, "prompt", is_added="<command-name>" not in text)


def _replied(content):
    for block in _blocks(content):
        if block["type"] == "text":
            yield Said(Role.ASSISTANT, block["text"], "reply")
        elif block.get("name") == "AskUserQuestion":
            yield from questions(block["input"].get("questions"))
        elif block.get("name") in ("ExitPlanMode", "exit_plan_mode"):
            yield Said(Role.ASSISTANT, block["input"].get("plan", ""), "plan", is_optional=True)


def _typed(text, how, is_added=False, is_to_subagent=False):
    if messages := _TEAMMATE.findall(text):
        yield from (Said(Role.AGENT, message, "teammate") for message in messages)
        yield Said(Role.CLIENT, _TEAMMATE.sub("", text), "added")
    elif _NOTICE.match(text):
        yield Said(Role.CLIENT, text, "notice")
    elif is_added or text.startswith(_CAVEAT):
        yield Said(Role.CLIENT, text, "added")
    elif text.startswith(("<command-name>", "<command-message>")):
        yield Said(Role.COMMAND, _inside("command-name", text), "command")
        yield Said(Role.COMMAND, _inside("command-args", text), "arguments")
    elif text.startswith("<bash-input>"):
        yield Said(Role.COMMAND, html.unescape(_inside("bash-input", text)), "command")
    elif text.startswith("<user-memory-input>"):
        yield Said(Role.COMMAND, _inside("user-memory-input", text), "arguments")
    elif is_to_subagent:
        yield Said(Role.AGENT, _ADDED.sub("", text), "instructions")
    elif how == "queued" and (command := re.fullmatch(r"(/[\w:-]+)($|\s.*)", text, re.DOTALL)):
        yield Said(Role.COMMAND, command[1], "command")
        yield Said(Role.COMMAND, command[2], "arguments")
    else:
        yield from (Said(Role.CLIENT, found[0], "added") for found in _ADDED.finditer(text))
        yield Said(Role.USER, _PASTE_TAG.sub("", _ADDED.sub("", text)), how)


def _said_to_a_tool(content, result):
    for block in _blocks(content):
        for text in _texts(block.get("content")) if block.get("is_error") else ():
            if refusal := _REFUSAL.fullmatch(text):
                yield Said(Role.USER, refusal[1], "refusal")
    if isinstance(result, dict) and "questions" in result:
        for answer in result.get("answers", {}).values():
            yield Said(Role.USER, answer, "answer")
        for annotation in result.get("annotations", {}).values():
            yield Said(Role.USER, annotation.get("notes", ""), "answer")


def _inside(tag, text):
    found = re.search(f"<{tag}>(.*?)</{tag}>", text, re.DOTALL)
    return found[1] if found else ""


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def _texts(content):
    return [block["text"] for block in _blocks(content) if block.get("type") == "text"]
