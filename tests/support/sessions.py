"""Small invented sessions, in the shape that Claude Code writes."""

import json
import os
import time
import uuid

from reprieve import words
from reprieve.clients.claude.layout import folder_name
from reprieve.sessions.history_files import path_of

MODEL = "claude-opus-4-5"  # With no known retirement, so that no test depends on the date.


def lines(*records):
    return b"".join(json.dumps(r, separators=(",", ":")).encode() + b"\n" for r in records)


def backdate(path, days):
    moment = time.time() - days * words.DAY
    os.utime(path, (moment, moment))


def age(path):
    """The days since the file was last modified."""
    return (time.time() - path.stat().st_mtime) / words.DAY


class FakeSession:
    """A transcript that `say` begins to write. Messages are minutes apart, as real ones are."""

    def __init__(self, config, project="/projects/app", *, id=None, **fields):
        self.config, self.project = config, str(project)
        self.id = id or str(uuid.uuid4())
        self.path = config / "projects" / folder_name(self.project) / f"{self.id}.jsonl"
        self.fields = {"entrypoint": "cli", "cwd": self.project, "sessionId": self.id, **fields}
        self.clock = time.time() - words.DAY
        self.leaf = None

    def record(self, role, text):
        message = {"role": role, "content": text}
        if role == "assistant":
            message |= {"model": MODEL, "content": [{"type": "text", "text": text}]}
        self.clock += 2 * words.MINUTE
        parent, self.leaf = self.leaf, str(uuid.uuid4())
        chain = {"parentUuid": parent, "isSidechain": False, "type": role, "uuid": self.leaf}
        stamp = words.iso(self.clock).replace("+00:00", "Z")
        return {**chain, "message": message, "timestamp": stamp, **self.fields}

    def say(self, prompt, reply=None):
        turn = self.record("user", prompt), self.record("assistant", reply or f"About {prompt}")
        return self.append(lines(*turn))

    def write(self, role, *content, **fields):
        """Append one record with these content blocks."""
        record = self.record(role, "") | fields
        record["message"]["content"] = list(content)
        return self.append(lines(record))

    def use(self, tool, output, **arguments):
        id = f"toolu_{uuid.uuid4().hex}"
        self.write("assistant", {"type": "tool_use", "id": id, "name": tool, "input": arguments})
        return self.write("user", {"type": "tool_result", "tool_use_id": id, "content": output})

    def compact(self, summary):
        links = {"parentUuid": None, "logicalParentUuid": self.leaf}
        self.write("system", subtype="compact_boundary", **links)
        return self.write("user", {"type": "text", "text": summary}, isCompactSummary=True)

    def append(self, content):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as stream:
            stream.write(content)
        return self

    def aged(self, days):
        backdate(self.path, days)
        return self

    def side_file(self, name, content=b"output"):
        """`name` is within the session's folder, or has {id} and is within the config folder."""
        is_own = "{id}" not in name
        path = self.path.with_suffix("") / name if is_own else self.config / name.format(id=self.id)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path


def long_talk(session):
    """A thousand messages over 250 days, compacted after the first 600."""
    session.clock -= 260 * words.DAY
    for turn in range(500):
        session.clock += words.DAY / 2
        session.say(f"Prompt {turn}. " + "ask " * 65, f"Reply {turn}. " + "say " * 240)
        if turn == 299:
            session.compact("The summary. " + "sum " * 1500)
    return session


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))
    return path


def comparable(session):
    """A session's fields by name, with those whose order means nothing put in order."""
    unordered = {name: sorted(getattr(session, name), key=repr) for name in _UNORDERED}
    copies = [copy._replace(side_files=sorted(copy.side_files)) for copy in session.copies]
    history = sorted(map(path_of, session.history_files))  # They grow for other sessions' sake.
    return session._asdict() | unordered | {"copies": copies, "history_files": history}


_UNORDERED = ("files", "side_files")
