"""Emptying a project's native memory: choose the store, back it up, verify that, then remove its notes."""

import os
import shutil
import stat
from dataclasses import dataclass, field
from pathlib import Path

from mce.errors import MceError
from mce.files import sync_folder, write_atomically
from mce.gc.apply import apply_changes
from mce.gc.change import Change
from mce.gc.journal import Run
from mce.gc.session import changing
from mce.hosts.claude import may_be_committed, native_store, own_key_store
from mce.memory.document import Document, Store, has_index_name
from mce.memory.links import Links
from mce.memory.load import Memory
from mce.memory.sharing import led_to, seen_using
from mce.memory.stores import BACKUP_NAME, PassedOver, find_stores, note_paths
from mce.project import Project, open_project, projects_folder
from mce.storage.blobs import MAX_BYTES, TOO_LARGE
from mce.storage.state import stamp
from mce.workspace import Workspace

_PARTIAL = ".partial"


@dataclass
class Clearing:
    """What a clear would do, or did."""

    stores: list[Store] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    kept: dict[Path, str] = field(default_factory=dict)
    """The notes that stay, and why."""
    passed_over: list[PassedOver] = field(default_factory=list)
    own_folder: Path | None = None
    """The folder to create under the project's own key, after a parent's memory is cleared."""
    backups: list[Path] = field(default_factory=list)
    run: Run | None = None


def clear(
    project: Project,
    *,
    apply: bool = False,
    allow_parent: bool = False,
    init_exact: bool = True,
    warnings: list[str] | None = None,
) -> Clearing:
    """Plan a clear, and with `apply` make it. A refusal raises `MceError` before any note is touched."""
    clearing = _plan(project, allow_parent, init_exact)
    if not apply or not clearing.stores:
        return clearing
    with changing(project, warnings) as db:
        # The wait for the lock, or the end of a run that was cut off, may have changed the notes.
        clearing = _plan(project, allow_parent, init_exact)
        for store in clearing.stores:
            if changes := [change for change in clearing.changes if change.store == store.path]:
                clearing.backups.append(_back_up(project, store.path, changes))
        if clearing.changes:
            clearing.run = apply_changes(db, project, "clear", clearing.changes)
        if clearing.own_folder:
            clearing.own_folder.mkdir(parents=True, exist_ok=True)
    return clearing


def _plan(project: Project, allow_parent: bool, init_exact: bool) -> Clearing:
    clearing = Clearing()
    own = own_key_store(project)
    chosen = (
        find_stores(project, [])[0] if project.memory_dir else native_store(project, clearing.passed_over)
    )
    stores = [chosen]
    if own and not project.memory_dir and own.path.is_dir() and own.path != chosen.path:
        stores.append(own)
    for store in (store for store in stores if store.path.is_dir()):
        parent = _parent(project, store)
        if parent and not allow_parent:
            cause = f"is the memory of the parent workspace {parent}, not of this project alone"
            if len(stores) == 1:
                raise MceError(f"{store.path} {cause}", hint="Pass --allow-parent to clear all of it.")
            clearing.passed_over.append(
                PassedOver(store.path, f"left alone: it {cause} (see --allow-parent)")
            )
            continue
        _refuse_if_not_ours(project, store, parent)
        if parent and init_exact and own and not own.path.exists():
            clearing.own_folder = own.path
        clearing.stores.append(store)
        _add_notes(project, store, parent, clearing)
    return clearing


def _parent(project: Project, store: Store) -> Path | None:
    """The wider workspace whose memory `store` is: a checkout, a worktree's main one, or a folder above."""
    if store.universal or store.path.is_relative_to(project.root):
        return None
    if store.kind != "native":
        return project.top if project.prefix and store.path.is_relative_to(project.top) else None
    for folder in (project.memory_root, project.top):
        if (
            folder != project.root
            and folder.is_dir()
            and native_store(open_project(folder), []).path == store.path
        ):
            return folder
    return None if store.path == native_store(project, []).path else store.workspace


def _refuse_if_not_ours(project: Project, store: Store, parent: Path | None) -> None:
    path = store.path
    if any(each.is_relative_to(path) for each in (project.root, Path.home().resolve(), projects_folder())):
        hint = "Name the memory folder itself with --memory-dir."
        raise MceError(f"{path} holds more than memory, so its Markdown files are not all notes", hint=hint)
    owner = open_project(parent) if parent else project
    if not store.universal and (other := seen_using(owner, path)):
        hint = "Remove the notes by hand, or give each project an autoMemoryDirectory of its own."
        raise MceError(f"{path} is the memory of another project, {other}, which would lose it", hint=hint)
    if project.memory_dir:
        return
    hint = "To clear it all the same, name it with --memory-dir."
    if store.universal:
        raise MceError(f"{path} is user-level memory, which all your projects share", hint=hint)
    if other := led_to(owner, path):
        raise MceError(f"{path} is shared with another project, {other}", hint=hint)
    # A folder inside the store may be a checkout of its own, such as a team's shared notes.
    for folder in sorted({path, *(note.parent for _, note in note_paths(project, store, []))}):
        if may_be_committed(folder, ":(icase)*.md"):
            raise MceError(f"{folder} holds notes that are committed to git", hint=hint)


def _add_notes(project: Project, store: Store, parent: Path | None, clearing: Clearing) -> None:
    memory = Workspace(project._replace(memory_dir=store.path)).memory
    clearing.passed_over += [each for each in memory.passed_over if each.path.is_relative_to(store.path)]
    kept = _protected(memory)
    if parent:
        owner = open_project(parent, memory_dir=store.path)
        kept |= _protected(Workspace(owner).memory)
    changes = []
    for each in (each for each in memory.unreadable if each.path not in kept):
        if each.store and each.path.is_file() and each.path.stat().st_size > MAX_BYTES:
            kept[each.path] = f"{TOO_LARGE} for a backup; delete it by hand"
        elif each.store and each.path.is_file() and os.access(each.path, os.R_OK):
            changes.append(Change(each.path, store.path, each.path.read_bytes(), None))
        elif each.store:
            kept[each.path] = each.cause
    for links in memory.links.values():
        for note in (note for note in links.notes if note.path not in kept):
            rest = _lines_for(kept, links, note) if note.is_index else ""
            if rest != note.text or not rest:
                changes.append(Change(note.path, store.path, note.text.encode(), rest.encode() or None))
    clearing.kept |= kept
    # The index goes first, so that a host that starts meanwhile is shown no link to a removed note.
    clearing.changes += sorted(changes, key=lambda c: (not has_index_name(c.path), c.path))


def _protected(memory: Memory) -> dict[Path, str]:
    imported = (note.path for note in memory.notes if note.path in memory.instruction_paths)
    pinned = dict.fromkeys(sorted(memory.pinned), "it is pinned")
    return pinned | dict.fromkeys(imported, "an instruction file imports it")


def _lines_for(kept: dict[Path, str], links: Links, index: Document) -> str:
    """The lines of an index that lead to notes that stay."""
    lines = {index.line_of(link.start) for link, note in links.outgoing(index) if note and note.path in kept}
    return "".join(index.text[slice(*index.line_span(line))] + index.newline for line in sorted(lines))


def _back_up(project: Project, store: Path, changes: list[Change]) -> Path:
    """Copy the folder. The copy gets its final name only once every note in it has been read back."""
    backup = store.with_name(f"{store.name}.backup-{stamp()}")
    partial = backup.with_name(backup.name + _PARTIAL)
    try:
        for old in store.parent.iterdir():
            if (
                old.name.startswith(f"{store.name}.backup-")
                and old.suffix == _PARTIAL
                and BACKUP_NAME.search(old.name)
            ):
                shutil.rmtree(old)
        partial.mkdir(mode=0o700)
        _copy_folder(store, partial, project.state_dir)
        for change in changes:
            if (partial / change.path.relative_to(store)).read_bytes() != change.before:
                cause = f"the backup of {change.path} differs from the note, so nothing was cleared"
                raise MceError(cause, hint="An agent may be writing to it. Try again.")
        os.replace(partial, backup)
        sync_folder(backup.parent)
    except OSError as error:
        cause = f"cannot back up {store}, so nothing was cleared: {error}"
        raise MceError(cause, hint="Check the disk and its permissions.") from None
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    return backup


def _copy_folder(source: Path, target: Path, state_dir: Path) -> None:
    for path in sorted(source.iterdir()):
        status, copy = path.lstat(), target / path.name
        if stat.S_ISLNK(status.st_mode):
            copy.symlink_to(os.readlink(path))
        elif path.name == ".git" or path == state_dir or not os.access(path, os.R_OK):
            continue
        elif stat.S_ISDIR(status.st_mode):
            copy.mkdir()
            _copy_folder(path, copy, state_dir)
        elif stat.S_ISREG(status.st_mode) and status.st_size <= MAX_BYTES:  # A larger file is never removed.
            mode = stat.S_IMODE(status.st_mode)
            write_atomically(copy, path.read_bytes(), mode=mode, mtime_ns=status.st_mtime_ns)
    sync_folder(target)
