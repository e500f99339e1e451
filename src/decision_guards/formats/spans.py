"""What a tracer records of a run: requests to a model, each with the messages before it, and runs of tools."""

from typing import Any, NamedTuple, TypeAlias

from decision_guards.formats.dialects import call_in, first, parsed

_THREADS = ("thread_id", "session_id", "sessionId", "gen_ai.conversation.id", "session.id")


class ModelSpan(NamedTuple):
    """A conversation up to one moment."""

    messages: list[Any]
    tools: Any = None
    is_text: bool = False
    """The prompt was logged as one text, which shows no calls."""


class ToolSpan(NamedTuple):
    """One run of a tool."""

    name: str
    args: Any = None
    """None if the tracer did not record them."""
    output: Any = None
    call_id: str | None = None
    failed: bool = False


Content: TypeAlias = ModelSpan | ToolSpan


class TraceSpan(NamedTuple):
    """One span of a trace, in the same form for every tracer."""

    group: str
    """Its thread, or else its trace. The spans of one group are put together."""
    content: Content
    time: float | None = None
    context: Any = None
    end: float | None = None


def group_of(*places: Any, trace: Any = None) -> str:
    """The thread that any of these places names, or else the trace."""
    return str(next(filter(None, (first(place, *_THREADS) for place in places)), trace))


def exchange(request: Any, response: Any) -> ModelSpan:
    """One request to a model and its response, in any provider's form."""
    request = parsed(request)
    fields = request if isinstance(request, dict) and "role" not in request else {"messages": request}
    asked = parsed(first(fields, "messages", "input", "contents", "prompt")) or []
    is_text = isinstance(asked, str)
    asked = [{"role": "user", "content": asked}] if is_text else asked if isinstance(asked, list) else [asked]
    asked = asked[0] if asked and isinstance(asked[0], list) else asked
    config = first(fields, "config", "toolConfig")
    system = first(fields, "instructions", "system", "systemInstruction", "system_instruction")
    system = system or first(config, "system_instruction", "systemInstruction")
    opening = [{"role": "system", "content": first(system, "parts") or system}] if system else []
    tools = fields.get("tools") or first(config, "tools") or [one["content"] for one in asked if _is_definition(one)]
    messages = [message for message in asked if not _is_definition(message)]
    return ModelSpan([*opening, *messages, *reply_in(parsed(response))], tools, is_text)


def reply_in(response: Any) -> list[Any]:
    """The messages in a model's response."""
    match response:
        case {"generations": [[one, *_], *_]} | {"generations": [one, *_]} | {"choices": [one, *_]}:
            return [one["message"]] if one.get("message") else reply_in(one.get("text"))
        case {"role": _}:
            return [response]
        case {"candidates": [inner, *_]} | {"content": {"parts": _} as inner}:
            return reply_in(inner)
        case {"output": inner} | {"messages": inner} | {"message": inner}:
            return reply_in(inner)
        case {"type": _}:
            return [response]
        case [{"toolCallId": _} as one, *_] if call_in(one):
            return [{"role": "assistant", "content": response}]
        case list():
            return response
        case None | "":
            return []
    return [{"role": "assistant", "content": first(response, "parts", "content", "text") or response}]


def definitions(tools: Any) -> Any:
    """Function schemas, out of the wrappers that Gemini and Bedrock put round them."""
    if not isinstance(tools := parsed(tools), list):
        return tools
    found = []
    for tool in map(parsed, tools):
        if spec := first(tool, "toolSpec"):
            found.append({**spec, "inputSchema": first(spec.get("inputSchema"), "json")})
        elif declared := first(tool, "function_declarations", "functionDeclarations"):
            found += [{**one, "parameters": None} for one in declared]  # Gemini's schemas are not JSON Schema
        elif not (isinstance(tool, dict) and list(map(type, tool.values())) == [dict] and "function" not in tool):
            found.append(tool)  # and not one that the provider runs itself, such as {"googleSearch": {}}
    return found


def _is_definition(message: Any) -> bool:
    """Langfuse lists the tools among the messages."""
    content = message.get("content") if isinstance(message, dict) and "tool_call_id" not in message else None
    return (
        isinstance(content, dict)
        and message.get("role") == "tool"
        and bool(content.keys() & {"function", "input_schema"})
    )
