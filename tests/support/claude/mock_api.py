"""A scripted stand-in for the Messages API. It records each request that it accepts."""

import base64
import json
import uuid
from urllib.parse import urlsplit

from tests.support.mock_server import MockHandler, MockServer

IMAGE_STARTS = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF")
IMAGE_REFUSAL = {
    "type": "error",
    "error": {"type": "invalid_request_error", "message": "Could not process image"},
}


def text(value):
    return {"type": "text", "text": value}


def tool(name, /, **arguments):
    return {"type": "tool_use", "name": name, "input": arguments}


def blocks(message):
    content = message["content"]
    return [text(content)] if isinstance(content, str) else content


def has_false_image(message):
    """Whether it, or a tool's result in it, has an image that the API could not read."""
    for block in blocks(message) if "content" in message else ():
        if block["type"] == "tool_result" and has_false_image(block):
            return True
        encoded = block["source"].get("data") if block["type"] == "image" else None
        if encoded and not base64.b64decode(encoded).startswith(IMAGE_STARTS):
            return True
    return False


class MockApi(MockServer):
    """`scripts` maps a prompt to its replies: a list of content blocks for each turn."""

    def __init__(self, scripts):
        self.scripts = scripts
        self.conversations = []
        self.refusals = 0
        super().__init__(_Handler)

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


class _Handler(MockHandler):
    def do_POST(self):
        raw = self.read_body()
        if urlsplit(self.path).path != "/v1/messages":
            self.send_error(404)
            return
        request = json.loads(raw)
        if any(map(has_false_image, request["messages"])):
            self.server.refusals += 1
            self.send_json(IMAGE_REFUSAL, 400)
            return
        events = _events(self.server.reply(request))
        stream = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
        self.send_text("text/event-stream", stream)

    def end_headers(self):
        self.send_header("request-id", _new_id("req"))
        super().end_headers()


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
