"""Writing files so that a crash leaves the old bytes or the new, and no link leads a write astray."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from mce.errors import MceError

_SYNCS_AT_ONCE = 32


def is_within(path: Path, folder: Path) -> bool:
    """Whether `path` is `folder` or below it, once the symbolic links of both are followed."""
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def require_within(path: Path, folder: Path) -> None:
    """Refuse a path that a symbolic link leads out of `folder`."""
    if not is_within(path, folder):
        raise MceError(
            f"{path} leads outside {folder}, so nothing was written there",
            hint="Remove the symbolic link.",
        )


def stays_inside(pattern: str) -> bool:
    """Whether a path or glob, as it is written, stays in the folder that it starts from."""
    is_absolute = pattern.startswith(("/", "~")) or pattern[1:2] == ":"
    return bool(pattern) and not is_absolute and "\0" not in pattern and ".." not in pattern.split("/")


def glob_within(folder: Path, pattern: str, top: Path) -> list[Path]:
    """The matches, in order. If a link leads the search out of `top`, its start stands for them all."""
    fixed, star, _ = pattern.partition("*")
    start = folder / (fixed.rpartition("/")[0] if star else fixed)
    if not os.path.exists(start):
        return []
    return sorted(folder.glob(pattern)) if is_within(start, top) else [start]


def read_if_there(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None


def write_new(path: Path, data: bytes, *, mode: int | None = None, mtime_ns: int | None = None) -> None:
    """Create `path`, which must not exist, and wait until `data` is on the disk."""
    make_folder(path.parent)
    with open(path, "xb") as file:
        if mode is not None:
            os.chmod(path, mode)
        file.write(data)
        file.flush()
        _sync(file.fileno())
    if mtime_ns is not None:
        os.utime(path, ns=(mtime_ns, mtime_ns))


def _sync(descriptor: int) -> None:
    """On macOS, `fsync` leaves the bytes in the drive's own cache, where a power cut loses them."""
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):  # Some file systems, such as SMB, have only `fsync`.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def make_folder(folder: Path) -> None:
    """A file survives a power cut only if each new folder above it does."""
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        sync_folder(folder.parent)


def write_atomically(
    path: Path, data: bytes, *, mode: int | None = None, mtime_ns: int | None = None
) -> None:
    """Replace `path` with `data`, durably. A symbolic link at `path` is replaced, never followed."""
    temporary = path.with_name(f".mce-{os.urandom(6).hex()}.tmp")
    try:
        write_new(temporary, data, mode=mode, mtime_ns=mtime_ns)
        os.replace(temporary, path)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    """Make a rename or removal in `folder` durable. Windows cannot open a folder, and needs no sync."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _sync(descriptor)
        finally:
            os.close(descriptor)


def sync_files(files: Sequence[Path], folder: Path) -> None:
    """Make new files in `folder` durable. The disk takes many syncs at once in about the time of one."""

    def sync(path: Path) -> None:
        with open(path, "r+b") as file:
            os.fsync(file.fileno())

    if len(files) > _SYNCS_AT_ONCE:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(_SYNCS_AT_ONCE) as pool:
            list(pool.map(sync, files))
    else:
        for path in files:
            sync(path)
    sync_folder(folder)  # On macOS this also empties the drive's cache, for all of them.
