"""An instruction file that was found and is yet to be read, and the documents that a path or glob names."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from mce.checkout import TOOL_FOLDERS, walk_files
from mce.files import is_within, stays_inside
from mce.hosts.host import Host, Loading, Role
from mce.project import Project

MARKDOWN_SUFFIXES = (".md", ".mdc", ".markdown")
PROSE_SUFFIXES = ("", *MARKDOWN_SUFFIXES, ".txt")


class Found(NamedTuple):
    """The fields that `Document` has too mean the same."""

    path: Path
    why: str
    universal: bool = False
    loading: Loading = "always"
    role: Role = "rules"
    bases: tuple[Path, ...] = ()
    host: Host | None = None
    """The host that may load it less often, by its frontmatter."""
    depth: int = 0
    """How many imports led to it."""


def markdown_below(folder: Path) -> list[Path]:
    """The Markdown files at any depth. Linked folders, and those that tools fill, are not entered."""
    return [folder / name for name in walk_files(folder) if name.lower().endswith(MARKDOWN_SUFFIXES)]


def matching(project: Project, pattern: str) -> list[Path]:
    """The documents of the project that a file's name, a folder's or a glob stands for."""
    if not stays_inside(pattern):
        return []
    if os.path.exists(project.root / pattern):
        matches = [project.root / pattern]
    else:
        glob = re.sub(r"(?<=[^/*])\*{2,}|\*{2,}(?=[^/*])", "*", pattern)  # Python takes `**` only alone.
        try:
            globbed = sorted(project.root.glob(glob))
        except (OSError, ValueError):
            return []
        matches = [path for path in globbed if TOOL_FOLDERS.isdisjoint(path.relative_to(project.root).parts)]
    documents: list[Path] = []
    entered: set[Path] = set()
    for path in (path for path in matches if is_within(path, project.top)):
        if not path.is_dir():
            documents += [path] if path.suffix.lower() in PROSE_SUFFIXES and path.name[0] != "." else []
        elif entered.isdisjoint(path.parents):
            entered.add(path)
            documents += markdown_below(path)
    return documents
