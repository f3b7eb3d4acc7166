"""What the mocks of the clients' APIs have in common."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class MockServer(ThreadingHTTPServer):
    """It serves on the loopback address from the moment that it is made."""

    def __init__(self, handler, port=0):
        super().__init__(("127.0.0.1", port), handler)
        threading.Thread(target=self.serve_forever, daemon=True).start()


class MockHandler(BaseHTTPRequestHandler):
    def log_message(self, format, *args):
        """Stay quiet: standard error is for failures."""

    def read_body(self):
        return self.rfile.read(int(self.headers["Content-Length"]))

    def send_json(self, value, status=200):
        self.send_text("application/json", json.dumps(value), status)

    def send_text(self, kind, text, status=200):
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
