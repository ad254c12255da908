"""A file through which an agent hands us text, so that no shell expands it.

Hosts let an agent write in the project without a prompt, so it is there. Each is in a new private folder that
git ignores: no other session has it, and no repository can have put a file or a link in its place.
"""

import os
import re
import stat
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from mce.errors import MceError
from mce.project import OWN_FOLDER, Project
from mce.storage.schedule import DAY

_NAME = "text.txt"
_FOLDER = re.compile(r"handoff-[0-9a-f]{12}")


def new_handoff(project: Project) -> Path:
    """A path that does not exist yet. Those that a session abandoned over a day ago are removed."""
    own = project.root / OWN_FOLDER
    if not own.is_symlink():
        with suppress(OSError):
            own.mkdir(exist_ok=True)
            return _make(own)
    return _make(Path(tempfile.gettempdir()))


def remove_handoff(path: Path) -> None:
    if path.name != _NAME or not _is_ours(path.parent):
        raise MceError(f"{path} is no handoff, so it was left alone", hint="Give the path that was printed.")
    path.unlink(missing_ok=True)
    if os.listdir(path.parent) == [".gitignore"]:
        (path.parent / ".gitignore").unlink()
        path.parent.rmdir()


def _make(parent: Path) -> Path:
    for old in parent.glob("handoff-*"):
        with suppress(OSError, MceError):
            if time.time() - old.lstat().st_mtime > DAY:
                remove_handoff(old / _NAME)
    folder = parent / f"handoff-{os.urandom(6).hex()}"
    folder.mkdir(mode=0o700)
    (folder / ".gitignore").write_text("*\n", encoding="utf-8")
    return folder / _NAME


def _is_ours(folder: Path) -> bool:
    if not (_FOLDER.fullmatch(folder.name) and os.path.lexists(folder)):
        return False
    mode = folder.lstat().st_mode
    return stat.S_ISDIR(mode) and (os.name != "posix" or not mode & 0o77)
