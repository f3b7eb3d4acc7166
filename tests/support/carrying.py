"""What the tests of carrying a conversation across share."""

import json

from reprieve.clients import CLIENTS

TARGETS = [
    client.name
    for client in CLIENTS.values()
    if client.key == client.name and client.restorer and client.transcripts.writer
]
"""A new client with a writer joins the tests by itself."""


def entries(reprieve, id):
    """The kind and the text of each entry of the live branch."""
    exported = json.loads(reprieve("export", id, "--format", "json").stdout)["entries"]
    live = (entry for entry in exported if not entry.get("branch"))
    return [(entry["kind"], part["text"]) for entry in live for part in entry["parts"]]


def speech(reprieve, id):
    return [(kind, text) for kind, text in entries(reprieve, id) if kind in ("user", "assistant")]
