import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from decision_guards.evidence.progress.repetition import NOISE, call_fingerprint, fingerprint


@pytest.mark.parametrize("noise", NOISE, ids=lambda noise: noise.same[0])
def test_each_kind_of_noise_is_ignored_and_its_look_alike_is_not(noise):
    assert fingerprint(noise.same[0]) == fingerprint(noise.same[1])
    assert fingerprint(noise.different[0]) != fingerprint(noise.different[1])


@pytest.mark.parametrize(
    ("shape", "values"),
    [
        ('{{"checked_at": "{}"}}', ("2025-03-01T10:00:00Z", "2025-03-01T10:00:07Z")),
        ('{{"timestamp": {}}}', (1741000000, 1741000009)),
        ('{{\\"request_id\\": \\"{}\\"}}', ("a1", "zz9")),
        ("failed, ref {}", ("0b7e1c9a-1111-4222-8333-0123456789ab", "9c1d2e3f-aaaa-4bbb-8ccc-ba9876543210")),
    ],
)
def test_noise_in_structured_results(shape, values):
    assert len({fingerprint(shape.format(value)) for value in values}) == 1


@pytest.mark.parametrize("shape", ["{}% done", "{} seconds remaining", "ETA: {}s", "step {}/90", '{{"format": {}}}'])
def test_progress_is_not_noise(shape):
    assert fingerprint(shape.format(40)) != fingerprint(shape.format(30))


def test_calls_differ_by_record_and_not_by_order_or_nonce():
    assert call_fingerprint("t", {"a": 1, "b": 2, "nonce": 1}) == call_fingerprint("t", {"b": 2, "a": 1, "nonce": 2})
    assert call_fingerprint("t", {"request_id": "1"}) != call_fingerprint("t", {"request_id": "2"})
    assert call_fingerprint("t", {1: 1, "a": {2}}) != call_fingerprint("u", {1: 1, "a": {2}})


@settings(derandomize=True, max_examples=100)
@given(st.text(st.characters(exclude_categories=())))
def test_any_text_has_a_short_fingerprint(text):
    assert len(fingerprint(text)) == 12
