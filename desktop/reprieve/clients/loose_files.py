"""Transcripts that the user names by their path, wherever they lie."""

import itertools
import os
from pathlib import Path

from reprieve.clients import CLIENTS
from reprieve.conversation.lines import GLANCE, Cause, Damage, first_records, read_records
from reprieve.conversation.loose import LooseFile
from reprieve.conversation.reader import Reader
from reprieve.conversation.source import Source
from reprieve.errors import ReprieveError, explain
from reprieve.system.paths import shown

_LINES_TRIED = 500


def may_be_a_transcript(name: str) -> bool:
    """Whether a name ends as a transcript's does, and no export's."""
    return name.lower().endswith((".jsonl", ".zst"))


def is_file_name(name: str) -> bool:
    """Whether a name is meant as a file, and not as a session's id."""
    has_an_ending = may_be_a_transcript(name) or name.lower().endswith(".json")
    return has_an_ending or os.path.isfile(name) or bool(os.path.dirname(name))


def open_file(path: Path) -> tuple[Source, Reader]:
    """The transcript, and the reader for the client that wrote it."""
    file = LooseFile(path)
    try:
        with file.open() as stream:
            start = list(itertools.islice(read_records(stream, limit=GLANCE), _LINES_TRIED))
            opening = first_records(stream)
    except OSError as error:
        raise ReprieveError(
            f"{shown(path)} cannot be read: {explain(error)}. Check its name."
        ) from error
    # A format that is built on another comes later.
    for client in reversed(CLIENTS.values()):
        if client.key == client.name and client.transcripts.reader.recognises(opening):
            return file, client.transcripts.reader
    if start and all(isinstance(found, Damage) and found.cause is Cause.TORN for found in start):
        raise ReprieveError(f"{shown(path)} is no transcript. Choose a .jsonl or .jsonl.zst file.")
    return file, next(iter(CLIENTS.values())).transcripts.reader
