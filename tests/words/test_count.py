"""All that is said in the samples and the cases is given back, and the count can tell if not."""

import ast
import pkgutil
from pathlib import Path

import pytest

from tests.support.cases import CASES, place_case
from tests.support.sessions import lines
from tests.words import strings
from tests.words.count import PLACES, compare, count, sessions_in
from tests.words.places import Shown
from tests.words.said import Role, Said

LATER = "A whisper from a later release of the client"


def counted(reprieve, home):
    reprieve("archive")
    return count(sessions_in(home))


@pytest.mark.parametrize(
    "fixtures",
    [("samples", "other_samples"), ("more_samples", "opencode")],
    ids=["first three", "other four"],
)
def test_what_the_real_clients_wrote(reprieve, home, request, fixtures):
    for name in fixtures:
        request.getfixturevalue(name)
    ids = {session.id for session in sessions_in(home)}
    result = counted(reprieve, home)
    assert list(map(str, result.faults)) == []
    assert set(result.copies) == ids


def test_the_cases(reprieve, home):
    ids = {place_case(home, case.name)[0] for case in CASES.iterdir()}
    result = counted(reprieve, home)
    assert list(map(str, result.faults)) == []
    assert set(result.copies) == ids
    assert set(result.said) >= {"prompt", "queued", "refusal", "question", "answer", "teammate"}


@pytest.mark.parametrize(
    ("break_item", "kind"),
    [
        (lambda item: item._replace(text=item.text.rpartition(" ")[0]), "missing"),
        (lambda item: item._replace(kind=type(item.kind)("assistant")), "under another name"),
    ],
    ids=["drops a last word", "mistakes the speaker"],
)
def test_a_broken_reader_is_caught_in_every_place(reprieve, home, monkeypatch, break_item, kind):
    reader = pkgutil.resolve_name("reprieve.clients.claude.reader.ClaudeReader")
    sound = reader.items

    def broken(self, step):
        return [
            break_item(item) if getattr(item, "kind", None) == "user" else item
            for item in sound(self, step)
        ]

    monkeypatch.setattr(reader, "items", broken)
    place_case(home, "refused-tool.jsonl")
    faults = counted(reprieve, home).faults
    assert {f.place for f in faults if f.kind in (kind, "missing")} == set(PLACES)


@pytest.mark.parametrize(
    ("case", "records"),
    [
        (
            "plan.jsonl",
            [
                {"type": "whisper", "words": f"{LATER} 0"},
                {"type": "system", "subtype": "whisper", "content": f"{LATER} 1"},
                {"type": "attachment", "attachment": {"type": "whisper", "words": f"{LATER} 2"}},
                {"type": "user", "message": {"content": [{"type": "w", "words": f"{LATER} 3"}]}},
            ],
        ),
        (
            "gemini-answers.jsonl",
            [
                {"$whisper": {"words": f"{LATER} 0"}},
                {"id": "w1", "type": "whisper", "words": f"{LATER} 1"},
                {"id": "w2", "type": "gemini", "content": [{"whisper": f"{LATER} 2"}]},
            ],
        ),
        (
            "codex-editor-context.jsonl",
            [
                {"type": "whisper", "payload": {"words": f"{LATER} 0"}},
                {"type": "event_msg", "payload": {"type": "whisper", "words": f"{LATER} 1"}},
                {"type": "response_item", "payload": {"type": "whisper", "words": f"{LATER} 2"}},
            ],
        ),
    ],
)
def test_a_type_of_record_that_a_later_client_adds_is_shown(reprieve, home, case, records):
    _, path = place_case(home, case)
    path.write_bytes(path.read_bytes() + lines(*records))
    (session,) = sessions_in(home)
    paths = [path for path, _ in strings.long_strings(records)]
    assert len(paths) == len(records)
    assert [path for path in paths if strings.is_bookkeeping(session.client, path)] == []
    assert [str(f) for f in counted(reprieve, home).faults if f.place == "strings"] == []


def test_a_long_string_that_is_not_shown_is_a_fault(reprieve, home, monkeypatch):
    monkeypatch.setitem(strings.BOOKKEEPING, "claude", {})
    _, path = place_case(home, "plan.jsonl")
    path.write_bytes(path.read_bytes() + lines({"type": "api-request", "params": LATER}))
    assert [fault.text for fault in counted(reprieve, home).faults] == [LATER]


@pytest.mark.parametrize(
    ("users", "assistants", "problems"),
    [
        (["Yes", "Yes, the *blue* one"], ["Done"], []),
        (["Yes, the blue one"], ["Done"], ["answer missing"]),
        (
            ["Yes", "Yes", "Yes, the blue one"],
            ["Done"],
            ["not said by the user, or not that often"],
        ),
        (
            ["Yes", "Open tabs: Yes, the blue one"],
            ["Done"],
            ["not said by the user, or not that often"],
        ),
        (
            ["Yes, the blue one"],
            ["Yes", "Done"],
            ["answer under another name", "not said by the assistant, or not that often"],
        ),
    ],
)
def test_what_the_comparison_notices(users, assistants, problems):
    said = [
        Said(Role.USER, "Yes", "answer"),
        Said(Role.CLIENT, "Open tabs:", "added"),
        Said(Role.USER, "Yes, the blue one", "prompt"),
        Said(Role.ASSISTANT, "Done", "reply"),
    ]
    shown = [Shown(Role.USER, text) for text in users]
    shown += [Shown(Role.ASSISTANT, text) for text in assistants]
    assert [problem for problem, _ in compare(said, shown)] == problems


def test_the_rules_share_no_code_with_reprieve():
    def imports_reprieve(file):
        nodes = ast.walk(ast.parse(file.read_bytes()))
        imports = (
            ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)
        )
        return any(line.startswith(("import reprieve", "from reprieve")) for line in imports)

    files = Path(__file__).parent.glob("*.py")
    assert [file.name for file in files if imports_reprieve(file)] == ["product.py"]
