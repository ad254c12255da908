"""Setting aside the notes that are about other projects, which this project's code cannot judge.

A store holds such notes if it belongs to a parent folder with several projects in it, or if two projects are
set up to use it.
"""

import os
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from mce.evidence import cited_files
from mce.hosts import FILE_NAMES
from mce.memory.claims import claims_of
from mce.memory.document import Document
from mce.memory.links import fold
from mce.memory.load import Memory
from mce.memory.sharing import OWN_STORE_HINT, session_owners, sharer
from mce.workspace import Workspace

_PROJECT_SIGNS = (
    *".git package.json pyproject.toml setup.py go.mod Cargo.toml pom.xml build.gradle".split(),
    *"build.gradle.kts CMakeLists.txt Gemfile composer.json".split(),
    *FILE_NAMES,
)


def set_siblings_aside(workspace: Workspace, memory: Memory) -> Memory:
    """Put aside each note that speaks of another project in the parent folder and not of this project."""
    memory, root = respect_sharing(workspace, memory), workspace.project.root
    siblings = cache(lambda parent: _siblings(root, parent))
    aside = frozenset(
        note.path
        for note in memory.notes
        if note.store and (parent := note.store.workspace) and not note.is_index
        if _about_siblings(workspace, note, parent, siblings(parent))
    )
    return replace(memory, aside=memory.aside | aside) if aside else memory


def respect_sharing(workspace: Workspace, memory: Memory) -> Memory:
    """In a store that another project uses too, only what this project's sessions wrote is checked.

    The other project's notes go aside. A note of unknown origin is treated as a note for all projects.
    """
    project = workspace.project
    others = {store.path: other for store in memory.stores if (other := sharer(project, store))}
    if not others:
        return memory
    for path, other in others.items():
        workspace.not_checked(
            f"{path} is also the memory of {other}, so nothing in it is changed, and only the notes from "
            f"this project's sessions are checked against its code. {OWN_STORE_HINT}"
        )
    owners, notes, aside = session_owners(), [], set(memory.aside)
    for note in memory.notes:
        if note.store and note.store.path in others:
            if not (owner := owners.get(note.front.get("originsessionid"))):
                note = replace(note, universal=True)
            elif owner != project.memory_root:
                aside.add(note.path)
        notes.append(note)
    return replace(memory, notes=notes, aside=frozenset(aside), shared=frozenset(others))


def _siblings(root: Path, parent: Path) -> dict[str, bool]:
    """The folders beside each step from `parent` down to the project, and whether each is a project."""
    return {
        fold(path.relative_to(parent).as_posix()): any(os.path.exists(path / sign) for sign in _PROJECT_SIGNS)
        for step in (root, *root.parents)
        if step != parent and step.is_relative_to(parent)
        for path in step.parent.glob("[!.]*")
        if path != step and os.path.isdir(path)
    }


def _about_siblings(workspace: Workspace, note: Document, parent: Path, siblings: dict[str, bool]) -> bool:
    """The first sign decides: the frontmatter, the paths as written, the title, the cited files, the text."""
    project = workspace.project
    own, own_name = fold(project.root.relative_to(parent).as_posix()), fold(project.root.name)
    stated = note.front.get("project", "repo", "repository")
    # The name of the whole repository says nothing about which part of it is meant.
    if stated and (note.front.get("project") or not project.prefix or stated != project.memory_root.name):
        return fold(stated).rstrip("/").rpartition("/")[2] != own_name
    base = f"{fold(str(parent))}/"
    written = [fold(claim.name).removeprefix(base) for claim in claims_of(note) if claim.kind == "path"]
    cited = cited_files(workspace, note)
    if any(f"{path}/".startswith(f"{own}/") for path in written):
        return False
    cites_own = any(f"{path}/".startswith(project.prefix) for path in cited)
    folders = tuple(f"{sibling}/" for sibling in siblings)
    if not cites_own and any("/" in path and f"{path}/".startswith(folders) for path in written):
        return True
    title = fold(f"{note.path.stem} {note.name} {note.description} {note.front.get('task')}")
    text = fold(note.text)
    names = [sibling.rpartition("/")[2] for sibling, is_project in siblings.items() if is_project]
    if any(_mentions(title, name) for name in names) and not _mentions(title, own_name):
        return True
    if cited:
        return not cites_own
    return any(_mentions(text, name) for name in names) and not _mentions(text, own_name)


def _mentions(text: str, name: str) -> bool:
    return name in text and bool(re.search(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", text))
