"""A subagent's transcripts as entries: the calls that failed, and the corrections that it was given."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from mce.learn.classify import classify
from mce.learn.failures import cause_of
from mce.learn.history import History, open_history
from mce.memory.subagents import Agent, Entry, entry_id
from mce.project import Project
from mce.text.markup import one_line


def read_steps(
    project: Project, agent: Agent, warnings: list[str], trajectories: Sequence[Path] = ()
) -> list[Entry]:
    """A failure has its tool as the heading, and its cause as the last line. Trajectories are its runs."""
    with open_history(project, trajectories=trajectories, warn=warnings.append) as history:
        entries = [each for name in sorted(agent.names) for each in _entries(history, None, name)]
        # No date leaves a trajectory out, so the last one selects the trajectories alone.
        entries += _entries(history, datetime.max.replace(tzinfo=UTC), None)
    return list({each.id: each for each in entries}.values())


def _entries(history: History, since: datetime | None, name: str | None) -> Iterator[Entry]:
    for call in history.calls(since, agent=name, outcomes=("failed",)):
        text = f"{one_line(call.command or call.file, 150)}\n{cause_of(call.error)}".strip()
        key = entry_id(call.conversation_id, call.call_id)
        yield Entry(key, "transcript", call.conversation_id, 0, text, call.tool or "tool")
    started = set()
    for turn in history.turns(since, agent=name, kinds=("prompt", "brief")):
        # The first brief sets the task, so there is nothing yet that it could correct.
        is_reply = turn.kind == "prompt" or turn.conversation_id in started
        started.add(turn.conversation_id)
        verdict = classify(turn.own_words, turn.previous) if is_reply else None
        if verdict and verdict.kind != "decision":
            key, text = entry_id(turn.conversation_id, turn.message_id), one_line(turn.own_words, 400)
            if one_line(verdict.sentence) not in text:
                text = one_line(verdict.sentence, 400)
            yield Entry(key, "transcript", turn.conversation_id, 0, text)
