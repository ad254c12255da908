"""Bringing the code tables up to date with the files."""

import os
import sqlite3
import time
from array import array
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from mce.index import tree as questions
from mce.index.facts import KEY_BITS, Expr, Outline, unpack
from mce.index.languages import is_test, language_name
from mce.index.scan import MAX_SOURCE_BYTES, Job, Scanned, scan_all
from mce.index.schema import EdgeKind

Progress = Callable[[str, int, int], None]
# A file written this recently can change again without a new time stamp, so its stamp is not trusted.
_RACY_NS = 2_000_000_000
_UNTRUSTED = 0


def stamp(status: os.stat_result) -> int:
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino))


class _Names(dict[str, int]):
    """The id of each name, added on first use."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def __missing__(self, name: str) -> int:
        row = self._db.execute("SELECT id FROM names WHERE text = ?", (name,)).fetchone()
        self[name] = (
            row[0] if row else self._db.execute("INSERT INTO names (text) VALUES (?)", (name,)).lastrowid or 0
        )
        return self[name]


class Update:
    """One pass over the files, inside the caller's transaction."""

    def __init__(self, db: sqlite3.Connection, root: Path, progress: Progress, warnings: list[str]) -> None:
        self._db, self._root, self._progress, self._warnings = db, root, progress, warnings
        self._names = _Names(db)
        self._ids: dict[str, int] = {}
        self._changed: set[int] = set()  # Keys of the questions whose answers may differ.
        self._is_first = False
        self.parsed: set[int] = set()
        self.removed = 0

    def run(self, files: dict[str, os.stat_result], languages: Collection[str] | None) -> None:
        rows = self._db.execute("SELECT path, id, stamp, parsed, hash FROM files")
        known = {row[0]: row for row in rows}
        self._is_first = not known
        self._ids = {path: row[1] for path, row in known.items()}
        jobs, root, recent = [], str(self._root), time.time_ns() - _RACY_NS
        for path, status in files.items():
            language = language_name(path)
            wanted = language is not None and (languages is None or language in languages)
            parse = wanted and status.st_size <= MAX_SOURCE_BYTES
            row = known.get(path)
            if not row or row[3] != parse:
                jobs.append(Job(root, path, status.st_size, parse, None))
            elif row[2] != stamp(status):
                jobs.append(Job(root, path, status.st_size, parse, row[4]))
        for done, (scanned, job) in enumerate(zip(scan_all(jobs), jobs, strict=True), 1):
            status = files[job.path]
            seen = stamp(status) if max(status.st_mtime_ns, status.st_ctime_ns) < recent else _UNTRUSTED
            if scanned.hash == job.known_hash:
                self._db.execute("UPDATE files SET stamp = ? WHERE path = ?", (seen, job.path))
            else:
                self._store(job, scanned, seen)
            self._progress("Parsing", done, len(jobs))
        for path in known.keys() - files.keys():
            self._remove(path)
        if known and known.keys() != files.keys():
            folders = questions.folders_of(iter(known)) ^ questions.folders_of(iter(files))
            self._changed.update(map(questions.folder_key, folders))
        if self._changed or self.parsed:
            self._resolve(sorted(self.parsed | self._affected()))

    def _store(self, job: Job, scanned: Scanned, seen: int) -> None:
        db, path = self._db, job.path
        if scanned.problem:
            self._warnings.append(f"{path} was not parsed: {scanned.problem}")
        file = self._ids.get(path)
        if not self._is_first:
            self._changed.update([questions.content_key(path)] if file else questions.existence_keys(path))
        if file:
            self._clear(file, unpack(scanned.outline) if scanned.outline else {})
        row = (file, path, language_name(path), job.size, scanned.lines, scanned.hash, is_test(path))
        cursor = db.execute(
            "REPLACE INTO files VALUES (?,?,?,?,?,?,?,?,?)", (*row, bool(scanned.outline), seen)
        )
        file = self._ids[path] = cursor.lastrowid or 0
        if scanned.symbols is None:
            return
        self.parsed.add(file)
        base, names = file << KEY_BITS, self._names
        db.execute("INSERT INTO facts VALUES (?,?,?)", (file, scanned.outline, scanned.uses))
        symbols = [
            (base | key, file, base | parent if parent else None, kind, names[name], *rest)
            for key, parent, kind, name, *rest in sorted(scanned.symbols)
        ]
        db.executemany("INSERT INTO symbols VALUES (?,?,?,?,?,?,?,?,?,?)", symbols)

    def _remove(self, path: str) -> None:
        file = self._ids.pop(path)
        self._changed.update(questions.existence_keys(path))
        self._clear(file, {})
        self._db.execute("DELETE FROM files WHERE id = ?", (file,))
        self.removed += 1

    def _clear(self, file: int, new: Outline) -> None:
        """Delete a file's rows, and note where its outline differs from the new one."""
        row = self._db.execute("SELECT outline FROM facts WHERE file = ?", (file,)).fetchone()
        old: Outline = unpack(row[0]) if row else {}
        self._changed.update(questions.entry_key(file, *place) for place, _ in old.items() ^ new.items())
        for table in ("symbols", "edges", "facts", "lookups"):
            self._db.execute(f"DELETE FROM {table} WHERE file = ?", (file,))

    def _affected(self) -> set[int]:
        rows = self._db.execute("SELECT file, keys FROM lookups")
        return {file for file, keys in rows if not self._changed.isdisjoint(array("I", keys))}

    def _read_settings(self, path: str) -> bytes:
        with open(self._root / path, "rb") as file:
            return file.read(MAX_SOURCE_BYTES)

    def _resolve(self, files: list[int]) -> None:
        from mce.index.resolve import Resolver

        db, names = self._db, self._names
        tree = questions.Tree(db, self._ids, self._read_settings)
        resolver = Resolver(tree)
        calls, references = EdgeKind.calls.value, EdgeKind.references.value
        for done, file in enumerate(files, 1):
            resolver.begin_file()
            base = file << KEY_BITS
            targets: dict[tuple[Expr | None, bool], tuple[int, int]] = {}
            rows: list[tuple[Any, ...]] = []
            uses = unpack(db.execute("SELECT uses FROM facts WHERE file = ?", (file,)).fetchone()[0])
            for kind, line, name, source, expr in uses:
                question = (expr, kind == calls)
                if (found := targets.get(question)) is None:
                    other, key = resolver.target(file, expr, is_call=question[1]) if expr else (None, None)
                    found = targets[question] = (other << KEY_BITS | key if other and key else 0, other or 0)
                if found[0] or kind != references:
                    rows.append((file, len(rows), kind, line, names[name], source and base | source, *found))
            if file not in self.parsed:
                db.execute("DELETE FROM edges WHERE file = ?", (file,))
            # Zero stands for NULL, since binding None takes sqlite3's slow path.
            db.executemany("INSERT INTO edges VALUES (?,?,?,?,?,nullif(?,0),nullif(?,0),nullif(?,0),0)", rows)
            db.execute("REPLACE INTO lookups VALUES (?,?)", (file, array("I", sorted(tree.asked)).tobytes()))
            self._progress("Resolving", done, len(files))
