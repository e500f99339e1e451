from importlib.util import find_spec

from decision_guards.verdict import GateVerdict
from tests.support import need


def test_a_verdict_becomes_a_child_span_without_arguments(monkeypatch):
    need(find_spec("opentelemetry") and find_spec("opentelemetry.sdk"), "Install opentelemetry-sdk.")
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    from decision_guards.ledger.otel import record_span

    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr("opentelemetry.trace.get_tracer", provider.get_tracer)
    with provider.get_tracer("app").start_as_current_span("run"):
        record_span(GateVerdict(action="block", tool="shell", args={"x": "private"}, reasons=("No.",), seconds=0.25))
        record_span(GateVerdict(action="review", judge="fallback"))

    block, fallback, run = exporter.get_finished_spans()
    assert (block.name, block.parent.span_id) == ("guard gate", run.context.span_id)
    assert block.end_time - block.start_time == 250_000_000
    assert dict(block.attributes) == {
        "decision_guards.guard": "gate",
        "decision_guards.action": "block",
        "decision_guards.judge": "evidence",
        "decision_guards.shadow": False,
        "decision_guards.reasons": ("No.",),
        "gen_ai.tool.name": "shell",
    }
    assert (block.status.is_ok, fallback.status.is_ok) == (True, False)
