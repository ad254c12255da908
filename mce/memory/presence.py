"""Whether a project has memory, told without reading it. Hooks use this, so it imports little."""

import os
from collections.abc import Iterator
from pathlib import Path

from mce import schedule
from mce.memory.own_output import is_own_output
from mce.memory.places import IN_PROJECT, settings_files
from mce.project import Project, host_folder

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
    if not in_project and not any(_moves_memory(path) for path, _ in settings_files(project)):
        return False
    # These rare cases take the full rules, which are slow to import.
    from mce.memory.stores import find_stores

    return any(_has_notes(store.path) for store in find_stores(project, []) if not store.universal)


def _in_project(project: Project) -> Iterator[tuple[str, Path]]:
    for pattern, kind, _ in IN_PROJECT:
        if os.path.isdir(start := project.root / pattern.partition("*")[0]):
            for folder in project.root.glob(pattern) if "*" in pattern else [start]:
                if folder.resolve().is_relative_to(project.root):
                    yield kind, folder


def _has_notes(store: Path | str) -> bool:
    for _, (folder, _, names) in zip(range(_MOST_FOLDERS), os.walk(store), strict=False):
        if any(name.lower().endswith(".md") and not is_own_output(Path(folder, name)) for name in names):
            return True
    return False


def _moves_memory(settings: Path) -> bool:
    if not (os.path.isfile(settings) and os.access(settings, os.R_OK)):
        return False
    with settings.open("rb") as file:
        return b"autoMemoryDirectory" in file.read(2 * 1024 * 1024)
