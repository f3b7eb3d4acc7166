"""Every command prints the JSON fields that it printed when it was released."""

import json
import shutil
import uuid
from collections import defaultdict
from pathlib import Path

from tests.released.interface import RELEASED
from tests.support.samples import CLEARED, FULL, transcript
from tests.support.sessions import MODEL, write_json

TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}


def differences(shape, values, place):
    """How the values that were printed in one place depart from its released shape."""
    if isinstance(shape, str):
        printed = {TYPES.get(type(value), "array or object") for value in values}
        allowed = set(shape.split(" or "))
        if printed - allowed:
            yield f"{place} is {' or '.join(sorted(printed))}, and was {shape}"
        elif printed == {"null"} and allowed != {"null"}:
            yield f"{place} is never anything but null"
    elif not all(isinstance(value, type(shape)) for value in values):
        yield f"{place} is no {type(shape).__name__}"
    elif isinstance(shape, list):
        (element,) = shape
        yield from differences(element, [each for value in values for each in value], f"{place}[]")
    elif not values:
        yield f"{place} is never printed"
    else:
        for name, inner in shape.items():
            field = name.removesuffix("?")
            if field == name and not all(field in value for value in values):
                yield f"{place}.{field} is missing"
            else:
                present = [value[field] for value in values if field in value]
                yield from differences(inner, present, f"{place}.{field}")


class Tour:
    """Runs commands, and keeps what each printed under its name in the released interface."""

    def __init__(self, reprieve):
        self._reprieve = reprieve
        self.printed = defaultdict(list)

    def __call__(self, name, *arguments, status=0):
        """In `name`, what follows a comma tells apart two forms of one command."""
        command, _, _ = name.partition(",")
        value = self._reprieve.json(*command.split(), *arguments, status=status)
        self.printed[name].append(value)
        return value


def use_sessions(run, session):
    run("title", session.id, "Mine")
    run("label", session.id, "work")
    run("keep", session.id)
    run("dismiss", session.id)
    run("rescue", session.id)
    run("rescue", "no-such-id", status=1)
    run("restore", session.id)
    run("lean", FULL, "--dry-run")
    run("lean", FULL)
    run("archive")
    run("list")
    run("status")
    run("retention")
    run("retention", "--days", 90)
    run("lost")


def read_sessions(run, session, folder):
    run("index")
    for query in ("Hello", "Withdrawn", "Read the notes"):
        run("search", query, "--hits", 100)
    run("export", session.id, "-o", folder / "copy.md")
    run("export, to standard output", FULL)


def use_memory(run, session, folder):
    (journal := folder / "journal.md").write_text("One\n")
    run("memory add", journal)
    run("memory checkpoint", "before", session.id)
    run("memory checkpoint, with no name")
    journal.write_text("Another\n")
    run("archive")
    run("memory list")
    run("memory history", journal)
    run("memory diff", journal)
    run("memory restore, of a checkpoint", "--checkpoint", "before")
    run("memory restore, of a checkpoint", "--checkpoint", "before", "--yes")
    run("memory restore", journal, "--version", 2)


def use_a_mirror(run, folder):
    options = "--key-file", folder / "key", "--leave-out", folder / "private"
    run("mirror add", "usb", folder / "usb", *options)
    run("mirror list")
    run("mirror sync")
    run("mirror key", "usb")
    (folder / "usb").rename(folder / "drawer")
    run("mirror sync", status=1)
    run("mirror list")
    run("mirror remove", "usb")


def recover(run, session, backup, folder):
    run("import", backup)
    archive = run("move", folder / "moved")["archive"]
    (stored,) = Path(archive).rglob(f"{session.id}*.v2.zst")
    stored.write_bytes(bytes(stored.stat().st_size))
    run("verify", status=1)
    run("verify", "--repair")


def test_every_field_is_still_printed_with_its_type(reprieve, samples, new_session, home, tmp_path):
    (backup := tmp_path / "backup").mkdir()
    shutil.move(transcript(samples, CLEARED), backup)
    (project := tmp_path / "app").mkdir()
    write_json(home / ".gemini/settings.json", {"general": {"sessionRetention": {"maxCount": 9}}})
    reprieve.configure(f"retirements = {{ {json.dumps(MODEL)} = 2099-01-31 }}")
    run = Tour(reprieve)
    run("status")

    session = new_session(project).say("Withdrawn")
    run("archive")
    session.path.unlink()
    session = new_session(project, id=session.id).say("Hello")
    broken = new_session(project).say("One")
    broken.leaf = str(uuid.uuid4())
    broken.say("Two")
    run("archive")

    run("repair", broken.id)
    use_sessions(run, session)
    read_sessions(run, session, tmp_path)
    use_memory(run, session, tmp_path)
    use_a_mirror(run, tmp_path)
    recover(run, session, backup, tmp_path)
    run("setup", "autostart")
    run("run", "nightly")
    run("activity")
    run("diagnostics")

    assert run.printed.keys() == RELEASED["json"].keys()
    assert [
        difference
        for name, shape in RELEASED["json"].items()
        for difference in differences(shape, run.printed[name], name)
    ] == []
