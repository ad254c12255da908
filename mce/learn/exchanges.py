"""People's turns, each with what the assistant said before it, for an agent to judge."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from mce.errors import MceError
from mce.learn.history import Turn, days_ago, open_history
from mce.project import Project, shared_state_dir


def exchanges(
    project: Project,
    days: int,
    *,
    new_only: bool = False,
    all_projects: bool = False,
    trajectories: Sequence[Path] = (),
    warn: Callable[[str], None] = lambda message: None,
) -> list[Turn]:
    """The turns of the last `days` days, oldest first. New ones are those not yet marked as processed."""
    with open_history(project, all_projects=all_projects, trajectories=trajectories, warn=warn) as history:
        turns = sorted(history.turns(days_ago(days)), key=lambda turn: turn.time)
    done = _processed() if new_only else set()
    return [turn for turn in turns if (turn.conversation_id, turn.message_id) not in done]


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


def _processed() -> set[tuple[str, str]]:
    """Read without writing, which a host's sandbox may forbid."""
    path = shared_state_dir() / "state.db"
    if not path.is_file():
        return set()
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as db:
            if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'processed'").fetchone():
                return set()
            return set(db.execute("SELECT conversation_id, message_id FROM processed"))
    except sqlite3.DatabaseError as error:
        raise MceError(f"cannot read {path}: {error}", hint="Run it without --new-only.") from None
