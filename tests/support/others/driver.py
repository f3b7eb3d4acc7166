"""The half of the rig that runs inside the sandbox, with a mock of the three APIs."""

import json
import os
import subprocess
import sys
import time
import uuid

from tests.support import sandbox
from tests.support.mock_server import MockHandler, MockServer
from tests.support.waiting import PATIENCE


class MockApi(MockServer):
    def __init__(self, replies):
        self.replies, self.sent = iter(replies), None
        super().__init__(_Handler, 8000)  # The network is this sandbox's own.

    def reply_to(self, conversation):
        self.sent = conversation
        reply = {"text": "Mock reply."} | next(self.replies, {})
        time.sleep(reply.get("delay", 0))
        return reply


class _Handler(MockHandler):
    def do_POST(self):
        request = json.loads(self.read_body())
        if self.path.endswith("/responses"):
            events = _for_codex(self.server.reply_to(request["input"]))
        elif self.path.endswith("/chat/completions"):
            self._complete(request)
            return
        elif ":streamGenerateContent" in self.path:
            events = [_for_gemini(self.server.reply_to(request["contents"]))]
        else:  # A title, or a count of tokens.
            self.send_json(_for_gemini({"text": "Generated title"}))
            return
        self.send_text("text/event-stream", "".join(f"data: {json.dumps(e)}\n\n" for e in events))

    def _complete(self, request):
        """A request without tools is for a title or the like."""
        said = [message for message in request["messages"] if message["role"] != "system"]
        reply = self.server.reply_to(said) if request.get("tools") else {"text": "Generated title"}
        message = {"role": "assistant", "content": reply["text"]}
        if "tool" in reply:
            function = {"name": reply["tool"], "arguments": json.dumps(reply["arguments"])}
            call = {"index": 0, "id": f"call_{uuid.uuid4().hex}", "type": "function"}
            message = {"role": "assistant", "tool_calls": [call | {"function": function}]}
        head = {"id": uuid.uuid4().hex, "created": 1, "model": request["model"]}
        end = {"index": 0, "finish_reason": "tool_calls" if "tool" in reply else "stop"}
        usage = {"usage": {"prompt_tokens": 9000, "completion_tokens": 10, "total_tokens": 9010}}
        if not request.get("stream"):
            self.send_json(head | usage | {"choices": [end | {"message": message}]})
            return
        chunks = [
            head | {"choices": [{"index": 0, "delta": message}]},
            head | usage | {"choices": [end | {"delta": {}}]},
        ]
        lines = [*map(json.dumps, chunks), "[DONE]"]
        self.send_text("text/event-stream", "".join(f"data: {line}\n\n" for line in lines))


def _for_gemini(reply):
    part = {"text": reply["text"]}
    if "tool" in reply:
        part = {"functionCall": {"name": reply["tool"], "args": reply["arguments"]}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 90, "totalTokenCount": 100}
    return {"candidates": [candidate], "usageMetadata": usage, "totalTokens": 100}


def _for_codex(reply):
    content = [{"type": "output_text", "text": reply["text"]}]
    item = {"type": "message", "role": "assistant", "content": content}
    if "tool" in reply:
        call = {"name": reply["tool"], "arguments": json.dumps(reply["arguments"])}
        call |= {"namespace": reply["namespace"]} if "namespace" in reply else {}
        item = {"type": "function_call", "call_id": f"call_{uuid.uuid4().hex}", **call}
    response = {"id": f"resp_{uuid.uuid4().hex}"}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def _converse(process, calls):
    greeting = ["initialize", {"clientInfo": {"name": "tests", "version": "1"}}]
    for id, (method, params) in enumerate([greeting, *calls]):
        print(json.dumps({"id": id, "method": method, "params": params}), file=process.stdin)
        process.stdin.flush()
        answer = next(m for m in map(json.loads, process.stdout) if m.get("id") == id)
        if method != "initialize":
            yield answer


def main():
    job = json.load(sys.stdin)
    sandbox.set_up(**job["sandbox"])
    os.makedirs(job["cwd"], exist_ok=True)
    api, pipe = MockApi(job["replies"]), subprocess.PIPE
    process = subprocess.Popen(
        job["command"], cwd=job["cwd"], stdin=pipe, stdout=pipe, stderr=pipe, text=True
    )
    answers = list(_converse(process, job["calls"])) if job["calls"] else []
    stdout, stderr = process.communicate(timeout=4 * PATIENCE)
    done = {"status": process.returncode, "stdout": stdout, "stderr": stderr, "answers": answers}
    json.dump(done | {"sent": json.dumps(api.sent)}, sys.stdout)


if __name__ == "__main__":
    main()
