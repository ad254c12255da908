"""A store with one fix of each shape, and child processes whose writes can be made to go wrong."""

import errno
import gc
import os
import signal
import sqlite3
import sys
import traceback
from functools import partial

from mce.dream.result import Options
from mce.dream.run import dream
from mce.errors import MceError
from mce.gc import swap
from mce.gc.session import changing

NOTES = {
    "MEMORY.md": "- [Pay](pay.md) — cards\n- [Tabs](tabs.md) — style\n- [Tabs too](tabs2.md) — style\n",
    "pay.md": "# Payments\n\nAsk finance first.\n\nCards are charged in `src/pay.py`.\n",
    "tabs.md": "Always indent the templates with tabs, never with spaces.\n",
    "tabs2.md": "Always indent the templates with tabs, never with spaces.\n",
}
REFUSED, UNHARMED = 2, 3
_WRITES = {"os.rename", "os.remove", "os.link", "os.mkdir", "os.chmod", "os.utime", "os.truncate"}


def rot(repo, notes=NOTES):
    repo.commit({"src/pay.py": "def charge():\n    return 1\n", "gone.py": "x = 1\n"})
    repo.move("src/pay.py", "lib/pay.py")
    repo.commit({"gone.py": None})
    repo.remember(notes)
    for number, name in enumerate(notes):
        (repo.memory / name).chmod(0o640 if number % 2 else 0o664)
        os.utime(repo.memory / name, ns=(0, 1_700_000_000_123_456_789 + number))
    return repo


def apply(repo, **options):
    return dream(repo.project, Options(apply=True, **options))


def settle(project):
    with changing(project):
        pass


def exact(folder):
    """Every file's bytes, mode and mtime."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {
        str(p.relative_to(folder)): (p.read_bytes(), p.stat().st_mode, p.stat().st_mtime_ns) for p in files
    }


def start(work):
    """Run `work` in a child, whose exit status is its result. Returns a function that waits for that."""
    if not (child := os.fork()):
        gc.disable()
        try:
            os._exit(work() or 0)
        except (MceError, OSError):
            os._exit(REFUSED)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
    return lambda: os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def sabotaged(work, number, how):
    """Run `work` in a child, where write `number` goes wrong. `UNHARMED` means that it made fewer writes.

    A write is a file opened for writing, a sync, a change to a folder or a file's status, or a commit.
    `how` is `kill`, `fail`, or `full`, where later writes fail too.
    """
    seen = 0

    def write(error=None):
        nonlocal seen
        seen += 1
        if seen == number and how == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        if seen == number or (seen > number and how == "full"):
            code = errno.ENOSPC if how == "full" else errno.EIO
            raise error or OSError(code, os.strerror(code))

    def audit(event, args):
        if event in _WRITES or (
            event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR) and type(args[0]) is not int
        ):
            write()

    class Connection(sqlite3.Connection):
        def __exit__(self, *raised):
            if not raised[0]:
                write(sqlite3.OperationalError("disk I/O error"))
            return super().__exit__(*raised)

    def child():
        exchange = swap.exchange
        swap.exchange = lambda *paths: write() or exchange(*paths)
        os.fsync = lambda _: write()
        sqlite3.connect = partial(sqlite3.connect, factory=Connection)
        sys.addaudithook(audit)
        work()
        return UNHARMED if seen < number else 0

    return start(child)()
