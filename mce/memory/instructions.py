"""Finding the instruction files that the hosts load for a project, and what those import."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mce.checkout import describes_another_project, list_files
from mce.errors import GitError
from mce.files import glob_within
from mce.hosts import HOSTS, LOWER_NAMES, hosts_that_read, is_instruction_name
from mce.hosts.host import PassedOver
from mce.memory.document import Document, Unreadable, read_document
from mce.memory.own_output import is_own_name, is_own_output
from mce.project import Project

MAX_IMPORT_DEPTH = 4
MAX_FOLDERS_WITHOUT_GIT = 5_000

_IMPORT = re.compile(r"(?<![^\s\ufeff])@((?:\\ |[^\s`\0])+)")
_PROSE_SUFFIXES = ("", ".md", ".mdc", ".markdown", ".txt")


class _Found(NamedTuple):
    path: Path
    why: str
    universal: bool = False
    depth: int = 0


def find_instructions(
    project: Project, passed_over: list[PassedOver], extra: tuple[Path, ...] = ()
) -> list[Document | Unreadable]:
    """Read each instruction file once, under its real path. `extra` are files that the user named."""
    named = [Path(os.path.realpath(path)) for path in extra]
    queue = [*(_Found(path, "given") for path in named), *_in_project(project), *_above(project), *_in_home()]
    read: dict[Path, Document | Unreadable] = {}
    state_dir = project.state_dir
    for found in queue:
        path = Path(os.path.realpath(found.path))
        if path in read or not os.path.exists(path) or path.is_relative_to(state_dir):
            continue
        if not (found.universal or path in named or path.is_relative_to(project.top)):
            if not is_own_name(path):
                passed_over.append(PassedOver(found.path, f"leaves the project ({found.why}): not read"))
            continue
        if not os.path.isfile(path) or is_own_output(path):
            continue
        document = read[path] = read_document(path, universal=found.universal, why=found.why)
        if isinstance(document, Document) and found.depth < MAX_IMPORT_DEPTH:
            why = f"imported by {project.show(path)}"
            queue += [
                _Found(target, why, found.universal, found.depth + 1) for target in imports_of(document)
            ]
    return list(read.values())


def imports_of(document: Document) -> Iterator[Path]:
    """The prose files that a document names with `@`. The host ignores one in code or in a comment."""
    if "@" not in document.text:
        return
    for block in document.blocks:
        if block.kind in ("fence", "html"):
            continue
        for match in _IMPORT.finditer(document.text, block.start, block.end):
            if not any(
                span.kind == "code" and span.start < match.start() < span.end for span in block.inlines
            ):
                written = match[1].replace("\\ ", " ").partition("#")[0].rstrip(".,;:)")
                target = document.path.parent / os.path.expanduser(written)
                # A folder is no import: `@/` and `@/lib` are a bundler's aliases.
                if target.suffix.lower() in _PROSE_SUFFIXES and not os.path.isdir(target):
                    yield target


def _read_by(file_name: str) -> str:
    return "read by " + ", ".join(host.title for host in hosts_that_read(file_name))


def _in_folder(folder: Path, *, universal: bool = False) -> Iterator[_Found]:
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return
    for name in names:
        if name.lower() in LOWER_NAMES:
            yield _Found(folder / name, _read_by(name), universal)


def _in_project(project: Project) -> Iterator[_Found]:
    yield from _in_folder(project.root)
    for host in HOSTS.values():
        for pattern in (*host.at_root, *host.fallbacks):
            condition = f", if there is no {host.file_names[0]}" if pattern in host.fallbacks else ""
            for path in glob_within(project.root, pattern, project.top):
                # In a project that is the user's home folder, these are the rules for all projects.
                universal = bool(host.in_home) and path.is_relative_to(host.home())
                yield _Found(path, f"read by {host.title}{condition}", universal)
    for name in sorted(_nested(project)):
        path = project.root / name
        if is_instruction_name(path.name) and not describes_another_project(name):
            yield _Found(path, f"{_read_by(path.name)} in that folder")


def _nested(project: Project) -> Iterator[str]:
    if project.holds_home_folder and not project.checkout:
        return  # The folders below it are other projects.
    if project.checkout:
        patterns = [f":(glob,icase)*/**/{name}" for name in LOWER_NAMES]
        try:
            yield from list_files(project.root, *patterns)
            return
        except GitError:
            pass
    for folder, folders, names in islice(os.walk(project.root), MAX_FOLDERS_WITHOUT_GIT):
        folders[:] = sorted(
            name for name in folders if name[0] != "." and not describes_another_project(f"{name}/")
        )
        yield from (project.show(Path(folder, name)) for name in names if name.lower() in LOWER_NAMES)


def _above(project: Project) -> Iterator[_Found]:
    """Most hosts stop at the top of the checkout."""
    for folder in project.root.parents:
        outside = not folder.is_relative_to(project.top)
        for found in _in_folder(folder, universal=outside):
            if not outside or any(host.reads_above_checkout for host in hosts_that_read(found.path.name)):
                yield found._replace(why=f"{found.why} from a parent folder")


def _in_home() -> Iterator[_Found]:
    for host in HOSTS.values():
        for pattern in host.in_home:
            for path in sorted(host.home().glob(pattern)):
                yield _Found(path, "read in every project", universal=True)
