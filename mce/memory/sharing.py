"""Which other projects use a store. Keys collide, and a setting or a link can lead several to one folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from mce.errors import MceError
from mce.hosts import FILE_NAMES
from mce.hosts.claude import PROJECT_FOLDER, folders_with_key, native_store
from mce.hosts.transcripts.claude_code import host_folders, sessions_by_folder
from mce.memory.document import Store
from mce.project import Project, host_folder, open_project

_NEWEST_SESSIONS = 5
_SIGNS_OF_WORK = (".git", PROJECT_FOLDER, *FILE_NAMES)
OWN_STORE_HINT = "Give each project an autoMemoryDirectory of its own."


def sharer(project: Project, store: Store) -> Path | None:
    """Another project whose memory `store` is too, so that we must not change it.

    What is meant for all projects, or for a whole workspace, has no sharer. The host deletes old
    transcripts, so a namesake that looks like a project counts without any, unless the user named the store.
    """
    if store.universal or store.kind not in ("native", "given"):
        return None
    other = seen_using(project, store.path)
    if not other and not project.memory_dir:
        namesakes = _namesakes(project, store.path)
        other = next((n for n in namesakes if any(os.path.exists(n / sign) for sign in _SIGNS_OF_WORK)), None)
    return None if other == store.workspace else other


def require_unshared(project: Project, store: Store) -> None:
    if other := sharer(project, store):
        cause = f"{store.path} is also the memory of another project, {other}, so nothing was changed"
        raise MceError(cause, hint=OWN_STORE_HINT)


def session_owners() -> dict[str, Path]:
    """The `memory_root` of each session's project, by the id that a note's `originSessionId` holds."""
    owners: dict[str, Path] = {}
    for folder in host_folders():
        for cwd, sessions in sessions_by_folder(folder).items():
            if os.path.isdir(cwd):
                owners |= dict.fromkeys((path.stem for path in sessions), open_project(cwd).memory_root)
    return owners


def seen_using(project: Project, store: Path) -> Path | None:
    """Another project that has had sessions, and whose memory is `store` or lies in it."""
    for folder in host_folders():
        # Under any other key only a setting leads here, and the latest sessions name the project that has it.
        newest = None if _leads_to(folder, store) else _NEWEST_SESSIONS
        for cwd in sessions_by_folder(folder, newest):
            # CLAUDE_CODE_PROJECT_DIR_NAME, if set for us, says nothing about sessions that ran without it.
            if host_folder(cwd) == folder and (other := _user(project, cwd, store)):
                return other
    return None


def led_to(project: Project, store: Path) -> Path | None:
    """Another project on this disk whose key leads to `store`, whether or not it has had a session."""
    return next(_namesakes(project, store), None)


def _namesakes(project: Project, store: Path) -> Iterator[Path]:
    for folder in host_folders():
        if _leads_to(folder, store):
            for candidate in folders_with_key(folder.name, Path(project.root.anchor)):
                if other := _user(project, candidate, store):
                    yield other


def _leads_to(folder: Path, store: Path) -> bool:
    return Path(os.path.realpath(folder / "memory")).is_relative_to(store)


def _user(project: Project, folder: Path, store: Path) -> Path | None:
    if not os.path.isdir(folder):
        return None
    other = open_project(folder)
    uses = other.memory_root != project.memory_root and native_store(other, []).path.is_relative_to(store)
    return other.memory_root if uses else None
