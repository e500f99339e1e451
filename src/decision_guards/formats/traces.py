"""Finding conversations in what tracers and servers export. Each span of a run repeats the messages before it."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from decision_guards.formats.dialects import parsed

Data = Mapping[str, Any]
_LISTS = ("runs", "traces", "threads", "data", "resourceSpans", "batches", "scopeSpans", "spans")
_THREADS = ("thread_id", "session_id", "sessionId", "gen_ai.conversation.id", "session.id")


class Span(NamedTuple):
    """A conversation up to one moment."""

    group: str
    """Its thread, or else its trace. Within one group, a conversation that only begins another is dropped."""
    messages: list[Any]
    tools: Any = None


def spans_in(data: Any) -> list[Span] | None:
    """None if this is nothing that a tracer or a LangGraph server exports."""
    if not isinstance(data, dict) or "messages" in data:
        return None
    if "run_type" in data:
        return list(_langsmith(data))
    if "observations" in data or ("input" in data and ("traceId" in data or "trace_id" in data)):
        return list(_langfuse(data))
    if "attributes" in data and not data.keys().isdisjoint(("traceId", "trace_id", "context")):
        return list(_open_telemetry(data))
    if "values" in data and ("thread_id" in data or "checkpoint" in data):
        return list(_state(_group(data, data.get("checkpoint")), data["values"]))
    if isinstance(items := next((data[name] for name in _LISTS if name in data), None), list):
        found = [spans for spans in map(spans_in, items) if spans is not None]
        return [span for spans in found for span in spans] if found else None
    return None


def exchange(given: Any, answer: Any) -> tuple[list[Any], Any]:
    """The messages and the tools of one request to a model and its response, in any of the usual forms."""
    given = parsed(given)
    fields = given if isinstance(given, dict) else {"messages": given}
    asked = parsed(fields.get("messages") or fields.get("input")) or []
    asked = asked if isinstance(asked, list) else [{"role": "user", "content": asked}]
    asked = asked[0] if asked and isinstance(asked[0], list) else asked
    system = fields.get("instructions") or fields.get("system")
    tools = fields.get("tools") or [message["content"] for message in asked if _is_definition(message)]
    opening = [{"role": "system", "content": system}] if system else []
    return [*opening, *(message for message in asked if not _is_definition(message)), *_reply(parsed(answer))], tools


def _is_definition(message: Any) -> bool:
    """Langfuse lists the tools among the messages."""
    content = message.get("content") if isinstance(message, dict) and "tool_call_id" not in message else None
    return (
        isinstance(content, dict)
        and message.get("role") == "tool"
        and bool(content.keys() & {"function", "input_schema"})
    )


def _reply(answer: Any) -> list[Any]:
    match answer:
        case {"generations": [[first, *_], *_]} | {"generations": [first, *_]} | {"choices": [first, *_]}:
            return [first["message"]] if first.get("message") else _reply(first.get("text"))
        case {"role": _}:
            return [answer]
        case {"output": inner} | {"messages": inner} | {"message": inner}:
            return _reply(inner)
        case {"type": _}:
            return [answer]
        case str() if answer:
            return [{"role": "assistant", "content": answer}]
    return answer if isinstance(answer, list) else []


def _group(*places: Any, trace: Any = None) -> str:
    found = (place.get(name) for place in places if isinstance(place, dict) for name in _THREADS)
    return str(next(filter(None, found), trace))


def _state(group: str, state: Any) -> Iterator[Span]:
    if isinstance(state := parsed(state), dict) and isinstance(state.get("messages"), list):
        yield Span(group, state["messages"])


def _langsmith(run: Data) -> Iterator[Span]:
    """A run's ``session_id`` is its project, and no thread."""
    extra = parsed(run.get("extra")) or {}
    group = _group(extra.get("metadata"), trace=run.get("trace_id") or run.get("id"))
    is_one_text = "prompts" in (parsed(run.get("inputs")) or ())  # such a prompt shows no calls
    if run["run_type"] in ("llm", "chat_model") and not is_one_text:
        messages, tools = exchange(run.get("inputs"), run.get("outputs"))
        yield Span(group, messages, tools or (extra.get("invocation_params") or {}).get("tools"))
    elif not run.get("parent_run_id"):
        yield from _state(group, run.get("outputs"))
    for child in run.get("child_runs") or ():
        yield from (span._replace(group=group) for span in _langsmith({"parent_run_id": group, **child}))


def _langfuse(data: Data) -> Iterator[Span]:
    group = _group(
        data, parsed(data.get("metadata")), trace=data.get("traceId") or data.get("trace_id") or data.get("id")
    )
    if data.get("type") == "GENERATION":
        yield Span(group, *exchange(data.get("input"), data.get("output")))
    elif not (data.get("parentObservationId") or data.get("parent_observation_id")):
        yield from _state(group, data.get("output"))
    for observation in data.get("observations") or ():
        if isinstance(observation, dict):  # a list of traces gives only their ids
            yield from (span._replace(group=group) for span in _langfuse(observation))


def _open_telemetry(span: Data) -> Iterator[Span]:
    found = _attributes(span["attributes"])
    for event in span.get("events") or ():
        found = {**_attributes(event.get("attributes")), **found}
    trace = span.get("traceId") or span.get("trace_id") or span["context"].get("trace_id")
    group = _group(found, trace=trace)
    if found.get("langfuse.observation.type") == "generation":
        yield Span(group, *exchange(found.get("langfuse.observation.input"), found.get("langfuse.observation.output")))
    elif asked := parsed(found.get("gen_ai.input.messages")) or _numbered(found, "gen_ai.prompt"):
        system = parsed(found.get("gen_ai.system_instructions"))
        opening = [{"role": "system", "parts" if isinstance(system, list) else "content": system}] if system else []
        answer = parsed(found.get("gen_ai.output.messages")) or _numbered(found, "gen_ai.completion")
        yield Span(group, [*opening, *asked, *answer], parsed(found.get("gen_ai.tool.definitions")))


def _attributes(given: Any) -> dict[str, Any]:
    """The SDK writes a plain object, and OTLP a list of typed values."""
    return {one["key"]: _value(one["value"]) for one in given} if isinstance(given, list) else given or {}


def _value(typed: Data) -> Any:
    match typed:
        case {"arrayValue": array}:
            return list(map(_value, array.get("values", ())))
        case {"kvlistValue": pairs}:
            return _attributes(pairs.get("values", []))
    return next(iter(typed.values()), None)


def _numbered(attributes: Data, prefix: str) -> list[Any]:
    """The older form, with an attribute for each field: ``gen_ai.prompt.0.role``."""
    messages: dict[int, dict[str, Any]] = {}
    for key, value in attributes.items():
        if found := re.fullmatch(rf"{prefix}\.(\d+)\.(?:tool_calls\.(\d+)\.)?(\w+)", key):
            message = messages.setdefault(int(found[1]), {"role": "assistant", "calls": {}})
            (message["calls"].setdefault(found[2], {}) if found[2] else message)[found[3]] = value
    for message in messages.values():
        if calls := message.pop("calls").values():
            message["tool_calls"] = [{"id": call.get("id"), "type": "function", "function": call} for call in calls]
    return [message for _, message in sorted(messages.items())]
