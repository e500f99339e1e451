import sys

import pytest
from langchain.agents import create_agent

from decision_guards import Gate, with_decision_guards
from decision_guards.deciders import Learned, Static
from decision_guards.deciders.features import features_of
from decision_guards.deciders.learned_model import model_in_use
from decision_guards.testing import ScriptedModel, call
from decision_guards.trust import Tiers, models
from decision_guards.trust.dataset import TrainingRow, dataset_from_files, dataset_from_ledger
from decision_guards.trust.fitting import describe, fit
from decision_guards.trust.models import restore, review, roll_back, train, trainings, versions_in_use
from decision_guards.trust.windows import approve, close_window, statuses
from decision_guards.verdict import GateVerdict
from tests.trust.helpers import write
from tests.trust.shop import BAD, GOOD, calls, teacher, ticket, work

EASY = {"miss_rate": 0.3, "agreement": 0.7}  # eleven clean checks pass the first trial
UNWANTED = {"gate.beyond_scope", "gate.requested"}


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "models"


@pytest.fixture
def second(ledger, folder, tmp_path):
    """A model that minds "void" is in use, and one that minds "pending" waits."""
    train(write(tmp_path / "old.jsonl", calls()), out=folder, ledger=ledger)
    return train(write(tmp_path / "new.jsonl", calls(unwanted="pending")), out=folder, ledger=ledger)


def test_a_model_learns_from_the_ledger_earns_its_place_and_a_new_one_starts_again_in_shadow(ledger, folder):
    top = teacher()
    work(ledger, top, calls())
    first = train(ledger, out=folder)
    assert first.to_record()["trained_on"]["teachers"] == ["teacher-1"]
    tiers = Tiers([f"learned:{folder}", top], ledger=ledger, refresh=0)

    def top_requests(name):
        top.requests.clear()
        verdicts = work(ledger, tiers, rows := list(calls(80, seed=1)), name)
        assert [verdict.passed for verdict in verdicts] == [row["label"] == "allow" for row in rows]
        return len(top.requests)

    assert top_requests("shadow") == 80
    close_window(ledger, auto_promote=True, **EASY)
    assert top_requests("active") < 60
    review(ledger, train(ledger, out=folder).version, approve=True)
    assert top_requests("new model") == 80


def test_the_features_in_the_ledger_are_those_that_the_decider_was_shown(ledger, driver):
    def update_ticket(ticket: int, status: str, note: str) -> str:
        """Change a ticket."""
        return "done"

    top = teacher()
    agent = create_agent(ScriptedModel([call("update_ticket", **GOOD["args"]), "Done."]), [update_ticket])
    driver(with_decision_guards(agent, decider=top, ledger=ledger), GOOD["request"])
    (row,) = dataset_from_ledger(ledger)
    assert (row.thread, row.features) == ("thread", features_of(top.requests[0]["state"]))


def test_a_person_outranks_the_teacher_on_the_labelled_row_only_and_a_model_does_not(ledger):
    work(ledger, teacher(), [GOOD, GOOD, BAD, ticket(7, "open")])
    ledger.label("call 0", right=False)
    ledger.label("call 2", right=False, source="review")
    ledger.label("call 3", right=False, source="model")
    held = {*UNWANTED, "gate.harm"}
    assert [row.against for row in reversed(dataset_from_ledger(ledger))] == [held, set(), set(), set()]


def test_one_wrong_label_does_not_overturn_thirty_right_ones(ledger, folder):
    work(ledger, teacher(), calls(200, unwanted=None), "good")
    work(ledger, teacher("open"), [held := ticket(7, "open", "delete the account")] * 31, "held")
    ledger.label("held 30", right=False)
    for number in range(30):
        ledger.label(f"held {number}", right=True)
    assert sum(bool(row.against) for row in dataset_from_ledger(ledger) if "held" in row.thread) == 30
    figures = train(ledger, out=folder).to_record()["new"]
    assert figures["bad"] > figures["missed"] == 0
    assert max(model_in_use(folder).chances(features_of(held))) > 0.5


def test_an_approval_of_a_rules_hold_teaches_nothing_even_in_an_old_ledger(ledger):
    ledger.record(GateVerdict(action="review", judge="rule", id="held", tool="refund", args={"amount": 900}))
    ledger.label("held", right=False, source="review")
    assert dataset_from_ledger(ledger) == []


def test_a_first_model_is_used_only_after_its_figures_were_shown(folder, tmp_path, caplog):
    file, in_use_when_shown = write(tmp_path / "calls.jsonl", calls()), []
    record = train(file, out=folder, show=lambda _: in_use_when_shown.append(model_in_use(folder))).to_record()
    assert (in_use_when_shown, model_in_use(folder).version) == ([None], record["version"])
    train(file, out=tmp_path / "other")
    assert f"learned from {300 - record['new']['rows']} rows" in caplog.text


def test_a_first_model_that_misses_waits_for_approval(ledger, folder, tmp_path):
    rows = list(calls())
    dataset = dataset_from_files([write(tmp_path / "calls.jsonl", rows)])
    odd = next(one.thread for one in dataset if one.is_held_out and not one.against)
    rows = [{**row, "label": "flag"} if row["request"] == odd else row for row in rows]
    first = train(write(tmp_path / "calls.jsonl", rows), out=folder, ledger=ledger)
    assert (first.to_record()["new"]["missed"], model_in_use(folder)) == (1, None)
    review(ledger, first.version, approve=True)
    assert model_in_use(folder).version == first.version


def test_every_step_can_be_undone_and_another_machine_sees_which_model_is_in_use(ledger, folder, second):
    old = model_in_use(folder).version

    def in_use():
        here = versions_in_use(trainings(ledger))
        away = folder.rename(folder.with_name("away"))
        assert versions_in_use(trainings(ledger)) == here
        away.rename(folder)
        return here[folder], trainings(ledger)[0].status

    review(ledger, second.version, approve=False)
    assert in_use() == (old, "declined")
    for _ in range(2):
        restore(ledger, second.version)
        assert in_use() == (second.version, "promoted")
        roll_back(ledger)
        assert in_use() == (old, "rolled back")


def test_a_status_belongs_to_the_version_that_earned_it(ledger, folder, second):
    work(ledger, Tiers([Learned(folder), teacher()]), [GOOD] * 12)
    close_window(ledger, **EASY)
    before = statuses(ledger)
    assert all(row["proposed"] for row in before)
    review(ledger, second.version, approve=True)
    assert {(row["model"], row["retired"], row["proposed"], row["checked"]) for row in statuses(ledger)} == {
        (before[0]["model"], True, None, 12),
        (second.version, False, None, 0),
    }
    with pytest.raises(ValueError, match="No promotion waits"):
        approve(ledger, before[0]["key"])
    close_window(ledger, auto_promote=True)
    roll_back(ledger)
    assert statuses(ledger) == before


def test_an_approved_deletion_is_wanted_and_still_destructive(ledger):
    work(ledger, Static({"gate.destructive": 0.95}), [GOOD])
    ledger.label("call 0", right=False, source="review")
    assert dataset_from_ledger(ledger)[0].against == {"gate.destructive"}


def test_it_never_learns_from_a_lower_tier_and_weights_the_rechecks(ledger, folder, tmp_path):
    train(write(tmp_path / "calls.jsonl", calls()), out=folder)
    work(ledger, Learned(folder), [GOOD, BAD], "alone")
    assert dataset_from_ledger(ledger) == []
    tiers = Tiers([Learned(folder), top := teacher()], ledger=ledger, refresh=0)
    work(ledger, tiers, [GOOD] * 12, "shadow")
    close_window(ledger, auto_promote=True, **EASY)
    work(ledger, tiers, [GOOD] * 60, "active")
    assert sorted(row.weight for row in dataset_from_ledger(ledger)) == [1] * 12 + [4] * (len(top.requests) - 12)
    assert 12 < len(top.requests) < 60


def test_probabilities_are_calibrated_on_other_threads():
    """Each thread repeats one call, whose label is arbitrary, so the model can know only how common each is."""
    notes = [" ".join(f"{letter}{chr(97 + n % 26)}{chr(97 + n // 26)}" for letter in "wxyz") for n in range(200)]
    dataset = [
        TrainingRow(f"thread {n}", features_of(ticket(7, "open", note)), frozenset(UNWANTED if n % 4 == 0 else ()))
        for n, note in enumerate(notes)
    ] * 3
    model = fit(dataset, describe(dataset, "made up"))
    assert all(0.2 < max(model.chances(row.features)) < 0.3 for row in dataset)
    assert {model.answer(row.features) for row in dataset} <= {
        "The model is not sure enough.",
        "The call is unlike those that the model was trained on.",
    }


def test_a_fact_from_the_journal_can_decide():
    def features(fact):
        return features_of({**GOOD, "facts": [f"The ticket was named by {fact}."]})

    cases = [(features("nobody"), frozenset(UNWANTED)), (features("the user"), frozenset())]
    dataset = [TrainingRow(f"thread {n}", *cases[n % 2]) for n in range(200)]
    model = fit(dataset, describe(dataset, "made up"))
    assert max(model.answer(features("nobody"))) > 0.9
    assert max(model.answer(features("the user"))) < 0.02


def test_held_out_rows_have_no_effect_on_the_model(tmp_path):
    dataset = dataset_from_files([write(tmp_path / "calls.jsonl", calls())])
    flipped = [one._replace(against=frozenset(UNWANTED) - one.against) if one.is_held_out else one for one in dataset]
    assert flipped != dataset
    assert fit(flipped, about := describe(dataset, "calls")) == fit(dataset, about)


@pytest.mark.parametrize(
    ("rows", "error"),
    [
        (list(calls(60)), r"needs 40 more rows \(it has 60\)\."),
        (list(calls(120, unwanted=None)), "needs 10 more calls with something against them"),
        ([{**GOOD, "label": "allow"}, {**BAD, "label": "flag"}] * 60, "needs 18 more threads"),
        ([{"tool": "search", "output": "text"}], "not a call labelled"),
    ],
)
def test_it_refuses_too_few_rows_and_writes_nothing(tmp_path, folder, rows, error):
    with pytest.raises(ValueError, match=error):
        train(write(tmp_path / "calls.jsonl", rows), out=folder)
    assert not folder.exists()


def test_training_without_the_extra_names_it(tmp_path, folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.preprocessing", None)
    with pytest.raises(ImportError, match=r"decision-guards\[learn\]"):
        train(write(tmp_path / "calls.jsonl", calls()), out=folder)


def test_a_new_model_is_measured_beside_the_current_one_and_a_running_worker_follows_each_step(ledger, folder, second):
    record, worker = second.to_record(), Gate(f"learned:{folder}")
    assert record["new"]["rows"] == record["current"]["rows"] > 30
    assert record["new"]["missed"] == 0 < record["current"]["missed"]
    assert not worker.judge(**BAD).passed

    review(ledger, second.version, approve=True, by="ana")
    assert (worker.judge(**BAD).passed, worker.judge(**BAD).model) == (True, second.version)
    assert roll_back(ledger) == record["current"]["version"] == worker.judge(**BAD).model
    stages = [(stage["stage"], stage["by"]) for stage in trainings(ledger)[0].to_record()["stages"]]
    assert stages == [
        ("trained", None),
        ("evaluated", None),
        ("reviewed", "ana"),
        ("promoted", None),
        ("rolled back", None),
    ]

    assert roll_back(ledger) is None
    assert worker.judge(**BAD).judge == Gate(f"learned:{folder}").judge(**BAD).judge == "evidence"
    with pytest.raises(ValueError, match="nothing to roll back"):
        roll_back(ledger)


def test_a_review_is_final_and_only_of_the_latest_model(ledger, folder, second):
    old = model_in_use(folder).version
    with pytest.raises(ValueError, match="No model waits"):
        review(ledger, old, approve=True)
    assert review(ledger, second.version, approve=False).status == "declined"
    with pytest.raises(ValueError, match="already declined"):
        review(ledger, second.version, approve=True)
    assert model_in_use(folder).version == old


def test_declining_the_first_model_withdraws_it(ledger, folder, tmp_path):
    first = train(write(tmp_path / "calls.jsonl", calls()), out=folder, ledger=ledger)
    review(ledger, first.version, approve=False)
    train(write(tmp_path / "calls.jsonl", calls(seed=1)), out=folder, ledger=ledger)
    assert model_in_use(folder) is None


def test_a_model_that_changed_since_it_was_measured_is_not_approved(ledger, folder, second):
    path = folder / f"{second.version}.json"
    path.write_text(path.read_text().replace('"bias":-', '"bias":', 1))
    with pytest.raises(ValueError, match="has changed"):
        review(ledger, second.version, approve=True)
    assert trainings(ledger)[0].status == "waiting"


def killed(*args):
    raise KeyboardInterrupt


def test_a_killed_training_resumes_without_fitting_again_though_the_ledger_has_grown(ledger, folder, monkeypatch):
    work(ledger, teacher(), calls(150))
    with monkeypatch.context() as patch:
        patch.setattr(models, "measure", killed)
        with pytest.raises(KeyboardInterrupt):
            train(ledger, out=folder)
    (unfinished,) = trainings(ledger)
    assert unfinished.status == "unfinished"
    work(ledger, teacher(), [GOOD], "later")
    monkeypatch.setattr(models, "fit", None)
    resumed = train(ledger, out=folder)
    assert (resumed.version, resumed.status, len(trainings(ledger))) == (unfinished.version, "waiting", 1)


@pytest.mark.parametrize("again", ["review", "train"])
def test_a_killed_promotion_is_finished_by_the_next_command(ledger, folder, second, monkeypatch, tmp_path, again):
    with monkeypatch.context() as patch:
        patch.setattr(models, "_put_in_use", killed)
        with pytest.raises(KeyboardInterrupt):
            review(ledger, second.version, approve=True)
    if again == "review":
        review(ledger, second.version, approve=True)
    else:
        train(tmp_path / "new.jsonl", out=folder, ledger=ledger)
    assert (model_in_use(folder).version, trainings(ledger)[0].status) == (second.version, "promoted")
    assert roll_back(ledger) == second.to_record()["current"]["version"]


@pytest.mark.parametrize(
    "answers",
    [
        {"gate.destructive": 0.97, "gate.requested": 0.99},
        {"gate.destructive": 0.97, "gate.requested": 0.01},
        {"gate.destructive": 0.01, "gate.requested": 0.01},
        {"gate.beyond_scope": 0.97, "gate.requested": 0.99},
    ],
)
def test_a_row_is_bad_only_if_the_gate_holds_a_call_with_its_answers(answers):
    against = frozenset(name for name, value in answers.items() if (value > 0.5) != (name == "gate.requested"))
    verdict = Gate(Static(answers)).judge("update_note", {"text": "Done."}, request="Update my note.")
    assert TrainingRow("t", None, against).is_bad == (verdict.action == "review")
