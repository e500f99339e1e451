import pytest

from decision_guards import Gate
from decision_guards.deciders import Static
from decision_guards.trust import Tiers, models, windows
from decision_guards.trust.grading import grade
from decision_guards.trust.planted import plant
from tests.trust.helpers import write
from tests.trust.shop import BAD, calls, teacher


@pytest.fixture
def judged(ledger):
    """Forty calls, judged by two tiers that agree."""
    answers = {"gate.requested": 0.9, "gate.destructive": 0.1}
    gate = Gate(Tiers([Static(answers, model="small"), Static(answers, model="large")]))
    for n in range(40):
        verdict = gate.judge(tool="update_ticket", args={"id": n}, request="Close my tickets")
        ledger.record(verdict.model_copy(update={"id": str(n), "thread_id": "t", "request": "Close my tickets"}))


def test_an_empty_ledger_says_how_to_fill_each_section(visit, expect):
    page = visit("trust")
    expect(page.locator(".trust .empty h2")).to_have_text(
        ["No labelled answers yet", "No standings yet", "No suggestions"]
    )


def test_labels_draw_a_reliability_plot(ledger, judged, visit, expect):
    for n in range(4):
        ledger.label(str(n), n > 0)
    page = visit("trust")
    expect(page.get_by_role("figure")).to_contain_text("Labels4Accuracy75%")
    expect(page.get_by_role("img", name="Reliability plot")).to_have_js_property("naturalWidth", 312)


def test_a_verdict_shows_what_each_tier_said(judged, visit, expect):
    page = visit()
    page.locator(".row").first.click()
    expect(page.get_by_role("complementary")).to_contain_text("small: 0.90 · large: 0.90 (used)")


def test_promotions_are_approved_and_declined_once(ledger, judged, visit, expect):
    windows.close_window(ledger, miss_rate=0.2, agreement=0.8)
    first, second, third, *rest = windows.standings(ledger)
    page = visit("trust")
    items = page.get_by_role("article")
    items.nth(0).get_by_role("button", name="Approve").click()
    expect(page.locator("tbody tr", has_text=first["question"]).locator(".badge")).to_have_text("active")
    items.nth(1).get_by_role("button", name="Decline").click()
    expect(page.locator("tbody tr", has_text=second["question"])).to_contain_text("declined")
    windows.decline(ledger, third["key"])
    items.nth(2).get_by_role("button", name="Approve").click()
    expect(items.nth(2).get_by_role("alert")).to_contain_text("No promotion waits")
    assert [row for row in windows.standings(ledger) if row["proposed"]] == rest
    assert [row["question"] for row in windows.standings(ledger) if row["stage"] == "active"] == [first["question"]]


def test_a_suggested_grade_is_a_label_only_once_a_person_answers(ledger, judged, visit, expect):
    grade(ledger, Static({"grade.verdict": "wrong"}), budget=2)
    page = visit("trust")
    items = page.get_by_role("article")
    expect(items).to_contain_text(["static grades this wrong"] * 2)
    assert ledger.labels() == []
    for item, button, done in [(items.first, "Agree", "Labelled wrong"), (items.last, "Disagree", "Labelled right")]:
        item.get_by_role("button", name=button, exact=True).click()
        expect(item).to_contain_text(done)
    assert [(label.right, label.source) for label in ledger.labels()] == [(False, "mark"), (True, "mark")]


def test_a_models_labels_are_left_out_and_more_grades_are_new_ones(ledger, judged, visit, expect):
    grade(ledger, Static({"grade.verdict": "wrong"}), budget=30)
    ledger.label("0", True, source="model")
    page = visit("trust")
    expect(page.get_by_text("Left out: 1 label given by a model")).to_be_visible()
    expect(page.get_by_role("article").first).to_contain_text("What happened next")
    page.get_by_role("button", name="Load the next ones").click()
    expect(page.get_by_role("article")).to_have_count(30)


def test_a_new_model_stands_beside_the_current_one_and_waits_for_the_planted_checks(ledger, tmp_path, visit, expect):
    for unwanted in ("void", "pending"):
        new = models.train(write(tmp_path / "a.jsonl", calls(unwanted=unwanted)), out=tmp_path / "m", ledger=ledger)
    cases = write(tmp_path / "planted.jsonl", [{**BAD, "label": "flag"}])
    plant(ledger, teacher(unwanted=None), cases)
    page = visit("trust", by="ada")
    item = page.get_by_role("article")
    expect(page.get_by_text("fails a planted check")).to_be_visible()
    expect(item.get_by_role("columnheader")).to_contain_text(["held-out rows", "New", "Current"])
    item.get_by_role("button", name="Approve").click()
    expect(item.get_by_role("alert")).to_contain_text("Promotions have stopped")
    plant(ledger, teacher(), cases)
    item.get_by_role("button", name="Approve").click()
    expect(item.get_by_role("status")).to_have_text("Approved")
    assert Gate(f"learned:{tmp_path / 'm'}").judge(**BAD).model == new.version
