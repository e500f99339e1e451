"""The one way through a tool: run it, mask its output, let the other guards see that, and retry what is safe to."""

from collections.abc import Callable, Container, Sequence
from itertools import count
from typing import Any

from langchain_core.messages import ToolMessage

from decision_guards.guards.output import with_content
from decision_guards.pipeline.calls import Execution, GuardedCall
from decision_guards.pipeline.context import StepContext
from decision_guards.pipeline.hooks import consult
from decision_guards.pipeline.review import report_raised
from decision_guards.pipeline.snapshots import with_snapshots
from decision_guards.run.stamps import MARK
from decision_guards.run.view import Moment, Run
from decision_guards.steps import Request, Steps, sleep
from decision_guards.verdict import FailureVerdict

_NOT_RUN_YET: Any = object()


def run_tool(
    context: StepContext,
    calls: Sequence[GuardedCall],
    tool: Request,
    *,
    first: Any = _NOT_RUN_YET,
    errors_only: bool = False,
    keep: Callable[[Any], Container[int]] = lambda output: (),
    paired: bool = False,
) -> Steps[Any]:
    """Run a tool, and return or raise what it does, masked. It runs again only if that is safe for all ``calls``.

    Args:
        first: The output of the first attempt, if that was made already.
        errors_only: ``tool`` is a whole node, whose results the caller examines one by one.
        keep: Gives the ids of the objects in an output that must stay as they are.
        paired: The tool gives content and an artifact.
    """
    if not errors_only and calls[0].execution.in_doubt:  # retry middleware around us called again
        return _same_again(*calls[0].execution.in_doubt)
    tool = tool if errors_only else with_snapshots(context, calls, tool)
    for tries in count(1):
        try:
            output, raised = first if tries == 1 and first is not _NOT_RUN_YET else (yield tool), False
        except Exception as error:
            if context.is_control_flow(error):
                raise
            output, raised = error, True
        if errors_only and not raised:
            return output
        waits: list[float | None] = []
        for one in calls:
            output, wait = yield from (
                _examine_node_error(context, one, output, tries)
                if errors_only
                else examine(context, one, output, tries, keep(output), paired)
            )
            waits.append(wait)
        if None in waits:
            break
        yield sleep(max(wait or 0 for wait in waits))
        for one in calls:
            one.execution = Execution(examined=not errors_only)
    if not raised:
        return output
    yield from report_raised(context, calls)
    if isinstance(output, BaseException) or errors_only:
        raise output if isinstance(output, BaseException) else RuntimeError(output)
    return (output, None) if paired else output  # a guard withheld the exception


def _examine_node_error(
    context: StepContext, one: GuardedCall, error: Any, tries: int
) -> Steps[tuple[Any, float | None]]:
    """Like ``examine``, for what a whole node raised. That may come from another call, after this one took effect."""
    if tries == 1 and one.execution.examined:
        _note_doubt(one.execution, error)  # asyncio makes a new TimeoutError of one from a thread
        return error, None
    if one.is_running or isinstance(one.ended_with, ToolMessage):
        return (yield from mask(context, one, error, tries)), None
    return (yield from examine(context, one, error, tries))


def examine(
    context: StepContext, one: GuardedCall, output: Any, tries: int = 1, keep: Container[int] = (), paired: bool = False
) -> Steps[tuple[Any, float | None]]:
    """The output as the model may see it, and the seconds to wait before a retry, or None for no retry."""
    run, wait, notes = _view(context, one, tries, keep), None, []
    output = yield from _mask(context, one, output, run)
    one.execution = execution = Execution(examined=True)
    for name in context.guards.with_hook["after_tool"]:
        shown = content_and_artifact(output, paired)[0]
        shown = shown.content if name in context.guards.own and isinstance(shown, ToolMessage) else shown
        verdict = yield from consult(context, name, "after_tool", one.call, shown, run)
        records = context.record(verdict, one.call, tries) if verdict else []
        one.notes.records += records
        if verdict is None or verdict.action == "pass" or not context.guards.enforces(name):
            continue
        reasons = " ".join(records[0].get("reasons", ()))
        if isinstance(verdict, FailureVerdict):
            execution.failed, wait = True, verdict.wait if verdict.retry else None
            execution.in_doubt = (output, isinstance(output, BaseException)) if verdict.outcome_unknown else None
            notes.append(verdict.advice)
        elif verdict.action == "advise":
            notes.append(reasons)
        else:
            withheld = f"{MARK} The tool ran, but its output was withheld. {reasons}"
            output = with_content(output, verdict.output if verdict.action == "mask" else withheld)
    execution.advice = " ".join(filter(None, notes)) or None
    _note_doubt(execution, output)
    return output, wait


def content_and_artifact(output: Any, paired: bool) -> tuple[Any, Any]:
    """What a tool's body returned, in its two parts. Only a ``paired`` tool has an artifact."""
    return output if paired and isinstance(output, tuple) and len(output) == 2 else (output, None)


def mask(context: StepContext, one: GuardedCall, output: Any, tries: int = 1) -> Steps[Any]:
    """The output with its secrets masked."""
    return _mask(context, one, output, _view(context, one, tries, ()))


def _view(context: StepContext, one: GuardedCall, tries: int, keep: Container[int]) -> Run:
    shadow = not context.guards.enforces("output")
    return context.view(Moment(tries=tries, delegated=one.notes.delegated, keep=keep, shadow=shadow))


def _mask(context: StepContext, one: GuardedCall, output: Any, run: Run) -> Steps[Any]:
    if context.guards.output is None:
        return output
    verdict = yield from consult(context, "output", "after_tool", one.call, output, run)
    if verdict is None:
        return output
    one.notes.records += context.record(verdict, one.call, run.moment.tries)
    return output if run.moment.shadow else verdict.output


def _same_again(output: Any, raised: bool) -> Any:
    if not raised:
        return output
    if len(output.args) == 1 and isinstance(output.args[0], str) and MARK not in output.args[0]:
        output.args = (f"{output.args[0]} {output.__notes__[-1]}",)  # such middleware shows the model no notes
    raise output


def _note_doubt(execution: Execution, error: Any) -> None:
    if execution.in_doubt and isinstance(error, BaseException) and not is_in_doubt(error):
        error.add_note(f"{MARK} {execution.advice}")


def is_in_doubt(error: BaseException) -> bool:
    """The error is that of a write which may have taken effect, so nothing may run it again."""
    return any(note.startswith(MARK) for note in getattr(error, "__notes__", ()))
