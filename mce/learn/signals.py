"""Taking in an agent's signals and patterns: all or nothing, with every error listed."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from mce.errors import MceError
from mce.learn.citing import finder
from mce.learn.history import days_ago
from mce.project import Project, shared_state_dir
from mce.review import patterns
from mce.review.given import MAX_ITEMS, Errors, fields_of, read_given
from mce.review.ledger import open_ledger
from mce.review.messages import Finder, Item, find_message, keep_items, kept_items
from mce.review.proposal import Proposal
from mce.storage.state import open_state
from mce.text.markup import one_line

MAX_SAVED_BYTES = 256 * 1024 * 1024
MAX_SIGNALS = 20_000

Key = tuple[str, str]
"""A conversation's id and a message's."""


def read_saved_exchanges(spec: str) -> list[Key]:
    """The messages in saved `mce exchanges --json` output; `FILE:start:end` takes a slice, from 0."""
    sliced = None if Path(spec).is_file() else re.fullmatch(r"(.+):(\d{0,9}):(\d{0,9})", spec, re.S)
    name, start, end = sliced.groups() if sliced else (spec, "", "")
    try:
        with open(name, "rb") as file:
            value = read_given(file, MAX_SAVED_BYTES, f"the snapshot {name}")
    except OSError as error:
        raise MceError(f"the snapshot {name} cannot be read: {error.strerror}") from None
    rows = value.get("exchanges") if isinstance(value, dict) else value
    keys = ("conversation_id", "message_id")
    if not isinstance(rows, list) or not all(
        isinstance(row, dict) and all(isinstance(row.get(key), str) for key in keys) for row in rows
    ):
        raise MceError(f"{name} is no snapshot", hint="Save one with `mce exchanges --json`.")
    first, last = int(start or 0), int(end or len(rows))
    if first > min(last, len(rows)):
        raise MceError(f"{start}:{end} is no slice of the snapshot's {len(rows):,} exchanges")
    return [(one_line(row[keys[0]]), one_line(row[keys[1]])) for row in rows[first:last]]


def _entries(given: object, key: str, limit: int) -> list[object]:
    entries = given.get(key) if isinstance(given, dict) else given
    if not isinstance(entries, list) or len(entries) > limit:
        raise MceError(f"the input must be a list of at most {limit:,} {key}", hint="See `--help`.")
    return entries


def add_signals(
    project: Project,
    given: object,
    processed: Sequence[Key] = (),
    warn: Callable[[str], None] = lambda _: None,
) -> list[Item]:
    """Keep each signal with its message's words, and record those messages and `processed` as read."""
    with finder(project, warn) as find:
        items, read = _checked(given, find)
    with open_state(shared_state_dir()) as db, db:
        keep_items(db, items)
        db.executemany("INSERT OR IGNORE INTO processed VALUES (?, ?)", [*read, *processed])
    return items


def _checked(given: object, find: Finder) -> tuple[list[Item], list[Key]]:
    errors, items, read = Errors(), {}, []
    shape: dict[str, type] = {
        "conversation_id": str,
        "message_id": str,
        "workspace_path": str,
        "signals": list,
    }
    for number, entry in enumerate(_entries(given, "signals", MAX_SIGNALS)):
        where, known = f"[{number}]", len(errors)
        fields = fields_of(entry, shape, ("conversation_id", "message_id", "signals"), errors, where)
        found = []
        for at, each in enumerate(fields.get("signals", [])):
            own: dict[str, type] = {"signal_text": str, "confidence": int}
            found.append(signal := fields_of(each, own, tuple(own), errors, f"{where}.signals[{at}]"))
            if not 1 <= signal.get("confidence", 1) <= 5:
                errors.append(f'{where}.signals[{at}]: "confidence" must be 1 to 5')
            if not signal.get("signal_text", "-").strip():
                errors.append(f'{where}.signals[{at}]: "signal_text" is empty')
        if {"conversation_id", "message_id"} <= fields.keys():
            with errors.at(where):
                message = find_message(find, f"{fields['conversation_id']}/{fields['message_id']}")
                read.append((message.conversation_id, message.message_id))
                for signal in found if len(errors) == known else ():
                    item = message.item(signal["signal_text"], signal["confidence"])
                    items[item.item_id] = item
    errors.refuse()
    return list(items.values()), read


def list_signals(
    project: Project, *, days: int | None = None, min_confidence: int = 1, all_projects: bool = False
) -> list[Item]:
    since = days_ago(days).isoformat() if days else ""
    items = [e for e in kept_items() if e.confidence >= min_confidence and (not e.at or e.at >= since)]
    here = ("", str(project.home))
    return [each for each in items if all_projects or each.workspace_path in here]


def by_message(items: Sequence[Item]) -> list[dict[str, object]]:
    """In the shape that `add_signals` takes."""
    grouped: dict[tuple[str, ...], list[object]] = {}
    for item in items:
        signal = {"signal_text": item.signal_text, "confidence": item.confidence}
        grouped.setdefault((item.conversation_id, item.message_id, item.workspace_path), []).append(signal)
    keys = ("conversation_id", "message_id", "workspace_path")
    return [{**dict(zip(keys, key, strict=True)), "signals": held} for key, held in grouped.items()]


def add_patterns(project: Project, given: object) -> list[Proposal]:
    """Add to the earlier patterns. Nothing in `given` can approve anything."""
    errors, made, known = Errors(), [], {each.item_id: each for each in kept_items()}
    names = {"suggested_instruction": "text", "title": "title", "rationale": "reason", "host": "host"}
    shape: dict[str, type] = {**dict.fromkeys(names, str), "evidence_item_ids": list}
    for number, entry in enumerate(_entries(given, "patterns", MAX_ITEMS)):
        where, before = f"[{number}]", len(errors)
        fields = fields_of(entry, shape, ("suggested_instruction", "evidence_item_ids"), errors, where)
        ids = fields.pop("evidence_item_ids", None)
        errors += [
            f"{where}: {str(name)[:80]!r} is no item_id of `mce signals list`"
            for name in ids or ()
            if not isinstance(name, str) or name not in known
        ]
        if len(errors) == before:
            with errors.at(where):
                words = {names[key]: value for key, value in fields.items()}
                made.append(patterns.make(project, (known[name] for name in ids), words, "agent"))
    errors.refuse()
    with open_ledger(project) as ledger, ledger.transaction():
        entered = [patterns.enter(ledger, each) for each in made]
    return list({each.id: each for each in entered}.values())
