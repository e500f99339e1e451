"""Finding the spans in what tracers and servers export."""

from collections.abc import Iterator, Mapping
from typing import Any

from decision_guards.formats.dialects import first, parsed
from decision_guards.formats.span_attributes import attributes_of, content_in
from decision_guards.formats.spans import Content, ModelSpan, ToolSpan, TraceSpan, exchange, group_of
from decision_guards.formats.times import end_in, time_in

Data = Mapping[str, Any]
_LISTS = (
    *("runs", "traces", "threads", "data", "spans", "batches"),
    *("resourceSpans", "resource_spans", "scopeSpans", "scope_spans", "instrumentationLibrarySpans"),
)
_TRACE = ("traceId", "traceID", "trace_id", "context.trace_id")


def spans_in(data: Any) -> list[TraceSpan] | None:
    """None if this is nothing that a tracer or a LangGraph server exports."""
    if not isinstance(data, dict) or "messages" in data:
        return None
    if "run_type" in data:
        return list(_langsmith(data))
    trace = first(data, *_TRACE) or first(data.get("context"), *_TRACE)
    if "observations" in data or ("input" in data and trace):
        return list(_langfuse(data))
    if trace and not data.keys().isdisjoint(("attributes", "tags")) and "spans" not in data:
        return list(_open_telemetry(data, trace))
    if "values" in data and ("thread_id" in data or "checkpoint" in data):
        group = group_of(data, data.get("checkpoint"))
        return [TraceSpan(group, state, time_in(data), data.get("metadata")) for state in _state(data["values"])]
    if isinstance(items := first(data, *_LISTS), list):
        found = [spans for spans in map(spans_in, items) if spans is not None]
        return [span for spans in found for span in spans] if found else None
    return spans_in(first(data, "trace", "result"))


def _state(state: Any) -> Iterator[Content]:
    if isinstance(state := parsed(state), dict) and isinstance(state.get("messages"), list):
        yield ModelSpan(state["messages"])


def _langsmith(run: Data) -> Iterator[TraceSpan]:
    """A run's ``session_id`` is its project, and no thread."""
    extra = parsed(run.get("extra")) or {}
    group = group_of(extra.get("metadata"), trace=run.get("trace_id") or run.get("id"))
    inputs, outputs, found = parsed(run.get("inputs")), parsed(run.get("outputs")), list[Content]()
    if run["run_type"] in ("llm", "chat_model") and "prompts" not in (inputs or ()):  # one text shows no calls
        asked = exchange(inputs, outputs)
        found = [asked._replace(tools=asked.tools or first(extra.get("invocation_params"), "tools"))]
    elif run["run_type"] == "tool":
        output = first(outputs, "output") or outputs or run.get("error")
        found = [ToolSpan(str(run.get("name")), inputs, output, extra.get("tool_call_id"), bool(run.get("error")))]
    elif not run.get("parent_run_id"):
        found = list(_state(outputs))
    yield from (TraceSpan(group, content, time_in(run), extra.get("metadata"), end_in(run)) for content in found)
    for child in run.get("child_runs") or ():
        yield from (span._replace(group=group) for span in _langsmith({"parent_run_id": group, **child}))


def _langfuse(data: Data) -> Iterator[TraceSpan]:
    trace = data["trace"] if isinstance(data.get("trace"), dict) else data  # the web page's export
    metadata, observations = parsed(trace.get("metadata")), data.get("observations") or ()
    observations = [one for one in observations if isinstance(one, dict)]  # a list of traces gives only their ids
    named = (first(one, *_TRACE, "id") for one in (trace, *observations))
    group = group_of(trace, metadata, trace=next(filter(None, named), None))
    yield from (
        TraceSpan(group, content, time_in(trace), metadata, end_in(trace)) for content in _observed(trace, metadata)
    )
    for observation in observations:
        yield from (span._replace(group=group, context=metadata) for span in _langfuse(observation))


def _observed(data: Data, metadata: Any) -> Iterator[Content]:
    """What came in through OpenTelemetry keeps its attributes, which are often better than Langfuse's reading."""
    kind, name, given, output = (data.get(field) for field in ("type", "name", "input", "output"))
    attributes = attributes_of(metadata) if isinstance(metadata, dict) and "attributes" in metadata else {}
    found = content_in(attributes, str(name)) if kind else None
    if kind == "TOOL" or (isinstance(found, ToolSpan) and found.name and kind != "GENERATION"):
        tool = found if isinstance(found, ToolSpan) and found.name else ToolSpan(str(name))
        args, failed = given if tool.args is None else tool.args, data.get("level") == "ERROR"
        yield tool._replace(args=args, output=tool.output or output or data.get("statusMessage"), failed=failed)
    elif kind == "GENERATION" and isinstance(found, ModelSpan) and "llm.input_messages.0.message.role" in attributes:
        yield found
    elif kind == "GENERATION":
        yield found if found and given is None else exchange(given, output)
    elif isinstance(found, ToolSpan):
        yield found
    elif not (data.get("parentObservationId") or data.get("parent_observation_id")):
        yield from _state(output)


def _open_telemetry(span: Data, trace: Any) -> Iterator[TraceSpan]:
    found = attributes_of(span)
    if content := content_in(found, str(first(span, "name", "operationName"))):
        status = str(first(span.get("status"), "code", "status_code") or found.get("otel.status_code"))
        if isinstance(content, ToolSpan) and status in ("2", "ERROR", "STATUS_CODE_ERROR"):
            content = content._replace(failed=True)
        yield TraceSpan(group_of(found, trace=trace), content, time_in(span), found.get("metadata"), end_in(span))
