"""Questions, and servers on loopback, for the deciders' tests."""

import asyncio
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from langchain_core.decisions import Choice, Noul, Score

from decision_guards.deciders.server import Server

NOUL = {"urgent": Noul(instructions="Is this urgent?")}
CHOICE = {"team": Choice(instructions="Which team?", criteria={"Billing": "Payments", "Café": None, "other": None})}
SCORE = {"anger": Score(instructions="How angry is the customer?", criteria=["Calm", "Annoyed", "Furious"])}
ALL = NOUL | CHOICE | SCORE
YES = {"model": "jev-9", "answers": {"urgent": {"type": "noul", "noul": 0.9}}}


def call_sync(decider, state="some state", questions=NOUL):
    return decider.invoke({"state": state, "questions": questions})


def call_async(decider, state="some state", questions=NOUL):
    return asyncio.run(decider.ainvoke({"state": state, "questions": questions}))


both_ways = pytest.mark.parametrize("call", [call_sync, call_async], ids=["sync", "async"])


@contextmanager
def running(server):
    threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


def serving(decider, **options):
    return running(Server(decider, **options))


@contextmanager
def scripted_server(*replies):
    """Gives the replies in turn, the last one for good.

    A reply is (status, body), with headers as a third part, or a function that is given the handler.
    """

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self):
            self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.requests.append({"body": self.body, "headers": self.headers, "from": self.client_address})
            reply = replies[min(len(server.requests), len(replies)) - 1]
            if reply := reply(self) if callable(reply) else reply:
                self.send(*reply)
            else:
                self.close_connection = True

        def send(self, status, body, headers=None):
            data = (body if isinstance(body, str) else json.dumps(body)).encode()
            self.send_response(status)
            for name, value in {
                "Content-Length": len(data),
                "Content-Type": "application/json",
                **(headers or {}),
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *args):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
    server.over = threading.Event()
    server.handle_error = lambda *args: None
    with running(server):
        yield server
        server.over.set()


def hang(handler):
    handler.server.over.wait(60)
