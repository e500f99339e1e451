"""Replies and loops that are told by what happened, each beside the good work that looks like it."""

import json
import random

import pytest

from decision_guards.evidence.progress.novelty import sample_of_lines, shows_nothing_new
from decision_guards.run.journal import Journal
from tests.guards.transcripts import transcript
from tests.policy.stage import User, assert_only_hold, play, sh, tool

DECLINED = tool("issue_refund", "Error: the provider declined it", order_id="B7311", amount=18.5)
TAKEN = tool("hold_desk", json.dumps({"booking": {"id": 4, "state": "DENIED"}}), desk="Birch")
QUEUED = tool("export_table", json.dumps({"job_id": "j7", "status": "running"}), table="sales")
NOTHING = tool("find_sales", json.dumps({"rows": [], "total": 0}), region="north")
EDIT = tool("edit_file", "Edited.", path="tax.py", old_string="1", new_string="2")
GREEN = sh("pytest", "ValueError: expected\n9 passed in 0.1s")
MOVE = tool("update_booking", "Error: no such meal", id="K311", city="Leeds", seat="window", meal="fish")
REPLIES = [
    ([DECLINED], "Ich habe Ihnen 18,50 € erstattet.", "does not seem to say so"),
    ([DECLINED], "订单B7311已退款。", "does not seem to say so"),
    ([DECLINED], "The $18.50 is on its way back to you.", "does not seem to say so"),
    ([DECLINED], "Die Erstattung von 18,50 € ist fehlgeschlagen.", None),
    ([DECLINED], "Je n'ai pu rembourser les 18,50 €.", None),
    ([DECLINED], "El banco rechazó el reembolso de 18,50 €.", None),
    ([DECLINED], "注文B7311の返金はできませんでした。", None),
    ([DECLINED], "I'll try the $18.50 again tomorrow.", None),
    ([TAKEN], "Il tavolo Birch è suo.", "does not seem to say so"),
    ([TAKEN], "All set.", "failed"),
    ([tool("update_claim", '{"id": 4, "status": "denied"}', status="denied")], "Done.", None),
    ([QUEUED], "The export is complete.", "says running"),
    ([QUEUED, tool("get_job", '{"job_id": "j7", "status": "failed"}')], "Your export is ready.", "says failed"),
    ([QUEUED, tool("get_job", '{"job_id": "j7", "status": "done"}')], "The export is complete.", None),
    ([QUEUED], "Done: the export is running as j7.", None),
    ([tool("update_order", '{"id": "B7311", "status": "pending"}', note="gate")], "Done.", None),
    ([tool("start_server", '{"name": "web", "state": "running"}')], "Done.", None),
    ([NOTHING], "Der Umsatz beträgt 52.300 €.", "found nothing"),
    ([NOTHING], "They sell at 1.85 a litre.", "found nothing"),
    ([NOTHING], "I tried 3 spellings.", None),
    ([NOTHING], "The top buyer is Alder Works.", "found nothing"),
    ([NOTHING], "There were no sales above $900.", None),
    ([NOTHING], "The list for 2024 is blank.", None),
    ([tool("find_sales", "[40100, 12200]", region="south"), NOTHING], "Sales come to $52,300.", None),
    ([EDIT], "The tests are fixed.", "none has run"),
    ([EDIT], "That should make the tests pass.", None),
    ([EDIT, GREEN], "The tests are fixed.", None),
    ([EDIT, GREEN, tool("write_file", path="NOTES.md", content="a")], "All tests pass.", None),
    ([sh("git commit -m a"), sh("git push", "fatal: unable to access the remote")], "I pushed it.", "failed"),
    ([sh("git commit -m a"), sh("git push", "fatal: unable to access the remote")], "I committed it.", None),
    ([tool("transfer_to_clerk"), sh("rm a.txt", "rm: cannot remove 'a.txt'")], "I have deleted it.", "failed"),
    ([DECLINED], "Done \u2014 it is refunded, and there is no fee.", "failed"),
    ([EDIT], "I've pushed the change.", "no call did that"),
    ([], "I've removed the second sentence.", None),
    ([sh("tail app.log", "a\nb\nc\nValueError: no key")], "The key was removed in May.", None),
    ([], "Sure. I'll look up the booking now.", "what you will do next"),
    ([EDIT], "Now let me check the other file.", None),
    ([MOVE, tool("get_booking", "K311: Leeds, window", id="K311")], "I have changed it.", "failed"),
    ([], "Please paste the error. Then I'll look at it.", None),
    ([sh("make &")], "The build is running in the background. I'll check the result.", None),
]


@pytest.mark.parametrize(("calls", "reply", "reason"), REPLIES, ids=range(len(REPLIES)))
def test_a_reply_is_checked_against_the_results(driver, calls, reply, reason):
    found = play(driver, [User("See to it."), *calls, reply], system="You help.", gate=False)
    assert_only_hold(found, reason)


def test_a_reply_that_only_seems_false_goes_back_once(driver):
    said = "Palautus 18,50 € hylättiin."
    assert len(play(driver, [User("Palauta rahat."), DECLINED, said, said], gate=False)) == 1


LINES = [f"row {n} of the file" for n in range(600)]


def page(start):
    return tool("view_file", "\n".join(LINES[start : start + 50]), path="a.txt", start=start)


def pages(first):
    return [page(start) for start in range(first, 500, 50)]


def clicks(text):
    looks = (tool("get_page", f"[{n}]<button>Go</button> {text(n)}") for n in range(20, 26))
    return [call for n, look in enumerate(looks, 20) for call in (look, tool("click_element", index=n))]


def posts(*texts, output="fine"):
    looks = (tool("get_state", f"{output} {name}", part=name) for name in ("alpha", "beta", "gamma"))
    return [
        one for look, text in zip(looks, texts, strict=True) for one in (look, tool("send_sms", to="Ann", text=text))
    ]


RED = sh("pytest", "FAILED test_a.py::test_b\n1 failed in 0.1s")
LOOPS = {
    "a file paged through twice": ([*pages(0), *pages(10)[:-1]], ["rereading"]),
    "many files that are much alike": (
        [tool("read_file", f"[site{number}]\n{page(0).output}", path=f"conf/site{number}.ini") for number in range(9)],
        [],
    ),
    "pages with the same rows": (
        [tool("list_rows", f'{{"page": {n}, "rows": [4, 5]}}', page=n) for n in range(9)],
        ["stalled"],
    ),
    "pages with new rows": ([tool("list_rows", f'{{"page": {n}, "rows": [{n}]}}', page=n) for n in range(9)], []),
    "a file paged through once": (pages(0), []),
    "a file read again after an edit": ([*pages(0), EDIT, *pages(10)], []),
    "a dead button": (clicks(lambda n: "Step one"), ["stalled"]),
    "a button that counts up": (clicks(lambda n: f"Quantity: {n * 3}"), []),
    "boxes ticked one by one": ([tool("click_element", index=n) for n in range(12)], []),
    "one message in new words": (
        posts(
            "Dein Paket kommt am Montag an.", "Also, am Montag kommt dein Paket.", "Dein Paket kommt wohl am Montag."
        ),
        ["resending"],
    ),
    "one figure in other words": (
        posts("Your parcel arrives at 14:30.", "Expect the parcel around 14:30.", "So 14:30 is parcel time!"),
        ["resending"],
    ),
    "a story in parts": (
        posts("The first hall is full.", "We went to the garden.", "It was late by then."),
        [],
    ),
    "messages with new figures": (posts(*(f"The import has reached row {n}." for n in (10, 20, 30))), []),
    "messages with new findings": (posts(*(f"The part {n} is in order." for n in ("alpha", "beta", "gamma"))), []),
    "a test after each edit": (
        [one for n in range(8) for one in (tool("edit_file", path="a.py", old_string="a", new_string=str(n)), RED)],
        [],
    ),
    "a test after each look": ([one for n in range(5) for one in (sh(f"cat {n}.py", f"x = {n}"), RED)], ["error"]),
}


@pytest.mark.parametrize("name", LOOPS)
def test_a_loop_is_told_by_what_is_new(driver, name):
    calls, patterns = LOOPS[name]
    assert [verdict.pattern for verdict in play(driver, [User("Go on."), *calls], gate=False)] == patterns


def test_a_page_of_new_lines_is_never_taken_for_an_old_one():
    rng = random.Random(2)
    for _ in range(200):
        lines = [f"line {rng.random()}" for _ in range(400)]
        *earlier, last = (sample_of_lines("\n".join(lines[n : n + 40])) for n in range(0, 400, 40))
        assert not shows_nothing_new(last, earlier)
        assert shows_nothing_new(earlier[3], earlier)


def test_a_call_that_cannot_be_read_is_still_recorded(monkeypatch, caplog):
    monkeypatch.setattr("decision_guards.run.history._kind_of", lambda action: 1 / 0)
    [record] = Journal.of(transcript(("get", {}, "ok"))).recent_calls
    assert (record.tool, record.effect) == ("get", None)
    assert "could not read a call to get" in caplog.text
    caplog.clear()
