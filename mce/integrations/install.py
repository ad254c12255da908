"""Putting the skill where Claude Code and Codex look for it, and taking it away again."""

import os
import subprocess
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from mce.errors import MceError
from mce.files import require_within, write_atomically
from mce.hosts import DEFAULT_HOST, HOSTS, SKILL_HOSTS
from mce.hosts.host import record_path
from mce.integrations import install_record as records
from mce.integrations.install_files import NAME, bundle, link_target, skill_files
from mce.integrations.install_record import Record, digest, digest_of, is_direct


@dataclass(frozen=True)
class Place:
    host: str
    folder: Path
    hooks_file: Path
    """Where the user may add the hooks. We never write it."""


@dataclass
class Outcome:
    place: Place
    action: str
    """installed, updated or unchanged; removed, absent or foreign."""
    kept: list[str] = field(default_factory=list)
    """Files that the user added or edited."""


def places(target: str | None, project: Path | None) -> list[Place]:
    """The user's skill folders, or `project`'s. With no target, those of the hosts that are set up."""
    if target is None:
        hosts = [host for host in SKILL_HOSTS if HOSTS[host].home().is_dir()] or [DEFAULT_HOST]
    else:
        hosts = list(SKILL_HOSTS) if target == "both" else [target]
    return [_place(host, project) for host in hosts]


def _place(host: str, project: Path | None) -> Place:
    skill = SKILL_HOSTS[host]
    if project is None:
        home = HOSTS[host].home().absolute()
        return Place(host, home / "skills" / NAME, home / skill.hooks)
    folder = project / skill.project_base / "skills" / NAME
    require_within(record_path(folder), project)
    return Place(host, folder, project / skill.project_hooks)


def install(chosen: Sequence[Place], *, link: bool) -> list[Outcome]:
    """Install or upgrade in each place. If one of them must be refused, none is changed."""
    target = link_target() if link else None
    files = {} if link else skill_files()
    for place in chosen:
        _require_free(place.folder, link)
    return [_link(place, target) if target else _copy(place, files) for place in chosen]


def _require_free(folder: Path, link: bool) -> None:
    record = records.load(folder)
    if record is None and os.path.lexists(folder) and (folder.is_symlink() or not _is_empty(folder)):
        raise MceError(
            f"{folder} is already there, and `mce install` did not make it",
            hint="Move it away, then run this again. Nothing was changed.",
        )
    if link and record and (theirs := _users_files(folder, record)):
        raise MceError(
            f"{folder} holds files that you added or edited, such as {theirs[0]}, so it cannot become a link",
            hint="Move them away, or use --mode copy. Nothing was changed.",
        )


def _is_empty(folder: Path) -> bool:
    return folder.is_dir() and not any(folder.iterdir())


def _record_for(folder: Path) -> Record:
    return records.load(folder) or Record(parents=sum(not each.exists() for each in folder.parents[:2]))


def _link(place: Place, target: Path) -> Outcome:
    folder, record = place.folder, _record_for(place.folder)
    if folder.is_symlink() and record.link == str(target):
        return Outcome(place, "unchanged")
    action = "updated" if os.path.lexists(folder) else "installed"
    _remove_ours(folder, record)
    records.save(folder, Record(link=str(target), parents=record.parents))
    folder.symlink_to(target, target_is_directory=True)
    return Outcome(place, action)


def _copy(place: Place, files: dict[str, bytes]) -> Outcome:
    folder, old = place.folder, _record_for(place.folder)
    if not folder.is_symlink() and folder.resolve() == bundle():
        # A copy cannot upgrade itself, and must not take the user's edits for its own.
        return Outcome(place, "unchanged")
    fresh = not (folder / "SKILL.md").exists()
    if changed := folder.is_symlink():
        folder.unlink()
    new = {name: [digest(data)] for name, data in files.items()}
    either = {name: sorted({*old.files.get(name, []), *new.get(name, [])}) for name in old.files | new}
    records.save(folder, Record(files=either, left=old.left, parents=old.parents))
    for name in old.files.keys() - new.keys():
        changed |= _remove_file(folder, name, old.files[name])
    kept = []
    # SKILL.md goes last, so that no host finds half a skill.
    for name in sorted(files, key=lambda name: name == "SKILL.md"):
        now = digest_of(folder, name)
        if now in new[name]:
            continue
        if now in either[name] or (is_direct(folder, name) and not (folder / name).exists()):
            # A wheel keeps no file modes, so a file is made executable if it starts with `#!`.
            write_atomically(folder / name, files[name], mode=0o755 if files[name][:2] == b"#!" else 0o644)
            changed = True
        else:
            kept.append(name)
    records.save(folder, Record(files=new | {name: either[name] for name in kept}, parents=old.parents))
    if fresh:
        return Outcome(place, "installed", kept)
    return Outcome(place, "updated" if changed else "unchanged", kept)


def uninstall(place: Place) -> Outcome:
    """Remove what was installed in `place`, apart from files that the user has added or edited."""
    folder, record = place.folder, records.load(place.folder)
    if record is None:
        return Outcome(place, "foreign" if os.path.lexists(folder) else "absent")
    kept = _users_files(folder, record)
    action = "removed" if os.path.lexists(folder) and (record.link or record.files) else "absent"
    _remove_ours(folder, record)
    if kept:
        left = {name: [found] for name in kept if (found := digest_of(folder, name))}
        records.save(folder, Record(left=left, parents=record.parents))
    else:
        record_path(folder).unlink()
        with suppress(OSError):
            for parent in folder.parents[: record.parents]:
                parent.rmdir()
    return Outcome(place, action, kept)


def _users_files(folder: Path, record: Record) -> list[str]:
    if folder.is_symlink():
        return []
    paths = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir() or _is_empty(path))
    names = (path.relative_to(folder).as_posix() for path in paths if not _is_bytecode(path))
    ours = {str(parent) for name in record.files for parent in PurePosixPath(name).parents}
    names = (name for name in names if (folder / name).is_symlink() or name not in ours)
    return sorted(name for name in names if digest_of(folder, name) not in record.files.get(name, []))


def _is_bytecode(path: Path) -> bool:
    return path.parent.name == "__pycache__" and path.suffix == ".pyc"


def _remove_ours(folder: Path, record: Record) -> None:
    if folder.is_symlink():
        folder.unlink()
        return
    for name, digests in record.files.items():
        _remove_file(folder, name, digests)
    for path in [path for path in folder.rglob("*.pyc") if _is_bytecode(path)]:
        _unlink(folder, path)
    with suppress(OSError):
        folder.rmdir()


def _remove_file(folder: Path, name: str, digests: list[str]) -> bool:
    if ours := digest_of(folder, name) in digests:
        _unlink(folder, folder / name)
    return ours


def _unlink(folder: Path, path: Path) -> None:
    """Remove a file, and the folders that this empties below `folder`."""
    path.unlink()
    with suppress(OSError):
        for parent in path.relative_to(folder).parents[:-1]:
            (folder / parent).rmdir()


def require_extras(extras: Sequence[str]) -> None:
    project = tomllib.loads((bundle() / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    known = project["optional-dependencies"]
    for extra in extras:
        if extra not in known:
            raise MceError(f"there is no extra called {extra!r}", hint=f"Choose from: {', '.join(known)}.")


def build_environment(folder: Path, extras: Sequence[str]) -> Path:
    """Have the skill in `folder` build its environment now, since a sandbox cannot and a hook will not."""
    command = ["/bin/sh", str(folder / "bin" / "mce"), "--environment", *extras]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    if done.returncode:
        raise MceError(
            f"the skill is in {folder}, but its environment could not be built",
            hint="Put right what is named above, then run this again.",
        )
    return Path(os.fsdecode(done.stdout).removesuffix("\n"))
