"""A scripted stand-in for the Messages API. It accepts any request, and records it."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


def text(value):
    return {"type": "text", "text": value}


def tool(name, /, **arguments):
    return {"type": "tool_use", "name": name, "input": arguments}


def blocks(message):
    content = message["content"]
    return [text(content)] if isinstance(content, str) else content


class MockApi(ThreadingHTTPServer):
    """`scripts` maps a prompt to its replies: a list of content blocks for each turn."""

    def __init__(self, scripts):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.scripts = scripts
        self.conversations = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request, client_address):
        """Stay quiet: the client drops its connections when it exits."""

    def reply(self, request):
        if request.get("tools"):
            self.conversations.append(request["messages"])
            content = self._next_turn(request["messages"])
        else:  # a side request, such as for the session's name
            content = [text(json.dumps({"title": "Generated title"}))]
        calls = any(block["type"] == "tool_use" for block in content)
        return {
            "id": _new_id("msg"),
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": content,
            "stop_reason": "tool_use" if calls else "end_turn",
            "usage": {"input_tokens": 1200, "output_tokens": 40},
        }

    def _next_turn(self, messages):
        turn = 0
        for message in reversed(messages):
            if message["role"] == "assistant":
                turn += 1
            for block in blocks(message):
                if turn < len(script := self.scripts.get(block.get("text"), [])):
                    return script[turn]
        return [text("Mock reply.")]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, format, *args):
        """Stay quiet: standard error is for failures."""

    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        if urlsplit(self.path).path != "/v1/messages":
            self.send_error(404)
            return
        events = _events(self.server.reply(json.loads(raw)))
        stream = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(stream)))
        self.send_header("request-id", _new_id("req"))
        self.end_headers()
        self.wfile.write(stream)


def _events(message):
    yield {"type": "message_start", "message": message | {"content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        if block["type"] == "tool_use":
            start = block | {"id": _new_id("toolu"), "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        else:
            start = text("")
            delta = {"type": "text_delta", "text": block["text"]}
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    stop = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": stop, "usage": message["usage"]}
    yield {"type": "message_stop"}


def _new_id(kind):
    return f"{kind}_{uuid.uuid4().hex[:24]}"
