"""Any decider behind the System One protocol, on loopback, so that several workers share one loaded model."""

import json
import logging
import sys
import threading
import uuid
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import urlsplit

from langchain_core.decisions import BaseDecisionModel, Question
from pydantic import BaseModel, Field, ValidationError, field_validator

from decision_guards.deciders.answers import UnanswerableError
from decision_guards.deciders.asking import Ask, can_answer, own_id
from decision_guards.deciders.protocol import DECLINES, FIT_ONLY_HEADER, PATH, over_limit
from decision_guards.deciders.transport import is_loopback
from decision_guards.errors import DeciderError
from decision_guards.formats.jsontext import read_json

MAX_BYTES, MAX_QUESTIONS, MAX_WAITING = 2**20, 256, 64

logger = logging.getLogger(__name__)


class Server(ThreadingHTTPServer):
    """Listens on 127.0.0.1 only. Whatever model a request names, the one decider answers."""

    request_queue_size = 128

    def __init__(self, decider: BaseDecisionModel, port: int = 0, *, all_questions: bool = False) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.decider, self.all_questions = decider, all_questions
        self.url = f"http://127.0.0.1:{self.server_port}"
        self._places = threading.Semaphore(MAX_WAITING)

    def answer(self, body: bytes, fit_only: bool) -> tuple[int, dict[str, Any]]:
        try:
            request = _Request.model_validate(read_json(body))
        except ValidationError as error:  # unlike the hosted service, we do not echo the input
            return 422, {"detail": [_invalid(e["msg"], e["type"], *e["loc"]) for e in error.errors()[:20]]}
        except ValueError as error:
            return 422, {"detail": [_invalid(str(error), "json_invalid")]}
        unfit = [
            name for name in request.questions if not (self.all_questions or can_answer(self.decider, own_id(name)))
        ]
        if unfit and fit_only:
            return 409, _error("unfit_model", "The model is unfit for some of the questions.") | {DECLINES: unfit}
        if not self._places.acquire(blocking=False):
            return 429, _error("rate_limit_error", f"{MAX_WAITING} requests are waiting already.")
        try:
            status, reply = self._decide(request)
        finally:
            self._places.release()
        return status, (reply | {DECLINES: unfit} if unfit else reply)

    def _decide(self, request: "_Request") -> tuple[int, dict[str, Any]]:
        try:
            response = Ask(self.decider, request.state, request.questions).run()
        except UnanswerableError as error:
            return 400, _error("api_usage_error", str(error))
        except DeciderError as error:
            logger.warning("%s", error)
            return 502, _error("api_error", str(error))
        answers = {name: response.answers[name].model_dump(mode="json") for name in request.questions}
        usage = {key: dict(response.usage or {}).get(key, 0) for key in ("input_tokens", "output_tokens")}
        return 200, {"model": response.model, "answers": answers, "usage": usage}

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(error := sys.exception(), ConnectionError):  # a client that gave up is no news
            logger.error("A request failed with %s.", type(error).__name__)


class _Request(BaseModel):
    model: str
    state: str | dict[str, Any] | list[Any]
    questions: dict[str, Question] = Field(min_length=1, max_length=MAX_QUESTIONS)

    @field_validator("questions", mode="before")
    @classmethod
    def _instructions_are_optional(cls, questions: Any) -> Any:
        for question in questions.values() if isinstance(questions, dict) else ():
            if isinstance(question, dict) and question.get("instructions") is None:
                question["instructions"] = ""
        return questions

    @field_validator("questions")
    @classmethod
    def _within_the_protocol(cls, questions: dict[str, Question]) -> dict[str, Question]:
        for name, question in questions.items():
            if problem := "the type box, which is not served" if question.type == "box" else over_limit(question):
                raise ValueError(f"{name!r} has {problem}")
            if question.type == "score" and None in question.criteria:
                raise ValueError(f"{name!r} has a level with no description")
        return questions


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 60

    def do_GET(self) -> None:
        model = {"name": self.server.decider.model, "description": "decision-guards", "release_date": str(date.today())}
        self._reply(*(self._refusal("/v1/models") or (200, {"models": [model]})))

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        if not (length.isascii() and length.isdigit() and len(length) < 20) or "Transfer-Encoding" in self.headers:
            self._reply(411, _error("api_usage_error", "Send a Content-Length."), close=True)
        elif int(length) > MAX_BYTES:
            self._reply(413, _error("api_usage_error", f"A request takes {MAX_BYTES:,} bytes at most."), close=True)
            self._discard(int(length))
        else:
            body = self.rfile.read(int(length))
            self._reply(*(self._refusal(PATH) or self.server.answer(body, FIT_ONLY_HEADER in self.headers)))

    def _refusal(self, route: str) -> tuple[int, dict[str, Any]] | None:
        # A web page can reach loopback too, directly or through a name that it points there.
        host = self.headers.get("Host", "localhost").lower().partition(":")[0]
        if "Origin" in self.headers or not is_loopback(host):
            return 403, _error("permission_error", "Only programs on this machine are served, at 127.0.0.1.")
        if urlsplit(self.path).path != route:
            return 404, _error("not_found", f"The routes are POST {PATH} and GET /v1/models.")
        return None

    def _discard(self, length: int) -> None:
        """Closing with input unread resets the connection, and the client would never see the reason."""
        for _ in range(64):
            length -= len(chunk := self.rfile.read(min(length, MAX_BYTES)))
            if not chunk:
                return

    def _reply(self, status: int, data: dict[str, Any], close: bool = False) -> None:
        body = json.dumps(data).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("x-typesafe-request-id", f"req_{uuid.uuid4().hex[:16]}")
        if status == 429:
            self.send_header("Retry-After", "1")
        if close:
            self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        logger.debug("%a", format % args)


def _error(kind: str, message: str) -> dict[str, Any]:
    return {"detail": {"error_type": kind, "message": message}}


def _invalid(message: str, kind: str, *place: str | int) -> dict[str, Any]:
    return {"loc": ["body", *place], "msg": message, "type": kind}
