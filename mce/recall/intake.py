"""Reading notes into the catalog. It is slow to import, and needed only when a note has changed."""

import os
import re
import sqlite3
from collections.abc import Iterable, Mapping
from pathlib import Path

from mce.memory.claims import claims_of
from mce.memory.document import Document, Store, Unreadable, read_document
from mce.memory.links import is_topic_index
from mce.memory.summary import title_of
from mce.redact import redact
from mce.text.markup import one_line
from mce.text.words import search_words

_NO_CONTENT = re.compile(r"#|\W*$")
_EPISODE_FIELDS = ("task", "date", "decisions", "files_touched", "symbols", "symbols_touched", "commands")


def read_note(path: Path, store: Store, parsed: Iterable[Mapping[Path, Document]]) -> Document | Unreadable:
    """The note as it is now: one that is `parsed` already, if the file is still the same."""
    note = read_document(path, store)
    if isinstance(note, Document):
        for known in (each.get(path) for each in parsed):
            if known and known.store and (known.text, known.mtime_ns) == (note.text, note.mtime_ns):
                return known
    return note


def update(
    db: sqlite3.Connection,
    stores: dict[bytes, Store],
    stamps: dict[bytes, str],
    parsed: Iterable[Mapping[Path, Document]],
) -> None:
    """Replace the rows of each note whose stamp differs. Its verdicts go with them."""
    current = set()
    for key, path, stamp in db.execute("SELECT id, path, stamp FROM notes").fetchall():
        if stamp and stamps.get(path) == stamp:
            current.add(path)
            continue
        for table, column in (("notes", "id"), ("words", "rowid"), ("claims", "note"), ("verdicts", "note")):
            db.execute(f"DELETE FROM {table} WHERE {column} = ?", (key,))
    for path in sorted(stamps.keys() - current):
        key = db.execute("INSERT INTO notes (path, stamp) VALUES (?, ?)", (path, stamps[path])).lastrowid
        note = read_note(Path(os.fsdecode(path)), stores[path], parsed)
        if not isinstance(note, Document):
            db.execute("UPDATE notes SET problem = ? WHERE id = ?", (note.cause, key))
        elif not _is_listing(note):
            _add(db, key, note)


def _is_listing(note: Document) -> bool:
    """The store's index, one that a fold made, or one that is so named and is mostly links to notes."""
    if note.is_index or is_topic_index(note):
        return True
    if "index" not in search_words(note.path.stem):
        return False
    lines = [line for line in note.body.splitlines() if not _NO_CONTENT.match(line)]
    return 2 * sum(".md" in line or "[[" in line for line in lines) >= len(lines) > 0


def _add(db: sqlite3.Connection, key: int | None, note: Document) -> None:
    title, description, text = one_line(title_of(note)), one_line(note.description), redact(_text(note))
    if not (text or description):
        return
    db.execute(
        "UPDATE notes SET title = ?, description = ?, text = ? WHERE id = ?", (title, description, text, key)
    )
    tags = " ".join(item.value for item in note.front.under("tags", "keywords"))
    names = " ".join(dict.fromkeys(search_words(f"{title} {redact(f'{note.path.stem} {tags}')}")))
    fields = names, " ".join(search_words(description)), " ".join(search_words(text))
    db.execute("INSERT INTO words (rowid, title, description, body) VALUES (?, ?, ?, ?)", (key, *fields))
    # A name that redaction took out of the text is a secret.
    shown = f"{title} {description} {text}"
    for kind, name in {(claim.kind, claim.name) for claim in claims_of(note) if claim.kind != "command"}:
        parts = name.rstrip("/").split("/" if kind == "path" else ".")
        if all(part in shown for part in parts):
            db.execute("INSERT INTO claims VALUES (?, ?, ?, ?)", (key, kind, name, parts[-1]))


def _text(note: Document) -> str:
    """The body. An episode says most of what it has to say in its frontmatter."""
    fields = {key: note.front.under(key) for key in _EPISODE_FIELDS} if note.is_episode else {}
    lines = [f"{key}: {'; '.join(item.value for item in items)}" for key, items in fields.items() if items]
    return re.sub("\r\n?", "\n", "\n".join([*lines, note.body.lstrip("\ufeff")])).strip()
