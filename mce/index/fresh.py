"""An index that matches the project now, at the least cost.

A refresh that finds nothing to do still runs git. So a *witness* beside the index lists everything that a
refresh depends on, with a digest of their time stamps: while that holds, the index is current.
"""

import os
import sqlite3
import time
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mce.errors import MceError
from mce.index.schema import VERSION, open_reader
from mce.project import OWN_FOLDER, Project

if TYPE_CHECKING:
    from mce.index.build import Refreshed

Progress = Callable[[str, int, int], None]
# Within one tick of the file system's clock, a file can change again and keep its time stamp.
_FINE_TICK_NS, _COARSE_TICK_NS = 20_000_000, 2_000_000_000
_LARGEST_WITNESS = 64_000_000


def current_index(
    project: Project, progress: Progress | None = None, *, line_counts: bool = False
) -> tuple[Path, list[str]]:
    """The index to read, refreshed if need be within the limits that it was built with, and any warnings.

    Counting each commit's lines can take longer than all the rest, so it waits for a reader that shows them.
    """
    if _is_witnessed(project) and not (line_counts and _lacks_counts(project)):
        return project.db, []
    is_own = project.db.parent == project.root / OWN_FOLDER
    if not is_own and project.db.exists() and not _is_of(project):
        problem = "may be another project's index, so it is read as it stands"
        return project.db, [f"{project.show(project.db)} {problem}; `mce index --db` refreshes it"]
    start = time.time_ns()
    done = _refresh_with(project, _limits(project), progress, line_counts)
    _leave_witness(project, done, start)
    return done.db, done.warnings


def update_index(project: Project, limits: dict[str, Any], progress: Progress | None) -> dict[str, Any]:
    """Bring every row up to date, with the options of `refresh` in `limits`. Returns `Refreshed`'s fields."""
    if all(value is None for value in limits.values()) and _is_witnessed(project, every_file=True):
        with closing(open_reader(project.db)) as db:
            files, symbols, is_limited = db.execute(
                """SELECT (SELECT count(*) FROM files), (SELECT count(*) FROM symbols),
                          (SELECT 1 FROM meta WHERE key = 'limits')"""
            ).fetchone()
        if not (is_limited or _lacks_counts(project)):
            idle = {"parsed": 0, "removed": 0, "new_commits": 0, "warnings": []}
            return {"db": project.db, "files": files, "symbols": symbols, **idle}
    start = time.time_ns()
    done = _refresh_with(project, limits, progress, True)
    # While files are being edited, a witness would cost more than it saves.
    if not done.parsed and not limits.get("only"):
        _leave_witness(project, done, start)
    return done._asdict()


def _lacks_counts(project: Project) -> bool:
    with closing(open_reader(project.db)) as db:
        return bool(db.execute("SELECT 1 FROM commits WHERE lacks_counts").fetchone())


def _refresh_with(
    project: Project, limits: dict[str, Any], progress: Progress | None, line_counts: bool
) -> "Refreshed":
    """Refresh with the options in `limits`, which then hold for queries until the next refresh."""
    from mce.index.build import refresh

    done = refresh(project, progress=progress, line_counts=line_counts, **limits)
    chosen = {name: value for name, value in limits.items() if value is not None}
    with closing(sqlite3.connect(done.db, timeout=30)) as db, db:
        if chosen:
            import json

            (stamp,) = db.execute("SELECT value FROM meta WHERE key = 'indexed_at'").fetchone()
            db.execute("REPLACE INTO meta VALUES ('limits', ?)", (json.dumps([stamp, chosen]),))
        elif db.execute("SELECT 1 FROM meta WHERE key = 'limits'").fetchone():
            db.execute("DELETE FROM meta WHERE key = 'limits'")
    return done


def _is_of(project: Project) -> bool:
    """Whether an index named by `--db` has this project's history. A refresh would overwrite another's."""
    from mce import git

    with closing(open_reader(project.db)) as db:
        state = dict(db.execute("SELECT key, value FROM history_state"))
    if not (project.checkout and state.get("head") and state.get("prefix") == project.prefix):
        return False
    return git.ask(project.top, "cat-file", "-t", "--", state["head"]) == "commit"


def _limits(project: Project) -> dict[str, Any]:
    from mce import git
    from mce.index.location import is_behind_link

    if is_behind_link(path := project.db):
        return {}
    try:
        with closing(open_reader(path)) as db:
            meta = dict(db.execute("SELECT key, value FROM meta WHERE key IN ('limits', 'indexed_at')"))
            if "limits" not in meta or git.ask(project.root, "ls-files", "--", str(path)):
                return {}
            import json

            stamp, limits = json.loads(meta["limits"])
            # A part that the index has is kept current, whatever the last refresh left aside.
            if db.execute("SELECT 1 FROM files, commits LIMIT 1").fetchone():
                limits.pop("only", None)
            return dict(limits) if stamp == meta["indexed_at"] else {}
    except (MceError, sqlite3.DatabaseError, ValueError):
        return {}


def _witness_path(project: Project) -> Path:
    return project.db.with_name(f"{project.db.name}-seen")


def _is_witnessed(project: Project, *, every_file: bool = False) -> bool:
    """The witness has two parts: what a query depends on, and the files that are only hashed."""
    path = _witness_path(project)
    try:
        if path.is_symlink() or path.parent.is_symlink() or path.stat().st_size > _LARGEST_WITNESS:
            return False
        first, _, second = path.read_bytes().partition(b"\0\0")
        parts = [part.split(b"\0") for part in ((first, second) if every_file else (first,))]
        return all(digest == _digest(project, change_times(project, names)) for digest, *names in parts)
    except OSError:
        return False


def _leave_witness(project: Project, done: "Refreshed", start: int) -> None:
    """Leave none if anything changed too near to `start`, when the refresh began."""
    from mce.files import write_atomically

    # Elsewhere in the checkout, git would not ignore the witness.
    is_in_the_way = done.db.is_relative_to(project.top) and done.db.parent != project.root / OWN_FOLDER
    if done.warnings or is_in_the_way or not project.checkout:
        return
    with suppress(OSError, MceError):
        parts = []
        for watched in _watched(project):
            names = list(map(os.fsencode, watched))
            times = change_times(project, names)
            if is_recent(max(times, default=0), start):
                return
            parts.append(b"\0".join([_digest(project, times), *names]))
        write_atomically(_witness_path(project), b"\0\0".join(parts))


def _watched(project: Project) -> tuple[list[str], list[str]]:
    """Source files, the folders that a new file could appear in and git's state; then the other files."""
    from mce import git

    assert project.checkout
    with closing(open_reader(project.db)) as db:
        files = db.execute("SELECT path, language FROM files").fetchall()
    # A file with no grammar counts only by its name, unless it steers git or a resolver.
    steering = (".json", ".toml", ".mod", ".work", ".gitignore")
    watched = {path for path, language in files if language or path.endswith(steering)}
    folders = {""}
    # A tracked file that was deleted may come back, in a folder that has no row.
    for path in (*(path for path, _ in files), *git.paths(project.root, "ls-files", "-z", "-c")):
        while (path := path.rpartition("/")[0]) not in folders:
            folders.add(path)
    # These may hold no file yet.
    for new in git.paths(project.root, "ls-files", "-z", "-o", "--directory", "--exclude-standard"):
        if new.endswith("/") and new != f"{OWN_FOLDER}/":
            folders.update(folder for folder, _, _ in os.walk(project.root / new))
    # A .gitignore that ignores itself has no row.
    rules = (os.path.join(folder, ".gitignore") for folder in folders)
    watched.update(path for path in rules if os.path.lexists(os.path.join(project.root, path)))
    _, own, common = project.checkout
    state = [own / "HEAD", own / "index", own / "reftable", common / "reftable"]
    state += [common / name for name in ("packed-refs", "shallow", "config", "info/exclude")]
    state += [folder / ".gitignore" for folder in project.root.parents if folder.is_relative_to(project.top)]
    state += _own_git_settings(project)
    if branch := git.ask(project.top, "symbolic-ref", "-q", "HEAD"):
        state.append(common / branch)
    others = [path for path, _ in files if path not in watched]
    return sorted({*watched, *(folder or "." for folder in folders), *map(str, state)}), others


def _own_git_settings(project: Project) -> list[Path]:
    """The user's files that can make git ignore a file in any repository."""
    from mce import git

    folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git")
    excludes = git.ask(project.top, "config", "--path", "core.excludesFile") or folder / "ignore"
    return [Path.home() / ".gitconfig", folder / "config", project.top / excludes]


def is_recent(changed: int, now: int) -> bool:
    """Whether a file that changed then could change again and keep its time stamp."""
    return changed >= now - (_FINE_TICK_NS if changed % 10**9 else _COARSE_TICK_NS)


def change_times(project: Project, names: list[bytes]) -> list[int]:
    """Unlike the time of modification, that of the last change cannot be set back. 0 is a missing file."""
    if os.stat not in os.supports_dir_fd:
        raise OSError("this system does not keep the time of a change")
    root, stat, times = os.open(project.root, os.O_RDONLY), os.stat, []
    try:
        for name in names:
            try:
                times.append(stat(name, dir_fd=root).st_ctime_ns)
            except (FileNotFoundError, NotADirectoryError):
                times.append(0)
    finally:
        os.close(root)
    return times


def _digest(project: Project, times: list[int]) -> bytes:
    """It covers the index file itself, so a witness that was copied or checked in never holds."""
    index, log = os.lstat(project.db), Path(f"{project.db}-wal")
    pending = log.stat().st_size if log.exists() else 0
    place = zlib.crc32(os.fsencode(project.root))
    return b"%d" % hash((VERSION, place, index.st_ino, index.st_ctime_ns, pending, *times))
