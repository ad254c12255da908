"""Days and times, as people and programs spell them."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime

DATE_KEYS = ("updated", "modified", "date")

# Not `strptime`, whose month names follow the locale.
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_NAME = (
    r"(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_ORDINAL = "(?:st|nd|rd|th)?"
_AFTER_YEAR = "(?:[-/._]| ?[年년]) ?"
_AFTER_MONTH = "(?:[-/._]| ?[月월]) ?"
_MM, _M = "(?:0[1-9]|1[0-2])", "(?:1[0-2]|0?[1-9])"
_DD, _D = r"(?:0[1-9]|[12]\d|3[01])", r"(?:[12]\d|3[01]|0?[1-9])"

# Patterns that find a date in running text. They have no groups, so they fit into other patterns.
FULL_DATE = rf"(?<!\d)20\d\d(?:{_AFTER_YEAR}{_M}{_AFTER_MONTH}{_D}|{_MM}{_DD})(?!\d)"
"""A day with its year first: 2026-01-05, 2026.1.5, 2026_01_05, 20260105, 2026年1月5日."""
_OTHER_SPELLINGS = (
    rf"(?<!\d)20\d\d ?[年년] ?{_M} ?[月월]",  # 2026年1月
    rf"\b{_D}[-/.]{_D}[-/.]20\d\d\b",  # 5.1.2026
    rf"(?<![\w.])(?:{_D}[-/]{_D}[-/]|{_DD}\.{_DD}\.)\d\d\b(?!\.\d)",  # 1/5/26, but not the version 1.5.26
    rf"\b{_MONTH_NAME}\.? (?:{_D}{_ORDINAL}|20\d\d)\b",  # Jan 5, January 2026
    rf"\b{_D}{_ORDINAL} (?!(?-i:may) [a-z]){_MONTH_NAME}\b",  # 5 May, but not "step 5 may fail"
)
ANY_DATE = f"(?:{'|'.join((FULL_DATE, *_OTHER_SPELLINGS))})"
"""A day in any spelling, or a month by its name."""
YEAR_MONTH = rf"(?<!\d)20\d\d[-/_.]?{_MM}(?!\d)"
"""2026-01. It is kept apart because "(landed 2026-01)" often stands in a line about today's code."""

# These read a value that is meant as a date, and so can be more lenient.
_YEAR_FIRST = re.compile(rf"(\d{{4}})(?:{_AFTER_YEAR}(\d\d?){_AFTER_MONTH}(\d\d?)|(\d\d)(\d\d))(?!\d)")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)(?!\d)")
_MONTH = rf"({'|'.join(_MONTHS)})[a-z]*"
_DAY = rf"(\d\d?){_ORDINAL}"
_NAMED = re.compile(rf"\b(?:{_DAY}[-. ]+{_MONTH}|{_MONTH}[-. ]+{_DAY})[-., ]+(\d{{4}})\b")


def readings(written: str) -> set[date]:
    """The days that it can mean: two for 01/02/2026, and none for what is no date."""
    text = written[:80].lower()
    orders: list[tuple[int | str, ...]] = []
    if match := _YEAR_FIRST.match(text):
        orders = [tuple(filter(None, match.groups()))]
    elif match := _YEAR_LAST.match(text):
        year = match[3] if len(match[3]) == 4 else f"20{match[3]}"
        orders = [(year, match[1], match[2]), (year, match[2], match[1])]
    elif match := _NAMED.search(text):
        orders = [(match[5], _MONTHS.index(match[2] or match[3]) + 1, match[1] or match[4])]
    days = set()
    for order in orders:
        with suppress(ValueError):
            days.add(date(*map(int, order)))
    return days


def day_of(written: str) -> date | None:
    """The day, if there is no doubt of it."""
    days = readings(written)
    return days.pop() if len(days) == 1 else None


def sortable(written: str) -> str:
    """ISO 8601 keeps its time of day. What has no single reading stays as it is."""
    day = day_of(written)
    return str(day) if day and not written.startswith(str(day)) else written


def read_time(value: object) -> datetime | None:
    """A time in ISO 8601, or in seconds or milliseconds since 1970. It has no zone if it names none."""
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(value, str):
            return datetime.fromisoformat(value.strip().upper())
        if isinstance(value, int | float):
            return datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC)
    return value if isinstance(value, datetime) else None


def utc_time(value: object) -> str:
    """`read_time` as text that sorts; empty for what is no time. One without a zone is taken as UTC."""
    with suppress(ValueError, OverflowError):
        if moment := read_time(value):
            in_utc = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
            return in_utc.isoformat(timespec="milliseconds")
    return ""
