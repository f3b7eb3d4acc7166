"""Instruction files such as `CLAUDE.md`: where a client looks for them, and what they import."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from reprieve.system.credentials import is_credential

INSTRUCTIONS = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md")
_MOST_HOPS = 5  # As in the clients.
_LONGEST = 2**20
_CODE = re.compile(r"(?ms)^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|`[^`\n]+`")
_IMPORT = re.compile(r"(?<!\S)@((?:\\ |[^\s\0])+)")


def at_and_above(projects: Collection[str], names: Collection[str]) -> set[str]:
    """Clients read the instructions of the folders above a project too."""
    folders = {str(f) for project in projects for f in (Path(project), *Path(project).parents)}
    paths = (os.path.join(folder, name) for folder in folders for name in names)
    return set(filter(os.path.lexists, paths))


def with_imports(shared: Path, projects: Collection[str], names: Collection[str]) -> set[str]:
    """The projects' instructions, and what they and the `shared` file of all projects import."""
    found = at_and_above(projects, names)
    return found | imported([str(shared), *found])


def imported(importers: Iterable[str]) -> set[str]:
    found: set[str] = set()
    for _ in range(_MOST_HOPS):
        importers = {path for importer in importers for path in _imports(importer)} - found
        found |= importers
    return found


def _imports(importer: str) -> Iterator[str]:
    if not os.path.isfile(importer):
        return
    try:
        with open(importer, encoding="utf-8-sig", errors="replace") as stream:
            text = stream.read(_LONGEST)
    except OSError:
        return  # Capture reports it.
    for named in set(_IMPORT.findall(_CODE.sub("", text))):
        named, _, _ = os.path.expanduser(named.replace("\\ ", " ")).partition("#")
        for spelling in {named, named.rstrip(".,;:!?)")}:
            # Beside a linked file, or beside the file that it leads to.
            for beside in {importer, os.path.realpath(importer)}:
                path = os.path.normpath(os.path.join(os.path.dirname(beside), spelling))
                if os.path.isfile(path) and not is_credential(path):
                    yield path
