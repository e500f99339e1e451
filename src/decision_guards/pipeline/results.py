"""After a call has run: mask, classify, and retry what is safe to retry."""

import traceback
from collections.abc import Callable, Container
from itertools import count
from typing import Any

from decision_guards.formats.tools import ToolSpec
from decision_guards.pipeline.calls import Case
from decision_guards.pipeline.turn_context import Context
from decision_guards.run.stamps import MARK
from decision_guards.steps import Request, Steps, aside, sleep

_LARGE = 100_000


def mask(context: Context, case: Case, output: Any, attempt: int = 1, keep: Container[int] = ()) -> Steps[Any]:
    judge, name = context.guards.output, case.call["name"]
    if judge is None or judge.exempts(name):
        return output
    raised = isinstance(output, BaseException)
    shown = "".join(traceback.format_exception(output)) if raised else output
    steps = judge.steps(name, shown, keep)
    verdict = (yield aside(steps)) if isinstance(shown, str) and len(shown) > _LARGE else (yield from steps)
    case.notes.records += context.record(verdict, case.call, attempt)
    if not context.guards.enforces("output"):
        return output
    if raised:
        return judge.masker.exception(output)
    return verdict.output


def classify(context: Context, case: Case, output: Any, attempt: int = 1) -> Steps[float | None]:
    """Note the advice on the case. Returns the seconds to wait before a retry, or None for no retry."""
    case.settled = True
    if context.guards.failures is None:
        return None
    spec = context.spec(case.call["name"])
    if case.notes.delegated:  # whatever its name suggests, running it again would repeat the sub-agent's writes
        spec = ToolSpec(spec.name, annotations={"readOnlyHint": False, "destructiveHint": False})
    verdict = yield from context.guards.failures.steps(spec, case.call["args"], output, attempt)
    case.notes.records += context.record(verdict, case.call, attempt)
    if not context.guards.enforces("failures"):
        return None
    case.failed, case.advice = verdict.action != "pass", verdict.advice
    if verdict.outcome_unknown:
        case.in_doubt = output, isinstance(output, BaseException)
        note_doubt(case, output)
    return verdict.wait if verdict.retry else None


def note_doubt(case: Case, error: Any) -> None:
    if case.in_doubt and isinstance(error, BaseException) and not is_in_doubt(error):
        error.add_note(f"{MARK} {case.advice}")


def is_in_doubt(error: BaseException) -> bool:
    """The error is that of a write which may have taken effect, so nothing may run it again."""
    return any(note.startswith(MARK) for note in getattr(error, "__notes__", ()))


def run_tool(
    context: Context,
    case: Case,
    tool: Request,
    is_control_flow: Callable[[Exception], bool],
    keep: Callable[[Any], Container[int]] = lambda output: (),
    paired: bool = False,
) -> Steps[Any]:
    """Run a tool, and return or raise what it does, masked. ``paired`` tools give content and an artifact."""
    # Retry middleware around us may call again. After a write with an unknown outcome, it gets the same result.
    output: Any
    output, raised = case.in_doubt or (None, False)
    if raised and len(output.args) == 1 and isinstance(output.args[0], str) and MARK not in output.args[0]:
        output.args = (f"{output.args[0]} {output.__notes__[-1]}",)  # such middleware shows the model no notes
    for attempt in count(1) if case.in_doubt is None else ():
        try:
            output, raised = (yield tool), False
        except Exception as error:
            if is_control_flow(error):
                raise
            output, raised = error, True
        pair = paired and isinstance(output, tuple) and len(output) == 2
        output = yield from mask(context, case, output, attempt, keep(output))
        wait = yield from classify(context, case, output[0] if pair else output, attempt)
        case.in_doubt = case.in_doubt and (output, raised)
        if wait is None:
            break
        yield sleep(wait)
    if raised:
        raise output
    return output
