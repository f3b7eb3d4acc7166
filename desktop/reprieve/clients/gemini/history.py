"""Gemini CLI's own lists: of what the user typed, and of its projects."""

import itertools
import posixpath
from collections.abc import Callable, Container, Iterator
from typing import BinaryIO

from reprieve.clients.gemini import layout
from reprieve.clients.history import summarise_entries
from reprieve.clients.types import LONGEST_LINE, Mention, Prompt, Summarise, Summary
from reprieve.conversation.lines import MAX_LINE, parse, parse_value
from reprieve.conversation.records import blocks, moment, object_at, text_at


def summariser_of(path: str) -> Summarise | None:
    is_a_list = posixpath.basename(path) in (layout.MARKER, layout.REGISTRY, layout.PROMPTS)
    return _summarise if is_a_list else None


def _summarise(stream: BinaryIO, path: str, earlier: Summary) -> Summary:
    stream.seek(0)
    if path.endswith(layout.PROMPTS):
        return summarise_entries(_logged(stream))
    if path.endswith(layout.MARKER):
        marked = stream.read(2**15).decode("utf-8-sig", "replace").strip()
        projects = {layout.folder_of(path): marked}
    else:
        registry = object_at(parse(stream.read(LONGEST_LINE)), "projects")
        projects = {f"tmp/{slug}": project for project, slug in registry.items()}
    by_hash = ((layout.hashed(project), project) for project in projects.values())
    folders = itertools.chain(projects.items(), by_hash)
    return summarise_entries(Mention(folder, project=project) for folder, project in folders)


def prompts(
    stream: BinaryIO, sessions: Container[str], read: Callable[[str], str]
) -> Iterator[Prompt]:
    return (prompt for prompt in _logged(stream) if prompt.session in sessions)


def _logged(stream: BinaryIO) -> Iterator[Prompt]:
    listed = stream.read(MAX_LINE).decode("utf-8-sig", "replace")
    for entry in blocks(parse_value(listed)):
        yield Prompt(text_at(entry, "sessionId"), moment(entry), text_at(entry, "message"))
