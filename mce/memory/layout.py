"""Where a project has instruction files below its root."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mce.checkout import describes_another_project, list_files
from mce.errors import GitError
from mce.hosts import HOSTS, LOWER_NAMES, is_instruction_name
from mce.project import Project

MAX_FOLDERS_WITHOUT_GIT = 5_000

# The files and folders, such as `.claude`, in which hosts look for rules and playbooks.
_HOST_ENTRIES = frozenset(
    pattern.partition("/")[0]
    for host in HOSTS.values()
    for pattern in (*host.at_root, *host.skill_folders, *host.commands, *host.subagents)
)


class Layout(NamedTuple):
    guides: list[Path]
    """The files in sub-folders that are named like `AGENTS.md`."""
    packages: list[Path]
    """The sub-folders that have a host's folder of their own, such as `.claude`."""


def survey(project: Project) -> Layout:
    guides: list[Path] = []
    packages: dict[str, None] = {}
    for name in sorted(_names(project)):
        parts = name.split("/")
        if is_instruction_name(parts[-1]) and len(parts) > 1 and not describes_another_project(name):
            guides.append(project.root / name)
        # Only the first hidden entry counts: what lies inside another is a tool's.
        hidden = next((place for place, part in enumerate(parts) if part.startswith(".")), 0)
        if hidden and parts[hidden] in _HOST_ENTRIES:
            packages["/".join(parts[:hidden])] = None
    own = (name for name in packages if not describes_another_project(f"{name}/"))
    return Layout(guides, [project.root / name for name in own])


def _names(project: Project) -> Iterator[str]:
    if project.holds_home_folder and not project.checkout:
        return  # The folders below it are other projects.
    if project.checkout:
        patterns = [f":(glob,icase)*/**/{name}" for name in LOWER_NAMES]
        try:
            yield from list_files(project.root, *patterns, "*/.*")
            return
        except GitError:
            pass
    for folder, folders, names in islice(os.walk(project.root), MAX_FOLDERS_WITHOUT_GIT):
        wanted = [name for name in (*names, *folders) if name.lower() in LOWER_NAMES or name in _HOST_ENTRIES]
        yield from (project.show(Path(folder, name)) for name in wanted)
        folders[:] = sorted(
            name for name in folders if name[0] != "." and not describes_another_project(f"{name}/")
        )
