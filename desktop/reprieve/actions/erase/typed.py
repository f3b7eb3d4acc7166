"""Clients' lists of what the user typed that name no session, and so are not archived."""

import contextlib
import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path

from reprieve.archive.erasures import TEXT, Span
from reprieve.capture.sources import find_sources
from reprieve.clients.parts import Client
from reprieve.conversation.lines import parse_value
from reprieve.conversation.model import Voice
from reprieve.errors import DamageError
from reprieve.sessions.open import source_of
from reprieve.sessions.session import Session
from reprieve.workspace import Workspace

_TEXT = re.compile(
    rb'(?P<is_a_kind>"(?:type|mode)": ?)?"(?P<text>[^"\\]*(?:\\.[^"\\]*)*)"(?P<is_a_key> ?:)?'
)
_STAND_IN = re.compile(r"\[(?:Paste|Image)[^\]\n]{0,40}\]")
_SHORTEST_PART = 20


def typed_lists(workspace: Workspace) -> dict[Path, Client]:
    sources = find_sources(workspace)
    found = {file: s.client for s in sources for file in s.client.remains.typed(s.root)}
    return {file: client for file, client in found.items() if os.path.isfile(file)}


def prompts_in(workspace: Workspace, sessions: Iterable[Session]) -> set[str]:
    prompts: set[str] = set()
    for session in (each for each in sessions if not each.is_lost):
        with (
            contextlib.suppress(OSError, DamageError),
            source_of(workspace, session).open() as stream,
        ):
            for _, passages in session.client.transcripts.reader.passages(stream):
                prompts.update(each.text for each in passages if each.voice is Voice.USER)
    return prompts


def typed_spans(content: bytes, prompts: Collection[str]) -> list[Span]:
    """The texts in such a list that are one of these prompts, or a paste within one."""

    def is_theirs(text: str) -> bool:
        parts = [part.strip() for part in _STAND_IN.split(text)]
        is_telling = parts != [text] or len(text) >= _SHORTEST_PART
        is_within = any(all(part in prompt for part in parts) for prompt in prompts)
        return text in prompts or (any(parts) and is_telling and is_within)

    return [
        Span(found.start("text"), len(found["text"]), TEXT)
        for found in _TEXT.finditer(content)
        if found["text"].strip(TEXT.encode())
        and not (found["is_a_kind"] or found["is_a_key"])
        and is_theirs(str(parse_value(b'"%s"' % found["text"]) or "").strip())
    ]


def content_of(file: Path) -> bytes:
    with contextlib.suppress(FileNotFoundError):
        return file.read_bytes()
    return b""
