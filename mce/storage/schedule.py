"""When a project last dreamed, and whether a dream is due. Hooks use this, so it imports little."""

import json
import os
import time
from pathlib import Path
from typing import NamedTuple

from mce.errors import MceError
from mce.project import Project

FLAG = ".dream-pending"
RECORD = "last-dream.json"
BRIEFING = "session-start.json"
TIMER = ".dream-cleared"
DAY = 86_400
DEFAULT_INTERVAL_DAYS = 7
_LONGEST_INTERVAL_DAYS = 36_500
# A job that starts at the same hour each night would otherwise miss its interval by the length of a run.
_SLACK = 2 * 3600


class LastDream(NamedTuple):
    at: float
    root: str
    home: str
    """The same for all worktrees of the project."""
    head: str
    unapplied: int
    """How many changes it planned or deferred, and did not make."""
    instructions: list[str]
    stores: list[str]


def interval_days() -> float:
    text = os.environ.get("MCE_DREAM_INTERVAL_DAYS", "").strip()
    try:
        if 0 <= (days := float(text or DEFAULT_INTERVAL_DAYS)) <= _LONGEST_INTERVAL_DAYS:
            return days
    except ValueError:
        pass
    raise MceError(
        f"MCE_DREAM_INTERVAL_DAYS is {text[:40]!r}, which is no number of days",
        hint=f"Give a number from 0 to {_LONGEST_INTERVAL_DAYS}, or unset it for {DEFAULT_INTERVAL_DAYS}.",
    )


def has_elapsed(since: float, days: float) -> bool:
    """A time far in the future comes from a wrong clock, and must not put dreams off until then."""
    age = time.time() - since
    return age >= days * DAY - min(_SLACK, days * DAY / 10) or age < -DAY


def read_record(folder: Path) -> LastDream | None:
    """What the last dream left in an output folder. A damaged record counts as none."""
    try:
        path = folder / RECORD
        found = LastDream(path.stat().st_mtime, **json.loads(path.read_bytes())) if path.is_file() else None
    except (OSError, ValueError, TypeError):
        return None
    return found if found and isinstance(found.root, str) else None


def last_dream(project: Project) -> LastDream | None:
    """Projects whose keys collide share a folder, so the record may be another's."""
    found = read_record(project.output_dir)
    return found if found and found.home == str(project.home) else None


def is_flagged(project: Project) -> bool:
    return os.path.exists(project.output_dir / FLAG)


def timer_start(project: Project) -> float | None:
    """The last dream or `pending clear`, whichever came later."""
    times = [last.at] if (last := last_dream(project)) else []
    if os.path.exists(timer := project.output_dir / TIMER):
        times.append(timer.stat().st_mtime)
    return max(times, default=None)


def is_time(project: Project) -> bool:
    days, start = interval_days(), timer_start(project)
    return start is None or has_elapsed(start, days)


def set_flag(project: Project) -> None:
    _touch(project, FLAG)


def clear_flag(project: Project) -> None:
    """Take the flag down, and start the interval again."""
    _touch(project, TIMER)
    (project.output_dir / FLAG).unlink(missing_ok=True)


def _touch(project: Project, name: str) -> None:
    for folder in (project.state_dir, project.output_dir):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (project.output_dir / name).touch(mode=0o600)
