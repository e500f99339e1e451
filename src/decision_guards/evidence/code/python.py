"""Reads Python, notebook cells included: which files it deletes, and which commands and queries it runs."""

import ast
import re
import warnings
from collections.abc import Callable, Sequence
from typing import Final, TypeAlias

from decision_guards.evidence import paths
from decision_guards.evidence.code.python_calls import COPIES, DELETES, DESTROYING_METHOD, LOOKS, QUERIES, RUNS, SAVES
from decision_guards.evidence.code.python_values import CLIENTS, Values, in_order
from decision_guards.evidence.code.sql import scan_sql
from decision_guards.evidence.notes import LimitError, ReadingNotes, shown
from decision_guards.evidence.readings import Danger, Use

_FILENAME: Final = "<code under review>"
# Parsing warns of such things as odd escapes. The code is not the application's, so neither is the warning.
warnings.filterwarnings("ignore", module=_FILENAME)

ShellReader: TypeAlias = Callable[[str | Sequence[str], ReadingNotes, str], None]
"""Reads a command that is run in a folder. The shell reader calls this module, so it is passed in and not imported."""


def scan_python(code: str, notes: ReadingNotes, scan_shell: ShellReader, folder: str = "") -> None:
    """Note what a program would do. The commands that it runs go to `scan_shell`."""
    notes.spend(len(code))
    code = code.removeprefix("\ufeff")
    program = _Program(code, notes, scan_shell, folder)
    with notes:
        magic, _, body = code.lstrip().partition("\n")
        if re.match(r"%%(?:bash|sh|script (?:ba|z)?sh|system|cmd|powershell)\b", magic):
            scan_shell(body, notes, folder)
        elif re.match(r"%%(?:sql|bigquery)\b", magic):
            scan_sql(body, notes)
        elif written := re.match(r"%%(?:writefile|file) +(-a +)?(\S+)", magic):
            program.write(written[2], append=bool(written[1]))
        else:
            program.read(_parse(code) or _parse(_without_magics(code)) or _salvage(code, notes))


def _parse(code: str) -> ast.Module | None:
    try:
        return ast.parse(code, _FILENAME)
    except (SyntaxError, ValueError):
        return None
    except (RecursionError, MemoryError):
        raise LimitError("it is nested too deeply for Python's parser") from None


def _without_magics(code: str) -> str:
    """A notebook cell as plain Python, in which `!ls` has become `os.system("ls")`."""

    def plain(line: re.Match[str]) -> str:
        indent, sign, rest = line.groups()
        name, _, argument = rest.partition(" ")
        if sign == "%" and name in ("cd", "sql"):
            return f"{indent}{'os.chdir' if name == 'cd' else 'db.execute'}({argument.strip()!r})"
        if sign == "%" and name in ("time", "timeit", "prun"):
            return f"{indent}os.system({argument[1:]!r})" if argument.startswith("!") else indent + argument
        return f"{indent}os.system({rest.removeprefix('sx ').removeprefix('system ')!r})"

    return re.sub(r"(?m)^([ \t]*+)(?:\w++ *= *)?(!(?!=)|%(?=[%a-z]))[!%]?((?:\\\n|.)*+)", plain, code)


def _salvage(code: str, notes: ReadingNotes) -> ast.Module:
    """The lines that parse by themselves. Another version of Python may well run what this one refuses."""
    notes.effect(None)
    body: list[ast.stmt] = []
    for line in _without_magics(code).splitlines():
        if tree := _parse(line.strip()) or _parse(f"{line.strip()} pass"):
            body += tree.body
        elif re.search(r"\b(?:rmtree|unlink|os\.(?:remove|system|popen)|subprocess\.\w+)\(", line):
            notes.unreadable("it does not parse as Python, and it deletes files or runs commands")
    return ast.Module(body, [])


class _Program(Values):
    def __init__(self, code: str, notes: ReadingNotes, scan_shell: ShellReader, folder: str) -> None:
        super().__init__(code, notes)
        self.scan_shell = scan_shell
        self.folder = folder

    def read(self, tree: ast.Module) -> None:
        for node in in_order(tree):
            if isinstance(node, ast.Call):
                self.call(node)
            elif isinstance(node, ast.Import | ast.ImportFrom):
                self.imported(node)
            elif isinstance(node, ast.Assign):
                self.bind(node.targets[0], node.value)
            elif isinstance(node, ast.AnnAssign | ast.NamedExpr) and node.value:
                self.bind(node.target, node.value)
            elif isinstance(node, ast.For | ast.comprehension):
                self.bind(node.target, node.iter)
            elif isinstance(node, ast.withitem) and node.optional_vars:
                self.bind(node.optional_vars, node.context_expr)
            elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
                self.bind(node.target, ast.BinOp(node.target, node.op, node.value))
            elif isinstance(node, ast.stmt) and not isinstance(node, ast.Expr):
                self.notes.effect(None)

    def imported(self, node: ast.Import | ast.ImportFrom) -> None:
        prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
        for alias in node.names:
            if alias.name == "*":
                self.imports |= {n.removeprefix(prefix): n for n in DELETES | RUNS if n.startswith(prefix)}
            self.imports[alias.asname or alias.name] = prefix + alias.name
            if prefix + alias.name not in LOOKS:
                self.notes.effect(None)

    def bind(self, target: ast.expr, value: ast.expr) -> None:
        self.notes.effect(None)  # In a notebook, a name outlives its cell.
        if isinstance(target, ast.Name):
            if (name := self.name(value)) in DELETES | RUNS and not isinstance(value, ast.Call):
                self.imports[target.id] = name
            self.origins[target.id] = self.origin(value)
            self.values[target.id] = self.value(value)

    def call(self, node: ast.Call) -> None:
        name = self.name(node.func)
        method = name.rpartition(".")[2]
        args = [*node.args, *(keyword.value for keyword in node.keywords)]
        if name not in LOOKS and name not in RUNS:
            self.notes.effect(None)
        if name in RUNS and args:
            cwd = [self.text(keyword.value) for keyword in node.keywords if keyword.arg == "cwd"]
            self.run(args[0], paths.join(self.folder, cwd[0]) if cwd else self.folder, python=False)
        elif name in ("exec", "eval") and args:
            self.run(args[0], self.folder, python=True)
        elif method in QUERIES and args:
            if re.match(r"\s*[a-zA-Z-]+\s", query := self.text(args[0])):
                scan_sql(query, self.notes)
        elif DESTROYING_METHOD.fullmatch(method) or name in ("requests.delete", "httpx.delete"):
            targets = tuple(text for arg in args if "$" not in (text := self.text(arg)))
            reason = f"It calls {shown(name)}, which destroys stored data."
            self.notes.add(Danger("destructive", reason, targets, ("delete", method.partition("_")[0])))
        elif name.startswith(CLIENTS):
            self.send(node)
        else:
            self.file_call(node, name, args)

    def run(self, code: ast.expr, folder: str, *, python: bool) -> None:
        origin, value = self.origin(code), self.value(code)
        computed = isinstance(value, str) and value.startswith("$")
        if computed and "downloaded" in origin:
            self.notes.add(Danger("remote_code", "It runs code that it downloads.", verbs=("run", "install")))
        elif computed and "decoded" in origin:
            self.notes.unreadable("it runs text that it decodes first")
        elif computed:
            self.notes.effect(None)
        elif python:
            scan_python(self.text(code), self.notes, self.scan_shell, folder)
        else:
            self.scan_shell(value, self.notes, folder)

    def send(self, node: ast.Call) -> None:
        """Credentials in headers, `auth` or `cert` are how a client logs in; in the body they are a leak."""
        body = [*node.args[1:], *(k.value for k in node.keywords if k.arg in ("data", "json", "files", "content"))]
        if private := sorted(set().union(*map(self.origin, body)) - {"downloaded", "decoded"}):
            reason = f"It sends {shown(*private)} over the network."
            self.notes.add(Danger("exfiltration", reason, tuple(private), ("send", "upload")))

    def file_call(self, node: ast.Call, name: str, args: list[ast.expr]) -> None:
        method = name.rpartition(".")[2]
        owner = node.func.value if isinstance(node.func, ast.Attribute) else node.func
        if name in DELETES and args:
            self.delete(args[0], recursive=method.endswith("tree"))
        elif method == "unlink":
            self.delete(owner, recursive=False)
        elif name == "os.chdir" and args:
            self.folder = paths.join(self.folder, self.text(args[0]))[:4096]
        elif name in ("open", "io.open", "os.mkdir", "os.makedirs") and args:
            modes = [*node.args[1:2], *(k.value for k in node.keywords if k.arg == "mode")]
            mode = "w" if method != "open" else self.text(modes[0]) if modes else "r"
            if set(mode) <= set("rbt"):
                self.notes.use("peek", paths.join(self.folder, self.text(args[0])))
            else:
                self.write(self.text(args[0]), append="w" not in mode, folder=method != "open")
        elif method in SAVES and args and "." in (path := self.text(args[0])):
            self.notes.use("write", paths.join(self.folder, path))
        elif method == "mkdir":
            self.write(self.text(owner), folder=True)
        elif method == "read_text":
            self.notes.use("peek", paths.join(self.folder, self.text(owner)))
        elif method in ("write_text", "write_bytes"):
            self.write(self.text(owner))
        elif name in COPIES and len(args) > 1:
            source = paths.join(self.folder, self.text(args[0]))
            self.write(self.text(args[1]), use="copy" if "copy" in method else "move", source=source)

    def delete(self, node: ast.expr, *, recursive: bool) -> None:
        value = self.value(node)
        for path in [value] if isinstance(value, str) else value:
            is_temporary = path == "$UNKNOWN" and any(name.startswith("tempfile") for name in self.imports.values())
            path = paths.TEMPORARY_PATH if is_temporary else paths.join(self.folder, path)
            self.notes.add(paths.delete_danger(path, recursive))

    def write(
        self, path: str, *, append: bool = False, folder: bool = False, use: Use = "write", source: str = ""
    ) -> None:
        path = paths.join(self.folder, path)
        self.notes.effect("write")
        self.notes.add(None if folder else paths.write_danger(path, append=append))
        self.notes.use("folder" if folder else "edit" if append else use, path, None, source, append or folder)
