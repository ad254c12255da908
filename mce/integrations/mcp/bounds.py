"""Answers of a bounded size, which say where they were cut."""

from collections.abc import Iterable, Sequence
from itertools import islice

from mce.redact import redact
from mce.text.markup import count, one_line

MAX_CHARACTERS = 16_000
MAX_ROW = 2_000
MAX_WARNINGS = 5


def page(rows: Iterable[str], limit: int, offset: int, nothing: str) -> str:
    """At most `limit` rows from `offset` on, redacted."""
    kept: list[str] = []
    room = MAX_CHARACTERS
    for row in islice(rows, offset, None):
        shown = redact(row, MAX_ROW)
        if len(kept) == limit or (room := room - len(shown) - 1) < 0:
            more = f"Call again with offset={offset + len(kept)} for more."
            return "\n".join([*kept, f"[Cut after {count(len(kept), 'result')}. {more}]"])
        kept.append(shown)
    return "\n".join(kept) or (f"No results from offset {offset} on." if offset else redact(nothing, MAX_ROW))


def with_warnings(answer: str, warnings: Sequence[str]) -> str:
    lines = [f"warning: {one_line(each, 400)}" for each in warnings[:MAX_WARNINGS]]
    if len(warnings) > MAX_WARNINGS:
        lines.append(f"[Cut: {count(len(warnings) - MAX_WARNINGS, 'more warning')}.]")
    return "\n".join([answer, *lines])
