"""Invented data exports of claude.ai and ChatGPT, in the shapes that others have described."""

import base64
import io
import json
import uuid
import zipfile
from datetime import UTC, datetime

BEGAN = 1767607200
NO_PARENT = "00000000-0000-4000-8000-000000000000"
PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
PRIVATE = "someone@example.invalid"
"""Every file about the account holds it."""


def id_of(name):
    return str(uuid.uuid5(uuid.NAMESPACE_OID, name))


def _iso(time):
    return datetime.fromtimestamp(time, UTC).strftime("%Y-%m-%dT%H:%M:%S.000000Z")


class _Chat:
    """Each message follows `last`. Set that back to edit or retry."""

    def __init__(self, title):
        self.id, self.title, self.time = id_of(f"{self.service} {title}"), title, BEGAN
        self.last, self.messages = None, []

    def say(self, prompt, reply):
        return self.user(prompt).assistant(reply)

    def _next(self):
        self.time += 60
        parent, self.last = self.last, id_of(f"{self.id} {len(self.messages)}")
        return parent


class ClaudeChat(_Chat):
    service, assistant_name = "claude-ai", "Claude"

    def user(self, text, **fields):
        return self._add("human", [text], fields)

    def assistant(self, *content, **fields):
        return self._add("assistant", content, fields)

    def _add(self, sender, content, fields):
        parent = self._next() or NO_PARENT
        message = {
            "uuid": self.last,
            "text": " ".join(block for block in content if isinstance(block, str)),
            "content": [{"type": "text", "text": b} if isinstance(b, str) else b for b in content],
            "sender": sender,
            "created_at": _iso(self.time),
            "attachments": [],
            "files": [],
            "parent_message_uuid": parent,
        }
        self.messages.append(message | fields)
        return self

    @property
    def data(self):
        times = {"created_at": _iso(BEGAN), "updated_at": _iso(self.time)}
        about = {"uuid": self.id, "name": self.title, "summary": "", **times}
        return about | {"account": {"uuid": "u1"}, "chat_messages": list(self.messages)}


class GptChat(_Chat):
    service, assistant_name = "chatgpt", "ChatGPT"

    def user(self, *parts, **metadata):
        return self.add("user", _parts(parts), **metadata)

    def assistant(self, *parts, **metadata):
        return self.add("assistant", _parts(parts), model_slug="gpt-5", **metadata)

    def add(self, role, content, *, to="all", name=None, **metadata):
        parent = self._next() or "root"
        author = {"role": role, "name": name}
        message = {"id": self.last, "author": author, "create_time": self.time + 0.5}
        message |= {"content": content, "metadata": metadata, "recipient": to}
        self.messages.append({"id": self.last, "message": message, "parent": parent})
        return self

    @property
    def data(self):
        nodes = [*reversed(self.messages), {"id": "root", "message": None, "parent": None}]
        mapping = {
            node["id"]: node | {"children": [n["id"] for n in nodes if n["parent"] == node["id"]]}
            for node in nodes
        }
        about = {"title": self.title, "create_time": BEGAN + 0.5, "update_time": self.time + 0.5}
        ids = {"current_node": self.last, "conversation_id": self.id, "id": self.id}
        return about | {"mapping": mapping} | ids


def _parts(parts):
    is_plain = all(isinstance(part, str) for part in parts)
    return {"content_type": "text" if is_plain else "multimodal_text", "parts": list(parts)}


def picture(id):
    return {"content_type": "image_asset_pointer", "asset_pointer": f"sediment://{id}"}


def tool_use(name, **given):
    return {"type": "tool_use", "name": name, "input": given}


def tool_result(name, text):
    return {"type": "tool_result", "name": name, "content": [{"type": "text", "text": text}]}


def listed(*chats):
    return json.dumps([getattr(chat, "data", chat) for chat in chats]).encode()


def zipped(files):
    """A file's content is bytes, or a value to be written as JSON."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as package:
        for name, value in files.items():
            package.writestr(name, _bytes(value))
    return content.getvalue()


def written(folder, files):
    """The paths of the files."""
    for name, value in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(_bytes(value))
    return [folder / name for name in files]


def _bytes(value):
    return value if isinstance(value, bytes) else json.dumps(value).encode()


def manifest(*names):
    parts = [
        {"category": name[:-8], "filename": name, "export_url": f"https://claude.ai/x/{name}"}
        for name in names
    ]
    return {"total_files": len(parts), "data_files": parts}


PROJECT = {
    "uuid": id_of("kitchen"),
    "name": "Kitchen",
    "description": "",
    "prompt_template": "Use metric measures.",
    "creator": {"uuid": "u1", "full_name": PRIVATE},
    "docs": [{"uuid": "d1", "filename": "pantry.md", "content": "Barley, lentils."}],
}
MEMORIES = {
    "account_uuid": "u1",
    "conversations_memory": "Cooks on Sundays.",
    "project_memories": {PROJECT["uuid"]: "The oven runs hot."},
}


def claude_soup():
    """With an edit, a retry, attachments, a tool and an artifact."""
    recipe = {"file_name": "granny.txt", "extracted_content": "Two leeks and a parsnip."}
    chat = ClaudeChat("Winter soup").user("What can I cook from this?", attachments=[recipe])
    fork = chat.last
    chat.assistant("A gratin, perhaps.").last = fork
    chat.assistant(
        {"type": "thinking", "thinking": "Roots want simmering."},
        tool_use("web_search", query="parsnip potage"),
        tool_result("web_search", "Potage needs stock."),
        "A soup would suit them.",
    )
    fork = chat.last
    chat.say("Make it vegan", "Use oat cream.").last = fork
    chat.user("Write it down", files=[{"file_uuid": id_of("pot"), "file_name": "pot.png"}])
    card = {"id": "card", "type": "text/markdown", "title": "Recipe card"}
    return chat.assistant(
        tool_use("artifacts", command="create", content="1. Chop finely.\n2. Boil.", **card),
        tool_result("artifacts", "OK"),
        tool_use("artifacts", command="update", id="card", old_str="Boil.", new_str="Season."),
        tool_result("artifacts", "OK"),
        "Here is your card.",
    )


def gpt_garden():
    """The same for ChatGPT. Its files are `GARDEN_FILES`."""
    chat = GptChat("Garden birds")
    chat.add("system", _parts([""]), is_visually_hidden_from_conversation=True)
    custom = {"content_type": "user_editable_context", "user_instructions": "Be terse."}
    chat.add("user", custom, is_visually_hidden_from_conversation=True)
    uploads = [
        {"id": "file_01", "name": "bird.png", "mime_type": "image/png"},
        {"id": "file_02", "name": "sightings.txt", "mime_type": "text/plain"},
    ]
    fork = chat.user(picture("file_01"), "Which bird is this?", attachments=uploads).last
    chat.assistant("An egret, perhaps.").last = fork
    thoughts = [{"summary": "Looking", "content": "Grey plumage matters."}]
    chat.add("assistant", {"content_type": "thoughts", "thoughts": thoughts})
    chat.add("assistant", {"content_type": "code", "text": "print(wingspan)"}, to="python")
    chat.add("tool", {"content_type": "execution_output", "text": "195 centimetres"}, name="python")
    fork = chat.assistant("It is a heron.").last
    chat.say("Is it rare?", "Not at all.").last = fork
    chat.user("Write a note")
    note = json.dumps({"name": "Field note", "type": "document", "content": "Seen by the weir."})
    chat.add("assistant", _parts([note]), to="canmore.create_textdoc")
    chat.add("tool", _parts(["Successfully created"]), name="canmore.create_textdoc")
    return chat.assistant("Here is your note.")


GARDEN_FILES = {"file_01.dat": PNG, "file_02.dat": b"Tuesday: one kingfisher."}

LIVE = {
    claude_soup: [
        ("user", "What can I cook from this?"),
        ("command", "Two leeks and a parsnip."),
        ("assistant", "A soup would suit them."),
        ("user", "Write it down"),
        ("assistant", "1. Chop finely."),
        ("assistant", "Season."),
        ("assistant", "Here is your card."),
    ],
    gpt_garden: [
        ("user", "Which bird is this?"),
        ("assistant", "It is a heron."),
        ("user", "Write a note"),
        ("assistant", "Seen by the weir."),
        ("assistant", "Here is your note."),
    ],
}
"""Who said what on the branch that goes on."""
ASIDE = {
    claude_soup: [
        ("assistant", "A gratin, perhaps."),
        ("user", "Make it vegan"),
        ("assistant", "Use oat cream."),
    ],
    gpt_garden: [
        ("assistant", "An egret, perhaps."),
        ("user", "Is it rare?"),
        ("assistant", "Not at all."),
    ],
}


def export_of(folder, *chats, files=None):
    """One zip."""
    content = zipped({"conversations.json": listed(*chats), **(files or {})})
    return written(folder, {"export.zip": content})[0]
