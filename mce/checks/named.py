"""Finding a file or folder that the user names."""

import os
from pathlib import Path

from mce.errors import MceError
from mce.hosts.host import real_path
from mce.project import Project


def locate(project: Project, file: Path) -> Path:
    """Look in the current folder and in the project: first in the project, if we stand outside it."""
    here = Path.cwd()
    folders = (here, project.root) if here.is_relative_to(project.top) else (project.root, here)
    for path in (folder / os.path.expanduser(file) for folder in folders):
        if path.is_dir():
            return real_path(path)
        if os.path.lexists(path):
            return Path(os.path.realpath(path.parent), path.name)
    raise MceError(f"{file} does not exist", hint="Give its path from here or from the project.")
