"""The files to index, each with its size and time stamps."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mce import git
from mce.checkout import BUILD_FOLDERS, TOOL_FOLDERS, walk_files
from mce.errors import GitError
from mce.graph.languages import language_name
from mce.project import OWN_FOLDER, Project

MAX_FILES = 100_000


class Listing(NamedTuple):
    files: dict[str, os.stat_result]  # Regular files that no symbolic link leads to, in order.
    tracked_own: frozenset[str]  # Files in our own folder that git tracks, in lower case.


def list_files(project: Project, warnings: list[str]) -> Listing:
    """The files that git tracks or would add; without git, those outside heavy folders."""
    root, files = project.root, {}
    tracked: list[str] = []
    untracked: list[str] = []
    # Git lists nothing for a project inside an ignored folder.
    is_complete = bool(project.checkout) and not project.prefix
    if project.checkout:
        try:
            # Git's search for new files is slow, so we look at the tracked ones meanwhile.
            with git.paths_later(root, "ls-files", "-z", "-o", "--exclude-standard") as new_files:
                tracked = git.paths(root, "ls-files", "-z", "-c")
                files = _stat(root, tracked, warnings)
                untracked = new_files()
        except GitError as error:
            warnings.append(f"{error}; indexing without git")
            files, untracked, is_complete = {}, [], False
    if not (files or untracked or is_complete):
        untracked = list(islice(walk_files(root, TOOL_FOLDERS | BUILD_FOLDERS), 10 * MAX_FILES))
    if untracked:
        files = dict(sorted((files | _stat(root, untracked, warnings)).items()))
    for path in _own(files):
        del files[path]
    return Listing(files, frozenset(map(str.lower, _own(tracked))))


def list_own(project: Project) -> Listing:
    """A listing with no files, for a refresh that leaves the code alone."""
    tracked: list[str] = []
    if project.checkout:
        with suppress(GitError):  # Reading the history reports it.
            tracked = git.paths(project.root, "ls-files", "-z", "-c", "--", f":(icase){OWN_FOLDER}")
    return Listing({}, frozenset(map(str.lower, tracked)))


def _own(paths: Iterable[str]) -> list[str]:
    return [path for path in paths if OWN_FOLDER in path.lower() and OWN_FOLDER in path.lower().split("/")]


def _stat(root: Path, paths: list[str], warnings: list[str]) -> dict[str, os.stat_result]:
    base, found = os.path.join(root, ""), {}
    lstat, is_regular = os.lstat, stat.S_ISREG
    real = {"": True}

    def is_real(folder: str) -> bool:
        if folder not in real:
            real[folder] = is_real(folder.rpartition("/")[0]) and stat.S_ISDIR(lstat(base + folder).st_mode)
        return real[folder]

    for path in paths:
        try:
            path.encode()
            status, folder = lstat(base + path), path.rpartition("/")[0]
            if is_regular(status.st_mode) and (real.get(folder) or is_real(folder)):
                found[path] = status
        except UnicodeEncodeError:
            warnings.append(f"{path!a} was not indexed: its name is not UTF-8")
        except OSError:
            continue
    return found


def at_most(limit: int, found: dict[str, os.stat_result], warnings: list[str]) -> dict[str, os.stat_result]:
    """No more than `limit` of the files, source files first."""
    if len(found) <= limit:
        return found
    warnings.append(f"only {limit:,} of {len(found):,} files were indexed; --max-files raises the limit")
    return {
        path: found[path] for path in sorted(sorted(found, key=lambda path: not language_name(path))[:limit])
    }
