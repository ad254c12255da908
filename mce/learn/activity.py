"""The tool calls of past conversations, as `distill` and `reflect` take them."""

from collections import defaultdict
from datetime import datetime
from functools import lru_cache, partial

from mce.hosts.transcripts.events import SHELL
from mce.learn.failures import Outcome, cause_of, names_a_cause
from mce.learn.history import ToolCall, open_history
from mce.learn.steps import Step, steps_of
from mce.learn.workflows import Work
from mce.project import Project
from mce.text.markup import one_line, portable


def conversations(project: Project, warnings: list[str]) -> list[Work]:
    """Those with a command that succeeded, oldest first. A subagent's commands are its parent's."""
    with open_history(project, warnings=warnings) as history:
        calls = history.calls(tool=SHELL, outcomes=["passed"])
        known = {each.id: each for each in history.conversations()}
    read = lru_cache(maxsize=10_000)(partial(_steps, project))
    runs: dict[str, list[Step]] = defaultdict(list)
    firsts: dict[str, ToolCall] = {}
    for call in sorted(calls, key=lambda call: call.time):
        name, passed = call.conversation_id, set()
        while name in known and known[name].parent and name not in passed:
            passed.add(name)
            name = known[name].parent
        runs[name] += read(call.command)
        firsts.setdefault(name, call)
    return [
        Work(name, "conversation", tuple(runs[name]), host=call.host, date=str(call.time.date()))
        for name, call in firsts.items()
    ]


def _steps(project: Project, command: str) -> list[Step]:
    return steps_of(portable(command, project.root))


def outcomes(project: Project, since: datetime, warnings: list[str]) -> list[Outcome]:
    """Calls that were refused or interrupted say nothing of the tool, and are left out."""
    with open_history(project, warnings=warnings) as history:
        calls = history.calls(since, outcomes=["passed", "failed"])
    found = (Outcome(call.tool, True) if call.passed else _failure(project, call) for call in calls)
    return [each for each in found if each]


def _failure(project: Project, call: ToolCall) -> Outcome | None:
    message = cause_of(portable(call.error, project.root))
    if call.tool == SHELL and not names_a_cause(message):
        shapes = " && ".join(step.shape for step in steps_of(call.command, sure=False))
        # With status 1, `grep`, `diff` and `test` answer "no".
        if not shapes and call.error.partition("\n")[0].strip() == "Exit code 1":
            return None
        message = one_line(": ".join(filter(None, (shapes, message))), 300)
    context = one_line(portable(call.command or call.file, project.root), 200)
    return Outcome(one_line(call.tool, 80), False, message, call.conversation_id, "call", context)
