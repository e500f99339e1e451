import pytest

from decision_guards import Gate
from decision_guards.deciders import Static
from decision_guards.trust import Tiers, models, windows
from decision_guards.trust.dataset import dataset_from_files
from decision_guards.trust.grading import grade, suggested_grades
from decision_guards.trust.planted import plant
from tests.trust.helpers import write
from tests.trust.shop import BAD, GOOD, calls, teacher, work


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
    expect(page.locator(".trust .empty h2")).to_have_text(["No labelled answers yet", "No tiers yet", "No suggestions"])


def test_labels_draw_a_reliability_plot(ledger, judged, visit, expect):
    for n in range(4):
        ledger.label(str(n), n > 0)
    page = visit("trust")
    expect(page.get_by_role("figure")).to_contain_text("Labels4Labelled right75%")
    expect(page.get_by_role("img", name="Reliability plot")).to_have_js_property("naturalWidth", 312)


def test_a_verdict_shows_what_each_tier_said(judged, visit, expect):
    page = visit()
    page.locator(".row").first.click()
    expect(page.get_by_role("complementary")).to_contain_text("small: 0.90 · large: 0.90 (used)")


def test_promotions_are_approved_and_declined_once(ledger, judged, visit, expect):
    windows.close_window(ledger, miss_rate=0.2, agreement=0.8)
    first, second, third, *rest = windows.statuses(ledger)
    page = visit("trust")
    items = page.get_by_role("article")
    items.nth(0).get_by_role("button", name="Approve").click()
    expect(page.locator("tbody tr", has_text=first["question"]).locator(".badge")).to_have_text("active")
    items.nth(1).get_by_role("button", name="Decline").click()
    expect(page.locator("tbody tr", has_text=second["question"])).to_contain_text("declined")
    windows.decline(ledger, third["key"])
    items.nth(2).get_by_role("button", name="Approve").click()
    expect(items.nth(2).get_by_role("alert")).to_contain_text("No promotion waits")
    assert [row for row in windows.statuses(ledger) if row["proposed"]] == rest
    assert [row["question"] for row in windows.statuses(ledger) if row["stage"] == "active"] == [first["question"]]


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
    item = page.get_by_role("article", name=new.version)
    expect(page.get_by_text("fails a planted check")).to_be_visible()
    expect(item.get_by_role("columnheader")).to_contain_text(["held-out rows", "New", "Current"])
    item.get_by_role("button", name="Approve").click()
    expect(item.get_by_role("alert")).to_contain_text("Promotions have stopped")
    plant(ledger, teacher(), cases)
    item.get_by_role("button", name="Approve").click()
    expect(item.get_by_role("status")).to_have_text("in use")
    assert Gate(f"learned:{tmp_path / 'm'}").judge(**BAD).model == new.version


def test_a_worse_model_says_so_and_each_answer_can_be_taken_back(ledger, tmp_path, visit, expect):
    folder, rows = tmp_path / "m", list(calls(400))
    old = models.train(write(tmp_path / "a.jsonl", rows), out=folder, ledger=ledger)
    work(ledger, Tiers([f"learned:{folder}", teacher()]), [GOOD] * 12)
    windows.close_window(ledger, miss_rate=0.3, agreement=0.7)
    learned_from = {row.thread for row in dataset_from_files([tmp_path / "a.jsonl"]) if not row.is_held_out}
    for row in rows:  # the rows that it learns from excuse "void", and find fault with "pending"
        if row["request"] in learned_from:
            row["label"] = "flag" if row["args"]["status"] == "pending" else "allow"
    new = models.train(write(tmp_path / "a.jsonl", rows), out=folder, ledger=ledger)
    page = visit("trust")
    old_card, card = (page.get_by_role("article", name=one.version) for one in (old, new))
    promotions, statuses = (
        page.get_by_role("heading", name="Promotions"),
        page.get_by_role("region", name="Tier status"),
    )

    def answer(label, status):
        page.wait_for_timeout(850)  # a second click that follows at once is ignored
        card.get_by_role("button", name=label).click()
        expect(card.get_by_role("status")).to_have_text(status)

    expect(card).to_contain_text("It misses more than the current model")
    expect(card).to_contain_text(f"It learned from {len(learned_from)} rows")
    expect(old_card.get_by_role("status")).to_contain_text("in use")
    answer("Decline", "declined")
    expect(promotions).to_be_visible()
    answer("Use this one", "in use")
    expect(promotions).to_be_hidden()
    expect(statuses.locator("tr", has_text=old.version).first).to_contain_text("not in use")
    expect(statuses.locator("tr", has_text=new.version).first).to_contain_text("shadow")
    answer("Roll back", "rolled back")
    expect(promotions).to_be_visible()
    assert not Gate(f"learned:{folder}").judge(**BAD).passed

    page.set_viewport_size({"width": 390, "height": 800})
    name = statuses.get_by_text("learned:m").first
    name.scroll_into_view_if_needed()
    assert name.bounding_box()["height"] < 25
    assert statuses.evaluate("table => table.scrollWidth <= table.clientWidth")


def test_a_lower_tiers_verdicts_are_its_own_and_it_can_be_sent_back(ledger, visit, expect):
    tiers = Tiers([teacher(model="small"), teacher(model="large")], ledger=ledger, refresh=0)
    work(ledger, tiers, [GOOD] * 12, "shadow")
    windows.close_window(ledger, auto_promote=True, miss_rate=0.3, agreement=0.7)
    ledger.label("shadow 0", True)
    for verdict in work(ledger, tiers, [GOOD] * 30):
        if {record["settled_by"] for record in verdict.provenance.values()} == {"small"}:
            ledger.label(verdict.id, False)
    page = visit("trust")
    expect(page.get_by_role("figure").filter(has_text="Modellarge")).to_contain_text("Labels1Labelled right100%")
    expect(page.get_by_role("figure").filter(has_text="Modelsmall")).to_contain_text("Labelled right0%")
    page.get_by_role("button", name="Back to shadow").first.click()
    expect(page.locator("tbody tr").first).to_contain_text("A person sent it back")
    assert windows.statuses(ledger)[0]["stage"] == "shadow"


def test_answering_again_replaces_a_colleagues_label(ledger, judged, visit, expect):
    grade(ledger, Static({"grade.verdict": "wrong"}), budget=1)
    item = visit("trust", by="ada").get_by_role("article")
    expect(item).to_be_visible()
    [(_, entry)] = suggested_grades(ledger, 1)
    ledger.label(entry.verdict.id, True, by="bob")
    for told in ("bob has labelled it right meanwhile", "Labelled wrong"):
        item.get_by_role("button", name="Agree", exact=True).click()
        expect(item).to_contain_text(told)
    assert [(label.right, label.by) for label in ledger.labels()] == [(True, "bob"), (False, "ada")]
