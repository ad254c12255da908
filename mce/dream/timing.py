"""When the last dream ran and when the next is due, for people and for JSON."""

from datetime import UTC, datetime
from typing import Any

from mce.memory.presence import has_memory, is_due
from mce.project import Project
from mce.storage import schedule


def timing(project: Project) -> dict[str, Any]:
    last, start = schedule.last_dream(project), schedule.timer_start(project)
    due = is_due(project)
    upcoming = start and not due and has_memory(project) and start + schedule.interval_days() * schedule.DAY
    return {
        "last_dream": _iso(last.at) if last else None,
        "dream_due": due,
        "next_dream": _iso(upcoming) if upcoming else None,
        "flagged": schedule.is_flagged(project),
    }


def describe(found: dict[str, Any]) -> str:
    past = (
        f"The last dream ran on {_day(found['last_dream'])}." if found["last_dream"] else "No dream has run."
    )
    if found["dream_due"]:
        return f"{past} A dream is due: run `mce dream`."
    if found["next_dream"]:
        return f"{past} None is due until {_day(found['next_dream'])}."
    return f"{past} None is due, as the project has no notes."


def _iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def _day(iso: str) -> str:
    return f"{datetime.fromisoformat(iso).astimezone():%Y-%m-%d at %H:%M}"
