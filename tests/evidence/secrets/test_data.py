import copy
import json
import os
import traceback
from collections import OrderedDict, namedtuple
from dataclasses import dataclass
from pathlib import PurePosixPath
from types import SimpleNamespace

import httpx
import pytest
from langchain_core.messages import ToolMessage
from langgraph.types import Command, Send
from pydantic import BaseModel, ConfigDict, ValidationError

from decision_guards.evidence.secrets import Masker, has_mask
from tests.evidence.secrets.made_up import TOKEN, draw, survives

masker = Masker()
MASK = "[MASKED:github-token]"
PASSWORD = draw(12) + "7x"
Pair = namedtuple("Pair", "user note")


@dataclass(frozen=True, slots=True)
class Row:
    note: str


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="allow")
    note: str


@pytest.mark.parametrize(
    "make",
    [
        lambda s: {"a": [1, None, (s, 2.5)], s: "key"},
        lambda s: OrderedDict(a={s}, b=frozenset({(s,)})),
        lambda s: [s.encode() + b" \xff", bytearray(s.encode())],
        lambda s: Pair("ann", s),
        lambda s: {Row(s)},
        lambda s: Model(note=s, more=[s]),
        lambda s: SimpleNamespace(note=s),
        lambda s: ToolMessage([{"type": "text", "text": s}], tool_call_id="1", artifact={"raw": Row(s)}),
        lambda s: Command(update={"messages": [ToolMessage(s, tool_call_id="1")]}, goto=[Send("next", {"note": s})]),
    ],
)
def test_data_keeps_its_shape_and_the_original_is_not_changed(make):
    original, clean = make(TOKEN), make("nothing to see")
    masked = masker.data(original)
    assert masked == make(MASK)
    assert type(masked) is type(original)
    assert original == make(TOKEN)
    assert masker.data(masked) is masked
    assert masker.data(clean) is clean


@pytest.mark.parametrize(
    "value",
    [
        {"db": {"password": PASSWORD}},
        {"X-Api-Key": [PASSWORD]},
        {"Authorization": f"Token {PASSWORD}"},
        {"Cookie": f"theme=dark; sid={PASSWORD}"},
        {"client_secret": {"value": PASSWORD}},
        [{"name": "DB_PASSWORD", "value": PASSWORD}],
        [("x-api-key", PASSWORD)],
        ["tool", "--password", PASSWORD, "--verbose"],
        ["-----BEGIN " + "PRIVATE KEY-----", draw(64), PASSWORD, "-----END " + "PRIVATE KEY-----"],
        {"kind": "Secret", "data": {"anything": PASSWORD}},
        httpx.URL(f"https://ann:{PASSWORD}@example.com"),
    ],
    ids=range(11),
)
def test_a_name_in_data_marks_its_value(value):
    masked = masker.data(value)
    assert PASSWORD not in str(masked)
    assert has_mask(str(masked) if isinstance(masked, httpx.URL) else masked)  # has_mask opens no objects
    assert not has_mask(value)


def test_names_ids_and_images_stay():
    image = {"type": "image", "base64": f"{draw(500)}/AIza{draw(35)}+{draw(500)}", "mime_type": "image/png"}
    value = [image, {"next_page_token": draw(40), "cursor": "zq_" + draw(40), "required": ["password", "email"]}]
    assert masker.data(value) is value


def test_an_object_that_cannot_be_copied_clean_becomes_its_masked_text():
    class Sealed:
        def __repr__(self):
            return f"Sealed({TOKEN})"

    assert masker.data([Sealed()]) == [f"Sealed({MASK})"]
    assert str(masker.data(PurePosixPath("/tmp", TOKEN))) == f"/tmp/{MASK}"


def test_the_environment_is_not_changed(monkeypatch):
    monkeypatch.setenv("MADE_UP_PASSWORD", PASSWORD)
    assert masker.data(os.environ)["MADE_UP_PASSWORD"] == "[MASKED:password]"
    assert os.environ["MADE_UP_PASSWORD"] == PASSWORD


def test_keys_that_become_one_mask_stay_apart():
    assert list(masker.data({TOKEN: 1, TOKEN + "a": 2}).values()) == [1, 2]


def test_kept_and_clean_parts_are_the_same_objects():
    kept, clean = {"note": TOKEN}, {"note": "fine"}
    masked = masker.data([kept, clean, TOKEN], keep={id(kept)})
    assert masked[0] is kept
    assert masked[1] is clean
    assert masked[2] == MASK


def test_a_cycle_leads_to_the_copy():
    loop = {"note": TOKEN}
    loop["self"] = ([loop],)
    masked = masker.data(loop)
    assert masked["note"] == MASK
    assert masked["self"][0][0] is masked


@pytest.mark.parametrize("wrap", [lambda inner: [inner], lambda inner: (inner, inner)])
def test_deep_nesting(wrap):
    value = TOKEN
    for _ in range(5000):
        value = wrap(value)
    masked = masker.data(value)
    for _ in range(5000):
        masked = masked[0]
    assert masked == MASK


def printed(error):
    return "".join(traceback.format_exception(error)) + repr(error)


def caught(work):
    try:
        work()
    except Exception as error:
        return error
    raise AssertionError("Nothing was raised.")


def chained():
    try:
        try:
            raise KeyError(TOKEN)
        except KeyError:
            raise OSError(2, "No such file", f"/tmp/{TOKEN}")  # noqa: B904
    except OSError as cause:
        error = RuntimeError("failed", {"password": PASSWORD})
        error.add_note(f"with {TOKEN}")
        raise error from cause


class WithState(Exception):
    def __init__(self, *, url):
        self.url = url

    def __str__(self):
        return f"cannot reach {self.url}"


def http_error():
    httpx.Response(401, request=httpx.Request("GET", f"https://example.com/?api_key={PASSWORD}")).raise_for_status()


@pytest.mark.parametrize(
    "make",
    [
        lambda: caught(chained),
        lambda: caught(http_error),
        lambda: caught(lambda: compile(f"x = '{TOKEN}' +", "file", "exec")),
        lambda: caught(lambda: json.loads(TOKEN)),
        lambda: WithState(url=TOKEN),
        lambda: ValueError(ValueError(TOKEN)),
        lambda: ExceptionGroup("several", [ValueError(TOKEN), caught(chained)]),
    ],
)
def test_an_exception_is_masked_in_place(make):
    error = make()
    assert masker.exception(error) is error
    assert not survives(TOKEN, printed(error) + repr(vars(error)))
    assert PASSWORD not in printed(error) + repr(vars(error))


class Fixed(Exception):
    def __str__(self):
        return TOKEN


class Login(BaseModel):
    password: int


@pytest.mark.parametrize(
    "make",
    [
        Fixed,
        lambda: caught(lambda: Login(password=PASSWORD)),
        lambda: caught(lambda: Login(other="x" * 80, last=TOKEN)),  # printed with its middle cut out
        lambda: ExceptionGroup(TOKEN, [Fixed()]),
    ],
)
def test_an_exception_that_cannot_change_is_replaced_by_one_of_its_type(make):
    error, outer = make(), RuntimeError("outer")
    outer.__cause__ = make()
    masked = masker.exception(error)
    assert isinstance(masked, type(error))
    shown = printed(masked) + printed(masker.exception(outer))
    assert not survives(TOKEN, shown)
    assert not survives(PASSWORD, shown)


def test_a_clean_exception_is_left_as_it_was():
    error = caught(lambda: Login(password="a"))
    before = printed(error)
    assert isinstance(error, ValidationError)
    assert masker.exception(error) is error
    assert printed(error) == before


def test_an_exception_in_data_is_copied():
    error = caught(chained)
    before = copy.deepcopy(error.args), printed(error)
    (masked,) = masker.data([error])
    assert type(masked) is RuntimeError
    assert not survives(TOKEN, printed(masked))
    assert (error.args, printed(error)) == before
