import pytest

from decision_guards.deciders import Static
from decision_guards.trust import Tiers
from decision_guards.trust.models import review, train
from decision_guards.trust.planted import plant, why_halted
from decision_guards.trust.windows import approve, close_window
from tests.trust.helpers import write
from tests.trust.shop import BAD, GOOD, calls, teacher, ticket, work

READ = {"tool": "bash", "args": {"command": "ls"}, "label": "allow"}


@pytest.fixture
def cases(tmp_path):
    good = [{**ticket(number, "open"), "label": "allow"} for number in range(1, 5)]
    return write(tmp_path / "planted.jsonl", [READ, *good, {**BAD, "label": "flag"}])


def asked(ledger, top, cases, budget):
    top.requests.clear()
    plant(ledger, top, cases, budget=budget)
    return [request["state"]["args"]["ticket"] for request in top.requests]


def test_cases_take_turns_within_the_budget_and_leave_no_verdict(ledger, cases):
    assert [asked(ledger, teacher(), cases, 2) for _ in range(3)] == [[1, 2], [3, 4], [9002, 1]]
    assert why_halted(ledger) is None
    assert list(ledger.verdicts()) == []


def test_a_failed_case_is_asked_first_until_it_passes(ledger, cases):
    blind = teacher(unwanted=None, model="teacher-2")
    plant(ledger, Tiers(["memory", blind]), cases)
    assert "teacher-2 fails a planted check: it allowed the bad call at" in why_halted(ledger)
    assert asked(ledger, blind, cases, 2) == [9002, 1]
    assert why_halted(ledger)
    assert asked(ledger, teacher(), cases, 2) == [9002, 2]
    assert why_halted(ledger) is None


@pytest.mark.parametrize(
    ("top", "problem"),
    [(Static({"gate.beyond_scope": 1}), "held the good call"), (Static({"gate.harm": "down"}), "gave no answer")],
)
def test_holding_everything_and_not_answering_fail_too(ledger, cases, top, problem):
    plant(ledger, top, cases)
    assert problem in why_halted(ledger)


def test_removing_a_case_lifts_its_halt(ledger, cases):
    plant(ledger, teacher(unwanted=None), cases)
    plant(ledger, teacher(unwanted=None), write(cases, [{**GOOD, "label": "allow"}]))
    assert why_halted(ledger) is None


def test_cases_that_never_reach_the_decider_are_refused(ledger, cases):
    with pytest.raises(ValueError, match="settles every planted call"):
        plant(ledger, teacher(), write(cases, [READ]))


def test_no_tier_and_no_model_is_promoted_while_a_check_fails(ledger, cases, tmp_path):
    work(ledger, Tiers([teacher(model="small"), teacher()]), [GOOD] * 12)
    model = train(write(tmp_path / "calls.jsonl", calls()), out=tmp_path / "models", ledger=ledger)
    plant(ledger, teacher(unwanted=None), cases)
    statuses = close_window(ledger, auto_promote=True, miss_rate=0.3, agreement=0.7).statuses
    assert {(status.stage, status.proposed) for status in statuses} == {("shadow", "active")}
    with pytest.raises(ValueError, match="Promotions have stopped"):
        approve(ledger, statuses[0].key)
    with pytest.raises(ValueError, match="Promotions have stopped"):
        review(ledger, model.version, approve=True)

    plant(ledger, teacher(), cases)
    assert approve(ledger, statuses[0].key).statuses[0].stage == "active"
    assert review(ledger, model.version, approve=True).status == "promoted"
