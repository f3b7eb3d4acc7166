"""Each real client resumes a session from which a secret was erased, with all the rest."""

from tests.support.resuming import assert_in_order, assert_paired
from tests.support.traces import KEY, traces

PROMPT, CLEAN = f"Use {KEY} for it", f"Use {'x' * len(KEY)} for it"


def erase(reprieve):
    reprieve("archive")
    assert reprieve.json("erase", "--text", "--yes", stdin=KEY)["erased"]


def test_claude(claude, reprieve, home):
    transcript = claude.make(PROMPT, side_files=True)
    erase(reprieve)
    assert traces(KEY, home.parent) == []
    sent = claude.resume(transcript.stem)
    assert CLEAN in sent.text
    assert KEY not in sent.text
    assert_paired(sent.messages)
    assert sent.refusals == 0
    reprieve("erase", transcript.stem, "--yes")
    assert traces(CLEAN, home.parent) == []


def test_gemini(gemini, reprieve, home):
    id, _ = gemini.make(PROMPT, "It works.")
    erase(reprieve)
    assert traces(KEY, home.parent) == []
    assert_in_order([CLEAN, "marmalade", "It works."], sent := gemini.resume(id))
    assert KEY not in sent


def test_codex(codex, reprieve, home):
    id, _ = codex.make(PROMPT, "It works.")
    erase(reprieve)
    assert all(".sqlite" in path.name for path in traces(KEY, home.parent))
    assert_in_order([CLEAN, "marmalade", "It works."], sent := codex.resume(id))
    assert KEY not in sent
