"""The JSON files in which the first release kept its state, as today's records."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import orjson

from reprieve.system.paths import to_text

_Fields = dict[str, Any]


def convert(folder: Path, files: Sequence[Path]) -> dict[str, _Fields]:
    """The fields of each record, by the record's name in `State`."""
    found = {file.relative_to(folder).with_suffix("").as_posix(): _read(file) for file in files}
    old = {name: fields for name, fields in found.items() if fields is not None}
    jobs = old.get("jobs", {})
    records = {
        "tray": old.get("tray"),
        "notices": old.get("notices"),
        "settings": {"values": old.get("settings", {})},
        "sources": {"by_client": old.get("sources", {})},
        "upkeep": jobs,
        **{f"job {name}": fields for name, fields in jobs.items()},
        **{f"mirror {target}": fields for target, fields in old.get("mirrors", {}).items()},
        **{f"projects {name}": {"by_folder": p} for name, p in old.get("projects", {}).items()},
        **{name.replace("mirrors/", "bundles "): old[name] for name in old if "/" in name},
    }
    if found.keys() & {"archives", "pass"}:
        records |= _of_archive(folder, old, is_intact=old.keys() == found.keys())
    return {name: fields for name, fields in records.items() if fields and type(fields) is dict}


def _of_archive(folder: Path, old: dict[str, _Fields], *, is_intact: bool) -> dict[str, _Fields]:
    usual, last_pass = to_text(folder.with_name("archive")), old.get("pass", {})
    known = old.get("archives", {}).get("known", ["*"])
    root = old.get("archives", {}).get("last") or last_pass.get("archive", usual)
    # Otherwise the whole data folder may have been copied here, with its archive.
    was_moved = usual in known or "*" in known or not root.endswith(("/archive", "\\archive"))
    location = root if root != usual and was_moved else "archive"
    if last_pass.get("archive") != root:
        last_pass = {}
    return {
        "archive": {
            "location": location,
            "known": [location, *("archive" if each == usual else each for each in known)],
            "damage": old.get("damage", {}).get(root, []),
            "needs_check": not is_intact,
            "reached": last_pass.get("reached", {}),
        },
        "pass": {
            "location": location,
            "time": last_pass.get("time"),
            "failures": {failure: failure for failure in last_pass.get("failures", [])},
        },
    }


def _read(file: Path) -> _Fields | None:
    try:
        fields = orjson.loads(file.read_bytes())
    except (OSError, ValueError):
        return None
    return fields if isinstance(fields, dict) else None
