"""Resumes lean copies in the real clients, and looks for every word in what the model is sent."""

import json

from tests.support import others
from tests.support.claude import Claude
from tests.support.claude.mock_api import blocks
from tests.support.sandbox import ClientError
from tests.words.codex import reports_in
from tests.words.count import Fault, compare, live
from tests.words.places import Shown
from tests.words.said import Role

CLIENTS = {"claude": Claude, "gemini": others.Gemini, "codex": others.Codex}


def faults_on_resuming(client, session, copy):
    """A request has no third name, so commands and agents' words are under the user's too."""
    try:
        messages = _MESSAGES[session.client](client.resume(copy))
    except ClientError as error:
        _warnings, _, last_line = str(error).strip().rpartition("\n")
        return [Fault(session.id, "request", "not resumed", last_line)]
    sent = [Shown(Role.USER if role == "user" else Role.ASSISTANT, text) for role, text in messages]
    sent += [Shown(None, text) for role, text in sent if role is Role.USER]
    found = compare(live(session), sent, is_exact=False)
    return [Fault(session.id, "request", *fault) for fault in found]


def _to_claude(resumed):
    for message in resumed.messages:
        yield from ((message["role"], block.get("text", "")) for block in blocks(message))


def _to_gemini(sent):
    for message in json.loads(sent):
        yield from ((message["role"], part.get("text", "")) for part in message["parts"])


def _to_codex(sent):
    for item in json.loads(sent):
        for text in (part.get("text", "") for part in item.get("content") or ()):
            yield item.get("role"), "\n".join(reports_in(text)) or text


_MESSAGES = {"claude": _to_claude, "gemini": _to_gemini, "codex": _to_codex}
