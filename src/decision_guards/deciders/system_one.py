"""Jev, and every other service that speaks the System One protocol."""

import os
import random
import re
import time
from functools import partial
from typing import Any, Self
from urllib.parse import urlsplit

import httpx
from langchain_core.decisions import BaseDecisionModel, ClassifierResponse, Question, State
from pydantic import ConfigDict, Field, PrivateAttr, SecretStr

from decision_guards import steps
from decision_guards.deciders.answers import UnanswerableError, UnfitError
from decision_guards.deciders.asking import DEADLINE, FIT_ONLY, InThread, own_id
from decision_guards.deciders.breaker import Breaker
from decision_guards.deciders.protocol import DECLINES, FIT_ONLY_HEADER, PATH, read_response, write_request
from decision_guards.deciders.transport import HttpResponse, Pool, is_loopback
from decision_guards.errors import DeciderError

TYPESAFE = "https://api.typesafe.ai"

# A key from the environment goes only to the service that issued it.
_KEY_VARIABLES = {
    "api.typesafe.ai": "TYPESAFE_API_KEY",
    "openrouter.ai": "OPENROUTER_API_KEY",
    "databricks.com": "DATABRICKS_TOKEN",
    "azuredatabricks.net": "DATABRICKS_TOKEN",
}
_FIRST_WAIT = 0.5
_DECLINED_FOR = 600.0  # then the server is asked again, in case it has a better model by now


class SystemOne(BaseDecisionModel):
    """A decision model behind ``POST {base_url}/v1/systemone``: TypeSafe's unless ``base_url`` says otherwise.

    A call gives one valid answer for each question, or raises ``DeciderError``.

    The key is ``api_key=``, or the variable of the service that ``base_url`` names. It retries 408, 429, 5xx and lost
    connections within ``timeout``. After two failed calls, calls fail at once for 5 s, doubling to 60 s.
    """

    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    model: str = Field("jev-latest", min_length=1)
    base_url: str
    api_key: SecretStr | None = Field(None, exclude=True, repr=False)
    timeout: float = Field(DEADLINE, gt=0, allow_inf_nan=False)
    """Seconds for a whole call, with its retries and the waits between them."""
    max_retries: int = Field(2, ge=0)

    _pool: Pool = PrivateAttr(default_factory=Pool)
    _breaker: Breaker = PrivateAttr(default_factory=Breaker)
    _declined_until: dict[str, float] = PrivateAttr(default_factory=dict)

    def __init__(self, *, base_url: str | None = None, api_key: str | SecretStr | None = None, **fields: Any) -> None:
        url = _base((os.environ.get("TYPESAFE_BASE_URL") or TYPESAFE) if base_url is None else base_url)
        variable = "TYPESAFE_API_KEY" if base_url is None else _key_variable(url)
        super().__init__(**{"base_url": url, "api_key": _key(api_key, variable), **fields})

    def can_answer(self, question_id: str) -> bool:
        """False for a guard's question that ``decision-guards serve`` has said its model is unfit for."""
        return self._declined_until.get(question_id, 0) <= time.monotonic()

    def close(self) -> None:
        """Close the connections. A later call opens new ones."""
        self._pool.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()

    @property
    def _provider(self) -> str:
        return "system_one"

    def _classify(self, state: State, questions: dict[str, Question]) -> ClassifierResponse:
        return steps.run(self._steps(state, questions))

    async def _aclassify(self, state: State, questions: dict[str, Question]) -> ClassifierResponse:
        return await steps.arun(self._steps(state, questions))

    def _steps(self, state: State, questions: dict[str, Question]) -> steps.Steps[ClassifierResponse]:
        reply = yield from self._send(write_request(self.model, state, questions))
        data = reply.data
        if isinstance(data, dict) and isinstance(declined := data.get(DECLINES), list):
            until = time.monotonic() + _DECLINED_FOR
            self._declined_until.update({own_id(name): until for name in questions if name in declined})
            if reply.status == 409:
                raise UnfitError(f"The model at {self._host} is unfit for some of the guards' questions.")
        if reply.status != 200:
            raise (UnanswerableError if reply.status in (400, 413, 422) else DeciderError)(self._describe(reply))
        return read_response(data, questions, self.model).model_copy(update={"request_id": self._request_id(reply)})

    def _send(self, body: bytes) -> steps.Steps[HttpResponse]:
        """The first reply that is not worth retrying, within the deadline."""
        self._breaker.admit()
        deadline = time.monotonic() + self.timeout
        post = partial(self._pool.post, self.base_url + PATH, self._headers, body)
        for attempt in range(self.max_retries + 1):
            left, asked_wait = max(deadline - time.monotonic(), 0.001), None
            try:
                reply: HttpResponse = yield InThread(partial(post, left), left)
            except (TimeoutError, httpx.TimeoutException):
                problem = f"{self._host} timed out: it did not answer within {self.timeout:g} s."
                break
            except httpx.HTTPError as error:  # only the type: the message may quote a header
                problem = f"The connection to {self._host} failed ({type(error).__name__})."
            else:
                if not reply.worth_retrying:
                    self._breaker.succeeded()
                    return reply
                problem, asked_wait = self._describe(reply), reply.wait
            wait = _FIRST_WAIT * 2 ** min(attempt, 4) * random.uniform(0.75, 1) if asked_wait is None else asked_wait
            if attempt == self.max_retries or time.monotonic() + wait >= deadline:
                break
            yield steps.sleep(wait)
        self._breaker.failed(problem, asked_wait)
        raise DeciderError(problem)

    @property
    def _headers(self) -> dict[str, str]:
        key = {"Authorization": f"Bearer {self.api_key.get_secret_value()}"} if self.api_key else {}
        fit_only = {FIT_ONLY_HEADER: "1"} if FIT_ONLY.get() and is_loopback(httpx.URL(self.base_url).host) else {}
        return {"Content-Type": "application/json", "User-Agent": "decision-guards", **key, **fit_only}

    @property
    def _host(self) -> str:
        return urlsplit(self.base_url).netloc

    def _describe(self, reply: HttpResponse) -> str:
        request = f" (request {request_id})" if (request_id := self._request_id(reply)) else ""
        return f"{self._host} answered HTTP {reply.status}: {reply.cause}{request}."

    def _request_id(self, reply: HttpResponse) -> str | None:
        found = reply.headers.get("x-typesafe-request-id") or reply.headers.get("x-request-id") or ""
        return found if re.fullmatch(r"[\w.:-]{1,100}", found) else None


def _base(url: str) -> str:
    """The server's root, from that or from the address of the route itself."""
    try:
        parts = httpx.URL(url.strip())
    except httpx.InvalidURL:
        parts = httpx.URL()
    if parts.scheme not in ("http", "https") or not parts.host or (parts.port or 0) > 65535:
        raise ValueError("base_url must be an http or https address, such as http://127.0.0.1:8765.")
    if parts.userinfo or parts.query or parts.fragment:
        raise ValueError("base_url takes no user name, password, query or fragment. Pass the key as api_key=.")
    return str(parts).rstrip("/").removesuffix(PATH).removesuffix("/v1")


def _key_variable(url: str) -> str | None:
    host = f".{urlsplit(url).hostname}"
    return next((variable for domain, variable in _KEY_VARIABLES.items() if host.endswith(f".{domain}")), None)


def _key(given: str | SecretStr | None, variable: str | None) -> str | None:
    key = given.get_secret_value() if isinstance(given, SecretStr) else given
    key = (key or os.environ.get(variable or "", "")).strip()
    if variable and not key:
        raise ValueError(f"This service needs an API key. Set {variable} or pass api_key=.")
    if not (key.isascii() and key.isprintable()):
        raise ValueError("The API key holds a line break or another character that a header cannot carry.")
    return key or None
