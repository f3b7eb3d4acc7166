"""Finds and masks keys and tokens by their look. A secret that looks like a word is not found."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reprieve.conversation.model import Entry, Style

MASK = "[redacted]"
PRIVATE_KEY = "Private key"


class _Look(NamedTuple):
    """A kind of key that begins in its own way."""

    kind: str
    starts: str
    """Plain texts, with a bar between them."""
    rest: str
    is_anywhere: bool = False
    """If not, it counts only at the start of a word."""

    @property
    def pattern(self) -> str:
        return f"(?:{'|'.join(map(re.escape, self.starts.split('|')))}){self.rest}"


class _Setting(NamedTuple):
    """Words that announce a secret, whatever it looks like."""

    kind: str
    pattern: str
    """Its first group is what comes before the secret."""


class Sighting(NamedTuple):
    kind: str
    start: int
    stop: int
    prefix: str = ""
    """How all keys of this kind begin. Empty for a secret that is known only by its place."""


_LOOKS = (
    _Look(
        PRIVATE_KEY,
        "-----BEGIN ",
        # To the end of the text if the key was cut short.
        r"[A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?s:.*?)(?:-----END [A-Z ]{0,50}-----|\Z)",
        is_anywhere=True,
    ),
    _Look("Anthropic key", "sk-ant-", r"[\w-]{20,}", is_anywhere=True),
    _Look("OpenAI key", "sk-", r"[\w-]{20,}"),
    _Look("Stripe key", "sk_live_|sk_test_|rk_live_|rk_test_", r"\w{16,}"),
    _Look("Stripe key", "whsec_", r"\w{24,}"),
    _Look("GitHub token", "ghp_|gho_|ghu_|ghs_|ghr_|github_pat_", r"\w{30,}"),
    _Look("GitLab token", "glpat-", r"[\w-]{20,}"),
    _Look("AWS access key", "AKIA|ASIA", r"[A-Z0-9]{16}\b"),
    _Look("Google key", "AIza", r"[\w-]{30,}"),
    _Look("Google token", "ya29.", r"[\w.-]{20,}"),
    _Look("Google client secret", "GOCSPX-", r"[\w-]{20,}"),
    _Look("Slack token", "xox", r"[a-z]-[\w-]{10,}"),
    _Look("Slack token", "xapp-", r"[\w-]{10,}"),
    _Look("Slack webhook", "hooks.slack.com/services/", r"[\w/]+"),
    _Look("npm token", "npm_", r"[A-Za-z0-9]{30,}"),
    _Look("Hugging Face token", "hf_", r"[A-Za-z0-9]{30,}"),
    _Look("Groq key", "gsk_", r"[A-Za-z0-9]{30,}"),
    _Look("DigitalOcean token", "dop_v1_", r"[A-Za-z0-9]{30,}"),
    _Look("PyPI token", "pypi-", r"[\w-]{50,}"),
    _Look("xAI key", "xai-", r"\w{40,}"),
    _Look("SendGrid key", "SG.", r"[\w-]{20,}\.[\w-]{20,}"),
    _Look("age key", "AGE-SECRET-KEY-1", r"[A-Z0-9]{50,}"),
    _Look("Sign-in token (JWT)", "eyJ", r"[\w-]{8,}\.[\w-]{8,}\.[\w-]*"),
)
# A diff puts "-" straight before a key, and JSON puts "\n".
_START = r"(?:(?<!\w)(?<![\w-]-)|(?<=\\[nrt]))"
_IN_WORDS, _ANYWHERE = (
    "|".join(look.pattern for look in _LOOKS if look.is_anywhere is wanted)
    for wanted in (False, True)
)
_BY_LOOK = re.compile(rf"{_START}(?:{_IN_WORDS})|{_ANYWHERE}", re.ASCII)

_NAME = r"(?:api[_-]?key|(?:access|account|private|secret)[_-]?key|secret|token|passw(?:or)?d)"
_VALUE = r"[^\s\"'`\\,;&<>(){}\[\]]"
_NAMED = "Key or password"
_SETTINGS = (
    _Setting("Password in an address", r"(://[^\s/:@]{0,200}:)[^\s/@]{1,200}(?=@)"),
    _Setting(
        "Access token",
        r"(\bbearer +|\bauthorization[\"']?: *[\"']?(?:basic|token) +)[\w.~+/=-]{16,}",
    ),
    # In quotes, anything. Without, only what has a digit, so that code stays readable.
    _Setting(_NAMED, rf"({_NAME}\\?[\"']? {{0,8}}[:=] {{0,8}}\\?[\"'])(?!\$)[^\s\"'\\]{{6,}}"),
    _Setting(_NAMED, rf"({_NAME} {{0,8}}[:=] {{0,8}})(?!\$)(?={_VALUE}{{0,200}}\d){_VALUE}{{8,}}"),
    _Setting(
        _NAMED, rf"((?-i:[A-Z]_(?:KEY|SECRET|TOKEN|PASSWORD|PASS))=[\"']?)(?!\$){_VALUE}{{6,}}"
    ),
)
_BY_PLACE = [(each.kind, re.compile(each.pattern, re.IGNORECASE)) for each in _SETTINGS]

STARTS = tuple(start for look in _LOOKS for start in look.starts.split("|"))
"""Every key that is known by its look begins with one of these."""
CUES = (
    r"://[^\s/:@]{0,200}:[^\s/@]{1,200}@",
    "bearer ",
    r"authorization\\*[\"']?:",
    *(rf"{word}\\*[\"']? {{0,8}}[:=]" for word in ("key", "secret", "token")),
    r"pass(?:w(?:or)?d)?\\*[\"']? {0,8}[:=]",
)
"""Quick patterns for text in lower case, JSON too. One is in every setting that has a secret."""


def redact(text: str) -> str:
    text = _BY_LOOK.sub(MASK, text)
    for _, pattern in _BY_PLACE:
        text = pattern.sub(rf"\1{MASK}", text)
    return text


def sightings(text: str) -> Iterator[Sighting]:
    """What `redact` would mask. One that is known by its look and by its place comes twice."""
    for found in _BY_LOOK.finditer(text):
        look = next(each for each in _LOOKS if re.match(each.pattern, found[0], re.ASCII))
        prefix = next(filter(found[0].startswith, look.starts.split("|")))
        yield Sighting(look.kind, *found.span(), prefix)
    for kind, pattern in _BY_PLACE:
        yield from (Sighting(kind, found.end(1), found.end()) for found in pattern.finditer(text))


def redact_entry(entry: Entry) -> Entry:
    parts = (
        part if part.style is Style.IMAGE else part.with_text(redact(part.text))
        for part in entry.parts
    )
    return entry._replace(
        title=redact(entry.title), detail=redact(entry.detail), parts=tuple(parts)
    )
