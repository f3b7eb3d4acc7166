"""How small and how quick lean copies are, and whether one that keeps tool calls resumes.

Run `python -m tests.benchmarks.lean HOME [--only CASE]`. It needs the tests' Claude Code.
`tests.words` counts the words of plain copies, for every client.
"""

import functools
import json
import multiprocessing
import random
import statistics
import subprocess
import uuid
from pathlib import Path

from reprieve.conversation.records import iso
from tests.benchmarks import measuring
from tests.benchmarks.measuring import MB, reprieve
from tests.benchmarks.viewer import WORDS, write_session
from tests.support.cases import place_case
from tests.support.claude import NEXT_PROMPT, Claude
from tests.support.resuming import assert_in_order, assert_paired, spoken
from tests.support.sessions import FakeSession, lines

WITH_TOOLS = ("--stubs", "--whole-turns", 2, "--images", "--max-tokens", 20_000)


def every_session(report, options):
    with measuring.scratch_home(options.home) as home:
        claude, shrunk, resumed, empty = Claude(home, visible=home.parent), [], 0, 0
        for session in json.loads(reprieve("list", "--json").output):
            if session["client"] != "claude":
                continue
            try:
                plain, with_tools = _lean(session["id"]), _lean(session["id"], *WITH_TOOLS)
            except subprocess.CalledProcessError:
                original = next(home.glob(f".claude/projects/*/{session['id']}.jsonl"), None)
                assert not (original and spoken(original)), session["id"]
                empty += 1
                continue
            sent = claude.resume(with_tools["id"])
            # After a compaction, the texts would be gone from the request.
            assert_in_order([*spoken(Path(with_tools["path"])), NEXT_PROMPT], sent.text)
            assert_paired(sent.messages)
            resumed += 1
            if plain["bytes_before"] > 2 * MB:
                shrunk.append(100 * plain["bytes_after"] / plain["bytes_before"])
        report.note(
            "Sessions whose copies resumed whole", f"{resumed}; {empty} had no conversation"
        )
        if shrunk:
            name = f"Median size left of the {len(shrunk)} over 2 MB (most {max(shrunk):.1f}%)"
            report.limit(name, statistics.median(shrunk), 5, "%")


def _lean(id, *options):
    return json.loads(reprieve("lean", id, "--json", *options).output)


def large(client, report, options):
    for megabytes in (10, 1000):
        with measuring.scratch_home() as home:
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                id = pool.apply(_write, (client, home, megabytes * MB))
            reprieve("archive")
            reprieve("list")
            measured = reprieve("lean", id)
            report.note(f"A session of {megabytes} MB in {client}", measured)
            if megabytes == 10:
                report.limit("  time", measured.seconds, 1, " s")
            report.limit("  memory", measured.peak / MB, 300, " MB")


def _write(client, home, size):
    """Each turn is a prompt, a reply, a call with its output, and another reply."""
    if client == "claude":
        session = FakeSession(home / ".claude").append(b"")
        write_session(session.path, size=size)
        return session.id
    id, path = place_case(home, f"{client}-quoted-framing.jsonl")
    chance, records = random.Random(1), {"codex": _codex_turn, "gemini": _gemini_turn}[client]

    def prose(words):
        return " ".join(chance.choices(WORDS, k=words))

    with path.open("ab") as file:
        while file.tell() < size:
            output = "\n".join(prose(10) for _ in range(chance.randrange(90)))
            stamp = {"timestamp": iso(1.8e9 + file.tell() / 1000)}
            turn = records(prose(20), prose(80), output, prose(70))
            file.write(lines(*(stamp | record for record in turn)))
    return id


def _codex_turn(prompt, reply, output, ending):
    def item(**payload):
        return {"type": "response_item", "payload": payload}

    def twice(role, event, text):
        yield item(type="message", role=role, content=[{"type": "text", "text": text}])
        yield {"type": "event_msg", "payload": {"type": event, "message": text}}

    call = f"call_{uuid.uuid4().hex[:24]}"
    yield from twice("user", "user_message", prompt)
    yield from twice("assistant", "agent_message", reply)
    yield item(type="function_call", call_id=call, name="shell", arguments='{"cmd": "make test"}')
    yield item(type="function_call_output", call_id=call, output=output)
    yield {"type": "event_msg", "payload": {"type": "exec_command_end", "stdout": output}}
    yield from twice("assistant", "agent_message", ending)


def _gemini_turn(prompt, reply, output, ending):
    def message(type, content, **more):
        return {"id": str(uuid.uuid4()), "type": type, "content": content, **more}

    named = {"id": uuid.uuid4().hex, "name": "run_shell_command"}
    result = [{"functionResponse": {**named, "response": {"output": output}}}]
    call = {**named, "args": {"command": "make test"}, "status": "success", "result": result}
    yield message("user", [{"text": prompt}])
    yield (first := message("gemini", reply, model="gemini-2.5-pro"))
    yield first | {"toolCalls": [call]}
    yield message("user", result)
    yield message("gemini", ending, model="gemini-2.5-pro")


if __name__ == "__main__":
    by_client = {name: functools.partial(large, name) for name in ("claude", "codex", "gemini")}
    measuring.main(__doc__, {"home": every_session, **by_client})
