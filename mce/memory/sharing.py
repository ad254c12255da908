"""Which other projects use a store. Keys collide, and a setting or a link can lead several to one folder."""

import os
from pathlib import Path

from mce.memory.stores import folders_with_key, native_store
from mce.project import Project, host_folder, open_project
from mce.transcripts.claude_code import host_folders, sessions_by_folder


def seen_using(project: Project, store: Path) -> Path | None:
    """Another project that has had sessions, and whose memory is `store` or lies in it."""
    for folder in host_folders():
        for cwd in sessions_by_folder(folder):
            # CLAUDE_CODE_PROJECT_DIR_NAME, if set for us, says nothing about sessions that ran without it.
            if host_folder(cwd) == folder and (other := _user(project, cwd, store)):
                return other
    return None


def led_to(project: Project, store: Path) -> Path | None:
    """Another project on this disk whose key leads to `store`, whether or not it has had a session."""
    for folder in host_folders():
        if Path(os.path.realpath(folder / "memory")).is_relative_to(store):
            for candidate in folders_with_key(folder.name, Path(project.root.anchor)):
                if other := _user(project, candidate, store):
                    return other
    return None


def _user(project: Project, folder: Path, store: Path) -> Path | None:
    if not os.path.isdir(folder):
        return None
    other = open_project(folder)
    uses = other.memory_root != project.memory_root and native_store(other, []).path.is_relative_to(store)
    return other.memory_root if uses else None
