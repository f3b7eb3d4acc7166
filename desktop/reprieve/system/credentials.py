"""Telling by its path whether a file may hold keys or tokens. Such a file is never read."""

import itertools
import os
import re

MAY_HOLD_KEYS = "It may hold keys or tokens."
_TOPIC = "credentials?|secrets?|tokens?|auth"
_KEYS = re.compile(
    r"\.(ssh|gnupg|aws|kube|netrc|npmrc|pypirc|pgpass|git-credentials|env(\..*)?)"
    rf"|id_(rsa|dsa|ecdsa|ed25519)|.*\.(pem|key|p12|pfx|kdbx)|\.({_TOPIC})(\.(json|ya?ml|toml))?"
    r"|opencode(-[\w.-]+)?\.db(-wal)?",
    re.IGNORECASE,
)
_TOPIC_FOLDER = re.compile(_TOPIC, re.IGNORECASE)
_TOPIC_FILE = re.compile(rf"({_TOPIC})(\.(json|ya?ml|toml))?", re.IGNORECASE)
# In these, a name such as "auth" says what a skill or a command is about.
_NAMED_BY_TOPIC = ("skills", "commands", "agents", "rules", "prompts")


def is_credential(path: str, top: str = "") -> bool:
    """In a folder called "secrets" or the like, only Markdown is none.

    Only such folders below `top` count, since a whole project may be called "auth".
    """
    *folders, name = path.split(os.sep)
    if any(map(_KEYS.fullmatch, [name, *(f for f in folders if f.startswith("."))])):
        return True
    lowered = name.lower()
    if lowered.endswith(".md") or (lowered.endswith(".toml") and "commands" in folders):
        return False
    is_among_secrets = any(
        _TOPIC_FOLDER.fullmatch(folder) and above not in _NAMED_BY_TOPIC
        for above, folder in itertools.pairwise(path[len(top) :].split(os.sep)[:-1] if top else ())
    )
    return bool(is_among_secrets or _TOPIC_FILE.fullmatch(name)) and not os.path.isdir(path)
