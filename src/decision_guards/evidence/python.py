"""Reads Python, notebook cells included: which files it deletes, and which commands and queries it runs."""

import ast
import re
import warnings
from collections.abc import Iterator
from typing import Final

from decision_guards.evidence import paths
from decision_guards.evidence.findings import Finding, Reading
from decision_guards.evidence.notes import LimitError, Notes, shown, take_notes
from decision_guards.evidence.shell import scan_shell
from decision_guards.evidence.sql import scan_sql

_FILENAME: Final = "<code under review>"
# Compiling warns of such things as odd escapes in strings. The code is not the application's, so neither is the warning.
warnings.filterwarnings("ignore", module=_FILENAME)

_UNKNOWN: Final = "$UNKNOWN"
"""Stands for a part of a text that is only known at run time."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_DELETES: Final = _names("os.remove os.unlink os.truncate shutil.rmtree distutils.dir_util.remove_tree")
_RUNS: Final = _names("""os.system os.popen subprocess.run subprocess.call subprocess.check_call subprocess.check_output
    subprocess.Popen subprocess.getoutput subprocess.getstatusoutput asyncio.create_subprocess_shell pexpect.run
    pexpect.spawn pty.spawn get_ipython.system get_ipython.getoutput""")
_COPIES: Final = _names("shutil.copy shutil.copy2 shutil.copyfile shutil.move os.rename os.replace")
_QUERIES: Final = _names("execute executemany executescript exec_driver_sql sql query read_sql read_sql_query")
# Calls whose value, as text, is that of their first argument.
_SAME_TEXT: Final = _names(
    "str expanduser expandvars abspath realpath normpath fspath text dedent glob iglob sorted list"
)
# Methods of database and cloud clients that destroy, whatever object they are called on.
_DESTROYING_METHOD: Final = re.compile(
    r"drop_(?:all|database|collection|table)|flush(?:all|db)|delete_many|terminate_instances"
    r"|delete_(?:bucket|objects?|table|db_\w+|cluster|stack|volume|snapshot|collection|index|namespace\w*|user|dataset)"
)
_CLIENTS: Final = ("requests.", "httpx.", "urllib.request.", "aiohttp.", "socket.", "smtplib.", "ftplib.")
_DECODERS: Final = _names("b64decode urlsafe_b64decode b32decode b85decode a85decode unhexlify fromhex decompress")
# Code that calls and imports nothing else only looks.
_LOOKS: Final = _names("""print len sorted list sum min max abs round range str int float repr type open os math json sys
    os.listdir os.getcwd os.stat os.path.exists os.path.isfile os.path.isdir os.path.getsize os.path.join open.read
    open.readlines json.load json.loads json.dumps math.sqrt""")


def read_python(code: str) -> Reading:
    """What a Python program or a notebook cell would do."""
    return take_notes(len(code), lambda notes: scan_python(code, notes))


def scan_python(code: str, notes: Notes, folder: str = "") -> None:
    notes.spend(len(code))
    with notes:
        magic, _, body = code.lstrip().partition("\n")
        if re.match(r"%%(?:bash|sh|script (?:ba|z)?sh|system|cmd|powershell)\b", magic):
            scan_shell(body, notes, folder)
        elif re.match(r"%%(?:sql|bigquery)\b", magic):
            scan_sql(body, notes)
        elif written := re.match(r"%%(?:writefile|file) +(-a +)?(\S+)", magic):
            _Program(notes, folder).write(written[2], append=bool(written[1]))
        else:
            _Program(notes, folder).read(_parse(code) or _parse(_without_magics(code)) or _salvage(code, notes))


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
        if sign == "%" and name in ("time", "timeit", "prun") and argument.startswith("!"):
            rest = argument[1:]
        elif sign == "%" and name in ("time", "timeit", "prun"):
            return indent + argument
        return f"{indent}os.system({rest.removeprefix('sx ').removeprefix('system ')!r})"

    return re.sub(r"(?m)^([ \t]*+)(?:\w++ *= *)?(!(?!=)|%(?=[%a-z]))[!%]?((?:\\\n|.)*+)", plain, code)


def _salvage(code: str, notes: Notes) -> ast.Module:
    """The lines that parse by themselves. Another version of Python may well run what this one refuses."""
    notes.effect(None)
    body: list[ast.stmt] = []
    for line in _without_magics(code).splitlines():
        if tree := _parse(line.strip()) or _parse(f"{line.strip()} pass"):
            body += tree.body
        elif re.search(r"\b(?:rmtree|unlink|os\.(?:remove|system|popen)|subprocess\.\w+)\(", line):
            notes.unreadable("it does not parse as Python, and it deletes files or runs commands")
    return ast.Module(body, [])


def _in_order(tree: ast.AST) -> Iterator[ast.AST]:
    """Every node, in about the order in which it runs, without recursion."""
    stack = [tree]
    while stack:
        node = stack.pop()
        yield node
        children = list(ast.iter_child_nodes(node))
        # A comprehension's loop comes before the expression that uses its variable.
        stack += children if hasattr(node, "generators") else reversed(children)


class _Program:
    def __init__(self, notes: Notes, folder: str) -> None:
        self.notes = notes
        self.folder = folder
        self.imports: dict[str, str] = {}
        self.values: dict[str, str | list[str]] = {}
        self.origins: dict[str, set[str]] = {}
        self.known_origins: dict[ast.AST, set[str]] = {}

    def read(self, tree: ast.Module) -> None:
        for node in _in_order(tree):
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
                self.imports |= {n.removeprefix(prefix): n for n in _DELETES | _RUNS if n.startswith(prefix)}
            self.imports[alias.asname or alias.name] = prefix + alias.name
            if prefix + alias.name not in _LOOKS:
                self.notes.effect(None)

    def bind(self, target: ast.expr, value: ast.expr) -> None:
        self.notes.effect(None)  # In a notebook, a name outlives its cell.
        if isinstance(target, ast.Name):
            if (name := self.name(value)) in _DELETES | _RUNS and not isinstance(value, ast.Call):
                self.imports[target.id] = name
            self.origins[target.id] = self.origin(value)
            self.values[target.id] = self.value(value)

    def name(self, node: ast.expr) -> str:
        """The dotted name that an expression calls or refers to, with imports resolved."""
        parts: list[str] = []
        while len(parts) < 8 and isinstance(node, ast.Attribute | ast.Call):
            if isinstance(node, ast.Attribute):
                parts.append(node.attr)
                node = node.value
            elif isinstance(node.func, ast.Name) and node.func.id in ("__import__", "getattr") and node.args:
                parts.append(self.text(node.args[min(1, len(node.args) - 1)]) if node.func.id == "getattr" else "")
                node = node.args[0]
            else:
                node = node.func
        root = node.id if isinstance(node, ast.Name) else str(node.value) if isinstance(node, ast.Constant) else "?"
        return ".".join(filter(None, [self.imports.get(root, root), *reversed(parts)]))

    def text(self, node: ast.expr, depth: int = 0) -> str:
        value = self.value(node, depth)
        return value if isinstance(value, str) else " ".join(value)

    def value(self, node: ast.expr, depth: int = 0) -> str | list[str]:
        """The text or list that an expression gives, as far as the source shows it."""
        value: str | list[str] = _UNKNOWN
        match node:
            case _ if depth > 20:
                pass
            case ast.Constant(value=constant):
                return constant.decode(errors="replace") if isinstance(constant, bytes) else str(constant)
            case ast.Name(id=name):
                value = self.values.get(name, f"${name}")
            case ast.List(elts=items) | ast.Tuple(elts=items):
                value = [self.text(item, depth + 1) for item in items]
            case ast.JoinedStr(values=parts):
                value = "".join(
                    self.text(getattr(p, "value") if isinstance(p, ast.FormattedValue) else p, depth + 1) for p in parts
                )
            case ast.BinOp():
                value = self.operation(node, depth + 1)
            case ast.Call():
                value = self.result(node, depth + 1)
        self.notes.spend(len(value) // 4 if isinstance(value, str) else len(value))
        return value

    def operation(self, node: ast.BinOp, depth: int) -> str | list[str]:
        left, right = self.value(node.left, depth), self.value(node.right, depth)
        if isinstance(left, list):
            return left + (right if isinstance(right, list) else [right]) if len(left) < 200 else _UNKNOWN
        if isinstance(node.op, ast.Mod):
            return re.sub(r"%[sdr]", _UNKNOWN, left)
        if isinstance(right, list) or len(left) + len(right) > 20_000:
            return _UNKNOWN
        return left + right if isinstance(node.op, ast.Add) else f"{left}/{right}"

    def result(self, node: ast.Call, depth: int) -> str | list[str]:
        method = node.func.attr if isinstance(node.func, ast.Attribute) else getattr(node.func, "id", "")
        if method in ("mkdtemp", "mkstemp", "TemporaryDirectory", "NamedTemporaryFile"):
            return paths.TEMPORARY_PATH
        if method in ("home", "cwd", "getcwd", "gettempdir"):
            return {"home": "~", "gettempdir": "/tmp"}.get(method, ".")
        owner = self.text(node.func.value, depth) if isinstance(node.func, ast.Attribute) else _UNKNOWN
        args = [self.text(arg, depth) for arg in node.args]
        if method in ("Path", "PurePath") or (method == "join" and owner == _UNKNOWN):
            return "/".join(args) or "."
        if method in ("glob", "rglob", "joinpath") and owner not in ("$glob", _UNKNOWN):
            return "/".join([owner, *["**"] * (method == "rglob"), *args])
        if method == "format":
            return re.sub(r"\{\w*\}", _UNKNOWN, owner)
        if method in ("split", "strip", "resolve", "expanduser", "absolute") and not args:
            return owner
        if method in ("listdir", "iterdir"):
            return "*" if method == "listdir" else f"{owner}/*"
        return args[0] if args and (method in _SAME_TEXT or owner == "$shlex") else _UNKNOWN

    def origin(self, node: ast.AST) -> set[str]:
        """Where an expression's value comes from: "downloaded", "decoded", and the private files read into it."""
        # Children come first and are remembered, so that nested calls do not read the same nodes again and again.
        pending = [] if node in self.known_origins else list(_in_order(node))
        for part in reversed(pending):
            found = set(self.origins.get(part.id, ())) if isinstance(part, ast.Name) else self.own_origin(part)
            found.update(*(self.known_origins.get(child, ()) for child in ast.iter_child_nodes(part)))
            self.known_origins[part] = set(sorted(found)[:8])
        return self.known_origins[node]

    def own_origin(self, node: ast.AST) -> set[str]:
        if not isinstance(node, ast.Call):
            return set()
        name = self.name(node.func)
        method = name.rpartition(".")[2]
        if method in ("open", "Path") and node.args and paths.is_private(path := self.text(node.args[0])):
            return {path}
        if name in ("dict", "str", "json.dumps") and node.args and self.name(node.args[0]) == "os.environ":
            return {"the environment"}
        return {"downloaded"} if name.startswith(_CLIENTS) else {"decoded"} if method in _DECODERS else set()

    def call(self, node: ast.Call) -> None:
        name = self.name(node.func)
        method = name.rpartition(".")[2]
        args = [*node.args, *(keyword.value for keyword in node.keywords)]
        if name not in _LOOKS and name not in _RUNS:
            self.notes.effect(None)
        if name in _RUNS and args:
            self.run(args[0], python=False)
        elif name in ("exec", "eval") and args:
            self.run(args[0], python=True)
        elif method in _QUERIES and args:
            if re.match(r"\s*[a-zA-Z-]+\s", query := self.text(args[0])):
                scan_sql(query, self.notes)
        elif _DESTROYING_METHOD.fullmatch(method) or name in ("requests.delete", "httpx.delete"):
            targets = tuple(text for arg in args if "$" not in (text := self.text(arg)))
            reason = f"It calls {shown(name)}, which destroys stored data."
            self.notes.add(Finding("destructive", reason, targets, ("delete", method.partition("_")[0])))
        elif name.startswith(_CLIENTS):
            self.send(node)
        else:
            self.file_call(node, name, args)

    def run(self, code: ast.expr, *, python: bool) -> None:
        origin, value = self.origin(code), self.value(code)
        computed = isinstance(value, str) and value.startswith("$")
        if computed and "downloaded" in origin:
            self.notes.add(Finding("remote_code", "It runs code that it downloads.", verbs=("run", "install")))
        elif computed and "decoded" in origin:
            self.notes.unreadable("it runs text that it decodes first")
        elif computed:
            self.notes.effect(None)
        elif python:
            scan_python(self.text(code), self.notes, self.folder)
        else:
            scan_shell(value, self.notes, self.folder)

    def send(self, node: ast.Call) -> None:
        """Credentials in headers, `auth` or `cert` are how a client logs in; in the body they are a leak."""
        body = [*node.args[1:], *(k.value for k in node.keywords if k.arg in ("data", "json", "files", "content"))]
        if private := sorted(set().union(*map(self.origin, body)) - {"downloaded", "decoded"}):
            reason = f"It sends {shown(*private)} over the network."
            self.notes.add(Finding("exfiltration", reason, tuple(private), ("send", "upload")))

    def file_call(self, node: ast.Call, name: str, args: list[ast.expr]) -> None:
        method = name.rpartition(".")[2]
        owner = node.func.value if isinstance(node.func, ast.Attribute) else node.func
        if name in _DELETES and args:
            self.delete(args[0], recursive=method.endswith("tree"))
        elif method == "unlink":
            self.delete(owner, recursive=False)
        elif name == "os.chdir" and args:
            self.folder = paths.join(self.folder, self.text(args[0]))[:4096]
        elif name in ("open", "io.open", "os.mkdir", "os.makedirs") and args:
            modes = [*node.args[1:2], *(k.value for k in node.keywords if k.arg == "mode")]
            mode = "w" if method != "open" else self.text(modes[0]) if modes else "r"
            if not set(mode) <= set("rbt"):
                self.write(self.text(args[0]), append="w" not in mode, folder=method != "open")
        elif method in ("write_text", "write_bytes"):
            self.write(self.text(owner))
        elif name in _COPIES and len(args) > 1:
            self.write(self.text(args[1]))

    def delete(self, node: ast.expr, *, recursive: bool) -> None:
        value = self.value(node)
        for path in [value] if isinstance(value, str) else value:
            self.notes.add(paths.delete_finding(paths.join(self.folder, path), recursive))

    def write(self, path: str, *, append: bool = False, folder: bool = False) -> None:
        path = paths.join(self.folder, path)
        self.notes.effect("write")
        self.notes.add(None if folder else paths.write_finding(path, append=append))
        if not append and "$" not in path and not paths.is_system(path):
            self.notes.creates.append(path)
