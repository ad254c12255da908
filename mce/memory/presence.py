"""Whether a project has memory, told without reading it. Hooks use this, so it imports little."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from mce.files import glob_within
from mce.hosts.claude import MEMORY_SETTING, settings_files
from mce.memory.own_output import is_own_output
from mce.memory.places import IN_PROJECT
from mce.project import Project, host_folder
from mce.storage import schedule

_MOST_FOLDERS = 200


def is_due(project: Project) -> bool:
    """Whether the flag is up, or the Stop hook would put it up."""
    return (schedule.is_time(project) or schedule.is_flagged(project)) and has_memory(project)


def has_memory(project: Project) -> bool:
    """Instruction files alone count only in a project that has been dreamed."""
    if project.memory_dir:
        return _has_notes(project.memory_dir)
    if _has_notes(host_folder(project.memory_root) / "memory"):
        return True
    last = schedule.last_dream(project)
    if last and (any(map(os.path.isfile, last.instructions)) or any(map(_has_notes, last.stores))):
        return True
    in_project = {kind for kind, folder in _in_project(project) if _has_notes(folder)}
    if in_project - {"episodes"}:
        return True
    # A folder named in the user's own settings serves all projects, so it is not this one's memory.
    settings = (path for path, scope in settings_files(project) if scope != "user")
    if not in_project and not any(_mentions(path, MEMORY_SETTING.encode()) for path in settings):
        return False
    # These rare cases take the full rules, which are slow to import.
    from mce.memory.stores import find_stores

    return any(_has_notes(store.path) for store in find_stores(project, []) if not store.universal)


def _in_project(project: Project) -> Iterator[tuple[str, Path]]:
    for pattern, kind, *_ in IN_PROJECT:
        if os.path.isdir(start := project.root / pattern.partition("*")[0]):
            for folder in glob_within(project.root, pattern, project.root) if "*" in pattern else [start]:
                if folder.resolve().is_relative_to(project.root) and (
                    kind != "episodes" or _has_tasks(folder)
                ):
                    yield kind, folder


def _has_notes(store: Path | str) -> bool:
    for folder, _, names in islice(os.walk(store), _MOST_FOLDERS):
        if any(name.lower().endswith(".md") and not is_own_output(Path(folder, name)) for name in names):
            return True
    return False


def _has_tasks(folder: Path) -> bool:
    """Every episode has a `task`, which rules most other folders of that name out."""
    return any(_mentions(path, b"task") for path in sorted(folder.glob("*.md"))[:20])


def _mentions(path: Path, word: bytes) -> bool:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    if path.is_symlink() or path.parent.is_symlink():
        return True  # The full rules say whether it may be followed.
    with path.open("rb") as file:
        return word.lower() in file.read(2 * 1024 * 1024).lower()
