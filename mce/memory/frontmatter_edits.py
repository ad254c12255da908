"""Adding to frontmatter by inserting text, in the style that is there. Results are `(start, end, text)`."""

import json
import re

from mce.memory.document import Document
from mce.memory.frontmatter import plain, read_frontmatter

Insertion = tuple[int, int, str]

_PLAIN = re.compile(r"[A-Za-z_][\w./-]*")
_NOT_TEXT = frozenset({"true", "false", "yes", "no", "on", "off", "null", "y", "n"})
_DASH = re.compile(r"[ \t]*- +")
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def scalar(value: str) -> str:
    """`value` as YAML that reads back as the same text."""
    if _PLAIN.fullmatch(value) and value.lower() not in _NOT_TEXT:
        return value
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False))


def add_items(note: Document, key: str, values: list[str]) -> Insertion | None:
    """Extend the list under `key`, or start it. None if it holds something else."""
    return _checked(note, _items(note, key, [scalar(value) for value in values]), key, values)


def _checked(note: Document, insertion: Insertion | None, key: str, values: list[str]) -> Insertion | None:
    """YAML has too many forms to foresee, so the result is read back."""
    if insertion is None:
        return None
    start, end, text = insertion
    old, new = note.front, read_frontmatter(note.text[:start] + text + note.text[end:])
    if old.problem:
        return insertion
    expected = [*(item.value for item in old.under(key)), *filter(None, map(str.strip, values))]
    return insertion if not new.problem and [item.value for item in new.under(key)] == expected else None


def _items(note: Document, key: str, written: list[str]) -> Insertion | None:
    if not (items := note.front.under(key)):
        return _start_key(note, key, [f"- {value}" for value in written])
    last = items[-1]
    if len(last.keys) == 2 and last.in_flow:
        return last.end, last.end, "".join(f", {value}" for value in written)
    return _extend_block(note, key, [f"- {value}" for value in written])


def add_records(note: Document, key: str, records: list[dict[str, str]]) -> Insertion | None:
    """Extend the list of mappings under `key`, or start it."""
    lines = [
        f"{'  ' if position else '- '}{name}: {scalar(value)}"
        for record in records
        for position, (name, value) in enumerate(record.items())
    ]
    insertion = _extend_block(note, key, lines) if note.front.under(key) else _start_key(note, key, lines)
    return _checked(note, insertion, key, [value for record in records for value in record.values()])


def _extend_block(note: Document, key: str, lines: list[str]) -> Insertion | None:
    items = note.front.under(key)
    if not (dash := _DASH.match(note.text, note.line_span(note.line_of(items[0].start))[0])):
        return None
    indent = dash[0].partition("-")[0]
    end = note.line_span(note.line_of(items[-1].end - 1))[1]
    return end, end, "".join(f"{note.newline}{indent}{line}" for line in lines)


def _start_key(note: Document, key: str, lines: list[str]) -> Insertion:
    newline, closing = note.newline, note.front.closing
    if closing is None:
        block = ["---", f"{key}:", *(f"  {line}" for line in lines), "---", ""]
        return note.front.end, note.front.end, newline.join(block)
    empty = re.compile(rf"^([ \t]*){key}:([ \t]*(?:\[[ \t]*\])?[ \t]*)(?=\r?$)", re.I | re.M)
    if match := empty.search(plain(note.text), 0, closing):
        return *match.span(2), "".join(f"{newline}{match[1]}  {line}" for line in lines)
    return closing, closing, newline.join([f"{key}:", *(f"  {line}" for line in lines), ""])
