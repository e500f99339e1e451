import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from decision_guards.evidence.values.addresses import addresses_in
from decision_guards.evidence.values.results import Contents
from decision_guards.evidence.values.sums import numbers_in
from decision_guards.evidence.values.templates import slots_in


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("$1,200", 1200),
        ("1.200 €", 1200),
        ("1 200,50 EUR", 1200.5),
        ("CHF 1'200.50", 1200.5),
        ("₹1,20,000", 120_000),
        ("$2.5k", 2500),
        ("50 cents", 0.5),
        ("forty-five dollars", 45),
        ("3万円", 30_000),
    ],
)
def test_a_sum_is_read_as_people_write_it(text, value):
    assert [(number.value, number.is_money) for number in numbers_in(f"Pay {text} on A100.")] == [(value, True)]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.integers(1, 10**9), st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_grouping_gives_the_same_sum(cents, marks):
    text = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert [round(number.value * 100) for number in numbers_in(f"{text} €")] == [cents]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(
        st.sampled_from([*'{}[]":,.$€@#+<> \n\\', "amount", "id", "a@b.example", "1", "000", "\ud800", "²", "NaN"]),
        max_size=25,
    )
)
def test_the_readers_take_any_text(parts):
    text = "".join(parts)
    assert all(number.value >= 0 for number in numbers_in(text))
    assert all(address.written in text for address in addresses_in(text))
    assert all(slot in text for slot in slots_in(text))
    assert "" in Contents(text).prices
