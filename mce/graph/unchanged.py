"""Telling that the index is current without a refresh, which runs git even when it finds nothing to do.

A *stamp file* beside the index lists everything that a refresh depends on, with a digest of their time
stamps. While the digest is the same, the index is current.
"""

import os
import zlib
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from mce.errors import MceError
from mce.graph.schema import VERSION, open_reader
from mce.project import OWN_FOLDER, Project
from mce.stamps import change_times, git_state_files, is_recent

if TYPE_CHECKING:
    from mce.graph.build import Refreshed

_LARGEST_STAMP_FILE = 64_000_000


def _stamp_file(project: Project) -> Path:
    return project.db.with_name(f"{project.db.name}-seen")


def is_unchanged(project: Project, *, every_file: bool = False) -> bool:
    """The stamp file has two parts: what a query depends on, and the files that are only hashed."""
    path = _stamp_file(project)
    try:
        if path.is_symlink() or path.parent.is_symlink() or path.stat().st_size > _LARGEST_STAMP_FILE:
            return False
        first, _, second = path.read_bytes().partition(b"\0\0")
        parts = [part.split(b"\0") for part in ((first, second) if every_file else (first,))]
        return all(digest == _digest(project, change_times(project.root, names)) for digest, *names in parts)
    except OSError:
        return False


def record_stamps(project: Project, done: "Refreshed", start: int) -> None:
    """Write the stamp file, unless anything changed too near to `start`, when the refresh began."""
    from mce.files import write_atomically

    # Elsewhere in the checkout, git would not ignore the stamp file.
    is_in_the_way = done.db.is_relative_to(project.top) and done.db.parent != project.root / OWN_FOLDER
    # Warnings are not stored, so only another refresh can give them to the next query.
    if done.warnings or is_in_the_way or not project.checkout:
        return
    with suppress(OSError, MceError):
        parts = []
        for watched in _watched(project):
            names = list(map(os.fsencode, watched))
            times = change_times(project.root, names)
            if is_recent(max(times, default=0), start):
                return
            parts.append(b"\0".join([_digest(project, times), *names]))
        write_atomically(_stamp_file(project), b"\0\0".join(parts))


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
    state = [*git_state_files(project.checkout), own / "index", common / "info/exclude"]
    state += [folder / ".gitignore" for folder in project.root.parents if folder.is_relative_to(project.top)]
    state += _own_git_settings(project)
    if branch := git.answer(project.top, "symbolic-ref", "-q", "HEAD"):
        state.append(common / branch)
    others = [path for path, _ in files if path not in watched]
    return sorted({*watched, *(folder or "." for folder in folders), *map(str, state)}), others


def _own_git_settings(project: Project) -> list[Path]:
    """The user's files that can make git ignore a file in any repository."""
    from mce import git

    folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git")
    excludes = git.answer(project.top, "config", "--path", "core.excludesFile") or folder / "ignore"
    return [Path.home() / ".gitconfig", folder / "config", project.top / excludes]


def _digest(project: Project, times: list[int]) -> bytes:
    """It covers the index file itself, so a stamp file that was copied or checked in never holds."""
    index, log = os.lstat(project.db), Path(f"{project.db}-wal")
    pending = log.stat().st_size if log.exists() else 0
    place = zlib.crc32(os.fsencode(project.root))
    return b"%d" % hash((VERSION, place, index.st_ino, index.st_ctime_ns, pending, *times))
