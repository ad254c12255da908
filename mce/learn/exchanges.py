"""People's turns, each with what the assistant said before it, for an agent to judge."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mce.learn.history import Turn, days_ago, open_history
from mce.project import Project, shared_state_dir


def exchanges(
    project: Project,
    days: int,
    *,
    new_only: bool = False,
    all_projects: bool = False,
    trajectories: Sequence[Path] = (),
    warnings: list[str] | None = None,
) -> list[Turn]:
    """The turns of the last `days` days, oldest first. New ones are those not yet marked as processed."""
    with open_history(
        project, all_projects=all_projects, trajectories=trajectories, warnings=warnings
    ) as history:
        since = days_ago(days)
        turns = (
            history.unprocessed(since, shared_state_dir() / "state.db") if new_only else history.turns(since)
        )
    return sorted(turns, key=lambda turn: turn.time)


def exchange_json(turn: Turn) -> dict[str, Any]:
    pasted = {"own_words": turn.own_words} if turn.own_words != turn.text else {}
    return {
        "conversation_id": turn.conversation_id,
        "message_id": turn.message_id,
        "assistant_text": turn.previous,
        "user_text": turn.text,
        "workspace_path": turn.workspace,
        "host": turn.host,
        "time": turn.time.isoformat(timespec="seconds"),
        **pasted,
    }
