import asyncio

import pytest

from decision_guards import FailureClassifier
from decision_guards.deciders.static import Static
from decision_guards.formats.tools import ToolSpec
from decision_guards.steps import run
from tests.evidence.secrets.made_up import TOKEN, survives

RESET, ODD = "Error: connection reset by peer", "Error: the flux is out of phase"


@pytest.fixture(params=["sync", "async"])
def classify(request):
    def call(guard, tool="get_order", **given):
        if request.param == "sync":
            return guard.classify(tool=tool, **given)
        return asyncio.run(guard.aclassify(tool=tool, **given))

    return call


def test_a_good_output_passes_without_advice(classify):
    verdict = classify(FailureClassifier(), output="3 orders")
    assert (verdict.action, verdict.failure_class, verdict.advice) == ("pass", "no_failure", None)


def test_a_read_is_retried_with_growing_waits_until_its_attempts_are_spent(classify):
    first, second, third = (classify(FailureClassifier(backoff=2), output=RESET, attempt=n) for n in (1, 2, 3))
    assert (first.retry, second.retry, third.retry) == (True, True, False)
    assert 1 <= first.wait <= 2 <= second.wait <= 4
    assert "3 attempts" in third.advice


def test_a_stated_wait_is_honoured_up_to_the_limit(classify):
    guard = FailureClassifier(max_wait=20)
    assert classify(guard, output="Error: 429, retry after 12 seconds").wait == 12
    long = classify(guard, output="Error: 429, retry after 2 minutes")
    assert not long.retry
    assert "120 s" in long.advice


@pytest.mark.parametrize("tool", ["charge_card", "frobnicate"])
@pytest.mark.parametrize("output", [RESET, TimeoutError(), "HTTP 502 Bad Gateway"])
def test_a_write_that_was_cut_off_has_an_unknown_outcome(classify, tool, output):
    verdict = classify(FailureClassifier(), tool, output=output)
    assert (verdict.retry, verdict.outcome_unknown) == (False, True)
    assert "outcome is unknown" in verdict.advice
    assert "again" not in verdict.advice


def test_a_write_that_was_turned_away_is_not_retried_either(classify):
    verdict = classify(FailureClassifier(), "charge_card", output="Error: rate limit reached")
    assert (verdict.failure_class, verdict.retry, verdict.outcome_unknown) == ("transient", False, False)


def test_declared_effects_decide_what_is_retried(classify):
    guard = FailureClassifier(effects={"put_*": "idempotent", "get_ticket": "write"})
    assert classify(guard, "put_object", output=RESET).retry
    assert not classify(guard, "get_ticket", output=RESET).retry


def test_other_classes_get_advice_and_no_retry(classify):
    verdict = classify(FailureClassifier(), output="Error: 403 Forbidden")
    assert verdict.action == "advise"
    assert "ask the user" in verdict.advice


def test_the_caller_may_know_that_it_failed():
    assert run(FailureClassifier().steps(ToolSpec("get_order"), {}, "upstream was overloaded", failed=True)).retry


def test_the_decider_is_asked_only_about_a_failure_of_unknown_class(classify):
    decider = Static({"failures.class": "transient"})
    guard = FailureClassifier(decider)
    for output in ("3 orders", RESET, "Error: order not found"):
        classify(guard, output=output)
    assert not decider.requests
    verdict = classify(guard, output=ODD)
    assert (verdict.judge, verdict.retry) == ("decider", True)
    assert classify(guard, "charge_card", output=ODD).outcome_unknown


@pytest.mark.parametrize("answers", [{}, {"failures.class": "not an option"}])
def test_a_decider_with_no_opinion_changes_nothing(classify, answers):
    alone, helped = (classify(FailureClassifier(decider), output=ODD) for decider in (None, Static(answers)))
    assert (helped.failure_class, helped.advice) == (alone.failure_class, alone.advice)


def test_the_decider_sees_no_part_of_a_credential_that_lies_on_the_cut(classify):
    decider = Static()
    classify(FailureClassifier(decider), output=RuntimeError(f"{'a ' * 3000}{TOKEN}{' b' * 2240}"))
    assert not survives(TOKEN, str(decider.requests[0]))


@pytest.mark.parametrize("options", [{"attempts": 0}, {"backoff": -1}, {"max_wait": "5"}, {"effects": {"a": "safe"}}])
def test_a_bad_option_is_refused(options):
    with pytest.raises(ValueError, match=" not "):
        FailureClassifier(**options)
