"""How the arguments of a tool call are shown, whichever client made it."""

import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import PurePath

from reprieve.conversation.messages import ToolCall
from reprieve.conversation.model import Part, Style
from reprieve.conversation.plain import pretty
from reprieve.conversation.records import Json, blocks, strings, text_at

AGENTS = ("Agent", "Task")

# The argument that says most about a call, best first.
_TELLING = (
    *("description", "subject", "pattern", "query", "url"),
    *("skill", "command", "cmd", "status"),
)
_PATHS = ("file_path", "notebook_path", "absolute_path", "dir_path", "path", "filePath")
_SHELLS = re.compile(r"(?i)bash|shell|exec")
_BOXES = {"completed": "☑", "in_progress": "◐"}
_PATCHED = re.compile(r"(?m)^\*\*\* \w+ File: (.+)$")
_READERS = ("Read", "read_file", "read", "view")
_EXCERPTS = ("offset", "limit", "start_line", "end_line", "view_range")
_READING_COMMAND = re.compile(r"(cat|sed -n \S+) (['\"]?)([^'\"|;&<>]+)\2")


def gist(call: ToolCall) -> str:
    """The words on a call's folded line."""
    arguments, path = call.arguments, _first_of(call.arguments, _PATHS)
    if call.folder and path.startswith((f"{call.folder}/", f"{call.folder}\\")):
        path = path[len(call.folder) + 1 :]
    if call.name == "apply_patch":
        path = ", ".join(_PATCHED.findall(text_at(arguments, "input")))
    task = text_at(arguments, "prompt") or text_at(arguments, "message")
    return _first_of(arguments, _TELLING) or _command(call) or path or task


def parts(call: ToolCall) -> Iterator[Part]:
    """The arguments that have a form of their own, then all the others."""
    rest = dict(call.arguments)
    if command := _command(call):
        yield Part.of(Style.CODE, command, "bash")
        rest = {k: v for k, v in rest.items() if k not in ("cmd", "command", "description")}
    elif (path := _first_of(rest, _PATHS)) and text_at(rest, "content"):
        yield Part.of(Style.CODE, rest.pop("content"), PurePath(path).suffix)
    elif "new_string" in rest or call.name == "MultiEdit":
        edits = blocks(rest.pop("edits", None)) or [rest]
        yield Part.of(Style.DIFF, "\n".join(line for edit in edits for line in _diff(edit)))
        shown = ("old_string", "new_string", *_PATHS)  # The folded line has the path.
        rest = {k: v for k, v in rest.items() if v and k not in shown}
    elif call.name == "apply_patch" and text_at(rest, "input"):
        patch = rest.pop("input").removeprefix("*** Begin Patch\n").rstrip()
        yield Part.of(Style.DIFF, patch.removesuffix("\n*** End Patch"))
    elif call.name == "TodoWrite":
        todos = blocks(rest.pop("todos", None))
        lines = (f"{_BOXES.get(text_at(t, 'status'), '☐')} {text_at(t, 'content')}" for t in todos)
        yield Part.of(Style.OUTPUT, "\n".join(lines))
    elif call.name in AGENTS and text_at(rest, "prompt"):
        yield Part.of(Style.MARKDOWN, rest.pop("prompt"))
        rest.pop("description", None)  # The folded line has it.
    yield from _listed(rest)


def file_read(call: ToolCall) -> tuple[str, bool]:
    """The file whose content a call asks for, or "", and whether it asks for only a part."""
    if call.name in _READERS:
        return _first_of(call.arguments, _PATHS), any(map(call.arguments.get, _EXCERPTS))
    if read := _READING_COMMAND.fullmatch(_command(call)):
        return read[3], read[1] != "cat"
    return "", False


def _command(call: ToolCall) -> str:
    if not _SHELLS.search(call.name):
        return ""
    match given := call.arguments.get("cmd") or call.arguments.get("command"):
        case [_, "-c" | "-lc", str(script)] | str(script):
            return script
    return shlex.join(strings(given))


def _first_of(arguments: Json, keys: Iterable[str]) -> str:
    return next(filter(None, (text_at(arguments, key) for key in keys)), "")


def _listed(arguments: Json) -> Iterator[Part]:
    if arguments:
        lines = (f"{k}: {v if isinstance(v, str) else pretty(v)}" for k, v in arguments.items())
        yield Part.of(Style.OUTPUT, "\n".join(lines))


def _diff(edit: Json) -> Iterator[str]:
    """One changed stretch, found in linear time. The result usually brings a finer patch."""
    old, new = (text_at(edit, key) for key in ("old_string", "new_string"))
    before, after = (text.split("\n") if text else [] for text in (old, new))
    head = _shared(before, after)
    tail = _shared(before[head:][::-1], after[head:][::-1])
    yield "@@"
    yield from (f" {line}" for line in before[:head])
    yield from (f"-{line}" for line in before[head : len(before) - tail])
    yield from (f"+{line}" for line in after[head : len(after) - tail])
    yield from (f" {line}" for line in before[len(before) - tail :])


def _shared(these: list[str], those: list[str]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(these, those, strict=False)) if a != b)
    return next(differing, min(len(these), len(those)))
