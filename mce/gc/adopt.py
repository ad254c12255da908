"""Moving a stranded store's notes into the project's native memory. Nothing there is overwritten."""

import os
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from stat import S_IMODE

from mce.checks.finding import Edit, Finding, Fix, splice
from mce.checks.orphan import append_line
from mce.errors import MceError
from mce.gc.apply import apply_changes
from mce.gc.change import Change
from mce.gc.journal import Run
from mce.gc.session import changing
from mce.hosts.claude import native_store
from mce.memory.document import Document, Store
from mce.memory.links import Links, fold
from mce.memory.load import Memory, load_memory
from mce.memory.sharing import led_to, require_unshared, seen_using
from mce.memory.stores import find_stores
from mce.memory.summary import index_line
from mce.project import Project, projects_folder
from mce.settings import Settings
from mce.storage.blobs import MAX_BYTES, TOO_LARGE
from mce.workspace import Workspace


@dataclass
class Adoption:
    source: Path
    target: Path
    homes: dict[Path, Path] = field(default_factory=dict)
    """Where each note went."""
    already_here: set[Path] = field(default_factory=set)
    index_lines: int = 0
    run: Run | None = None


def adopt(project: Project, store: Path, warnings: list[str] | None = None) -> Adoption:
    """Merge `store`, a `projects/<key>` folder or the memory in it, as one run."""
    adoption = Adoption(_source(store), project.memory_dir or native_store(project, []).path)
    source, target = adoption.source, adoption.target
    if source.is_relative_to(target) or target.is_relative_to(source):
        raise MceError(f"{source} is this project's memory already")
    if other := seen_using(project, source) or led_to(project, source):
        hint = "Copy the notes that you need by hand."
        raise MceError(f"{source} is the memory of another project, {other}, which would lose it", hint=hint)
    require_unshared(
        project, find_stores(project, [])[0] if project.memory_dir else native_store(project, [])
    )
    warnings = [] if warnings is None else warnings
    with changing(project, warnings) as db:
        old = load_memory(project._replace(memory_dir=source), Settings())
        new = Workspace(project._replace(memory_dir=target)).memory
        if changes := _changes(adoption, old, new, warnings):
            adoption.run = apply_changes(db, project, "adopt", changes)
    return adoption


def _source(store: Path) -> Path:
    folder = Path(os.path.realpath(store.expanduser()))
    projects = Path(os.path.realpath(projects_folder()))
    if folder.parent == projects:
        folder = Path(os.path.realpath(folder / "memory"))
    if not (folder.is_dir() and folder.name == "memory" and folder.parent.parent == projects):
        cause = f"{store} is no memory folder under {projects}"
        raise MceError(cause, hint="`mce status` lists the stranded stores.")
    return folder


def _changes(adoption: Adoption, old: Memory, new: Memory, warnings: list[str]) -> list[Change]:
    source, target = adoption.source, adoption.target
    notes = {note.path: note for note in old.notes if note.path not in old.instruction_paths}
    held = {path: note.text.encode() for path, note in notes.items()}
    for path in (each.path for each in old.unreadable if each.store and each.path.is_file()):
        if path.stat().st_size > MAX_BYTES:
            warnings.append(f"{path} stays where it is: {TOO_LARGE}")
        else:
            held[path] = path.read_bytes()
    old_index, index = _index_of(old, source), _index_of(new, target)
    fixed = index is not None and index.path in new.pinned | new.instruction_paths
    merged = old_index if old_index and old_index.path in notes and index and not fixed else None
    _find_homes(adoption, {path: data for path, data in held.items() if not merged or path != merged.path})
    if merged and index:
        adoption.homes[merged.path] = index.path
    # One finding ties the steps together, so no original goes unless every new file was saved.
    fix = Fix(f"move its notes to {target}")
    cause = (
        Finding("stranded-store", source, 1, source.name, f"{source} was stranded", fix=fix, id="adopt"),
    )
    texts = {path: _repointed(note, old, adoption) for path, note in notes.items()}
    changes, moved = [], []
    for path, home in adoption.homes.items():
        if path in adoption.already_here or (merged and path == merged.path):
            continue
        # The host takes a note's age from its mtime, so a move must not make it look fresh.
        status, data = path.stat(), texts[path].encode() if path in texts else held[path]
        changes.append(Change(home, target, None, data, cause, S_IMODE(status.st_mode), status.st_mtime_ns))
        moved.append(Document(home, texts.get(path, ""), 0))
    if index and not fixed:
        if merged:
            lines = _new_lines(merged.with_text(texts[merged.path]), index)
        else:
            lines = [index_line(index.path, note) for note in moved]
        if lines:
            adoption.index_lines = sum(bool(line.strip()) for line in lines)
            text = splice(index.text, [append_line(index, index.newline.join(lines))])
            changes.append(Change(index.path, target, index.text.encode(), text.encode(), cause))
    return changes + [Change(path, source, data, None, cause) for path, data in held.items()]


def _index_of(memory: Memory, folder: Path) -> Document | None:
    return next((note for note in memory.notes if note.is_index and note.path.parent == folder), None)


def _find_homes(adoption: Adoption, held: dict[Path, bytes]) -> None:
    """A note keeps its name if that is free, in any letter case. An equal note there needs no copy."""
    source, target = adoption.source, adoption.target
    taken = {fold(str(path)): path for path in target.rglob("*")}
    clashes = []
    for path in held:
        wanted = target / path.relative_to(source)
        if fold(str(wanted)) in taken:
            clashes.append((path, wanted))
        else:
            taken[fold(str(wanted))] = adoption.homes[path] = wanted
    for path, wanted in clashes:
        there = taken[fold(str(wanted))]
        is_alike = there.is_file() and not there.is_symlink() and there.stat().st_size == len(held[path])
        if is_alike and there.read_bytes() == held[path]:
            adoption.homes[path] = there
            adoption.already_here.add(path)
            continue
        names = (wanted.with_stem(f"{wanted.stem}-adopted{f'-{n}' if n > 1 else ''}") for n in count(1))
        home = next(name for name in names if fold(str(name)) not in taken)
        taken[fold(str(home))] = adoption.homes[path] = home


def _repointed(note: Document, old: Memory, adoption: Adoption) -> str:
    """The note's text, with its links following the notes that had to take another name."""
    assert note.store
    if note.path in old.pinned and not note.is_index:
        return note.text
    there = Links(Store("native", adoption.target, ""), [])
    moved = Document(adoption.homes[note.path], "", 0)
    edits = [
        Edit(note.path, *pointer.span, there.respell(moved, pointer, Document(home, "", 0)))
        for pointer, linked in old.links[note.store].outgoing(note)
        if linked and pointer.span and (home := adoption.homes.get(linked.path))
        if home.name != linked.path.name
    ]
    return splice(note.text, edits)


def _new_lines(old: Document, index: Document) -> list[str]:
    """The old index's body, without the entries and the title that the new one has already."""
    known = {line.strip("\ufeff \t") for line in index.text.splitlines()}
    body = old.body.removeprefix("\ufeff").replace("\r\n", "\n").strip("\n")
    # Other lines, such as a fence's or a heading, give the lines around them their meaning.
    return [
        line
        for line in (body.split("\n") if body else ())
        if not (line.strip() in known and line.startswith(("- [", "* [", "# ")))
    ]
