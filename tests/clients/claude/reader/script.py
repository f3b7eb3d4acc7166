"""Writes small Claude Code transcripts for tests."""

import io
import json

from reprieve.clients.claude.reader import ClaudeReader
from reprieve.conversation.model import Kind
from reprieve.conversation.transcript import read_transcript

PREVIOUS = object()
PNG = (
    "iVBORw0KGgoAAAANSUhEUgAAABAAAAAQCAIAAACQkWg2AAAAFklEQVR4nGNQaDhAEmIY1TCqYfhqAACClmAQSt+oXwAA"
    "AABJRU5ErkJggg=="
)


def image(data=PNG, media_type="image/png"):
    return {"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}}


def preview(path):
    return (
        f"<persisted-output>\nOutput too large (50KB). Full output saved to: {path}\n\n"
        "Preview (first 2KB):\nthe start\n</persisted-output>"
    )


class Script:
    """A source held in memory. Each record follows the last one unless told otherwise."""

    def __init__(self):
        self.content = bytearray()
        self.side = {}
        self.last = None
        self._count = 0

    def open(self):
        return io.BytesIO(self.content)

    def size(self):
        return len(self.content)

    def side_names(self):
        return list(self.side)

    def open_side(self, name):
        return io.BytesIO(self.side[name])

    def line(self, **record):
        self.content += json.dumps(record).encode() + b"\n"

    def add(self, type, parent=PREVIOUS, uuid=None, **fields):
        self._count += 1
        uuid = uuid or f"u{self._count}"
        parent = self.last if parent is PREVIOUS else parent
        fields = {"timestamp": "2026-03-01T10:00:00Z", **fields}
        self.line(type=type, uuid=uuid, parentUuid=parent, **fields)
        self.last = uuid
        return uuid

    def user(self, content, **fields):
        return self.add("user", message={"content": content}, **fields)

    def assistant(self, content, reply=None, model="model-a", **fields):
        message = {"id": reply or f"r{self._count}", "model": model, "content": content}
        return self.add("assistant", message=message, **fields)

    def call(self, id, name, arguments, **fields):
        block = {"type": "tool_use", "id": id, "name": name, "input": arguments}
        return self.assistant([block], **fields)

    def result(self, id, content, failed=False, **fields):
        block = {"type": "tool_result", "tool_use_id": id, "content": content, "is_error": failed}
        return self.user([block], **fields)

    def compact(self, summary, **about):
        self.add(
            "system",
            parent=None,
            subtype="compact_boundary",
            logicalParentUuid=self.last,
            compactMetadata=about,
        )
        return self.user(summary, isCompactSummary=True)

    def entries(self):
        return shown(self)


def shown(source):
    entries = read_transcript(source, ClaudeReader()).entries
    return [entry for entry in entries if entry.kind is not Kind.BOOKKEEPING]


def texts(entry):
    return [part.text for part in entry.parts]
