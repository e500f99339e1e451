"""A server on loopback that stands in for a chat provider, a decider or a tool's service."""

import json
import random
import string
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from langchain_openai import ChatOpenAI

GONE = "http://127.0.0.1:1"
"""The address for a replay: another port than the recording's."""

_LETTERS = random.Random(0)


def made_up(prefix="ghp_", length=36):
    return prefix + "".join(_LETTERS.choices(string.ascii_letters + string.digits, k=length - 3)) + "a7Z"


@contextmanager
def serving(answer):
    """``answer`` gets the path and the body, and returns data or bytes, or those with a status and headers."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = answer(self.path, json.loads(body) if body.startswith(b"{") else body)
            body, status, headers = reply if isinstance(reply, tuple) else (reply, 200, {})
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", "Content-Length": len(body), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST

        def log_message(self, *args):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def completion(text="", **calls):
    """An OpenAI reply. Each keyword is a tool, with its arguments."""
    made = [
        {"id": made_up("call_", 12), "type": "function", "function": {"name": name, "arguments": json.dumps(args)}}
        for name, args in calls.items()
    ]
    message = {"role": "assistant", "content": text, "tool_calls": made or None}
    return {"id": "chat-1", "model": "tiny-1", "choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}


def streamed(deltas):
    chunks = [{"id": "chat-1", "model": "tiny-1", "choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    body = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n"
    return body.encode(), 200, {"Content-Type": "text/event-stream"}


def chat(url, **options):
    return ChatOpenAI(model="tiny", base_url=f"{url}/v1", **{"api_key": "none", **options})
