"""Loops in which no call is repeated: a message in new words, a file read again, a button that does nothing."""

import re
from collections.abc import Iterator
from itertools import takewhile
from operator import attrgetter

from decision_guards.evidence.progress.novelty import is_rewording, shows_nothing_new
from decision_guards.evidence.progress.waiting import is_idle, is_pending, waits
from decision_guards.policy.loop_limits import Loop, Tries
from decision_guards.run.history import CallRecord

_RESENT, _REREAD, _DEAD_CLICKS = Tries(3, 10), Tries(6, 40), Tries(4, 12)


def idle_loops_in(calls: list[CallRecord]) -> list[Loop]:
    return [*_resending(calls), *_rereading(calls), *_dead_button(calls)] if len(calls) >= _RESENT.nudge else []


def _resending(calls: list[CallRecord]) -> Iterator[Loop]:
    """Messages in a row to one recipient, each of which says what the ones before it did."""
    if (last := calls[-1]).kind != "message":
        return
    said: list[str] = []
    learnt = ""
    for call in calls:
        if (call.tool, call.subjects, call.outcome) != (last.tool, last.subjects, "ok"):
            learnt += f" {call.args.values()} {call.output}"
            continue
        text = " ".join(value for value in call.args.values() if isinstance(value, str))
        said, learnt = [*said, text] if is_rewording(text, said, learnt) else [text], ""
    if len(said) >= _RESENT.nudge and len(set(said)) > 1:
        yield Loop(
            "resending", f"`{last.tool}` sent much the same message {len(said)} times.", len(said) >= _RESENT.stop
        )


def _rereading(calls: list[CallRecord]) -> Iterator[Loop]:
    """Reads in a row of lines that reads of the same file have all shown since the last change."""
    if not calls[-1].lines:
        return
    reads = list(takewhile(lambda call: call.effect == "read" or is_idle(call.tool), reversed(calls)))
    pages = [call for call in reads if call.lines or not is_idle(call.tool)]
    again = []
    for n, page in enumerate(pages):
        if not shows_nothing_new(page.lines, (old.lines for old in pages[n + 1 :] if old.subjects == page.subjects)):
            break
        again.append(page)
    if len({page.call for page in again}) >= _REREAD.nudge and len({page.batch for page in again}) >= _REREAD.nudge:
        seen = f"The last {len(again)} reads showed only lines that were read before."
        yield Loop("rereading", seen, len(again) >= _REREAD.stop)


def _dead_button(calls: list[CallRecord]) -> Iterator[Loop]:
    """Clicks that differ only in their references, after each of which the page is as it was."""
    if "click" not in map(attrgetter("kind"), calls):
        return
    browsing = list(takewhile(lambda call: call.kind == "click" or _is_a_look(call), reversed(calls)))
    clicks = [call for call in browsing if call.kind == "click" and call.subjects and not waits(call.tool, {})]
    if len(clicks) < _DEAD_CLICKS.nudge:
        return
    marks = _marks_of_references(clicks[0], browsing)
    rounds, page, is_seen = 0, None, False
    for call in browsing:
        if _is_a_look(call) or (marks and re.search(marks, call.output)):  # some clicks answer with the page
            shown = re.sub(marks, "", call.output) if marks and " … " not in call.output else call.result
            if page not in (None, shown) or is_pending(call.output, False):
                break
            page, is_seen = shown, True
        if call in clicks:
            if _aim(call) != _aim(clicks[0]):
                break
            rounds, is_seen = rounds + is_seen, False
    if rounds >= _DEAD_CLICKS.nudge:
        seen = f"The page stayed the same after {rounds} calls to `{clicks[0].tool}`."
        yield Loop("stalled", seen, rounds >= _DEAD_CLICKS.stop)


def _is_a_look(call: CallRecord) -> bool:
    return call.effect == "read" or not call.args


def _marks_of_references(click: CallRecord, calls: list[CallRecord]) -> str:
    """A pattern for the page's references, from how it wrote the one that was clicked: ``[ref=e12]``, ``[12]``."""
    pages = "\n".join(call.output for call in calls if call.batch < click.batch)
    for value in (value for value in click.subjects if any(map(str.isdigit, value))):
        if found := re.search(rf"(\w{{0,8}}[^\w\s]{{1,3}}){re.escape(value.lstrip('@#'))}\b", pages, re.I):
            return rf"{re.escape(found[1])}[a-z]*\d\w*"
    return ""


def _aim(click: CallRecord) -> tuple[str, ...]:
    return click.tool, re.sub(r"\w*\d\w*", "", str(sorted(map(str, click.args.items()))))
