"""What a LangChain tool itself makes of some arguments.

A tool is often more lenient than its JSON Schema: validators, aliases and lax types do not show there.
"""

import copy
from typing import Any
from weakref import WeakKeyDictionary

from langchain_core.tools import BaseTool, Tool
from pydantic import BaseModel, ValidationError, create_model

from decision_guards.evidence.schemas.arguments import Fitting, Path
from decision_guards.formats.tools import ToolSpec

_MODELS: WeakKeyDictionary[ToolSpec, Any] = WeakKeyDictionary()


def takes_anything(spec: ToolSpec) -> bool:
    """A single-string ``Tool`` takes its input under any name."""
    return isinstance(spec.source, Tool) and spec.source.args_schema is None


def better_left_alone(spec: ToolSpec, args: dict[str, Any], fitting: Fitting) -> bool:
    """Whether the tool accepts the arguments as they are, and the fitting would refuse them or change their meaning."""
    tool = spec.source
    if not isinstance(tool, BaseTool) or isinstance(tool.args_schema, dict):
        return False
    if fitting.problems and tool.args_schema is None:  # it validates nothing, so its type hints bind nobody
        return True
    try:
        model = _MODELS.get(spec) or _MODELS.setdefault(spec, _model_of(tool))
        as_given = _parsed(model, args)
        if as_given is None:
            return False
        if fitting.problems:
            return True
        if fitting.moved:  # Renaming a key helps if the tool would ignore it, and harms if it is an alias.
            return bool(as_given != _parsed(model, _without(args, fitting.moved)))
        return bool(as_given != _parsed(model, fitting.value))
    except Exception:  # a validator that needs the running tool's context
        return True


def _model_of(tool: BaseTool) -> Any:
    """The tool's own model, with the arguments that the runtime injects made optional."""
    model: Any = tool.get_input_schema()
    offered: Any = tool.tool_call_schema
    if not issubclass(model, BaseModel):  # pydantic 1
        return model if model.__fields__.keys() == offered.__fields__.keys() else offered
    injected: dict[str, Any] = {name: (Any, None) for name in model.model_fields if name not in offered.model_fields}
    return create_model(model.__name__, __base__=model, **injected) if injected else model


def _parsed(model: Any, args: dict[str, Any]) -> dict[str, Any] | None:
    try:
        parse = model.model_validate if issubclass(model, BaseModel) else model.parse_obj
        return dict(parse(copy.deepcopy(args)))
    except ValueError as error:
        if type(error).__name__ == ValidationError.__name__:  # of either version of pydantic
            return None
        raise


def _without(value: Any, paths: list[Path], here: Path = ()) -> Any:
    if isinstance(value, dict):
        return {key: _without(item, paths, (*here, key)) for key, item in value.items() if (*here, key) not in paths}
    if isinstance(value, list):
        return [_without(item, paths, (*here, index)) for index, item in enumerate(value)]
    return value
