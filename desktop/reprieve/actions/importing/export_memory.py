"""Paths for an export's projects and memory, which stay the same from one export to the next."""

import re
from collections.abc import Iterable, Sequence

from reprieve import words
from reprieve.archive.names import tag
from reprieve.clients.chats.layout import ACCOUNT, PROJECTS
from reprieve.clients.data_exports import ExportedText

_FOLDER = re.compile(rf"{PROJECTS}/([^/]* \(([0-9a-f]+)\))/")
_UNFIT = re.compile(r'[\x00-\x1f/\\:*?"<>|]')
_DIGITS = 6


def paths_of(texts: Sequence[ExportedText], archived: Iterable[str]) -> list[str]:
    """A project keeps the folder that it first had, also when it is renamed."""
    named = {tag(text.project, _DIGITS): text.project_name for text in texts if text.project_name}
    folders = {found[2]: found[1] for found in map(_FOLDER.match, sorted(archived)) if found}

    def folder(project: str) -> str:
        mark = tag(project, _DIGITS)
        return folders.get(mark) or f"{_fit(named.get(mark, 'Project'))} ({mark})"

    tops = ([PROJECTS, folder(text.project)] if text.project else [ACCOUNT] for text in texts)
    return ["/".join([*top, *map(_fit, t.path)]) for top, t in zip(tops, texts, strict=True)]


def _fit(name: str) -> str:
    """A name that every system takes. One that had to change still differs from the others."""
    fit = _UNFIT.sub("_", words.one_line(name, 80)).strip(". ")
    return fit if fit and fit == name else f"{tag(name, 4)} {fit}".strip()
