"""Every long string of every record is shown, or is in a field that is named here."""

import fnmatch
import html
import itertools
import re

from tests.words.said import parsed, words

LONG = 5
"""In words that have spaces between them, which leaves out ids, paths and encoded data."""

BOOKKEEPING = {
    "claude": {
        "the log of requests": "api-request* system:api_error:*",
        "instructions and reminders for the model": """attachment:rendered/*
            */prompt_snapshot:* */model:* */instructions:* */nested_memory:* */session_context:*
            */environment:* */skill_listing:* */invoked_skills:* */*_delta:* */*_reminder:*
            */remote_session_change:*""",
        "files that the client showed the model": """*/file:* */directory:* */diagnostics:*
            */edited_text_file:* */selected_lines_in_ide:*""",
        "hooks": "attachment:attachment/hook_* system:stop_hook_summary:* system:content",
        "progress": "progress:* system:bridge_status:* */todos/activeForm",
        "a second copy of a tool's output": "user:toolUseResult*",
        "titles": "summary:summary ai-title:* last-prompt:*",
    },
    "gemini": {
        "a second copy of a tool's output": "*toolCalls/resultDisplay*",
        "what a tool is for": "*toolCalls/description",
        "notes for the client's memory": "$set/memoryScratchpad/*",
    },
    "codex": {
        "instructions for the model": """session_meta:* turn_context:* world_state:*
            */message:developer:*""",
        "a second copy of a tool's output": "*/exec_command_end:* */patch_apply_end:*",
        "a second copy of the history": "compacted:*/replacement_history/* retained_context:*",
    },
    "opencode": {},
    "copilot": {
        "instructions for the model": "system.message:* */transformedContent",
        "the log of requests": "model.*",
        "what a tool is for": "*:intentionSummary",
    },
    "qwen": {
        "the log of requests": "system:ui_telemetry:*",
        "a second copy of a tool's output": "tool_result:toolCallResult/*",
    },
    "pi": {"instructions for the model": "message:message/system:*"},
}
"""Patterns for the path to a string, which is made of the keys and the types that lead to it."""

FRAMING = re.compile(
    r"""(?mx)
    <(system-reminder|command-message)>(?s:.*?)</\1> | \A<session_context>(?s:.*)
    | ^\[Request\ interrupted\ by\ user.*
    | ^The\ user\ doesn't\ want\ to.*the\ user\ said:$ | ^Note:\ The\ user's\ next\ message.*
    | ^(User\ has\ answered\ your\ questions|Your\ questions\ have\ been\ answered):(?s:.*)
    | ^(Read\ the\ output\ file|Output\ too\ large|Preview\ \(first).*
    | ^User\ steering\ update: | ^Plan\ rejected\.\ User\ feedback: | ^I\ ran\ the\ following.*
    | ^(This\ produced\ the\ following|The\ plan\ is\ stored\ at|Revise\ the\ plan).*
    | ^(Command|Chunk\ ID|Wall\ time|Exit\ code|Original\ token\ count|Output):.*
    | ^Process\ (exited|running).* | ^\*\*\*\ (Begin|End)\ Patch
    | ^(Resume\ the\ prior\ task|Got\ it\.\ Thanks|---\ Content\ from\ referenced).*
    | ^\#\#\ My\ request\ for\ Codex: | ^image\ content\ omitted.*
    """
)
"""What a client writes around the words, within a string that is otherwise shown."""

_TAG = re.compile(r"</?[a-z][\w-]*( [^<>\n]*)?>")


def long_strings(value, path=""):
    """Each with its path."""
    if isinstance(value, dict):
        types = [
            value[key] for key in ("type", "subtype", "role") if isinstance(value.get(key), str)
        ]
        path += "".join(f"{name}:" for name in dict.fromkeys(types))
        for key, inner in _without_unchanged_lines(value).items():
            yield from long_strings(inner, f"{path}{key}/")
    elif isinstance(value, list):
        for inner in value:
            yield from long_strings(inner, path)
    elif isinstance(value, str) and len(value.split(maxsplit=LONG)) >= LONG:
        yield path.removesuffix("/"), value


def _without_unchanged_lines(fields):
    """An edit is shown as a patch, which has only a few of the file's lines around each change."""
    old, new = fields.get("old_string"), fields.get("new_string")
    if not (isinstance(old, str) and isinstance(new, str)):
        return fields
    unchanged = set(old.split("\n")) & set(new.split("\n"))
    return fields | {
        key: "\n".join(line for line in fields[key].split("\n") if line not in unchanged)
        for key in ("old_string", "new_string")
    }


def is_bookkeeping(client, path):
    patterns = " ".join(BOOKKEEPING[client].values()).split()
    return any(fnmatch.fnmatchcase(path, pattern) for pattern in patterns)


class Page:
    """All the text that is shown for a session."""

    def __init__(self, texts):
        lines = [words(line) for text in texts for line in text.split("\n")]
        self._lines = {"", *lines}
        self._whole = " ".join(filter(None, lines))

    def lacks(self, text):
        """The first few lines of the text that are not shown."""
        lines = FRAMING.sub("\n", text).split("\n")
        return list(itertools.islice(itertools.filterfalse(self._has, lines), 3))

    def _has(self, line):
        if words(line) in self._lines or words(line) in self._whole:
            return True
        if isinstance(inner := parsed(line), dict | list):
            return not any(self.lacks(text) for _, text in long_strings(inner))
        parts = _TAG.sub("\n", line).split("\n")
        return all(words(html.unescape(part)) in self._whole for part in parts)
