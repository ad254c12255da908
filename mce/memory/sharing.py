"""Which other projects use a store. Keys collide, and a setting or a link can lead several to one folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from mce.memory.stores import native_store
from mce.project import Project, host_folder, memory_key, open_project
from mce.transcripts.claude_code import host_folders, sessions_by_folder


def seen_using(project: Project, store: Path) -> Path | None:
    """Another project that has had sessions, and whose memory is `store`."""
    for folder in host_folders():
        for cwd in sessions_by_folder(folder):
            # CLAUDE_CODE_PROJECT_DIR_NAME, if set for us, says nothing about sessions that ran without it.
            if host_folder(cwd) == folder and (other := _user(project, cwd, store)):
                return other
    return None


def led_to(project: Project, store: Path) -> Path | None:
    """Another project on this disk whose key leads to `store`, whether or not it has had a session."""
    for folder in host_folders():
        if os.path.realpath(folder / "memory") == str(store):
            for candidate in folders_with_key(folder.name, Path(project.root.anchor)):
                if other := _user(project, candidate, store):
                    return other
    return None


def _user(project: Project, folder: Path, store: Path) -> Path | None:
    if not os.path.isdir(folder):
        return None
    other = open_project(folder)
    uses = other.memory_root != project.memory_root and native_store(other, []).path == store
    return other.memory_root if uses else None


def folders_with_key(key: str, start: Path) -> Iterator[Path]:
    """The folders below `start` that have this key. Only those whose own key begins it are entered."""
    try:
        with os.scandir(start) as listing:
            folders = sorted(entry.path for entry in listing if entry.is_dir(follow_symlinks=False))
    except OSError:
        return
    for folder in folders:
        if (own := memory_key(folder)) == key:
            yield Path(folder)
        elif key.startswith(f"{own}-"):
            yield from folders_with_key(key, Path(folder))
