"""A day, as people spell it in frontmatter."""

import re
from contextlib import suppress
from datetime import date

DATE_KEYS = ("updated", "modified", "date")

_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)|(\d\d)(\d\d))(?!\d)")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)(?!\d)")
# Not `strptime`, whose month names follow the locale.
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"({'|'.join(_MONTHS)})[a-z]*"
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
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
