"""Who said what in Codex CLI's transcripts."""

import re

from tests.words.said import (
    Role,
    Said,
    Session,
    content_of,
    not_live,
    parsed,
    questions,
    records_in,
)

_ADDED = re.compile(
    r"<(environment_context|user_instructions|turn_aborted|user_action|codex_internal_context"
    r"|skill)\b.*</\1>|</?image\b[^>]*>|# AGENTS\.md instructions( for |\n).*",
    re.DOTALL,
)
_NOTIFICATION = "<subagent_notification>"
_REQUEST = "## My request for Codex:"
_NOT_SPOKEN = re.compile(r"</?proposed_plan>|<oai-mem-citation>.*?</oai-mem-citation>", re.DOTALL)
_ID_LENGTH = 36


def sessions(home):
    paths = sorted(home.glob(".codex/*sessions/**/rollout-*.jsonl*"), key=lambda path: path.name)
    by_rollout = {path.name.partition(".")[0][-_ID_LENGTH:]: path for path in paths}
    found, parents = {}, {}
    for path in paths:
        if records := _with_ancestors(content_of(path), by_rollout):
            first = records_in(content_of(path))[0]
            header = first.get("payload", first)
            session = found.setdefault(header["id"], Session("codex", header["id"]))
            session.files.append(path)
            said = said_in(records)
            session.earlier += [one for one in session.said if one not in said]
            session.records, session.said = records, said
            if header.get("history_base") and len(session.files) == 1:
                session.inherited = len(said_in(records[: records.index(first)]))
            parents[session.id] = header.get("parent_thread_id") or header.get("session_id")
    for id, parent in reversed(parents.items()):
        if parent != id and parent in found:
            subagent = found.pop(id)
            found[parent].files += subagent.files
            found[parent].records += subagent.records
            found[parent].said += not_live(subagent.said)
    return list(found.values())


def _with_ancestors(content, by_rollout):
    records = records_in(content)
    if not (base := records and records[0].get("payload", {}).get("history_base")):
        return records
    inherited = content_of(by_rollout[base["thread_id"]])[: base["end_byte_offset"]]
    return _with_ancestors(inherited, by_rollout) + records


def said_in(records):
    """Prompts are taken from events, and replies from what the model itself wrote."""
    header = records[0].get("payload", records[0])
    has_events = "payload" in records[0]
    is_subagent = isinstance(header.get("source"), dict)
    is_instructed = is_subagent and not header.get("forked_from_id")
    said, asked, review = [], set(), None
    for record in records:
        payload = record.get("payload", record)
        match payload.get("item", payload):
            case {"type": "task_started", "turn_id": turn} if is_subagent:
                # Ids grow with time, so a turn with a lower one is inherited from the parent.
                is_instructed = is_instructed or turn > header["id"]
            case {"type": "user_message", "message": text} if text != review:
                said += _typed(text, is_instructed)
            case {"type": "UserMessage", "content": content} if _text(content) != review:
                said += _typed(_text(content), is_instructed)
            case {"type": "entered_review_mode" | "EnteredReviewMode", "target": target}:
                if review := target.get("instructions"):
                    said.append(Said(Role.USER, review, "prompt"))
            case {"type": "thread_goal_updated", "goal": {"objective": objective}}:
                if (goal := Said(Role.USER, objective, "goal")) not in said:
                    said.append(goal)
            case {"type": "message", "role": "assistant", "content": content}:
                said.append(Said(Role.ASSISTANT, _NOT_SPOKEN.sub("", _text(content)), "reply"))
            case {"type": "message", "role": "user", "content": content}:
                for part in content:
                    new = _typed(part.get("text", ""), is_instructed)
                    said += [one for one in new if not (has_events and _is_also_an_event(one))]
            case {"type": "function_call", "name": name} if name.startswith("request_user_input"):
                asked.add(payload["call_id"])
                said += questions(parsed(payload["arguments"]).get("questions"))
            case {"type": "function_call_output", "call_id": call} if call in asked:
                said += _answers(parsed(payload["output"]) or {})
            case {"message": summary} if record["type"] == "compacted":
                # A reply that the summary holds is the model writing that summary.
                if said and said[-1].role is Role.ASSISTANT and said[-1].text in summary:
                    said.pop()
                said.append(Said(Role.CLIENT, summary, "notice"))
            case {"type": "thread_rolled_back", "num_turns": turns}:
                prompts = [at for at, one in enumerate(said) if one.how == "prompt" and one.is_live]
                start = min(prompts[-turns:], default=len(said))
                said[start:] = not_live(said[start:])
    return [one for one in said if one.text.strip()]


def _is_also_an_event(one):
    return one.how in ("prompt", "instructions", "answer")


def _typed(text, is_instructed):
    if _ADDED.fullmatch(text.strip()):
        yield Said(Role.CLIENT, text, "added")
    elif text.startswith("<user_shell_command>"):
        command = re.search("<command>(.*?)</command>", text, re.DOTALL)[1]
        yield Said(Role.COMMAND, command, "command", is_live=False)
    elif text.startswith(_NOTIFICATION):
        yield from (Said(Role.AGENT, report, "report") for report in reports_in(text))
    elif text.startswith("<send_user_message_question_reply>"):
        yield from (Said(Role.USER, reply["answer"], "answer") for reply in _between_tags(text))
    elif is_instructed:
        yield Said(Role.AGENT, text, "instructions")
    else:
        context, _, request = text.rpartition(_REQUEST)
        yield Said(Role.CLIENT, context, "added")
        yield Said(Role.USER, request, "prompt")


def reports_in(text):
    """What subagents reported, if the text is the client's notification of that."""
    status = _between_tags(text)["status"] if text.startswith(_NOTIFICATION) else None
    return list(filter(None, status.values())) if isinstance(status, dict) else []


def _between_tags(text):
    """The JSON between a first line and a last."""
    _opening, *inside, _closing = text.strip().split("\n")
    return parsed("\n".join(inside))


def _answers(output):
    for answered in output.get("answers", {}).values():
        for answer in answered["answers"]:
            yield Said(Role.USER, answer.removeprefix("user_note: "), "answer")


def _text(content):
    return "\n".join(part.get("text", "") for part in content)
