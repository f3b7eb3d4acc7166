"""What the rules for each client produce, and the few helpers that they share."""

import enum
import io
import json
import re
from dataclasses import dataclass, field, replace

import zstandard

_WORD = re.compile(r"[^\W_]+")
_NOT_WORDS = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|(?<=```)[\w+#-]+$", re.MULTILINE)


class Role(enum.StrEnum):
    USER = "user"
    ASSISTANT = "assistant"
    COMMAND = "command"  # Typed by the user, for the client.
    AGENT = "agent"  # From one assistant to another, in a record that looks like the user's.
    CLIENT = "client"  # Added by the client, in a record that looks like the user's.


@dataclass(frozen=True)
class Said:
    role: Role
    text: str
    how: str
    """Such as "prompt", "queued" or "answer"."""
    is_live: bool = True
    """Whether it belongs in a lean copy: it was sent, and was not rewound."""
    is_optional: bool = False
    """Whether it may be left out, as the heading of a question may."""


@dataclass
class Session:
    client: str
    id: str
    files: list = field(default_factory=list)
    records: list = field(default_factory=list)
    said: list = field(default_factory=list)
    earlier: list = field(default_factory=list)
    """Said in a file that a later file replaced. Search covers it, and opens that version."""
    inherited: int = 0
    """How much of `said` is in another session's file, which is where search finds it."""


def words(text):
    """Letters and digits alone, without terminal colours or the language of a code fence."""
    if "\x1b" in text or "```" in text:
        text = _NOT_WORDS.sub("", text)
    return all_words(text)


def all_words(text):
    return " ".join(_WORD.findall(text.lower()))


def not_live(said):
    return [replace(one, is_live=False) for one in said]


def on_a_tree(records, id, parent, said_in_one):
    """Only what lies on the way to the last record is live."""
    parents, live, last = {r[id]: r[parent] for r in records}, set(), records[-1][id]
    while last in parents:
        live.add(last)
        last = parents[last]
    said = ((r[id] in live, one) for r in records for one in said_in_one(r) if one.text.strip())
    return [one if is_live else replace(one, is_live=False) for is_live, one in said]


def unless_copied(prompt):
    """A copy has summaries and notes in the user's role."""
    is_added = prompt.startswith(("Earlier messages were compacted into", "[Reprieve: "))
    return Said(Role.CLIENT, prompt, "notice") if is_added else Said(Role.USER, prompt, "prompt")


def questions(asked):
    """What an assistant says in a tool that asks the user. Most clients use this shape."""
    for question in asked if isinstance(asked, list) else ():
        yield Said(Role.ASSISTANT, question.get("question") or question["title"], "question")
        yield Said(Role.ASSISTANT, question.get("header", ""), "question", is_optional=True)
        for option in question.get("options") or ():
            if isinstance(option, dict):
                yield Said(Role.ASSISTANT, option.get("preview", ""), "question")
                option = f"{option['label']}: {option.get('description', '')}"
            yield Said(Role.ASSISTANT, option, "question")


def content_of(path):
    content = path.read_bytes()
    if path.suffix == ".zst":
        return zstandard.ZstdDecompressor().stream_reader(io.BytesIO(content)).read()
    return content


def records_in(content):
    """The objects on its lines, or the one object that is all of it."""
    if isinstance(whole := parsed(content), dict):
        return [whole]
    return [record for record in map(parsed, content.split(b"\n")) if isinstance(record, dict)]


def parsed(text):
    try:
        return json.loads(text)
    except (TypeError, ValueError):
        return None
