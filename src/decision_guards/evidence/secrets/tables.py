"""Finding values that a heading further up gives away: a table's column, or a Kubernetes Secret's data."""

import re
from collections.abc import Iterator

from decision_guards.evidence.secrets.names import SecretRole, secret_role
from decision_guards.evidence.secrets.plausibility import fits, is_password
from decision_guards.evidence.secrets.spans import Span, Text
from decision_guards.evidence.words import has_digit

_HEADING = r"(?i:password|passwd|secret|token|(?:api|access|secret|private)[ _]?key)"
COLUMN = rf"""{_HEADING}[ "\\]*(?:[|\t]|[,;][\w"\\])|(?:[\w"][,;]["\\]*|[|\t] *)\w*{_HEADING}[ "\\]*\n"""
ALIGNED_CUE = r"(?:  |\n|^)(?:PASSWORD|Password|TOKEN|Token|SECRET|Secret|API[ _]?KEY|A[Pp][Ii] ?Key)(?:  | *\n)"
ROW_CUE = rf"{_HEADING}(?: ?[|\t]|  )"
ROW = rf"(?m)^[ |]*([\w.-]*?{_HEADING})(?: *[|\t][ \t]*| {{2,}})([^\s|]{{8,}})[ |]*$"  # a name, then its value
INSERT = rf"(?i:insert into) \S+ ?\(([^()]*{_HEADING}[^()]*)\)\s*(?i:values)\s*"
_KIND = r"""\bkind\\*"?: *\\*"?"""
SECRET_OBJECT = f"{_KIND}Secret"

_DATA = r"""(?m)^( *)(?:- )?(?:data|stringData): *\n((?: +\S.*\n?)+)|"(?:data|stringData)\\*": *\{([^{}]*)\}"""
_ENTRY = re.compile(r"""(?<![\w.-])([\w.-]++)\\*"?: *+\\*"?([^\s"\\,]+)""")
_WIDEST = 2000
_HEADING_CELL = re.compile(r"""[ "\\]*[A-Za-z_#]?[\w .#-]{0,40}[ "\\]*""")
_ALIGNED_HEADER = re.compile(r" *+[A-Z][\w()/-]*+(?: ++[A-Z][\w()/-]*+)++ *")
_SQL_VALUE = re.compile(r"\s*(?:'((?:[^'\n]|'')*+)'|[^,()'\n]*+(?:\(\))?)\s*([,)])")
_SQL_ROW = re.compile(r",?\s*\(")


def columns(text: Text) -> Iterator[Span]:
    """CSV, Markdown, and what database shells print."""
    done = 0
    for found in text.matches(COLUMN):
        if found.start() < done:
            continue
        start = found.start() - len(text.before(found.start(), _WIDEST).rpartition("\n")[2])
        header = _line(text, start)
        done = max(start + len(header), found.end() - 1) + 1
        if len(header) >= _WIDEST:
            done = found.end() + _WIDEST
            continue
        header = re.sub(r'^.*": *"', "", header) if '":' in header else header  # a table inside a JSON string
        separator = max("|\t,;", key=header.count)
        cells = header.split(separator)
        in_code = separator in ",;" and (f"{separator} " in header or header.rstrip().endswith(separator))
        if in_code or len(cells) < 2 or not all(map(_HEADING_CELL.fullmatch, cells)):
            continue
        roles = [secret_role(cell.strip(' "\\')) for cell in cells]
        while (row := _line(text, done)).count(separator) == len(cells) - 1 or re.fullmatch(r"[-+=| :]+", row):
            yield from _cells(row.split(separator), roles, done)
            done += len(row) + 1


def aligned(text: Text) -> Iterator[Span]:
    """Columns that only spaces set apart, as command-line tools print them."""
    done = 0
    for found in text.matches(ALIGNED_CUE):
        name = found.group().decode().strip()
        at = text.plain.index(name, found.start())
        if at < done:
            continue
        column = len(text.before(at, _WIDEST).rpartition("\n")[2])
        header = _line(text, at - column)
        done = max(at - column + len(header), at) + 1
        if not _ALIGNED_HEADER.fullmatch(header):
            continue
        while "  " in (row := _line(text, done)).strip():
            if not row[column - 1 : column].strip():
                yield from _cells([row[column:].partition(" ")[0]], [secret_role(name)], done + column)
            done += len(row) + 1


def _line(text: Text, start: int) -> str:
    end = text.plain.find("\n", start, start + _WIDEST)
    return text.plain[start : end if end >= 0 else start + _WIDEST]


def _cells(cells: list[str], roles: list[SecretRole | None], position: int) -> Iterator[Span]:
    for cell, role in zip(cells, roles, strict=False):
        value = cell.strip(' "\\`').partition('"')[0]
        if role and " " not in value and has_digit(value) and fits(role, value, literal=False):
            start = position + cell.index(value)
            yield Span(start, start + len(value), role)
        position += len(cell) + 1


def rows(text: Text) -> Iterator[Span]:
    for found in text.matches(ROW):
        role = secret_role(found.group(1)[-80:].decode("latin-1"))
        yield from _cells([text.plain[slice(*found.span(2))]], [role], found.start(2))


def inserts(text: Text) -> Iterator[Span]:
    for found in text.matches(INSERT):
        roles = [secret_role(name.strip()[-80:]) for name in text.plain[slice(*found.span(1))].split(",")]
        position = found.end()
        while row := _SQL_ROW.match(text.plain, position):
            position = row.end()
            for role in roles:
                cell = _SQL_VALUE.match(text.plain, position, position + _WIDEST)
                if cell is None:
                    break
                if role and cell[1] and fits(role, cell[1], literal=True):
                    yield Span(*cell.span(1), role)
                position = cell.end()


def secret_objects(text: Text) -> Iterator[Span]:
    """Every value of a Secret, whatever its name. A ConfigMap has `data` too, so the nearest kind decides."""
    for found in text.matches(_DATA):
        group = 2 if found.start(2) >= 0 else 3
        start, end = found.span(group)
        dedent = group == 2 and re.compile(rf"(?m)^ {{0,{len(found.group(1))}}}\S").search(text.plain, start, end)
        if dedent:
            end = dedent.start()
        if _kind_near(text, found.start(), end) == "Secret":
            entries = _ENTRY.finditer(text.plain, start, end)
            yield from (Span(*entry.span(2), "secret") for entry in entries if is_secret_entry(entry[1], entry[2]))


def is_secret_entry(name: str, value: str) -> bool:
    return len(value) >= 8 and is_password(value) and not name.endswith((".crt", "namespace", "name", "user", "host"))


def _kind_near(text: Text, start: int, end: int) -> str | None:
    """kubectl sorts keys, which puts the kind right after the data. People write it before."""
    after = re.match(rf"""[\s}},\\"]*(?:immutable\W+\w+\W+)?{_KIND}(\w+)""", text.plain[end : end + 100])
    earlier = re.findall(rf"{_KIND}(\w+)", text.before(start, _WIDEST))
    return after[1] if after else earlier[-1] if earlier else None
