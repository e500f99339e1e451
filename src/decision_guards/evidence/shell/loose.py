"""Splits text into commands without a grammar: for PowerShell, for cmd, and for Bash that does not parse."""

import re
from itertools import dropwhile
from typing import Final

from decision_guards.evidence.shell.command import NOTHING, Computed, Shell, Stream, mixed, stream_of, words

_WINDOWS: Final = re.compile(
    r"""\s*+(?: \(?(?-i:[A-Z][a-z]+-[A-Z][A-Za-z]+)\b | (?:iex|irm|iwr|gci|ri)\b | \$[\w:]+\ +=\  | foreach\ *\(
    | @echo\  | if\ (?:not\ )?exist\  | (?:cd|type)\ (?:/d\ )?"?[a-z]:\\
    | (?:del|erase|rd|rmdir|dir|copy|move|xcopy|robocopy|reg|icacls)
      \ [^\n;&|]{0,200}?(?:(?<=\ )/[a-z](?=\ |$)|\b[a-z]:\\) )""",
    re.VERBOSE | re.IGNORECASE,
)
_HEREDOC: Final = re.compile(
    r"""(?<!<)<<-?\ ?['"\\]?(?P<tag>\w++)['"]?(?P<line>[^\n]{0,500}+\n).*?(?:^\t*(?P=tag)$|\Z)""",
    re.DOTALL | re.MULTILINE,
)
_TOKEN: Final = re.compile(
    r"""(?P<comment> (?<!\S)\#[^\n]* ) | (?P<continued> [`^\\]\r?\n )
    | (?P<redirect> \d?>>?&? ) | (?P<open> [$@]?\( | (?<!\$)\{(?!\}) ) | (?P<close> [)}] )
    | (?P<pipe> \|(?!\|) ) | (?P<end> [;&\n] | \|\| | \Z )
    | (?P<word> (?: "[^"]*+" | '[^']*+' | \$?\{\w*\} | (?![`^\\]\r?\n)[^\s;&|(){}<>] )++ )""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_BRACKETS: Final = "$(...)"
_KEYWORDS: Final = words("if then else elif while until do done fi try catch finally ! call start")


def looks_like_windows(text: str) -> bool:
    return _WINDOWS.match(text) is not None


class _Level:
    """The command being gathered inside one pair of brackets."""

    def __init__(self, stdin: Stream) -> None:
        self.stdin = stdin
        self.argv: list[str] = []
        self.writes: list[tuple[str, bool]] = []
        self.output = NOTHING

    def finish(self, shell: Shell, *, piped: bool) -> None:
        argv, variable = self.argv, ""
        if argv[1:2] == ["="]:
            variable, argv = argv[0], argv[2:]
        if [word.lower() for word in argv[:2]] == ["if", "exist"]:
            argv = argv[3:]
        command = list(dropwhile(lambda word: word in _KEYWORDS or re.match(r"\w+=", word), argv))
        if variable and len(argv) == 1:
            shell.variables[variable.lstrip("$")] = argv
        elif command:
            self.output = _run(shell, command, self.stdin)
            if variable:
                shell.variables[variable.lstrip("$")] = [Computed(variable, self.output)]
        for target, append in self.writes:
            shell.write(target, self.output, append=append)
        self.argv, self.writes, self.stdin = [], [], self.output if piped else NOTHING


def _run(shell: Shell, argv: list[str], stdin: Stream) -> Stream:
    if any(".downloadstring" in word.lower() for word in argv):  # .NET's way to fetch a script.
        download = Computed(_BRACKETS, Stream(downloaded=("the network",)))
        argv = [download if word == _BRACKETS else word for word in argv]
    return mixed(map(stream_of, argv)) if argv[0] == _BRACKETS else shell.run(argv, stdin)


def follow(shell: Shell, text: str, stdin: Stream) -> Stream:
    levels = [_Level(stdin)]
    redirect = ""
    for token in _TOKEN.finditer(_HEREDOC.sub(r"\g<line>", text)):
        kind, level = token.lastgroup, levels[-1]
        if kind == "word" and redirect:
            level.writes += [] if redirect.endswith("&") else [(_unquoted(token[0]), ">>" in redirect)]
        elif kind == "word":
            level.argv += _expanded(shell, token[0], level)
        elif kind == "open":
            levels.append(_Level(NOTHING))
            shell.variables["_"] = [Computed("$_", level.stdin)] if level.stdin.names else shell.variables.get("_", [])
        elif kind == "close" and len(levels) > 1:
            levels.pop().finish(shell, piped=False)
            levels[-1].argv.append(Computed(_BRACKETS, level.output))
        elif kind in ("pipe", "end", "close"):
            level.finish(shell, piped=kind == "pipe")
        redirect = token[0] if kind == "redirect" else ""
    for level in reversed(levels):
        level.finish(shell, piped=False)
    return levels[0].output


def _unquoted(word: str) -> str:
    return re.sub(r""""([^"]*+)"|'([^']*+)'""", r"\1\2", word)


def _expanded(shell: Shell, word: str, level: _Level) -> list[str]:
    for inner in re.findall(r"\$\(([^()]*+)\)", word) if word.startswith('"') else ():
        shell.script(inner, windows=True)
    word = _unquoted(word)
    if not word.startswith("$") or not level.argv:
        return [word]
    values = shell.variables.get(word[1:].removesuffix(".FullName")) or [Computed(word)]
    shell.notes.spend(sum(map(len, values)))
    return values
