"""`settings.toml`. A mistake in it is reported, and never stops capture."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from reprieve.clients import CLIENTS
from reprieve.errors import ReprieveError, explain
from reprieve.system import disk
from reprieve.system.paths import shown
from reprieve.workspace.state import GoodSettings
from reprieve.workspace.state_file import Slot


class _Rule(NamedTuple):
    convert: Callable[[object], object]
    """Makes a value fit for use, or gives None."""
    must_be: str


class MirrorKind(StrEnum):
    FOLDER = "folder"
    BUCKET = "bucket"
    GIT = "git"


class Mirror(NamedTuple):
    name: str
    target: str
    git: bool = False
    public_key: str = ""
    """Empty if it is not encrypted."""
    key_file: str = ""
    """Empty if the key is in the keyring."""
    has_token: bool = False
    """Whether the keyring has its access token, or its bucket's keys."""
    leave_out: Sequence[str] = ()
    """Project folders."""
    region: str = ""
    allow_http: bool = False

    @property
    def kind(self) -> MirrorKind:
        if self.git:
            return MirrorKind.GIT
        return MirrorKind.BUCKET if self.target.startswith("s3:") else MirrorKind.FOLDER


class Settings(NamedTuple):
    archive: Path | None = None
    sources: Mapping[str, Sequence[Path]] = {}
    """More folders to capture, by client."""
    exclude: Sequence[Path] = ()
    """Projects of which nothing more is captured."""
    memory: Sequence[Path] = ()
    """The user's own files and folders to capture."""
    retirements: Mapping[str, date] = {}
    mirrors: Mapping[str, Mirror] = {}
    moved: Mapping[str, Path] = {}
    """For project folders of other machines, where they are on this one."""
    recall_all_projects: bool = False
    """Whether an assistant may look up other projects than the one that it runs in."""
    recall_closed: Sequence[Path] = ()
    """Projects that no assistant may look up."""
    warning_days: int = 7
    ask_about_archived: bool = True
    notifications: str = "all"
    quiet_days: int = 6
    start_at_login: bool | None = None
    terminal: str = ""
    theme: str = "system"
    text_size: int = 100
    """In percent of the desktop's."""
    problems: Sequence[str] = ()
    as_written: Mapping[str, Any] = {}
    """What is to be captured and mirrored, as the file has it."""


NOTIFICATIONS = ("all", "danger", "none")
TEXT_SIZES = (85, 100, 115, 130, 150, 175, 200, 250, 300)
# A slip of the hand must neither stop the capture of a source, nor start that of a project.
_OUTLASTING = ("sources", "exclude", "memory", "recall_closed")


def load(file: Path, last_good: Slot[GoodSettings], moved_to: Path | None) -> Settings:
    """Read the settings. The archive stays where it was `moved_to`, unless they name a place."""
    text, given, problems = _parse(file)
    if not text.strip() and not problems and os.path.exists(file) and last_good.get().values:
        problems.append(
            f"{shown(file)} is empty, so no mirror is synced. The same files as before are "
            "archived. Put it back from a backup, or delete it to start afresh."
        )

    def where(name: str) -> str:
        named = re.compile(rf"""[ \t\[]*(mirrors\.)?["']?{re.escape(name)}["' \t]*[=.\]]""")
        lines = (number for number, line in enumerate(text.split("\n"), 1) if named.match(line))
        return f"{shown(file)}, line {next(lines, 1)}"

    values: dict[str, Any] = {}
    for name, value in given.items():
        if name not in _RULES:
            problems.append(f"{where(name)}: “{name}” is no setting. Check its spelling.")
        elif (converted := _RULES[name].convert(value)) is None:
            problems.append(
                f"{where(name)}: “{name}” was passed over. It must be {_RULES[name].must_be}."
            )
        else:
            values[name] = converted
    if problems:
        kept = {
            name: _RULES[name].convert(last_good.get().values.get(name)) for name in _OUTLASTING
        }
        values = {name: value for name, value in kept.items() if value} | values
    if moved_to and "archive" not in values:
        values["archive"] = moved_to
        problems.append(
            f"{shown(file)} no longer says where the archive is, so Reprieve stays with "
            f"{shown(moved_to)}. To confirm that, choose the same folder with Move."
        )
    mirrors = {}
    for name, fields in values.get("mirrors", {}).items():
        try:
            mirrors[name] = _mirror(name, fields)
        except ValueError as error:
            problems.append(f"{where(name)}: the mirror “{name}” is not synced: {error}.")
    values["mirrors"] = mirrors
    as_written = {name: given[name] for name in (*_OUTLASTING, "mirrors") if given.get(name)}
    return Settings(**values, problems=problems, as_written=as_written)


def _parse(file: Path) -> tuple[str, dict[str, Any], list[str]]:
    if not os.path.exists(file):
        return "", {}, []

    import tomllib

    try:
        return (text := file.read_text("utf-8-sig")), tomllib.loads(text), []
    except (OSError, ValueError, RecursionError) as error:
        cause = "it is not UTF-8" if isinstance(error, UnicodeError) else explain(error)
        return "", {}, [f"{shown(file)} was passed over: {cause}. Correct it."]


def provide(file: Path) -> None:
    """Make the file if there is none. It explains each setting, and sets none."""
    from importlib.resources import files

    if not os.path.lexists(file):
        disk.provide_file(file, (files("reprieve_resources") / "settings.toml").read_bytes())


def change(file: Path, name: str, value: object, *, table: str = "") -> None:
    """Set one value, or remove it with None, and keep the user's comments and layout."""
    import tomlkit

    try:
        provide(file)
        text, given, problems = _parse(file)
        if problems:
            raise ReprieveError(f"Nothing was changed. {problems[0]}")
        if value is not None and (key := table or name) not in given:
            # In the place of its example, which would otherwise invite a second line of that name.
            text = re.sub(rf"(?m)^# {re.escape(key)} = .*", f"{key} = {{}}", text, count=1)
        document = tomlkit.parse(text)
        within = document.setdefault(table, {}) if table else document
        if value is None:
            within.pop(name, None)
        else:
            within[name] = value
        newline = "\r\n" if b"\r\n" in file.read_bytes() else "\n"
        text = tomlkit.dumps(document)
        text = text if text.strip() else "# Reprieve's settings.\n"  # Or it would seem emptied.
        disk.replace_file(file, text.replace("\n", newline).encode())
    except (OSError, ValueError) as error:
        raise ReprieveError(f"{shown(file)} could not be changed: {explain(error)}.") from error


def _folder(value: object) -> Path | None:
    if not isinstance(value, str) or "\0" in value:
        return None
    folder = os.path.normpath(os.path.expanduser(value))
    return Path(folder) if os.path.isabs(folder) else None


def _folders(value: object) -> list[Path] | None:
    if not isinstance(value, list):
        return None
    folders = [folder for folder in map(_folder, value) if folder]
    return folders if len(folders) == len(value) else None


def _table(value: object, convert: Callable[[object], object]) -> dict[str, object] | None:
    if not isinstance(value, dict):
        return None
    table = {key: convert(each) for key, each in value.items()}
    return None if None in table.values() else table


def _sources(value: object) -> dict[str, object] | None:
    sources = _table(value, _folders)
    watched = {key for key, client in CLIENTS.items() if not client.export}
    return sources if sources is None or sources.keys() <= watched else None


def _exactly(kind: type) -> Callable[[object], object]:
    return lambda value: value if type(value) is kind else None


def _one_of(*choices: str) -> Callable[[object], object]:
    return lambda value: str(value).lower() if str(value).lower() in choices else None


def _mirror(name: str, fields: object) -> Mirror:
    """Raises on any mistake: with a misspelt field it might send what was to stay at home."""
    kinds = {"target": str, "git": bool, "public_key": str, "key_file": str, "has_token": bool}
    kinds |= {"region": str, "allow_http": bool}
    if not isinstance(fields, dict) or "target" not in fields:
        raise ValueError("it needs a “target”")
    others = {field: value for field, value in fields.items() if field != "leave_out"}
    for field, value in others.items():
        if type(value) is not kinds.get(field):
            raise ValueError(f"check the spelling and the value of “{field}”")
    if (leave_out := _folders(fields.get("leave_out", []))) is None:
        raise ValueError("“leave_out” must be a list of full paths")
    return Mirror(name, **others, leave_out=list(map(str, leave_out)))


_DAYS = _Rule(
    lambda value: value if type(value) is int and 1 <= value <= 3650 else None,
    "a whole number from 1 to 3650",
)
_SWITCH = _Rule(_exactly(bool), "true or false")
_RULES = {
    "archive": _Rule(_folder, "the full path of a folder"),
    "sources": _Rule(
        _sources, 'a table of full paths by client, such as claude = ["~/work/.claude"]'
    ),
    "exclude": _Rule(_folders, 'a list of full paths, such as ["~/work"]'),
    "memory": _Rule(_folders, 'a list of full paths, such as ["~/journal"]'),
    "retirements": _Rule(
        lambda value: _table(value, _exactly(date)),
        'a table of dates by model, such as "claude-opus-5" = 2028-01-31',
    ),
    "mirrors": _Rule(_exactly(dict), "a table"),
    "moved": _Rule(
        lambda value: _table(value, _folder), "a table of full paths, such as 'C:\\code' = '~/code'"
    ),
    "recall_all_projects": _SWITCH,
    "recall_closed": _Rule(_folders, 'a list of full paths, such as ["~/work"]'),
    "warning_days": _DAYS,
    "ask_about_archived": _SWITCH,
    "notifications": _Rule(_one_of(*NOTIFICATIONS), '"all", "danger" or "none"'),
    "quiet_days": _DAYS,
    "start_at_login": _SWITCH,
    "terminal": _Rule(_exactly(str), "a program's name"),
    "theme": _Rule(_one_of("system", "light", "dark"), '"system", "light" or "dark"'),
    "text_size": _Rule(
        lambda value: value if type(value) is int and value in TEXT_SIZES else None,
        f"one of {', '.join(map(str, TEXT_SIZES))}",
    ),
}
