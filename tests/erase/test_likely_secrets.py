"""The list of likely secrets finds what `--redact` masks, shows none of it, and keeps none."""

import hashlib
import json
import random
import string

import pytest
import zstandard

from reprieve import api
from reprieve.actions.erase import likely_secrets
from reprieve.conversation import redact
from tests.archive.handling import flip, root
from tests.erase.prompts import ask
from tests.support.traces import KEY, traces

CORE = KEY[13:]
TAIL = "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=60))
PEM = "-----{} RSA PRIVATE KEY-----"
BODY = [TAIL + "+a/B", TAIL[::-1] + "Qw+9", "Zk3=="]


def texts(text):
    return [secret.text for secret in api.secrets_in(text)]


def listed(reprieve):
    return reprieve.json("erase", "--secrets")["secrets"]


def key_that_begins(start):
    if start == "xox":
        return f"xoxb-{TAIL}"
    if start in ("AKIA", "ASIA"):
        return start + TAIL[:16].upper()
    if start in ("SG.", "eyJ"):
        return f"{start}{TAIL}.{TAIL[::-1]}" + (f".{TAIL[5:]}" if start == "eyJ" else "")
    return start + (TAIL.upper() if start.startswith("AGE") else TAIL)


@pytest.mark.parametrize("start", [s for s in redact.STARTS if not s.startswith("-")])
def test_every_kind_that_is_redacted_is_found_whole_and_masked(start):
    key = key_that_begins(start)
    assert redact.redact(key) == redact.MASK
    (found,) = api.secrets_in(json.dumps({"text": f"One\n{key}\nTwo"}))
    assert found.text == key
    assert found.masked.endswith("•" + key[-4:])
    assert key[-12:] not in repr(found)


@pytest.mark.parametrize("depth", range(3))
@pytest.mark.parametrize(
    "around",
    [
        "postgres://me:{}@host/db",
        "Authorization: Bearer {}",
        "authorization: Basic {}",
        '{{"api_key": "{}"}}',
        "PASSWORD = {}",
        "export DB_PASS={} && go",
        "https://host/?access_token={}&page=2",
        "client_secret: '{}'",
    ],
)
def test_a_secret_is_found_by_its_place_however_deep_in_json(around, depth):
    text = around.format(TAIL[:24])
    for _ in range(depth):
        text = json.dumps(text)
    assert texts(text) == [TAIL[:24]]


@pytest.mark.parametrize(
    "text",
    [
        "sk-ant-" + "x" * 40,
        "sk-ant-api03-" + "x" * 40,
        "api_key=" + "x" * 20 + "1",
        "AKIA" + "IOSFODNN7EXAMPLE",
        "sk-your-api-key-goes-here-1",
        "sk-learn-compatible-estimators",
        "ghp_" + "0" * 36,
        'token = "access_token"',
        "token = self.tokens2.next",
        "secret=/run/secrets/database1",
        "password: ${DB_PASSWORD_1}",
        "postgres://user:password@host/db",
        f"iVBOR{TAIL}/AIza{TAIL}+{TAIL}",
        f'if line.startswith("{PEM.format("BEGIN")}"):',
    ],
)
def test_filler_examples_and_code_are_not_listed(text):
    assert texts(text) == texts(json.dumps({"text": text})) == []


@pytest.mark.parametrize(
    ("form", "letters", "length"),
    [
        ("AKIA{}", string.ascii_uppercase + "234567", 16),
        ("sk-ant-api03-{}", string.ascii_letters + string.digits + "-_", 95),
        ("ghp_{}", string.ascii_letters + string.digits, 36),
        ("api_key={}", string.hexdigits[:16], 32),
        ("AWS_SECRET_ACCESS_KEY={}", string.ascii_letters + string.digits + "/+", 40),
    ],
)
def test_what_keeps_false_alarms_down_loses_hardly_any_random_key(form, letters, length):
    choose = random.Random(2).choices
    keys = [form.format("".join(choose(letters, k=length))) for _ in range(300)]
    assert len([key for key in keys if not texts(key)]) <= 1


def test_a_title_that_cuts_a_key_short_is_masked_too(new_session, reprieve):
    key = f"sk-ant-{TAIL * 4}"
    new_session().say(f"Use {key}")
    reprieve("archive")
    (found,) = listed(reprieve)
    assert found["sessions"][0]["title"] == f"Use {found['masked']}"


def test_a_short_password_shows_none_of_its_letters():
    assert [secret.masked for secret in api.secrets_in("password=hunter2k9Z")] == ["••••••••"]


def test_a_key_is_found_wherever_a_piece_ends():
    content = f"{'word ' * 5000}{KEY} task-{TAIL} {'word ' * 5000}".encode()
    at = content.index(b"sk-")
    for cut in [*range(at - 2, at + 60), *range(at + 10_100, at + 10_300, 3)]:
        found = likely_secrets._in_chunks([content[:cut], content[cut:]])
        assert {secret.text for secret in found} == {KEY}, cut


def test_it_names_the_sessions_and_files_and_neither_prints_nor_keeps_the_key(
    new_session, reprieve, own
):
    first, second = ask(new_session(), f"Use {KEY} now"), new_session().say("Other", KEY)
    new_session().say("Nothing")
    (first.config / "CLAUDE.md").write_text(f"The key is {KEY}")
    reprieve("archive")
    before = traces(CORE, own)
    (found,) = listed(reprieve)
    assert (found["kind"], found["masked"]) == ("Anthropic key", "sk-ant-••••••••5Ys0")
    assert {session["id"]: session["title"] for session in found["sessions"]} == {
        first.id: "Use sk-ant-••••••••5Ys0 now",
        second.id: "Other",
    }
    assert {name[-9:] for name in found["files"]} == {"t prompts", "CLAUDE.md"}
    printed = reprieve("erase", "--secrets").output
    assert "1 likely secret" in printed
    assert CORE[:6] not in printed
    assert {path.parent for path in traces(CORE, own)} <= {path.parent for path in before} | {
        own / "cache"  # The list of sessions has the title.
    }
    assert traces(hashlib.sha256(KEY.encode()).hexdigest()[:16], own) == []


@pytest.mark.parametrize("numbered", ["", "{}\t", "     {}→"])
def test_what_is_listed_can_be_erased_whole_and_is_then_not_listed(
    numbered, new_session, reprieve, own, home
):
    lines = [PEM.format("BEGIN"), *BODY, PEM.format("END")]
    shown = "".join(f"{numbered.format(n)}{line}\n" for n, line in enumerate(lines))
    new_session().say("Keys", f"{KEY} and password={TAIL[20:40]}q").use("Read", shown)
    reprieve("archive")
    found = [kept.secret for kept in api.perform(api.likely_secrets).secrets]
    assert {each.kind for each in found} == {"Anthropic key", "Private key", "Key or password"}
    assert "\n".join(BODY) in [each.text for each in found]
    for secret in found:
        reprieve("erase", "--text", "--yes", stdin=secret.text)
    assert listed(reprieve) == []
    assert [text for text in (CORE, *BODY[:2]) if traces(text, own, home)] == []


def test_what_a_session_gains_later_is_found(new_session, reprieve):
    session = new_session().say("Hello")
    reprieve("archive")
    assert listed(reprieve) == []
    session.say(KEY)
    reprieve("archive")
    assert len(listed(reprieve)) == 1


def test_a_transcript_that_its_client_compressed_is_searched(other_samples, home, reprieve):
    rollout = next((home / ".codex").rglob("rollout-*.jsonl"))
    content = rollout.read_bytes() + json.dumps({"type": "note", "payload": KEY}).encode() + b"\n"
    rollout.with_name(f"{rollout.name}.zst").write_bytes(zstandard.compress(content))
    rollout.unlink()
    reprieve("archive")
    assert "sk-ant-••••••••5Ys0" in [found["masked"] for found in listed(reprieve)]


def test_a_damaged_file_is_named_and_stops_no_other(new_session, reprieve):
    damaged = new_session().say("One")
    new_session().say("Two", KEY)
    reprieve("archive")
    flip(next(root().rglob(f"{damaged.id}*.zst")), -10)
    found = reprieve.json("erase", "--secrets", status=1)
    assert len(found["secrets"]) == 1
    assert damaged.id in found["problems"][0]


def test_only_an_unencrypted_mirror_mentions_them(new_session, reprieve, tmp_path, key):
    new_session().say("Two", KEY)
    reprieve("archive")
    told = reprieve("mirror", "add", "plain", tmp_path / "a", "--no-encrypt").stderr
    assert "holds 1 likely secret. “reprieve erase --secrets”" in told
    locked = reprieve("mirror", "add", "locked", tmp_path / "b", "--key-file", key)
    assert "likely secret" not in locked.output


def test_before_the_first_pass_there_are_none(reprieve):
    assert "Nothing in the archive" in reprieve("erase", "--secrets").stdout
    assert "alone" in reprieve("erase", "--secrets", "--yes", status=2).stderr
