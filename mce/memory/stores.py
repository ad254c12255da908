"""Finding a project's stores, by the rules of the hosts that keep them."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from mce import git
from mce.decoding import from_json
from mce.files import glob_within, is_within
from mce.hosts import gemini_home
from mce.memory.document import INDEX_NAME, MAX_BYTES, NAMES, Document, Store, read_document
from mce.memory.own_output import is_own_output
from mce.memory.places import IN_PROJECT, settings_files
from mce.project import Project, claude_home, find_checkout, host_folder, memory_key, open_project

# What `mce clear` leaves beside a store. It is no store, and holds no live notes.
BACKUP_NAME = re.compile(r"\.backup-\d{8}-\d{6}-\d{3}(\.partial)?$")
# What the user has put away is kept as it is.
_SHELVES = frozenset({"archive", "archived", "archives", "_archive"})
_KEY = "autoMemoryDirectory"
_NOT_NOTES = frozenset({"node_modules", "__pycache__"})


class Remark(NamedTuple):
    """Why a place was not used."""

    path: Path
    text: str


def find_stores(project: Project, remarks: list[Remark]) -> list[Store]:
    """The project's stores, or only the one given. What was passed over is added to `remarks`."""
    if project.memory_dir:
        return [_given(project, project.memory_dir)]
    stores: dict[Path, Store] = {}
    for store in _host_stores(project, remarks):
        if store.path.is_dir() and not BACKUP_NAME.search(store.path.name):
            stores.setdefault(store.path, store)
    return list(stores.values())


def native_store(project: Project, remarks: list[Remark]) -> Store:
    """Where Claude Code keeps this project's memory. The folder may not exist yet."""
    for path, scope in settings_files(project):
        if scope != "user" and _is_led_away(project, path):
            remarks.append(Remark(path, "a link that leaves the project: not followed"))
            continue
        settings = _read_json(path, remarks)
        value = settings.get(_KEY)
        for key in settings:
            if key.lower() == _KEY.lower() and not (key == _KEY and isinstance(value, str | None)):
                remarks.append(Remark(path, f"the host ignores {key}: it must be {_KEY}, with a string"))
        if not isinstance(value, str):
            continue
        if not (os.path.isabs(value) or value.startswith("~/")) or "\0" in value:
            remarks.append(
                Remark(path, f"autoMemoryDirectory {value!r} is not absolute, so the host ignores it")
            )
            continue
        folder = _real(Path(value).expanduser())
        if not folder.is_relative_to(project.root) and _is_checked_in(path, scope):
            text = f"its autoMemoryDirectory {value!r} is checked in and leaves the project: not followed"
            remarks.append(Remark(path, f"{text} (pass --memory-dir to use it)"))
            continue
        return _native(project, folder, f"autoMemoryDirectory in {project.show(path)}", scope == "user")
    root = project.memory_root
    owner = "this project" if root == project.root else f"its main repository, {root}"
    return _native(project, _real(host_folder(root) / "memory"), f"Claude Code's memory for {owner}")


def own_key_store(project: Project) -> Store | None:
    """The store under the folder's own key, where the host uses another's. It may not exist."""
    if host_folder(project.root) == host_folder(project.memory_root):
        return None
    # `shop/api` has the key of `shop-api`, whose notes are about other code.
    namesakes = folders_with_key(key := memory_key(str(project.root)), Path(project.root.anchor))
    if any(memory_key(str(open_project(folder).memory_root)) == key for folder in namesakes):
        return None
    why = "under this folder's own key, which Claude Code does not load"
    return Store("native", _real(host_folder(project.root) / "memory"), why, private=True)


def folders_with_key(key: str, start: Path) -> Iterator[Path]:
    """The folders below `start` that have this key. Only those whose own key begins it are entered."""
    try:
        with os.scandir(start) as listing:
            folders = sorted(entry.path for entry in listing if entry.is_dir(follow_symlinks=False))
    except OSError:
        return
    for folder in folders:
        if (own := memory_key(folder)) == key:
            yield Path(folder)
        elif key.startswith(f"{own}-"):
            yield from folders_with_key(key, Path(folder))


def _native(project: Project, folder: Path, why: str, universal: bool = False) -> Store:
    private = not folder.is_relative_to(project.top)
    return Store("native", folder, why, universal, private, project.top if project.prefix else None)


def _is_led_away(project: Project, path: Path) -> bool:
    """People link their own settings in from elsewhere, so only a link that came with the code counts."""
    if not os.path.exists(path) or is_within(path, project.top) or is_within(path, project.memory_root):
        return False
    link = path.parent if path.parent.is_symlink() else path
    return may_be_committed(link.parent, f":(literal,icase){link.name}")


def _is_checked_in(path: Path, scope: str) -> bool:
    if scope != "local":
        return scope == "project"
    real = _real(path)
    return may_be_committed(real.parent, f":(literal,icase){real.name}")


def may_be_committed(folder: Path, pathspec: str) -> bool:
    """Whether git tracks such a file. In a checkout that git refuses to read, it may."""
    return find_checkout(folder) is not None and git.ask(folder, "ls-files", "--", pathspec) != ""


def _read_json(path: Path, remarks: list[Remark]) -> dict[str, Any]:
    try:
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            return {}
        value = from_json(path.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        remarks.append(Remark(path, f"not read: {error}"))
        return {}
    return value if isinstance(value, dict) else {}


def _host_stores(project: Project, remarks: list[Remark]) -> Iterator[Store]:
    yield native_store(project, remarks)
    if own := own_key_store(project):
        yield own
    for folder in sorted(claude_home().glob("agent-memory/*")):
        yield Store("subagent", _real(folder), "a subagent's user-level memory", universal=True, private=True)
    for pattern, kind, why in IN_PROJECT:
        for folder in glob_within(project.root, pattern, project.root):
            store = Store(kind, _real(folder), why, private="-local" in pattern)
            if not store.path.is_relative_to(project.root):
                remarks.append(Remark(folder, "a link that leaves the project: not followed"))
            elif kind != "episodes" or _holds_episodes(folder):
                yield store
    if gemini := gemini_folder(project, remarks):
        yield Store("gemini", _real(gemini / "memory"), "Gemini CLI's memory for this project", private=True)


def gemini_folder(project: Project, remarks: list[Remark]) -> Path | None:
    """Gemini CLI's folder for this project."""
    home = gemini_home()
    slugs = _read_json(home / "projects.json", remarks).get("projects")
    if isinstance(slugs, dict) and isinstance(slug := slugs.get(str(project.root)), str):
        return home / "tmp" / slug
    markers = (path for path in sorted(home.glob("tmp/*/.project_root")) if os.access(path, os.R_OK))
    return next((path.parent for path in markers if path.read_bytes().strip() == bytes(project.root)), None)


def _holds_episodes(folder: Path) -> bool:
    """A podcast's site has an `episodes` folder too."""
    found = (read_document(path) for path in sorted(folder.glob("*.md"))[:20] if not path.is_symlink())
    return any(isinstance(note, Document) and note.is_episode for note in found)


def _given(project: Project, folder: Path) -> Store:
    why = "given by --memory-dir"
    for store in _host_stores(project, []):
        if store.path == folder and store.kind != "episodes":
            return replace(store, why=why)
    if folder.is_relative_to(claude_home()):
        key = folder.parent.name
        owner = next((parent for parent in project.root.parents if memory_key(str(parent)) == key), None)
        return Store("native", folder, why, private=True, workspace=owner)
    holder = next((parent for parent in folder.parents[:3] if project.root.is_relative_to(parent)), None)
    return Store("given", folder, why, workspace=None if holder == project.root else holder)


def live_notes(project: Project, stores: list[Store], remarks: list[Remark]) -> dict[Path, Store]:
    """Each note's store, by the note's path. What is put away, and any instruction file, is no note."""
    notes: dict[Path, Store] = {}
    # Innermost first, so that a store inside another keeps its own notes.
    for store in sorted(stores, key=lambda store: -len(store.path.parts)):
        for owner, path in note_paths(project, store, remarks):
            *folders, name = str(path)[len(str(store.path)) :].replace("\\", "/").split("/")
            is_instruction = name.lower() in NAMES and name[:6].isupper()
            if _SHELVES.isdisjoint(map(str.lower, folders)) and not is_instruction:
                notes.setdefault(path, owner)
    return notes


def note_paths(project: Project, store: Store, remarks: list[Remark]) -> Iterator[tuple[Store, Path]]:
    """Each Markdown file below a store, with its store: a sub-folder with an index of its own is one too."""
    state_dir = project.state_dir
    pending = [(store, store.path)]
    while pending:
        owner, folder = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            remarks.append(Remark(folder, f"not read: {error.strerror}"))
            continue
        if folder != store.path and any(entry.name.lower() == INDEX_NAME.lower() for entry in entries):
            owner = replace(store, path=folder, why=f"has its own {INDEX_NAME}")
        for entry in entries:
            path = folder / entry.name
            if entry.name.startswith(".") or entry.name in _NOT_NOTES:
                continue
            if entry.is_symlink():
                if not is_within(path, store.path):
                    remarks.append(Remark(path, "a link that leaves its store: not followed"))
            elif entry.is_dir():
                if path != state_dir and not BACKUP_NAME.search(entry.name):
                    pending.append((owner, path))
            elif entry.name.lower().endswith(".md") and not is_own_output(path):
                yield owner, path


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
