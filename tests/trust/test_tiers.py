import asyncio
import hashlib
import itertools
import json
import time

import pytest
from langchain.agents import create_agent
from langchain_core.decisions import Choice, Noul, Score

from decision_guards import with_decision_guards
from decision_guards.deciders import Cached, DeciderError, Static, adecide, decide
from decision_guards.deciders.answers import choice_answer, score_answer
from decision_guards.testing import ScriptedModel, call
from decision_guards.trust import Tiers
from decision_guards.trust.agreement import CatchRule
from decision_guards.trust.snapshot import TrustSnapshot, latest_snapshot
from decision_guards.trust.windows import approve, close_window, decline, statuses
from decision_guards.verdict import GateVerdict

QUESTIONS = {"risky": Noul(instructions="Is it risky?")}
EASY = {"miss_rate": 0.3, "agreement": 0.7}  # eleven clean checks pass the first trial


class Rig:
    """Two tiers that read their answers from the state."""

    def __init__(self, ledger, asking=decide):
        self.ledger, self.asking, self.ids = ledger, asking, map(str, itertools.count())
        self.small = Static({"risky": lambda state: float(state["small"])}, model="small")
        self.top = Static({"risky": lambda state: float(state["top"])}, model="top")
        self.start()

    def start(self, tiers=None, **options):
        options = {"ledger": self.ledger, "must_catch": {"risky": True}, "refresh": 0, **options}
        self.tiers = Tiers(tiers or [self.small, self.top], new_id=self.ids.__next__, **options)

    def ask(self, times=1, small=0.05, top=0.01, tool="send", questions=QUESTIONS):
        """The provenance of each decision."""
        records = []
        for _ in range(times):
            self.response = response = self.asking({"tool": tool, "small": small, "top": top}, questions, self.tiers)
            records.append(response.provenance["risky"])
            self.id = f"verdict {next(self.ids)}"
            self.ledger.record(GateVerdict(id=self.id, action="allow", judge="decider", provenance=response.provenance))
        return records

    def settlers(self, times=20, **state):
        return {record["settled_by"] for record in self.ask(times, **state)}

    def close(self, **options):
        return close_window(self.ledger, **{**EASY, **options}).statuses[0]

    def promoted(self):
        self.ask(12)
        assert self.close(auto_promote=True).stage == "active"
        return self


@pytest.fixture
def rig(ledger):
    return Rig(ledger)


@pytest.mark.parametrize("asking", [decide, lambda *request: asyncio.run(adecide(*request))])
def test_a_tier_settles_only_after_it_has_earned_it_and_a_person_agrees(ledger, asking):
    rig = Rig(ledger, asking)
    assert rig.settlers(10) == {"top"}
    assert rig.close().proposed is None
    rig.ask()
    assert rig.close().proposed == "active"
    assert rig.settlers() == {"top"}
    [waiting] = statuses(ledger)
    approve(ledger, waiting["key"], by="ada")
    assert rig.settlers() == {"small", "top"}
    assert rig.settlers(tool="pay") == {"top"}
    assert (statuses(ledger)[0]["approved_by"], rig.response.model) == ("ada", "top")
    with pytest.raises(ValueError, match="No promotion waits"):
        approve(ledger, waiting["key"])


def test_stable_is_checked_less_and_the_share_follows_traffic_within_the_budget(rig):
    assert rig.promoted().close(budget=0.4).share == 0.4
    rig.ask(150)
    waiting = rig.close()
    assert (waiting.proposed, waiting.share) == ("stable", 1 / 8)  # 14 checks of 150
    [stable] = approve(rig.ledger, waiting.key).statuses
    assert (stable.stage, stable.share) == ("stable", 1 / 32)


def test_a_promotion_can_be_declined_and_is_withdrawn_on_bad_evidence(rig):
    rig.ask(12)
    decline(rig.ledger, rig.close().key)
    rig.ask(20)
    assert rig.close().proposed == "active"
    rig.ask(15, top=0.9)
    assert rig.close().proposed is None


def test_must_catch_unsure_and_failed_answers_go_up(rig):
    rig.promoted()
    for small in (0.99, 0.4, "no number"):
        assert rig.settlers(small=small) == {"top"}
    assert "error" in rig.ask(small="no number")[0]["tiers"][0]


def test_checks_are_blind_and_reproducible(rig):
    rig.promoted()
    snapshot = latest_snapshot(rig.ledger)
    for record in rig.ask(40):
        digest = hashlib.sha256(f"{record['decision']}:{snapshot.hash}".encode()).hexdigest()
        assert (int(digest, 16) / 2**256 < 0.25) == (record["settled_by"] == "top")
    assert all(request == rig.small.requests[0] for request in rig.top.requests)


def test_a_seen_miss_demotes_in_the_worker_at_once_and_then_for_all(rig):
    rig.promoted()
    settlers = [record["settled_by"] for record in rig.ask(30, top=0.9)]
    assert set(settlers[settlers.index("top") :]) == {"top"}
    assert rig.response.nouls["risky"].noul == 0.9
    assert rig.close().stage == "shadow"
    rig.ask(30)
    assert rig.close(auto_promote=True).stage == "active"
    assert "small" in rig.settlers()


def test_a_persons_label_of_a_miss_demotes(rig):
    rig.promoted()
    while rig.ask()[0]["settled_by"] != "small":
        pass
    assert rig.close().stage == "active"
    rig.ledger.label(rig.id, False)
    assert "labelled" in rig.close().reason
    assert rig.settlers() == {"top"}


def test_disagreement_demotes_where_nothing_is_must_catch(rig):
    rig.start(must_catch={})
    rig.promoted().ask(60, top=0.9)
    assert "agreed too seldom" in rig.close().reason


@pytest.mark.parametrize("change", ["small", "top", "wording"])
def test_a_new_version_never_waits(rig, change, monkeypatch):
    rig.promoted()
    questions = {"risky": Noul(instructions="Is it dangerous?")} if change == "wording" else QUESTIONS
    classify = Static._classify

    def upgraded(self, *request):
        return classify(self, *request).model_copy(update={"model": "v2"} if self.model == change else {})

    monkeypatch.setattr(Static, "_classify", upgraded)
    rig.start()
    assert rig.settlers(questions=questions) == {"top"}
    status = rig.close()
    assert (status.stage, "new version" in status.reason) == ("shadow", True)


def test_a_stricter_target_must_be_earned_again(rig):
    assert rig.promoted().close(miss_rate=0.01).stage == "shadow"
    assert close_window(rig.ledger).targets.miss_rate == 0.01


def test_a_failing_top_tier_is_never_covered_by_an_unearned_answer(rig):
    with pytest.raises(DeciderError):
        rig.ask(top="no number")


def test_memory_repeats_the_top_tier_for_the_same_state_only(rig):
    rig.start(["memory", rig.top])
    rig.promoted()
    assert rig.settlers() == {"memory", "top"}
    assert {rig.ask(small=n)[0]["settled_by"] for n in range(10)} == {"top"}
    assert rig.settlers(top=0.99) == {"top"}


def test_a_cached_trail_is_counted_once(rig):
    rig.tiers = Cached(rig.tiers)
    rig.ask(20)
    rig.close()
    assert statuses(rig.ledger)[0]["checked"] == 1


def test_snapshot_files(rig, tmp_path, caplog):
    path, snapshot = tmp_path / "trust.json", latest_snapshot(rig.promoted().ledger)
    rig.start(ledger=None, snapshot=path)
    assert rig.settlers() == {"top"}
    snapshot.save(path)
    assert "small" in rig.settlers()
    record = json.loads(path.read_text())
    assert path.read_text() == json.dumps(record, sort_keys=True, separators=(",", ":"))
    body = {key: value for key, value in record.items() if key != "hash"}
    assert record["hash"] == hashlib.sha256(json.dumps(body, separators=(",", ":")).encode()).hexdigest()

    path.write_text(path.read_text().replace('"active"', '"stable"'))
    assert rig.settlers() == {"top"}
    assert "does not match its hash" in caplog.text
    with pytest.raises(ValueError, match="hash"):
        rig.start(ledger=None, snapshot=path)
    with pytest.raises(ValueError, match="Upgrade"):
        TrustSnapshot.from_record({**record, "format": 2})


def test_fitness_and_deadlines(rig):
    class Picky(Static):
        timeout: float | None = 0.01

        def can_answer(self, question_id):
            return question_id == "risky"

    slow = Picky({"risky": lambda _: time.sleep(1)}, model="slow")
    rig.start([slow, rig.top])
    [record] = rig.ask(questions={**QUESTIONS, "other": Noul(instructions="Other?")})
    assert "in time" in record["tiers"][0]["error"]
    assert list(slow.requests[0]["questions"]) == ["risky"]
    assert rig.tiers.timeout > 10
    assert Tiers([Picky(timeout=None), rig.top]).timeout is None
    assert not Tiers([rig.small, slow]).can_answer("other")


def test_catch_rules_of_scores_and_choices():
    harm, lane = Score(instructions="?", criteria=[*"abcd"]), Choice(instructions="?", criteria=dict.fromkeys("ab"))
    from_two, option = CatchRule.of("q", 2), CatchRule.of("q", ["b"])
    assert from_two.may_offer(score_answer(harm, [0.5, 0.5, 0, 0]), 0.8)
    assert not from_two.may_offer(score_answer(harm, [0.7, 0, 0, 0.3]), 0.8)
    assert option.may_offer(choice_answer({"a": 0.9, "b": 0.1}), 0.8)
    assert not option.may_offer(choice_answer({"a": 0, "b": 1}), 0.8)
    assert [catch_rule.fits(lane) for catch_rule in (option, CatchRule.of("q", "typo"), from_two)] == [
        True,
        False,
        False,
    ]


@pytest.mark.parametrize("tiers", ["local", [Static()], [Static(), "memory"], [Static(), Static()]])
def test_bad_tiers(tiers):
    with pytest.raises(ValueError, match=r"[Tt]iers"):
        Tiers(tiers)


@pytest.mark.parametrize("invoke", [lambda agent, ask: agent.invoke(ask), lambda a, ask: asyncio.run(a.ainvoke(ask))])
def test_parallel_calls_of_an_agent_earn_trust_tool_by_tool(ledger, invoke):
    def update_ticket(id: int) -> str:
        """Update a ticket."""
        return "done"

    def add_comment(id: int) -> str:
        """Add a comment."""
        return "done"

    def script(messages):
        return [call("update_ticket", id=7), call("add_comment", id=7)] if len(messages) == 1 else "Done."

    small, top = (Static({"gate.requested": 0.95}, model=name) for name in ("small", "top"))
    tiers = Tiers([small, top], ledger=ledger, refresh=0)
    agent = create_agent(ScriptedModel([script]), [update_ticket, add_comment])
    guarded = with_decision_guards(agent, decider=tiers, ledger=ledger, reflection=False)

    def top_requests():
        top.requests.clear()
        for _ in range(12):
            invoke(guarded, {"messages": [("user", "Update ticket 7 and add a comment")]})
        return len(top.requests)

    assert top_requests() == 12
    close_window(ledger, auto_promote=True, budget=0.05, **EASY)
    active = {(row["question"], row["tool"]) for row in statuses(ledger) if row["stage"] == "active"}
    assert {("gate.harm", "update_ticket"), ("gate.destructive", "add_comment")} < active
    assert top_requests() < 10
