"""Reading dates and times: as a tool takes them, and as people write them. Babel has the names of the months."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time
from functools import cache
from typing import NamedTuple

from decision_guards.evidence.words import has_digit

_LANGUAGES = ("en", "es", "pt", "fr", "de", "it", "nl", "sv", "pl", "tr", "id", "ru", "uk", "hi", "ar")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d.{0,20})?")
_BY_NUMBERS = re.compile(
    r"(?<![\w.-])\d{4}[-/](\d\d?)[-/](\d\d?)(?!\d)|(\d\d?) ?[月월] ?(\d\d?) ?[日号일]"
    r"|(?<![\w./$-])(\d\d?)[./](\d\d?)[./](?:\d{4}|\d\d)(?![\w.]\d)"
)
_TIME = re.compile(r"(?i)(?<![\d.:])(\d\d?)(?:(?::|h)(\d\d))?\s?(?:([ap])\.?m\b|(?(2)|(?:時|点|시|uhr\b)))")


class Day(NamedTuple):
    """A day of the year. People often leave the year out."""

    month: int
    day: int


def moment_of(value: str) -> datetime | None:
    """The date, or the date and time, that a value is in ISO 8601."""
    with suppress(ValueError):
        return datetime.fromisoformat(value) if value[4:5] == "-" and _ISO.fullmatch(value) else None
    return None


def days_in(text: str) -> dict[str, set[Day]]:
    """Each date as it is written in a text, with the days that it may mean: 03/04/2031 may mean two."""
    found: dict[str, set[Day]] = {}
    for match in _BY_NUMBERS.finditer(text):
        first, second = (int(part) for part in match.groups() if part)
        days = {Day(first, second), *[Day(second, first)] * bool(match[5])}
        found[match[0]] = {one for one in days if 0 < one.month <= 12 and 0 < one.day <= 31}
    for match in _by_name().finditer(text) if has_digit(text) else ():
        month = _months()[(match["after"] or match["before"]).casefold()]
        found[match[0]] = {Day(month, int(match["first"] or match["last"]))}
    return {written: days for written, days in found.items() if days}


def times_in(text: str) -> Iterator[frozenset[time]]:
    """Each time of day in a text, as the times that it may mean: "at 7:00" may mean two, and "7 pm" one."""
    for match in _TIME.finditer(text):
        hour, minute, half = int(match[1]), int(match[2] or 0), (match[3] or "").lower()
        hours = {"a": [hour % 12], "p": [hour % 12 + 12]}.get(half) or [hour % 24, *[hour + 12] * (hour < 12)]
        if hour < 25 and minute < 60:
            yield frozenset(time(one, minute) for one in hours)


@cache
def _months() -> dict[str, int]:
    from babel.dates import get_month_names

    names = [get_month_names("wide", locale=language) for language in _LANGUAGES]
    names.append(get_month_names("abbreviated", locale="en"))
    return {name.casefold(): number for listed in names for number, name in listed.items()}


@cache
def _by_name() -> re.Pattern[str]:
    months = "|".join(map(re.escape, sorted(_months(), key=len, reverse=True)))
    return re.compile(
        rf"(?i)(?<![\w$.,])(?P<first>[0-3]?\d)(?:\.|[a-zº]{{1,2}})? (?:[a-z]{{2}} )?(?P<after>{months})(?!\w)"
        rf"|(?<!\w)(?P<before>{months})\.? (?P<last>[0-3]?\d)(?:st|nd|rd|th)?(?!\w|:\d)"
    )
