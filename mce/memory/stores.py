"""Finding a project's stores, by the rules of the hosts that keep them."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from mce.files import glob_within, is_within
from mce.hosts import HOSTS, is_instruction_name
from mce.hosts.claude import named_store
from mce.hosts.host import EPISODE_FOLDERS
from mce.hosts.host import PassedOver as PassedOver
from mce.memory.document import INDEX_NAME, Document, Store, read_document
from mce.memory.own_output import is_own_output
from mce.memory.places import IN_PROJECT
from mce.project import Project

# What `mce clear` leaves beside a store. It is no store, and holds no live notes.
BACKUP_NAME = re.compile(r"\.backup-\d{8}-\d{6}-\d{3}(\.partial)?$")
# What the user has put away is kept as it is.
_SHELVES = frozenset({"archive", "archived", "archives", "_archive"})
_NOT_NOTES = frozenset({"node_modules", "__pycache__"})


def find_stores(project: Project, passed_over: list[PassedOver]) -> list[Store]:
    """The project's stores, or only the one given. What is not read is added to `passed_over`."""
    if project.memory_dir:
        return [_given(project, project.memory_dir)]
    stores: dict[Path, Store] = {}
    for store in _host_stores(project, passed_over):
        if store.path.is_dir() and not BACKUP_NAME.search(store.path.name):
            stores.setdefault(store.path, store)
    return list(stores.values())


def _host_stores(project: Project, passed_over: list[PassedOver]) -> Iterator[Store]:
    for host in HOSTS.values():
        yield from host.find_stores(project, passed_over)
    for place in IN_PROJECT:
        for folder in glob_within(project.root, place.pattern, project.root):
            store = place.store_at(folder)
            if not store.path.is_relative_to(project.root):
                passed_over.append(PassedOver(folder, "a link that leaves the project: not followed"))
            elif _holds_notes(folder, place.kind):
                yield store


def _holds_notes(folder: Path, kind: str) -> bool:
    if kind == "project":  # It may only be the parent of a folder of episodes.
        return any(path.parent.name not in EPISODE_FOLDERS for path in folder.rglob("*.md"))
    return kind != "episodes" or _holds_episodes(folder)


def _holds_episodes(folder: Path) -> bool:
    """A podcast's site has an `episodes` folder too."""
    found = (read_document(path) for path in sorted(folder.glob("*.md"))[:20] if not path.is_symlink())
    return any(isinstance(note, Document) and note.is_episode for note in found)


def _given(project: Project, folder: Path) -> Store:
    why = "given by --memory-dir"
    for store in _host_stores(project, []):
        if store.path == folder and store.kind not in ("episodes", "project"):
            return store._replace(why=why)
    if native := named_store(project, folder, why):
        return native
    holder = next((parent for parent in folder.parents[:3] if project.root.is_relative_to(parent)), None)
    return Store("given", folder, why, workspace=None if holder == project.root else holder)


def live_notes(project: Project, stores: list[Store], passed_over: list[PassedOver]) -> dict[Path, Store]:
    """Each note's store, by the note's path. What is put away, and any instruction file, is no note."""
    notes: dict[Path, Store] = {}
    # Innermost first, so that a store inside another keeps its own notes.
    for store in sorted(stores, key=lambda store: -len(store.path.parts)):
        for owner, path in note_paths(project, store, passed_over):
            *folders, name = str(path)[len(str(store.path)) :].replace("\\", "/").split("/")
            if _SHELVES.isdisjoint(map(str.lower, folders)) and not is_instruction_name(name):
                notes.setdefault(path, owner)
    return notes


def note_paths(project: Project, store: Store, passed_over: list[PassedOver]) -> Iterator[tuple[Store, Path]]:
    """Each Markdown file below a store, with its store: a sub-folder with an index of its own is one too."""
    state_dir = project.state_dir
    pending = [(store, store.path)]
    while pending:
        owner, folder = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            passed_over.append(PassedOver(folder, f"not read: {error.strerror}"))
            continue
        if folder != store.path and any(entry.name.lower() == INDEX_NAME.lower() for entry in entries):
            owner = store._replace(path=folder, why=f"has its own {INDEX_NAME}")
        for entry in entries:
            path = folder / entry.name
            if entry.name.startswith(".") or entry.name in _NOT_NOTES:
                continue
            if entry.is_symlink():
                if not is_within(path, store.path):
                    passed_over.append(PassedOver(path, "a link that leaves its store: not followed"))
            elif entry.is_dir():
                if path != state_dir and not BACKUP_NAME.search(entry.name):
                    pending.append((owner, path))
            elif entry.name.lower().endswith(".md") and not is_own_output(path):
                yield owner, path
