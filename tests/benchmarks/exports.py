"""Importing a large data export: `python -m tests.benchmarks.exports`."""

import json
import random
import sys
import zipfile

from tests.benchmarks.measuring import MB, main, measure, reprieve, scratch_home
from tests.support.exports import ClaudeChat, GptChat, tool_result, tool_use

SIZE = 2000 * MB
MOST_MEMORY = 300


def write_export(path, service, size):
    """Chats of 2 to 20 turns, every thousandth of 1,000 turns, in made-up words."""
    dice = random.Random(0)
    words = ["".join(dice.choices("etaoinshrdlué", k=dice.randint(2, 9))) for _ in range(20_000)]
    prose = " ".join(dice.choices(words, k=2 * MB))

    def text(length):
        return prose[(at := dice.randrange(len(prose) - length)) : at + length]

    count = written = 0
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package,
        package.open("conversations.json", "w", force_zip64=True) as file,
    ):
        while written < size:
            count += 1
            chat = (ClaudeChat if service == "claude" else GptChat)(f"Chat {count}")
            for _ in range(dice.randint(2, 20) if count % 1000 else 1000):
                used = [tool_use("search", query=text(30)), tool_result("search", text(500))]
                chat.user(text(200)).assistant(*(used if service == "claude" else ()), text(2000))
            written += file.write((b"," if written else b"[") + json.dumps(chat.data).encode())
        file.write(b"]")
    print(count)


def _written(path, service, size):
    """In another process, since this one's memory would count as the import's."""
    call = f"write_export({str(path)!r}, {service!r}, {size})"
    return int(measure(sys.executable, "-c", f"from {__spec__.name} import *; {call}").output)


def case(service):
    def run(report, options):
        def imported(name, expected, *more):
            done = reprieve("import", path, "--json", *more)
            new = json.loads(done.output)["new"]
            assert (new["sessions"], new["files"]) == (expected, expected)
            report.note(f"{service}: {name}", str(done))
            report.limit(f"{service}: {name}, memory", done.peak / MB, MOST_MEMORY, " MB")

        with scratch_home() as home:
            count = _written(path := home / "export.zip", service, SIZE)
            report.note(f"{service}: {SIZE / MB:,.0f} MB of JSON", f"{count:,} conversations")
            imported("import", count)
            added = _written(path, service, SIZE + SIZE // 20) - count
            imported("preview of a later export", added, "--dry-run")
            imported("import of that", added)

    return run


if __name__ == "__main__":
    main(__doc__, {name: case(name) for name in ("claude", "chatgpt")}, needs_home=False)
