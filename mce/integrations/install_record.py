"""The record of what `mce install` put in a skill folder. Nothing else there is ever changed or removed."""

import hashlib
import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path, PurePosixPath

from mce.errors import MceError
from mce.files import read_if_there, write_atomically
from mce.hosts.host import record_path


@dataclass
class Record:
    link: str | None = None
    files: dict[str, list[str]] = field(default_factory=dict)
    """The digests that make a file ours. There are two during an upgrade, so that it can be cut off."""
    left: dict[str, list[str]] = field(default_factory=dict)
    """The user's files that an uninstall left. They show a later install that it is the same folder."""
    parents: int = 0
    """How many folders above the skill's were created for it."""


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def is_direct(folder: Path, name: str) -> bool:
    """Whether the way from `folder` to `name` has no link in it, and no file where a folder should be."""
    path = folder / name
    above = (each for each in path.parents if each.is_relative_to(folder))
    return not path.is_symlink() and not any(each.is_symlink() or each.is_file() for each in above)


def digest_of(folder: Path, name: str) -> str | None:
    path = folder / name
    return digest(path.read_bytes()) if is_direct(folder, name) and path.is_file() else None


def save(folder: Path, record: Record) -> None:
    write_atomically(record_path(folder), json.dumps(asdict(record), indent=1).encode() + b"\n")


def load(folder: Path) -> Record | None:
    """The record, unless there is none or something else has since taken the folder's place."""
    if (data := read_if_there(record_path(folder))) is None:
        return None
    try:
        record = Record(**json.loads(data))
        _validate(record)
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise MceError(
            f"{record_path(folder)} is damaged, so there is no telling which files are ours",
            hint=f"Remove it and {folder} by hand.",
        ) from error
    return record if _describes(record, folder) else None


def _validate(record: Record) -> None:
    # A project's record comes with its repository, so it may name only files inside the folder.
    for name, digests in (record.files | record.left).items():
        path = PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts or "\0" in name or not isinstance(digests, list):
            raise ValueError(name)
    if record.parents not in (0, 1, 2):
        raise ValueError(record.parents)


def _describes(record: Record, folder: Path) -> bool:
    if folder.is_symlink():
        return os.readlink(folder) == record.link
    if not folder.is_dir():
        return not folder.exists()
    known = [*record.files.items(), *record.left.items()]
    return not any(folder.iterdir()) or any(digest_of(folder, name) in digests for name, digests in known)
