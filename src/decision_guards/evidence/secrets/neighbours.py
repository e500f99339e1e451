"""What the other fields of a record say about a value, in JSON or YAML text."""

import re

from decision_guards.evidence.secrets.spans import Text

_REACH = 300  # characters on each side
_YAML_EDGE = re.compile(r"\n(?= *- )|\n *\n|\n---")
_PAGING = re.compile(
    r"(?i)has_?(?:more|next)|is_?truncated|page_?(?:size|info)|per_?page|next[ _]?page|pagin(?:g|ation)|more results"
    r"|\b(?:next|cursor|decimals)\b[\\\"']*(?::|$)"  # `decimals` makes the token a coin
)
_LOGIN = re.compile(r"(?i)expir|auth|login|user|scope|refresh|bearer|secret|api|url")
_NEXT_LINK = re.compile(r"""(?i)next\w*[\\"']*: *[\\"']*\S*\Z|rel=[\\"]*next""")
_OWN_POSITION = re.compile(r"(?i)[?&]\w*(?:page|offset|cursor|after|start)=")
_READ_OUT = re.compile(r"token=[A-Z\d]{3,5}(?:-[A-Z\d]{3,5}){1,3}")
_LOGIN_LINK = re.compile(r"(?i)auth|log-?in|sign-?in|reset|verif|confirm|invit|magic|activat|api")


def record_at(text: Text, position: int) -> tuple[int, int]:
    """The fields round a position: up to the nearest brace on each side, or the item of a YAML list."""
    before, after = text.before(position, _REACH), text.plain[position : position + _REACH]
    before = _YAML_EDGE.split(before[max(before.rfind("{"), before.rfind("}")) + 1 :])[-1]
    after = _YAML_EDGE.split(after.partition("{")[0].partition("}")[0])[0]
    return position - len(before), position + len(after)


def is_for_paging(names: str) -> bool:
    """Whether these neighbours of a bare `token` show it to be a position in a list, with no sign of a login."""
    return bool(_PAGING.search(names)) and not _LOGIN.search(names)


def is_paging_token(text: Text, start: int, end: int) -> bool:
    """The same, for the field from `start` to `end` of a text. A code for people to read out is no login either."""
    if _READ_OUT.fullmatch(text.plain[start:end]) and text.before(start, 1) in ("?", "&"):
        return not _LOGIN_LINK.search(text.before(start, _REACH).rpartition("://")[2])
    if text.before(start, 1) in ("?", "&"):  # a link to the next page needs one parameter that says where it starts
        before, after = text.before(start, _REACH).rpartition("\n")[2], text.plain[end : end + 80].partition("\n")[0]
        return bool(_NEXT_LINK.search(before) or _NEXT_LINK.search(after)) and not _OWN_POSITION.search(before + after)
    first, last = record_at(text, start)
    first = max(0, first - 16) if text.before(first, 1) == "{" else first  # with the record's own name
    near = [*text.plain[first:start].split("\n")[-4:], *text.plain[end:last].split("\n")[:4]]
    return is_for_paging(" ".join(near))
