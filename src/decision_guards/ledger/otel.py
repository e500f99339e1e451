"""Verdicts as OpenTelemetry spans: ``with_decision_guards(agent, on_verdict=record_span)``."""

import time

from decision_guards.verdict import Verdict

try:
    from opentelemetry import trace
except ImportError:
    raise ImportError("Spans need OpenTelemetry: pip install 'decision-guards[otel]'") from None

__all__ = ["record_span"]


def record_span(verdict: Verdict) -> None:
    """Add a span for the time that the guard took, under the current one. It holds no arguments and no request."""
    attributes = {
        "decision_guards.id": verdict.id,
        "decision_guards.guard": verdict.guard,
        "decision_guards.action": verdict.action,
        "decision_guards.judge": verdict.judge,
        "decision_guards.shadow": verdict.shadow,
        "decision_guards.reasons": verdict.reasons or None,
        "decision_guards.model": verdict.model,
        "gen_ai.conversation.id": verdict.thread_id,
        "gen_ai.tool.name": verdict.tool,
        "gen_ai.tool.call.id": verdict.call_id,
    }
    end = time.time_ns()
    span = trace.get_tracer("decision_guards").start_span(
        f"guard {verdict.guard}",
        start_time=end - round(verdict.seconds * 1e9),
        attributes={name: value for name, value in attributes.items() if value is not None},
    )
    if verdict.judge == "fallback":  # a block is the guard at work; a decider that is down is a fault
        span.set_status(trace.StatusCode.ERROR, "The decider gave no usable answer.")
    span.end(end)
