"""Which files a project has."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mce import git
from mce.errors import GitError
from mce.index.languages import language_name
from mce.project import OWN_FOLDER, Project

MAX_FILES = 100_000
# Without git there are no ignore rules to go by.
_HEAVY = frozenset(
    {"node_modules", "bower_components", "__pycache__", "site-packages", "venv", "dist", "build", "target"}
    | {".git", ".hg", ".svn", ".venv", ".tox", ".nox", ".cache", ".next", ".gradle"}
    | {".mypy_cache", ".pytest_cache", ".ruff_cache", ".hypothesis", OWN_FOLDER}
)


class Listing(NamedTuple):
    paths: list[str]
    tracked_own: frozenset[str]  # Files in our own folder that git tracks, in lower case.


def list_paths(project: Project, warnings: list[str]) -> Listing:
    """The files that git tracks or would add; without git, those outside heavy folders."""
    tagged: list[str] = []
    if project.checkout:
        try:
            tagged = git.paths(project.root, "ls-files", "-z", "-t", "-c", "-o", "--exclude-standard")
        except GitError as error:
            warnings.append(f"{error}; indexing without git")
    # Nothing is listed for a project inside an ignored folder.
    if not tagged and not (project.checkout and not project.prefix and not warnings):
        tagged = [f"? {path}" for path in _walk(project.root)]
    own = {entry for entry in tagged if f"/{OWN_FOLDER}/" in f"/{entry[2:].lower()}/"}
    paths = sorted({entry[2:] for entry in tagged if entry not in own})
    return Listing(paths, frozenset(entry[2:].lower() for entry in own if entry[0] != "?"))


def _walk(root: Path) -> Iterator[str]:
    count = 0
    for folder, folders, files in os.walk(root):
        if "pyvenv.cfg" in files and folder != str(root):
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if name not in _HEAVY)
        prefix = Path(folder).relative_to(root).as_posix() + "/"
        yield from (prefix.removeprefix("./") + name for name in files)
        if (count := count + len(files)) > 10 * MAX_FILES:
            return


def stat_files(root: Path, paths: list[str], limit: int, warnings: list[str]) -> dict[str, os.stat_result]:
    """The regular files among `paths` that no symbolic link leads to; at most `limit`, source files first."""
    base, found = os.path.join(root, ""), {}
    real = {"": True}

    def is_real(folder: str) -> bool:
        if folder not in real:
            real[folder] = is_real(folder.rpartition("/")[0]) and not os.path.islink(base + folder)
        return real[folder]

    for path in paths:
        try:
            path.encode()
            status = os.lstat(base + path)
        except UnicodeEncodeError:
            warnings.append(f"{path!a} was not indexed: its name is not UTF-8")
        except OSError:
            continue
        else:
            if stat.S_ISREG(status.st_mode) and is_real(path.rpartition("/")[0]):
                found[path] = status
    if len(found) <= limit:
        return found
    warnings.append(f"only {limit:,} of {len(found):,} files were indexed; --max-files raises the limit")
    return {
        path: found[path] for path in sorted(sorted(found, key=lambda path: not language_name(path))[:limit])
    }
