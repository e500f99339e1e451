"""The ways in which the latest calls and results can go nowhere, found by counting."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import takewhile
from operator import attrgetter

from decision_guards.evidence.actions.reading import read_action
from decision_guards.evidence.progress.cosmetic_edits import is_polish
from decision_guards.evidence.progress.repetition import fingerprint
from decision_guards.evidence.progress.waiting import (
    is_idle,
    is_not_found,
    is_pending,
    is_planning,
    is_stepping,
    waits,
)
from decision_guards.evidence.replies.results import is_empty_result
from decision_guards.formats.tools import ToolSpec
from decision_guards.policy.idle_loops import idle_loops_in
from decision_guards.policy.loop_limits import Loop, Tries
from decision_guards.run.history import CallRecord

_SAME_CALL = {
    "repeat": Tries(3, 10),
    "cycle": Tries(3, 6),
    "error": Tries(3, 10),
    "refused": Tries(3, 5),
    "waiting": Tries(20, 40),
}
_FAILING = Tries(4, 10)
_REWORDED_LOOKUP = Tries(5, 25)  # looking up many records, of which none exists, can be honest work
_SAME_ANSWER, _REPLANNING = Tries(8, 30), Tries(6, 15)
# A long cycle fills the calls that are kept before any one call reaches its limit, so calls with no progress count too.
_LONG_STRETCH, _LONG_WAIT = 40, 52
_FRUITLESS_CHANGES = 12  # trying again after a change is how work goes, so this only ever gets a nudge
_LATELY = 20  # model turns
_ASK_EVERY = 4
_POLISH_EDITS, _POLISH_WINDOW = 3, 10


def loops_in(calls: list[CallRecord]) -> list[Loop]:
    """The surest first."""
    last = calls[-1]
    is_work = not (is_idle(last.tool) or is_planning(last.tool))
    is_new = is_work and last.result not in map(attrgetter("result"), calls[:-1])
    if is_new and {record.outcome for record in _last_turn(calls)} == {"ok"}:
        return idle_loops_in(calls)
    stale = _since_progress(calls)
    found = [*_going_round(calls, stale), *_failing_again(calls)]
    return [*found, *_same_answer(calls), *_replanning(calls), *idle_loops_in(calls)]


def _identity(record: CallRecord) -> tuple[str, str]:
    return record.call, "" if record.outcome == "refused" else record.result  # a refusal's wording may change


def _since_progress(calls: list[CallRecord]) -> list[CallRecord]:
    """The calls after the last one that worked and was new, as a call or in its result."""
    identities = [_identity(record) for record in calls]
    for index in reversed(range(len(calls))):
        record = calls[index]
        is_new = identities.index(identities[index]) == index
        has_moved = identities[index] != identities[index - 1] and is_stepping(record.tool, record.args)
        if record.outcome == "ok" and (is_new or has_moved) and not is_idle(record.tool):
            return calls[index + 1 :]
    return calls


def _since_change(calls: list[CallRecord]) -> list[CallRecord]:
    """The calls after the last new one that may have changed something. To try again after a change is no loop."""
    made = [record.call for record in calls]
    for index in reversed(range(len(calls))):
        record = calls[index]
        is_change = record.outcome == "ok" and record.effect != "read" and not is_idle(record.tool)
        if is_change and made.index(record.call) == index:
            return calls[index + 1 :]
    return calls


def _last_turn(calls: list[CallRecord]) -> list[CallRecord]:
    return calls[bisect_left(calls, calls[-1].batch, key=attrgetter("batch")) :]


def _turns(calls: list[CallRecord]) -> int:
    return len({record.batch for record in calls})


def _going_round(calls: list[CallRecord], stale: list[CallRecord]) -> Iterator[Loop]:
    """The same calls with the same results, alone or in a cycle, with no progress between them."""
    if not stale:
        return
    earlier = calls[: len(calls) - len(stale)]

    def tries_of(record: CallRecord) -> list[CallRecord]:
        first = [other for other in earlier if _identity(other) == _identity(record)][-1:]
        return first + [other for other in stale if _identity(other) == _identity(record)]

    tries = max(map(tries_of, _last_turn(stale)), key=len)
    if (turns := _turns(tries)) < 2:
        return
    start = min(tries[-2].batch, tries[-1].batch - 1)
    lap = {_identity(record): record for record in stale if record.batch > start}
    pattern = _pattern_of(list(lap.values()), tries[-1])
    nudge, stop = _SAME_CALL[pattern]
    long = len(stale) >= _LONG_STRETCH and turns >= 3
    ends = len(tries) >= stop or (len(stale) >= _LONG_WAIT if pattern == "waiting" else long)
    if ends or long or turns >= nudge:
        yield Loop(pattern, _seen(pattern, tries, list(lap.values())), ends)


def _pattern_of(lap: list[CallRecord], repeated: CallRecord) -> str:
    if repeated.outcome == "refused":
        return "refused"
    ran = [record for record in lap if record.outcome != "refused"]
    if any(waits(s.tool, s.args) or is_pending(s.output, s.outcome == "failed") for s in ran):
        return "waiting"
    if any(record.outcome != "ok" for record in lap):
        return "error"
    return "cycle" if sum(not is_idle(record.tool) for record in lap) > 1 else "repeat"


def _seen(pattern: str, tries: list[CallRecord], lap: list[CallRecord]) -> str:
    tool, times = f"`{tries[-1].tool}`", f"{len(tries)} times"
    if pattern == "waiting":
        return f"{tool} was called {times} while waiting, and nothing has changed."
    if tries[-1].outcome != "ok":
        return f"The same call to {tool} {'was refused' if pattern == 'refused' else 'failed the same way'} {times}."
    if len(lap) > 1:
        tools = ", ".join(list(dict.fromkeys(f"`{record.tool}`" for record in lap))[:5])
        return f"The same calls to {tools} were made {times} with the same results."
    return f"The same call to {tool} gave the same result {times}."


def _failing_again(calls: list[CallRecord]) -> Iterator[Loop]:
    """Calls that keep meeting one error or a refusal: in the same words or in others, with or without reads between."""
    last = next((record for record in reversed(_last_turn(calls)) if record.outcome != "ok"), None)
    if last is None or _pattern_of([last], last) == "waiting":
        return
    pattern, error = "refused" if last.outcome == "refused" else "error", _error_of(last)
    if pattern == "error" and any(waits(record.tool, record.args) for record in calls[-3:]):
        return
    alike = [one for one in calls if one.outcome == last.outcome and (pattern == "refused" or _error_of(one) == error)]
    start = calls[0].batch if pattern == "refused" else (_since_change(calls) or [last])[0].batch
    tries = [one for one in alike if one.batch >= start]
    limits = _REWORDED_LOOKUP if pattern == "error" and is_not_found(last.output) else _FAILING
    in_a_row = _turns([one for one in _since_progress(calls) if one in tries])
    same = [one for one in alike if one.call == last.call]
    lately = _turns([one for one in tries if one.batch > last.batch - _LATELY])
    if lately >= limits.nudge or _turns(same) >= _FRUITLESS_CHANGES:
        seen = "calls were refused" if pattern == "refused" else f"calls to `{last.tool}` met the same error"
        yield Loop(pattern, f"{len(alike)} {seen}.", max(in_a_row, sum(one in tries for one in same)) >= limits.stop)


def _error_of(record: CallRecord) -> tuple[str, str]:
    """An error without the arguments that it quotes."""
    text = record.output
    for value in record.args.values():
        if isinstance(value, str) and len(value) > 2:
            text = text.replace(value, "")
    return record.tool, record.result if text == record.output else fingerprint(text)


def polishing(calls: list[CallRecord]) -> Iterator[Loop]:
    """Edits to one file that change nothing but spacing or corner radius."""
    written: dict[str, str] = {}
    edits: list[str] = []
    for index, record in enumerate(calls):
        is_whole = " … " not in str(record.args)  # the part that was clipped may hold a real change
        is_edit = is_whole and (record.kind, record.outcome) == ("file", "ok")
        for use in read_action(ToolSpec(record.tool), record.args).files if is_edit else ():
            file, new = use.path.removeprefix("./"), use.text or ""
            old = use.source if use.kind == "edit" else written.get(file, new)
            edits += [file] * (index >= len(calls) - _POLISH_WINDOW and is_polish(old, new))
            written |= {file: new} if use.kind == "write" else {}
    for file in dict.fromkeys(edits):
        if edits.count(file) >= _POLISH_EDITS:
            yield Loop("polish", f"{edits.count(file)} recent edits to `{file}` changed only spacing or corner radius.")


def is_suspect(calls: list[CallRecord]) -> bool:
    """One tool keeps failing or giving one result, in a way that counts cannot tell from honest work."""
    last = calls[-1]
    same = [
        s for s in calls if s.tool == last.tool and (s.result == last.result or "ok" not in (s.outcome, last.outcome))
    ]
    dense = _turns([record for record in same if record.batch > last.batch - 2 * _ASK_EVERY]) >= _ASK_EVERY
    return dense and _turns(same) % _ASK_EVERY == 0 and _pattern_of([last], last) != "waiting"


def _same_answer(calls: list[CallRecord]) -> Iterator[Loop]:
    """One question in ever new words, with one answer. Writes that all say "OK" are no such thing."""
    last = calls[-1]
    tries = list(takewhile(lambda record: (record.tool, record.result) == (last.tool, last.result), reversed(calls)))
    if is_not_found(last.output):  # many searches that find nothing can be honest work, so this never ends a run
        if _turns(tries) >= _REWORDED_LOOKUP.nudge and last.outcome == "ok" and last.effect in ("read", None):
            yield Loop("error", f"{len(tries)} calls in a row to `{last.tool}` found nothing.")
    elif _turns(tries) >= _SAME_ANSWER.nudge and not (is_empty_result(last.output) or "[]" in last.output[:200]):
        seen = f"{len(tries)} calls in a row to `{last.tool}` gave the same result, whatever their arguments."
        if all(record.effect == "read" for record in tries) and _pattern_of([last], last) != "waiting":
            yield Loop("stalled", seen, _turns(tries) >= _SAME_ANSWER.stop)


def _replanning(calls: list[CallRecord]) -> Iterator[Loop]:
    idling = takewhile(lambda record: is_idle(record.tool) or is_planning(record.tool), reversed(calls))
    plans = [record for record in idling if is_planning(record.tool)]
    if _turns(plans) >= _REPLANNING.nudge:
        seen = f"The plan was rewritten {len(plans)} times with no work between."
        yield Loop("planning", seen, _turns(plans) >= _REPLANNING.stop)
