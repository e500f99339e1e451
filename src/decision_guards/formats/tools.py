"""One view of a tool's definition, whether it is a LangChain tool, a function or an OpenAI, Anthropic or MCP schema."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_function
from pydantic.alias_generators import to_camel


@dataclass(frozen=True, eq=False)
class ToolSpec:
    """A tool's name, description, hints and schema."""

    name: str
    description: str = ""
    annotations: Mapping[str, Any] = field(default_factory=dict)
    """MCP's hints, such as ``readOnlyHint``."""
    source: BaseTool | Mapping[str, Any] | None = None
    """The LangChain tool, or the JSON Schema of the arguments."""

    @cached_property
    def schema(self) -> Mapping[str, Any]:
        """The JSON Schema of the arguments that a model may give; empty if it is not known."""
        if not isinstance(self.source, BaseTool):
            return self.source or {}
        schema: Any = self.source.tool_call_schema
        if isinstance(schema, dict):
            return schema
        try:
            return schema.model_json_schema() if hasattr(schema, "model_json_schema") else schema.schema()  # type: ignore[no-any-return]
        except Exception:  # an argument of a type that JSON Schema cannot describe
            return {}


def spec_of(tool: Any) -> ToolSpec:
    """The ``ToolSpec`` of a LangChain tool, a function or a schema."""
    if isinstance(tool, ToolSpec):
        return tool
    if isinstance(tool, BaseTool):
        return ToolSpec(tool.name, tool.description, _hints(tool.metadata or {}), tool)
    if callable(tool):
        tool = convert_to_openai_function(tool)
    if isinstance(tool, Mapping) and isinstance(body := tool.get("function", tool), Mapping):
        name = body.get("name") or body.get("type")  # a provider's built-in tool has only a type
        schema = body.get("parameters") or body.get("input_schema") or body.get("inputSchema")
        if isinstance(name, str):
            return ToolSpec(name, body.get("description") or "", _hints(body.get("annotations") or {}), schema)
    raise TypeError(f"A tool is a LangChain tool, a function or a function schema with a name, not {tool!r:.80}.")


def _hints(metadata: Mapping[str, Any]) -> Mapping[str, Any]:
    """``langchain-mcp-adapters`` keeps them flat, and ``langchain.mcp`` nested and in snake case."""
    match metadata:
        case {"mcp": {"tool": {"annotations": Mapping() as nested}}}:
            metadata = nested
    return {to_camel(name) if str(name).endswith("_hint") else name: value for name, value in metadata.items()}


def specs_of(tools: Iterable[Any] | Mapping[str, Any] | None) -> dict[str, ToolSpec]:
    """The ``ToolSpec`` of each tool, by name."""
    specs = map(spec_of, tools.values() if isinstance(tools, Mapping) else tools or ())
    return {spec.name: spec for spec in specs}
