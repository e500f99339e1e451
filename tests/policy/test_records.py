"""Reading a result, telling whether it says no, and matching it to a call."""

import enum
import json
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from functools import partial
from uuid import UUID

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.messages import AIMessage, ToolMessage
from pydantic import BaseModel

from decision_guards import Gate, Rule
from decision_guards.evidence.denials import says_no
from decision_guards.formats.results import parsed_result


class Status(enum.Enum):
    PAID = "paid"


@dataclass
class Line:
    price: Decimal


class Order(BaseModel):
    note: str
    status: Status
    lines: list[Line]


@pytest.mark.parametrize(
    ("text", "data"),
    [
        (
            str(Order(note="a b='c' <X.Y: 1>", status=Status.PAID, lines=[Line(Decimal("1.50"))])),
            {"note": "a b='c' <X.Y: 1>", "status": "paid", "lines": [{"price": 1.5}]},
        ),
        (str([date(2020, 1, 2), datetime(2020, 1, 2, 3, tzinfo=UTC)]), ["2020-01-02", "2020-01-02T03:00:00+00:00"]),
        (str([datetime(2020, 1, 2, tzinfo=timezone(timedelta(hours=-5)))]), ["2020-01-02T00:00:00-05:00"]),
        (str({"id": UUID(int=1)}), {"id": str(UUID(int=1))}),
        ('{"a": 1}\n{"a": 2}', [{"a": 1}, {"a": 2}]),
        ('{"content": [], "structuredContent": {"result": [1]}}', [1]),
        (str([{"type": "text", "text": '{"a": 1}'}]), {"a": 1}),
        ('{"content": ["a", "b"]}', {"content": ["a", "b"]}),
        ("False", False),
        ("Order A1 is late.", "Order A1 is late."),
        ("print('a', 'b')", "print('a', 'b')"),
        ("[" * 5000, "[" * 5000),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_result_becomes_plain_data(text, data):
    assert parsed_result(text) == data


LEAVES = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
DATA = st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=3), inner), max_leaves=8)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(DATA, st.text(alphabet="[]{}()<>'\"=:,. \\\nab1"))
def test_json_and_repr_give_the_data_back_and_no_text_raises(value, text):
    assert parsed_result(json.dumps({"a": value})) == parsed_result(repr({"a": value})) == {"a": value}
    json.dumps(parsed_result(text))


@pytest.mark.parametrize(
    ("tool", "no", "yes"),
    [
        ("verify_identity", False, True),
        ("verify_identity", {"verified": False, "attempts": 2}, {"verified": True, "locked": False}),
        ("verify_identity", {"identity_verified": "no"}, {"identity_verified": "yes"}),
        ("verify_identity", {"status": "not_verified"}, {"status": "verified", "reason": "No flags."}),
        ("verify_identity", {"result": {"match": False}}, {"result": {"match": True}}),
        ("verify_identity", "Identity could not be verified.", "Identity verified. No flags."),
        ("verify_identity", "no", "yes"),
        ("identitaet_pruefen", {"bestanden": False, "grund": "Falsches Datum"}, {"bestanden": True}),
        ("verificar_cliente", {"verificado": False, "intentos": 1}, {"verificado": True, "intentos": 1}),
        ("get_order", {"found": False}, {"id": "A1", "refunded": False, "status": "failed"}),
        ("get_order", "No such order.", "Order A1 was not delivered."),
        ("obtener_pedido", None, {"id": "A1", "estado": "entregado", "reembolsado": False}),
    ],
)
def test_a_no_is_told_from_its_look_alike(tool, no, yes):
    assert (says_no(no, tool), says_no(yes, tool)) == (True, False)


def is_met(look_up, args, result, call, *writes):
    messages = []
    for number, (name, given_args, output) in enumerate([(look_up, args, result), *writes]):
        made = {"name": name, "args": given_args, "id": str(number)}
        messages += [AIMessage("", tool_calls=[made]), ToolMessage(json.dumps(output), tool_call_id=str(number))]
    gate = Gate(rules=[Rule("refund", "review", lambda args, run: run.result(look_up) and False)])
    return "lookup" not in gate.judge("refund", call, messages=messages).flagged


@pytest.mark.parametrize(
    ("look_up", "args", "result", "same", "other"),
    [
        ("get_order", {"order_id": 7}, "fine", {"order_id": "7"}, {"order_id": 8}),
        ("get_order", {"id": "A100"}, "fine", {"order": "#a100"}, {"order": "B20"}),
        ("get_order", {"orderId": "1001"}, "fine", {"order_number": "1001"}, {"order_number": "1002"}),
        ("get_order", {"order_id": "A1"}, "fine", {"ref": "A1"}, {"ref": "A2"}),
        ("get_order", {"order_id": "A1"}, "fine", {"order_ids": ["A1"]}, {"order_ids": ["A1", "A2"]}),
        ("get_order", {"order_id": "A1"}, "fine", {"of": {"order_id": "A1"}}, {"of": {"order_id": "A2"}}),
        ("lookup", {"key": "ord_1"}, "fine", {"purchase": "ord_1"}, {"purchase": "ord_2"}),
        ("obtener_pedido", {"numero": "A1"}, "bien", {"pedido": "A1"}, {"pedido": "A2"}),
        ("get_cart", {"name": "home"}, "fine", {"name": "home"}, {"name": "work"}),
        ("verify", {"email": "a@b.example"}, {"customer_id": "C1"}, {"customer_id": "C1"}, {"customer_id": "C2"}),
        ("verify", {"customer_id": "1001"}, True, {"order_id": "2002"}, {"order_id": "2002", "customer": "1002"}),
        (
            "get_order",
            {"id": "A1"},
            {"card_id": "c1"},
            {"order": "A1", "card_id": "c2"},
            {"order": "A2", "card_id": "c1"},
        ),
    ],
)
def test_a_look_up_counts_only_for_its_own_record(look_up, args, result, same, other):
    assert (is_met(look_up, args, result, same), is_met(look_up, args, result, other)) == (True, False)


@pytest.mark.parametrize(
    ("look_up", "args", "result", "same", "other"),
    [
        ("get_order", {"id": "A1", "region": "eu"}, "fine", {"order": "A1"}, {"order": "A2", "region": "eu"}),
        ("list_orders", {"customer": "C1"}, [{"id": "A1"}], {"order": "A1"}, {"order": "A2"}),
        ("get_order", {"id": "A1"}, {"id": "A1", "user_id": "U1"}, {"orders": ["A2", "A1"]}, {"user_id": "U1"}),
        ("get_account", {"name": "savings"}, "fine", {"name": "savings"}, {"name": "current"}),
    ],
)
def test_only_a_write_to_its_record_makes_a_look_up_stale(look_up, args, result, same, other):
    assert [is_met(look_up, args, result, {}, ("update", write, "Saved.")) for write in (same, other)] == [False, True]


def hands_on(args, run):
    return print(args, run)


@pytest.mark.parametrize(
    ("when", "kept"),
    [
        (lambda args: args["run"], set()),
        (lambda args, run: run.context.role and run.now, set()),
        (lambda args, state: state.result("get_order")["late"], {"get_order"}),
        (lambda args, run: run.result("get_" + args["kind"]), {"*"}),
        (lambda args, run: run.calls, {"*"}),
        (hands_on, {"*"}),
        (partial(hands_on), {"*"}),
    ],
)
def test_a_function_has_only_the_results_kept_that_it_may_read(when, kept):
    assert Gate(rules=[Rule("refund", "block", when)]).setup.kept == kept


def test_two_look_ups_with_unknown_names_do_not_make_each_other_stale():
    messages = []
    for name in ("kyc", "schufa"):
        made = {"name": name, "args": {"customer_id": "C1"}, "id": name}
        messages += [AIMessage("", tool_calls=[made]), ToolMessage("true", tool_call_id=name)]
    gate = Gate(rules=[Rule("refund", needs=["kyc", "schufa"])])
    assert "lookup" not in gate.judge("refund", {"customer_id": "C1"}, messages=messages).flagged
