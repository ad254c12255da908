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
from mce.hosts import HOSTS
from mce.memory.document import NAMES, Document, Unreadable, read_document
from mce.memory.own_output import is_own_name, is_own_output
from mce.memory.stores import Remark
from mce.project import Project, claude_home

MAX_IMPORT_DEPTH = 4
MAX_FOLDERS_WITHOUT_GIT = 5_000

# These load from any folder of the project.
AT_ROOT = {
    ".claude/CLAUDE.md": "Claude Code",
    ".claude/AGENTS.md": "Claude Code, if there is no CLAUDE.md",
    ".claude/rules/**/*.md": "Claude Code",
    ".cursor/rules/**/*.mdc": "Cursor",
    ".cursorrules": "Cursor",
    ".github/copilot-instructions.md": "Copilot",
    ".github/instructions/**/*.instructions.md": "Copilot",
}
_IMPORT = re.compile(r"(?<![^\s\ufeff])@((?:\\ |[^\s`\0])+)")
_PROSE_SUFFIXES = ("", ".md", ".mdc", ".markdown", ".txt")


class _Found(NamedTuple):
    path: Path
    why: str
    universal: bool = False
    depth: int = 0


def find_instructions(
    project: Project, remarks: list[Remark], extra: tuple[Path, ...] = ()
) -> list[Document | Unreadable]:
    """Read each instruction file once, under its real path. `extra` are files that the user named."""
    given = [Path(os.path.realpath(path)) for path in extra]
    queue = [*(_Found(path, "given") for path in given), *_in_project(project), *_above(project), *_in_home()]
    read: dict[Path, Document | Unreadable] = {}
    state_dir = project.state_dir
    for found in queue:
        path = Path(os.path.realpath(found.path))
        if path in read or not os.path.exists(path) or path.is_relative_to(state_dir):
            continue
        if not (found.universal or path in given or path.is_relative_to(project.top)):
            if not is_own_name(path):
                remarks.append(Remark(found.path, f"leaves the project ({found.why}): not read"))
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
                if (
                    written
                    and (target := Path(os.path.expanduser(written))).suffix.lower() in _PROSE_SUFFIXES
                ):
                    yield document.path.parent / target


def _in_folder(folder: Path, *, universal: bool = False) -> Iterator[_Found]:
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return
    for name in names:
        if host := NAMES.get(name.lower()):
            yield _Found(folder / name, f"read by {host}", universal)


def _in_project(project: Project) -> Iterator[_Found]:
    yield from _in_folder(project.root)
    for pattern, host in AT_ROOT.items():
        for path in glob_within(project.root, pattern, project.top):
            yield _Found(path, f"read by {host}", path.is_relative_to(claude_home()))
    for name in sorted(_nested(project)):
        path = project.root / name
        if path.name.lower() in NAMES and path.stem[:6].isupper() and not describes_another_project(name):
            yield _Found(path, f"read by {NAMES[path.name.lower()]} in that folder")


def _nested(project: Project) -> Iterator[str]:
    if project.holds_home_folder and not project.checkout:
        return  # The folders below it are other projects.
    if project.checkout:
        patterns = [f":(glob,icase)*/**/{name}" for name in NAMES]
        try:
            yield from list_files(project.root, *patterns)
            return
        except GitError:
            pass
    for folder, folders, names in islice(os.walk(project.root), MAX_FOLDERS_WITHOUT_GIT):
        folders[:] = sorted(
            name for name in folders if name[0] != "." and not describes_another_project(f"{name}/")
        )
        yield from (project.show(Path(folder, name)) for name in names if name.lower() in NAMES)


def _above(project: Project) -> Iterator[_Found]:
    """Claude Code reads past the top of the checkout; the other hosts stop there."""
    for folder in project.root.parents:
        outside = not folder.is_relative_to(project.top)
        for found in _in_folder(folder, universal=outside):
            if not outside or found.path.name.lower().startswith("claude"):
                yield found._replace(why=f"{found.why} from a parent folder")


def _in_home() -> Iterator[_Found]:
    home = Path.home()
    for folder, pattern in (
        *((host.home(), name) for host in HOSTS.values() for name in (host.rules, *host.more_rules)),
        (home / ".copilot", "copilot-instructions.md"),
        (home / ".copilot", "instructions/**/*.instructions.md"),
    ):
        for path in sorted(folder.glob(pattern)):
            yield _Found(path, "read in every project", universal=True)
