"""The file tools of deepagents take paths from a root of their own, so ``/main.py`` is not at the top of the disk."""

import inspect
import posixpath
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from decision_guards.formats.tools import ToolSpec

_PATH_ARGUMENTS = ("file_path", "path")
_OFF_THE_DISK = "/tmp/deepagents"
"""Where files in the graph's state or a store are taken to be, so that none passes for one of the workspace."""


def with_real_paths(spec: ToolSpec, args: Mapping[str, Any], workspace: str | None) -> Mapping[str, Any]:
    """The arguments, with each virtual path replaced by the one that it stands for."""
    function: Any = getattr(spec.source, "func", None)
    if not (getattr(function, "__module__", None) or "").startswith("deepagents.") or not inspect.isfunction(function):
        return args
    backend = getattr(inspect.getclosurevars(function).nonlocals.get("self"), "backend", None)
    paths = {name: args[name] for name in _PATH_ARGUMENTS if backend and isinstance(args.get(name), str)}
    return {**args, **{name: _real(backend, path, workspace) for name, path in paths.items()}}


def _real(backend: Any, path: str, workspace: str | None) -> str:
    whole = posixpath.normpath(f"/{path.lstrip('/')}")
    if hasattr(backend, "routes"):
        route = max((route for route in backend.routes if f"{whole}/".startswith(route)), key=len, default=None)
        inner = (backend.routes[route], whole[len(route.rstrip("/")) :]) if route else (backend.default, path)
        return _real(*inner, workspace)
    if getattr(backend, "virtual_mode", False):
        if workspace is None or Path(workspace).resolve() == backend.cwd:
            return whole[1:] or "."
        return f"{Path(backend.cwd).as_posix()}{whole}"
    is_off_the_disk = type(backend).__name__ in ("StateBackend", "StoreBackend")
    return f"{_OFF_THE_DISK}{whole}" if workspace and is_off_the_disk else path
