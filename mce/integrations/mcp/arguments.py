"""The arguments that tools share, and keeping their paths inside the project."""

import os
from pathlib import Path
from typing import Annotated

from pydantic import Field

from mce.errors import MceError
from mce.project import Project
from mce.text.markup import one_line
from mce.workspace import Workspace

Limit = Annotated[int, Field(ge=1, le=200, description="The most results.")]
Offset = Annotated[int, Field(ge=0, le=10**9, description="How many results to skip, to go on after a cut.")]
FilePath = Annotated[str, Field(max_length=4_096, description="A path from the project's root, or in full.")]
Name = Annotated[
    str,
    Field(min_length=1, max_length=1_000, description="total, Cart.total or shop/cart.py::Cart.total"),
]


def resolved(project: Project, path: str) -> Path:
    if "\0" in path:
        raise MceError("a path cannot hold a NUL")
    return Path(os.path.realpath(project.root / os.path.expanduser(path)))


def inside(project: Project, path: str) -> Path:
    """`path` in full, with its links followed."""
    if not (full := resolved(project, path)).is_relative_to(project.root):
        raise MceError(f"{one_line(path, 300)} is outside the project {project.root}")
    return full


def document_path(project: Project, file: str) -> Path:
    """Like `inside`, but the project's own notes may be kept outside its folder."""
    path = resolved(project, file)
    if not path.is_relative_to(project.root):
        memory = Workspace(project).memory
        if any(path == document.path for document in (*memory.notes, *memory.instructions)):
            return path
    return inside(project, file)
