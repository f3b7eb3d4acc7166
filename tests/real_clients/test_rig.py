import os
import time

import pytest

from tests.support.sandbox import ClientError


def test_a_session_resumes_until_the_clients_cleanup_deletes_it(claude):
    old = claude.make("Remember the word quince.", side_files=True)
    new = claude.make("Remember the word medlar.")
    side_files = {path for path in old.with_suffix("").rglob("*") if path.is_file()}
    assert {"subagents", "tool-results"} <= {path.parent.name for path in side_files}
    ten_days_ago = time.time() - 10 * 86400
    os.utime(old, (ten_days_ago, ten_days_ago))

    assert "quince" in claude.resume(old.stem).text
    assert claude.continued() == new.stem

    claude.managed_settings = {"cleanupPeriodDays": 7}
    assert claude.sweep() >= {old, *side_files}
    assert new.exists()
    with pytest.raises(ClientError, match="No conversation found"):
        claude.resume(old.stem)
