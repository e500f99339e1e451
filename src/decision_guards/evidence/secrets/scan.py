"""One pass over a text tells which finders have anything to look at. Only those run."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, TypeAlias

from decision_guards.evidence.regex import pattern_set
from decision_guards.evidence.secrets import assignments, keys, tables, tokens
from decision_guards.evidence.secrets.names import role_before_suffix, secret_role
from decision_guards.evidence.secrets.places import PLACES, Place
from decision_guards.evidence.secrets.plausibility import is_drawn_whole
from decision_guards.evidence.secrets.spans import SUSPECT, Span, Text

Finder: TypeAlias = Callable[[Text], Iterator[Span]]
_SHORTEST = 8


def _at_place(place: Place, text: Text) -> Iterator[Span]:
    for found in text.matches(place.pattern):
        start, end = found.span(found.lastindex)
        value = text.raw[start:end].rstrip("\\")
        if place.accepts(value.replace("\\/", "/")) and not assignments.ACROSS_STRINGS.search(value):
            yield Span(start, start + len(value), place.kind)


# The cue that must be in a text for a finder to run. Where two find the same value, the first names the mask.
# Cues have few wildcards, since with many, sought at once, RE2 would need more states than it can keep.
_FINDERS: tuple[tuple[str, Finder], ...] = (
    (keys.CUE, keys.after_begin),
    (keys.CUE, keys.before_end),
    (keys.BARE, keys.bare),
    (keys.NUMBERED_CUE, keys.numbered),
    (keys.ENCODED, keys.encoded),
    (keys.WEB_KEY_CUE, keys.web_keys),
    (tokens.VENDOR_CUE, tokens.vendor_tokens),
    *((place.cue or place.pattern, partial(_at_place, place)) for place in PLACES),
    (assignments.COOKIE_CUE, assignments.cookies),
    (assignments.ASSIGNED, assignments.assigned),
    (assignments.FLAG_CUE, assignments.flags),
    (assignments.SPACED, assignments.spaced),
    (assignments.SUFFIXED, assignments.suffixed),
    (assignments.ELEMENT_CUE, assignments.elements),
    (assignments.PAIRED, assignments.paired),
    (assignments.LABELLED, assignments.labelled),
    (tables.ALIGNED_CUE, tables.aligned),
    (tables.COLUMN, tables.columns),
    (tables.ROW_CUE, tables.rows),
    ("(?i:insert into)", tables.inserts),
    (tables.SECRET_OBJECT, tables.secret_objects),
    (tokens.PREFIXED_CUE, tokens.prefixed_tokens),
)


@cache
def _triggers() -> Any:
    return pattern_set(cue for cue, _ in _FINDERS)


def find(raw: str, name: str = "", with_suspects: bool = False) -> list[Span]:
    """The credentials in a text, which is the value of `name` if it comes from data."""
    spans: list[Span] = []
    if len(raw) >= _SHORTEST:
        text = Text(raw)
        if cues := _triggers().Match(text.data):
            text.blank_cuts()
        for index in sorted(cues or ()):
            spans += _FINDERS[index][1](text)
        if with_suspects and len(raw) > 20:
            spans += tokens.suspects(text)
    if name:
        spans = _as_value_of(name[-80:], raw, spans)
    return spans if with_suspects or not spans else [span for span in spans if span.kind != SUSPECT]


def _as_value_of(name: str, raw: str, spans: list[Span]) -> list[Span]:
    role = secret_role(name) or (role_before_suffix(name) if name.isupper() and is_drawn_whole(raw) else None)
    if role and "[MASKED:" not in raw and "\n" not in raw.strip():
        scheme, _, rest = raw.partition(" ")
        start = len(scheme) + 1 if role == "token" and rest and scheme.isalpha() else 0  # "Token abc"
        if assignments.is_credential(role, raw[start:].strip(), setting=name.isupper()):
            return [*spans, Span(start, len(raw.rstrip()), role)]
    if name.lower().endswith("cookie"):
        lead = "cookie: "
        spans += (Span(s.start - len(lead), s.end - len(lead), s.kind) for s in assignments.cookies(Text(lead + raw)))
    if spans and tokens.is_id_name(name):
        return [span for span in spans if span[:3] != (0, len(raw), "token")]
    return spans
