"""Sharing an index as one zstandard frame that holds a SQLite file.

Both ways, only rows are carried over, into tables made here: no free page leaves, and no SQL comes in.
"""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import zstandard

from mce.errors import MceError
from mce.files import is_within, require_within, write_atomically
from mce.graph import Progress, listing, location, schema
from mce.graph.blobs import DamagedError, unpack
from mce.graph.shareable import build_shareable
from mce.history import tables as history
from mce.project import OWN_FOLDER, Project

DEFAULT_NAME = f"{OWN_FOLDER}/code-index.db.zst"
MAX_BYTES = 1 << 30  # Once unpacked.
_LEVEL = 9
# Zstandard expands at most some 32,000 times, so one step unpacks to 32 MB or less.
_STEP = 1024
_AGAIN = "Export it again with this version of mce, or run `mce index`."
# Rows that we never write. Paths are opened, and commit ids are handed to git.
_FAULTS = {
    "a path that leaves the project": r"""SELECT 1 FROM files
        WHERE path GLOB '/*' OR path GLOB '?:[/\]*' OR '/' || path || '/' GLOB '*[/\]..[/\]*'""",
    "a bad commit id": """SELECT 1 FROM (
        SELECT sha FROM commits UNION ALL SELECT value FROM history_state WHERE key = 'head')
        WHERE sha GLOB '*[^0-9a-f]*' OR length(sha) NOT IN (40, 64)""",
    "an unknown kind of edge": f"SELECT 1 FROM edges WHERE kind NOT BETWEEN 0 AND {max(schema.EdgeKind):d}",
    "a reference to a missing row": "PRAGMA foreign_key_check",
}


class Shared(NamedTuple):
    """The file that was written, its size in bytes, and what it holds."""

    file: Path
    size: int
    files: int
    symbols: int
    commits: int
    head: str
    warnings: list[str]


def export_graph(project: Project, output: Path | None = None, progress: Progress | None = None) -> Shared:
    """Write the index of HEAD. The project's own index is neither read nor changed."""
    if output is None:
        output = project.root / DEFAULT_NAME
        require_within(output, project.root)
    if output.exists():
        with output.open("rb") as file:
            if file.read(4) not in (b"", zstandard.FRAME_HEADER):
                raise MceError(f"{output} is no artifact, so it was left alone", hint="Choose another name.")
    with tempfile.TemporaryDirectory(prefix="mce-export-") as scratch:
        of_head, warnings = build_shareable(project, Path(scratch), progress)
        clean = Path(scratch, "clean.db")
        with closing(_copy_rows(of_head, clean)) as db:
            if clean.stat().st_size > MAX_BYTES:
                raise MceError(f"the index is past the {MAX_BYTES:,} bytes that an import takes")
            packer = zstandard.ZstdCompressor(_LEVEL, write_checksum=True)
            write_atomically(output, packer.compress(clean.read_bytes()))
            return _describe(db, output, warnings)


def import_graph(project: Project, source: Path | None = None) -> Shared:
    """Replace the project's index in one transaction, once the whole artifact has passed its checks."""
    if source is None:
        source = project.root / DEFAULT_NAME
        if not is_within(source, project.root):
            raise MceError(f"{source} leads outside the project", hint="To read it, name it with --input.")
    if not source.is_file():
        raise MceError(f"there is no artifact at {source}", hint="Name one with --input.")
    with tempfile.TemporaryDirectory(prefix="mce-import-") as scratch:
        theirs = Path(scratch, "theirs.db")
        try:
            _decompress(source, theirs)
            with closing(_copy_rows(theirs, Path(scratch, "ours.db"))) as db:
                _check_rows(db)
                schema.execute_all(db, schema.INDEXES)
                warnings: list[str] = []
                path = location.choose(project, listing.list_files(project, warnings).tracked_own, warnings)
                _install(db, path)
                return _describe(db, path, warnings)
        except (DamagedError, sqlite3.Error, zstandard.ZstdError, UnicodeDecodeError) as error:
            raise MceError(f"{source} was not imported: {error}", hint=_AGAIN) from error


def _decompress(source: Path, target: Path) -> None:
    with source.open("rb") as packed, target.open("wb") as unpacked:
        if packed.read(4) != zstandard.FRAME_HEADER:
            raise DamagedError("it is not a zstandard file")
        packed.seek(0)
        declared = zstandard.frame_content_size(packed.read(18))
        packed.seek(0)
        stream = zstandard.ZstdDecompressor().decompressobj()
        while not stream.eof:
            if not (piece := packed.read(_STEP)):
                raise DamagedError("it is cut short")
            unpacked.write(stream.decompress(piece))
            if max(declared, unpacked.tell(), packed.tell()) > MAX_BYTES:
                raise DamagedError(f"it unpacks to more than {MAX_BYTES:,} bytes")
        if stream.unused_data or packed.read(1):
            raise DamagedError("other data follows it")


def _copy_rows(source: Path, target: Path) -> sqlite3.Connection:
    """A new index at `target` with the rows of `source`, but none of its triggers, views or indexes."""
    db = sqlite3.connect(target.as_uri(), uri=True, isolation_level=None)
    try:
        db.executescript(
            f"""PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON;
                PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
                PRAGMA application_id = {schema.APPLICATION_ID}; PRAGMA user_version = {schema.VERSION};
                {schema.TABLES} {history.SCHEMA}"""
        )
        db.execute("ATTACH ? AS theirs", (f"{source.as_uri()}?mode=ro&immutable=1",))
        for table in _shared_tables(db):
            # Naming the columns makes SQLite check each row, where `*` would copy it unread.
            columns = ", ".join(f'"{row[1]}"' for row in db.execute(f"PRAGMA main.table_info({table})"))
            db.execute(f"INSERT INTO main.{table} SELECT {columns} FROM theirs.{table} NOT INDEXED")
        db.execute("DETACH theirs")
        # Time stamps and shortcuts of another machine say nothing about this one.
        db.execute("UPDATE files SET stamp = 0 WHERE stamp")
        db.execute("DELETE FROM meta WHERE key != 'indexed_at'")
    except BaseException:
        db.close()
        raise
    return db


def _shared_tables(db: sqlite3.Connection) -> list[str]:
    """Our tables, once the attached file is known to be whole and to define each exactly as we do."""
    if db.execute("PRAGMA theirs.application_id").fetchone() != (schema.APPLICATION_ID,):
        raise DamagedError("it holds no code index")
    if (version := db.execute("PRAGMA theirs.user_version").fetchone()[0]) != schema.VERSION:
        raise DamagedError(f"its index has version {version}, and this mce reads {schema.VERSION}")
    query = "SELECT name, sql FROM {}.sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
    ours = sorted(db.execute(query.format("main")))
    if ours != sorted(db.execute(query.format("theirs"))):
        raise DamagedError("its tables are not those of a code index")
    # The full check would compute the file's own index expressions.
    if (verdict := db.execute("PRAGMA theirs.quick_check(1)").fetchone()[0]) != "ok":
        raise DamagedError(f"it is damaged ({verdict})")
    return [name for name, _ in ours]


def _check_rows(db: sqlite3.Connection) -> None:
    for table, column, kind in db.execute(
        """SELECT t.name, c.name, lower(c.type) FROM sqlite_schema t, pragma_table_info(t.name) c
           WHERE t.type = 'table' AND c.type != ''"""
    ).fetchall():
        if db.execute(
            f"SELECT 1 FROM {table} WHERE typeof([{column}]) NOT IN (?, 'null')", (kind,)
        ).fetchone():
            raise DamagedError(f"{table}.{column} holds a value of the wrong type")
    for fault, query in _FAULTS.items():
        if db.execute(query).fetchone():
            raise DamagedError(f"it holds {fault}")
    for outline, uses in db.execute("SELECT outline, uses FROM facts"):
        if not isinstance(unpack(outline), dict) or not isinstance(unpack(uses), tuple):
            raise DamagedError("it holds facts of the wrong shape")


def _install(db: sqlite3.Connection, path: Path) -> None:
    """SQLite's backup is one transaction. A rename would leave readers with the old file's log."""
    with location.locked(path):
        try:
            schema.open_reader(path).close()
        except MceError:
            location.discard(path)  # Nothing could use it.
        with closing(schema.open_writer(path)) as live:
            db.backup(live)


def _describe(db: sqlite3.Connection, file: Path, warnings: list[str]) -> Shared:
    files, symbols, commits, head = db.execute(
        """SELECT (SELECT count(*) FROM files), (SELECT count(*) FROM symbols),
                  (SELECT count(*) FROM commits), (SELECT value FROM history_state WHERE key = 'head')"""
    ).fetchone()
    return Shared(file, file.stat().st_size, files, symbols, commits, head or "", warnings)
