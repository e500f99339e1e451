"""One HTTP exchange at a time over pooled connections, and what a failed one means."""

import ipaddress
import math
import os
import re
import threading
import time
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz

import httpx

from decision_guards.errors import DeciderError
from decision_guards.formats.jsontext import read_json

MAX_RESPONSE_BYTES = 16 * 2**20

# Status, words in the body, and the cause. The body is never repeated, because it may echo the key or the state.
_CAUSES = (
    ({403}, r"^\s*<", "a firewall refused the content"),
    ({401, 403}, "", "the API key is missing or wrong"),
    ({402}, "", "the account has no credit"),
    ({400, 404}, r"(unknown|invalid|no such|not a valid)[ _]model|model[ _]not", "the model is unknown"),
    ({404, 405}, "", "there is no such route; check base_url"),
    ({400}, r"token|too[ _]long|context[ _]length", "the request is over the model's token limit"),
    ({413}, "", "the request is too large"),
    ({400, 422}, "", "the request was rejected as invalid"),
    ({408, 504}, "", "the request timed out"),
    ({429}, "", "the rate limit was reached"),
    (range(300, 400), "", "redirects are not followed; set base_url to the final address"),
    (range(500, 600), "", "the service failed or is overloaded"),
)


@dataclass(frozen=True)
class HttpResponse:
    """A response that has been read whole."""

    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def data(self) -> object:
        try:
            return read_json(self.body)
        except ValueError:
            return None

    @property
    def worth_retrying(self) -> bool:
        return self.status in (408, 429) or self.status >= 500

    @property
    def cause(self) -> str:
        text = self.body[:2000].decode(errors="replace").lower()
        known = (cause for statuses, words, cause in _CAUSES if self.status in statuses and re.search(words, text))
        return next(known, "that status is not part of the protocol")

    @property
    def wait(self) -> float | None:
        """The seconds that the server asked us to wait."""
        for header, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
            try:
                if 0 <= (seconds := float(self.headers.get(header, "")) * unit) < math.inf:
                    return seconds
            except ValueError:
                continue
        try:
            date = parsedate_tz(self.headers.get("retry-after", ""))
            return max(0, mktime_tz(date) - time.time()) if date else None
        except (ValueError, OverflowError):
            return None


class Pool:
    """Connections for all threads and event loops. They are blocking ones, so none is tied to a loop that may close."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._clients: dict[int, httpx.Client] = {}  # by process: a forked worker must not read its parent's sockets

    def post(self, url: str, headers: Mapping[str, str], body: bytes, seconds: float) -> HttpResponse:
        deadline, received = time.monotonic() + seconds, bytearray()
        with self._client(url).stream("POST", url, headers=headers, content=body, timeout=seconds) as response:
            for chunk in response.iter_bytes():
                received += chunk
                if len(received) > MAX_RESPONSE_BYTES:
                    raise DeciderError(f"The response is over {MAX_RESPONSE_BYTES >> 20} MiB.")
                if time.monotonic() > deadline:
                    raise TimeoutError
        return HttpResponse(response.status_code, response.headers, bytes(received))

    def close(self) -> None:
        with self._lock:
            if client := self._clients.pop(os.getpid(), None):
                client.close()

    def _client(self, url: str) -> httpx.Client:
        with self._lock:
            if os.getpid() not in self._clients:
                address = httpx.URL(url)
                nearby = address.scheme == "http" and is_loopback(address.host)  # needs no proxy and no certificates
                client = self._clients[os.getpid()] = httpx.Client(trust_env=not nearby, verify=not nearby)
                weakref.finalize(self, client.close)
            return self._clients[os.getpid()]

    def __reduce__(self) -> tuple[type["Pool"], tuple[()]]:
        return Pool, ()  # a copy opens its own connections


def is_loopback(host: str) -> bool:
    """Whether the host is this machine."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
