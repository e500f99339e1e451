"""Finding values that their name gives away, in any syntax that puts a name before a value."""

import re
import string
from collections.abc import Iterator
from functools import cache

from decision_guards.evidence.secrets.names import (
    PASSWORD_STEMS,
    TAILS,
    TOKEN_STEMS,
    SecretRole,
    role_before_suffix,
    secret_role,
)
from decision_guards.evidence.secrets.neighbours import is_paging_token, record_at
from decision_guards.evidence.secrets.plausibility import fits, is_drawn_whole, is_login, is_random
from decision_guards.evidence.secrets.spans import QUOTE, Span, Text, end_of
from decision_guards.evidence.words import has_digit

_TAIL = rf"(?i:[_.-]?(?:{'|'.join(sorted(TAILS))}|\d+))*"
_NAME_END = rf"(?i:{PASSWORD_STEMS}|{TOKEN_STEMS}){_TAIL}"
_TYPE = r": ?&?(?:str|string|String|SecretStr|bytes|Final|Optional\[str\]) ?="
_SIGN = rf"(?:{QUOTE}\]?|\[?\]|\*\*|`)?(?: \d| \([a-z]+ [a-z ]+\))?[ \t]*"
_SIGN += rf"(?:{_TYPE}|=>|<-|-> |:=|\?=|:: |[:=](?:\*\* )?|%3[AD])"

# Env, ini, YAML, TOML, JSON, headers, queries and code. Code is full of keys and tokens, so for those RE2 also looks
# at the start of the value, which is far cheaper than turning each one down in Python.
_WRAPPED = r"""[\s\\"'`\[|>-]*(?:\w+\(\\*["']|[bru]\\*["'])?"""
_MADE_UP = rf"{_WRAPPED}(?:[a-z_.+/~*!@#$%^&-]*(?:\d|[A-Z][^\s,()]{{3}})|[a-z]{{16}})"
ASSIGNED = rf"((?i:{PASSWORD_STEMS}){_TAIL}{_SIGN}|KEY=|TOKEN=)|((?i:{TOKEN_STEMS}){_TAIL}{_SIGN}){_MADE_UP}"
_SETTER = r"\b(?:ENV|set|setx|setenv) (?:-\w+ )?"
FLAG = rf"""(?:^|[\s"'])--?[\w.-]*?{_NAME_END}(?: +|{QUOTE}, *)|{_SETTER}[\w./:-]*?{_NAME_END} +"""
ELEMENT = rf"<[\w:.-]*?{_NAME_END}(?:\s[^<>]*)?>\s*(?:<!\[CDATA\[)?"
END_OF_ELEMENT = rf"(?m)^([^\s<>]+)</([\w:.-]*{_NAME_END})>"
# define('DB_PASSWORD', 'x'), setPassword("x"), {"name": "DB_PASSWORD", "value": "x"}, <add key="Password" value="x"/>
_BETWEEN = rf"(?:{QUOTE})?(?:,|:? \{{)?\s*(?:\s|{QUOTE})"
_THEN_VALUE = rf"{_BETWEEN}(?:(?:Parameter)?[vV]alue(?:{QUOTE})? *[:=]|content=|default +=)"
_THEN_ELEMENT = rf"</(?:key|name)>\s*<(?:string|value)>|{QUOTE}(?: \w+={QUOTE}\w+{QUOTE})?>(?:\s*<value>)?"
PAIRED = rf"{_NAME_END}(?:{_THEN_VALUE}|{_THEN_ELEMENT}|{QUOTE}, *{QUOTE}|\({QUOTE})"
# The same where the value comes first, or other fields come between; and a record that calls itself secret
_LABEL = rf"""(?:[nN]ame|[kK]ey|type)(?:{QUOTE})?[:=] *(?:{QUOTE})?([\w./-]*{_NAME_END})(?:{QUOTE}| *\n| *$)"""
_FLAGGED = rf"SecureString{QUOTE}|(?:sensitive|[sS]ecret){QUOTE}: *true"
LABELLED = f"{_LABEL}|{_FLAGGED}"
# #define WIFI_PASSWORD "x", storePassword 'x'. With only a space between, both sides must look the part.
SPACED = (
    rf"""((?:[_.]{_NAME_END}|[a-z](?:Password|Secret|Token|Key)) +)(?:{QUOTE}[^\s"']*|[A-Za-z]*)\d"""
    rf"""|((?:[:-]password| PSK) ){QUOTE}"""
)
# API_KEY_WEATHER=x. The last word may as well describe the credential, so the value must be random.
SUFFIXED = r"(?:PASSWORD|SECRET|TOKEN|API_?KEY)_[A-Z_]+="
COOKIE = r"""(?:(?i:cookie)s?| -b )(?:\\*["'])?[:=,]?[ \[]*(?:\\*["'])?([\w.%-]+=[^\n"']+)"""

FLAG_CUE = rf"""(?:-|{_SETTER})[\w./:-]*{_NAME_END}(?: |{QUOTE},)"""
ELEMENT_CUE, COOKIE_CUE = rf"</?[\w:.-]*{_NAME_END}[\s>]", r"(?:(?i:cookies?)\W| -b )\W*[\w.%-]+="

_LONGEST_NAME = 80
_NAME_CHARACTERS = f"{string.ascii_letters}{string.digits}_.-"
_NAME = re.compile(r"[\w.ñ-]*")
_LETTERS = re.compile(r"[A-Za-z_.,:-]+")
_WORD_BEFORE = re.compile(r"\b[A-Za-z]+ \Z")
# A quick refusal of what fills source code and data: a comparison, an empty value, a mask.
_NO_VALUE = re.compile(
    r"""[=:]|[a-z]+:`|[ ]?(?:None|null|str|[Tt]rue|[Ff]alse|""|''|self\.[a-z_]+)[\s,)]|[ "']{0,2}\*{8}"""
)
_OPENING = re.compile(
    r"""[ \t]{0,80}(?:[\[(]\s{0,40}(?=\\*["'])|(?:SecretStr|Secret)\()?(?:[bru@N]?(\\{0,7})("{3}|["'`]))?"""
)
_BLOCK = re.compile(r"[ \t]{0,80}(?:[|>][+-]? *\n[ \t]+|\n[ \t]+(?:- )?(?=[^\s:]{8,500} *(?:\n|$)))")
# An unquoted value ends at a space, or at a quote that closes a string round it.
_BARE = re.compile(r"""(?:[^\s"'`\\<]++|\\++(?![\\"'])|<(?!/|br)|["'`](?=[^\s"'`,;:)\]}>/\\.]))*+""")
_NEXT_FIELD = re.compile(r"&[\w.%\[\]-]{1,40}=|%26|[;,][A-Za-z_][A-Za-z_ .]{1,40}[=:]|;User\b|;Initial\b|;Data\b")
_NEXT_ITEM = re.compile(r"""\\*["'](?:,| ->)\s*(?=\\*["'])|[\\"']* *\n *- (?![\w-]+:)""")
_ELEMENT_TEXT = re.compile(r'([^<\n"]{1,4000}?)\s{0,80}(?:</|\]\]>)')
# Output may be cut off before the closing tag. A usage line has tags too, but goes on with a space or a sign.
_OPEN_TEXT = re.compile(r'[^<\n"]{1,4000}')
_CUT_TEXT = re.compile(r'(?<=[>\[])([^\W_][^\s<>"]{0,4000}+) *(?:[\n"(\[<]|\Z)')
_VALUE_FIELD = re.compile(r"""(?<![\w-])(?:Parameter)?[vV]alue(?:\\*["'])? ?[:=]""")
ACROSS_STRINGS = re.compile(r"""["'] ?[,:] ?["'\[{]|"[}\]]""")
_SESSION_COOKIE = re.compile(r"(?i)sess|sid|auth|token|jwt|login|remember|secure|identity")


def assigned(text: Text) -> Iterator[Span]:
    done = 0
    while found := text.search(ASSIGNED, done):
        stem, end = found.span(found.lastindex)
        done = end
        if _NO_VALUE.match(text.plain, end):
            continue
        start, name = _name_at(text, stem)
        role = _role_in_words(text, start, name)
        sign = text.plain[start + len(name) : end]
        if role is None or (sign == ":" and (name == "PASS" or text.before(start, 1) == "/")):
            continue  # no credential's name, a test's result, or a file's name before a search hit
        tight = sign == "=" and text.plain[end : end + 1] != " "
        setting = tight and (name.isupper() or name.startswith("-") or text.before(start, 1) in ("?", "&", ";"))
        span, done = _value(text, end, role, setting=setting, sign=sign, before=text.before(start, 20))
        if not span or (name.lower() == "token" and is_paging_token(text, start, done)):
            continue
        yield from span
        has_more = text.plain[end : end + 80].lstrip().startswith(("[", "- ")) or " -> " in text.plain[done : done + 8]
        while span and has_more and (item := _NEXT_ITEM.match(text.plain, done)):
            span, done = _value(text, item.end(), role)
            yield from span


def flags(text: Text) -> Iterator[Span]:
    done = 0
    for found in text.matches(FLAG):
        name = text.plain[found.start() : found.end()].rstrip(" ,\\\"'").rpartition(" ")[2]
        is_switch = text.plain[found.end() : found.end() + 3].lstrip("\\\"'").startswith("-")
        if found.start() >= done and not is_switch and (role := secret_role(name[-_LONGEST_NAME:])):
            span, done = _value(text, found.end(), role)
            yield from (s for s in span if not _is_plain_word(text.raw[s.start : s.end]))


def spaced(text: Text) -> Iterator[Span]:
    done = 0
    for found in text.matches(SPACED):
        role = secret_role(_name_at(text, found.start() + 1)[1])
        if role and found.start() >= done:
            span, done = _value(text, found.end(found.lastindex), role)
            yield from (s for s in span if is_random(text.raw[s.start : s.end], 8))


def suffixed(text: Text) -> Iterator[Span]:
    done = 0
    for found in text.matches(SUFFIXED):
        role = role_before_suffix(_name_at(text, found.start())[1])
        if role and found.start() >= done:
            span, done = _value(text, found.end(), role, setting=True)
            yield from (s for s in span if is_drawn_whole(text.raw[s.start : s.end]))


def elements(text: Text) -> Iterator[Span]:
    for found in text.matches(ELEMENT):
        tag = re.split(r"[\s>]", text.plain[found.start() + 1 : found.end()], maxsplit=1)[0]
        value = _ELEMENT_TEXT.match(text.plain, found.end()) or _CUT_TEXT.match(text.plain, found.end())
        yield from _in_element(tag, value[1], value.start(1)) if value else ()
    for found in text.matches(END_OF_ELEMENT):  # output may also start in the middle of one
        rest, tag = (text.plain[slice(*found.span(group))] for group in (1, 2))
        yield from _in_element(tag, rest, found.start(1))


def _in_element(tag: str, value: str, start: int) -> Iterator[Span]:
    if (role := secret_role(tag.rpartition(":")[2][-_LONGEST_NAME:])) and fits(role, value, literal=True):
        yield Span(start, start + len(value), role)


def paired(text: Text) -> Iterator[Span]:
    done = 0
    for found in text.matches(PAIRED):
        start, name = _name_at(text, found.start())
        role, joint = secret_role(name), text.plain[start + len(name) : found.end()]
        if role is None or found.start() < done:
            continue
        if joint.endswith(">"):
            if (value := _OPEN_TEXT.match(text.plain, found.end())) and fits(role, value[0], literal=True):
                yield Span(*value.span(), role)
        elif joint.endswith(("=", ":")):
            span, done = _value(text, found.end(), role, setting=name.isupper())
            yield from span
        elif "(" in joint or text.before(start, 8).rstrip("\\\"'").endswith(("(", "[")):
            # Two strings in a row are as often two names, so here the second must not be a plain word.
            span, done = _value(text, start + len(name) + len(joint.rstrip("\"'").rstrip("\\")), role)
            yield from (s for s in span if has_digit(text.raw[s.start : s.end]) and s.end - s.start >= 8)


def labelled(text: Text) -> Iterator[Span]:
    done = 0
    for found in text.matches(LABELLED):
        name = text.plain[slice(*found.span(1))][-_LONGEST_NAME:]
        if found.start() >= done and (role := secret_role(name) if name else "secret"):
            start, done = record_at(text, found.start())
            if field := _VALUE_FIELD.search(text.plain, start, done):
                yield from _value(text, field.end(), role)[0]


def cookies(text: Text) -> Iterator[Span]:
    for found in text.matches(COOKIE):
        for pair in re.compile(r"(?<![^\s;\"':=,\[])([\w.%-]++)=([^\s;\\]+)").finditer(text.plain, *found.span(1)):
            if _SESSION_COOKIE.search(pair[1]) and is_random(pair[2]):
                yield Span(*pair.span(2), "cookie")


def is_credential(role: SecretRole, value: str, *, literal: bool = True, setting: bool = False) -> bool:
    return fits(role, value, literal=literal, setting=setting) or (role == "token" and is_login(value))


def _is_plain_word(value: str) -> bool:
    return bool(_LETTERS.fullmatch(value)) and not is_random(value)


def _name_at(text: Text, position: int) -> tuple[int, str]:
    """The whole name round a position, and where it starts."""
    before = text.before(position, _LONGEST_NAME)
    start = position - len(before) + len(before.rstrip(_NAME_CHARACTERS))
    return start, text.plain[start : end_of(_NAME, text.plain, position, position + _LONGEST_NAME)]


def _role_in_words(text: Text, start: int, name: str) -> SecretRole | None:
    """`Secret Key:` and `Next token:` are names of two words."""
    in_words = name.lower() in ("key", "token", "phrase") and text.before(start, 2).removesuffix(" ").isalpha()
    lead = _WORD_BEFORE.search(text.before(start, 20)) if in_words else None
    return secret_role(f"{lead[0]}{name}".lower() if lead else name)


def _value(
    text: Text, position: int, role: SecretRole, *, setting: bool = False, sign: str = "", before: str = ""
) -> tuple[list[Span], int]:
    """The value at a position if it is a credential, and where reading may go on."""
    block = _BLOCK.match(text.plain, position) if sign.endswith(":") else None
    opening = _OPENING.match(text.plain, block.end() if block else position)
    assert opening is not None  # every part of the pattern is optional
    start, (escapes, quote) = opening.end(), opening.groups()
    end = _closing(text, start, escapes, quote) if quote else None
    if quote == "`" and setting:
        return [], start  # a command
    literal = end is not None
    if end is None:
        end = _bare_end(text, start, before)
    value = text.raw[start:end].replace("\\/", "/")
    is_loose = not (literal or setting or block or _is_whole_line(text, end, before, sign))
    if is_loose and _is_plain_word(value):
        return [], end
    if not is_credential(role, value, literal=literal, setting=setting):
        return [], start if literal else end
    key_quote = sign.rstrip(" :") if not quote and sign.rstrip(" :").endswith('"') else ""
    if key_quote and not value.isdigit():
        return [], end  # in JSON or a dict, so this is code
    return [Span(start, end, role, key_quote)], end


def _closing(text: Text, start: int, escapes: str, quote: str) -> int | None:
    """Where a quoted value ends, if on the same line. A quote behind more backslashes is part of the value."""
    if text.raw[start - 1] == ";":  # the quote was written as an entity
        escapes, quote = "", "&quot;"
    end = end_of(_quoted(escapes, quote), text.raw, start)
    closed = text.raw.startswith(escapes + quote, end)
    return end if closed and not (quote != '"' and ACROSS_STRINGS.search(text.raw, start, end)) else None


@cache
def _quoted(escapes: str, quote: str) -> re.Pattern[str]:
    inner = re.escape(escapes + "\\" + escapes)
    return re.compile(rf"(?:{inner}.|(?!{re.escape(escapes + quote)}).){{0,4000}}+")


def _bare_end(text: Text, start: int, before: str) -> int:
    in_query = before.endswith(("?", "&"))
    # The next field is looked for first, so that a long line of fields is not read again for each of them.
    following = _NEXT_FIELD.search(text.plain, start, start + 300)
    run = _BARE.match(text.plain, start, following.start() if following else len(text.plain))
    value = run[0] if run else ""
    if in_query:
        value = re.split(r"[&#]", value, maxsplit=1)[0]
    value = value.rstrip("\\,;")
    for opener, closer in ("()", "[]", "{}", "<>"):
        if value.endswith(closer) and opener not in value and (opener in before or closer in "}]"):
            value = value.rstrip(closer)
    return start + len(value.rstrip("\\"))


def _is_whole_line(text: Text, end: int, before: str, sign: str) -> bool:
    """`password: sunshine` is a setting when it has a line to itself. Elsewhere a plain word is prose or code."""
    alone = not before.rpartition("\n")[2].strip(" \t-") and not text.plain[end : end + 40].partition("\n")[0].strip()
    return alone and sign in (":", "=")
