"""`--fix`: the changes to the checkout's instruction files join the plan, and so its run and its undo."""

import os
from collections.abc import Iterable
from pathlib import Path

from mce.checks.finding import Finding, Fix
from mce.errors import MceError
from mce.files import is_within
from mce.gc.change import Change
from mce.gc.overlay import FileChange, Overlay
from mce.gc.plan import Plan
from mce.project import claude_home
from mce.review.kinds.pattern import Pattern
from mce.review.proposal import Proposal
from mce.workspace import Workspace

# An instruction file may import any file, a host's settings too.
_SETTINGS_ENDINGS = (".json", ".jsonc", ".json5", ".toml", ".yaml", ".yml")


def may_fix(workspace: Workspace, path: Path) -> bool:
    """Whether `--fix` may write this instruction file. Any other keeps its patch."""
    top, real = workspace.project.top, Path(os.path.realpath(path))
    document = workspace.memory.documents.get(path)
    if not is_within(real, top) or (document and document.universal):
        return False
    parts = real.relative_to(os.path.realpath(top)).parts
    if real.suffix.lower() in _SETTINGS_ENDINGS or ".git" in map(str.lower, parts):
        return False
    if is_within(real, claude_home()) and not is_within(top, claude_home()):
        return False
    # A checkout of dotfiles holds the home folder, and with it the files that all projects share.
    return not (is_within(Path.home(), top) and is_within(real, Path.home()))


def add_patterns(workspace: Workspace, plan: Plan, proposals: Iterable[Proposal], *, redo: bool) -> None:
    """Add the rules of approved patterns to the plan's repairs. The planner cannot, as they create files."""
    overlay = Overlay(changes={each.path: each for each in plan.repairs})
    for pattern in (each for each in proposals if isinstance(each, Pattern) and each.status == "approved"):
        if pattern.was_undone and not redo:
            continue
        trial = overlay.copy()
        try:
            pattern.apply_to(trial, workspace)
        except MceError as error:
            plan.held_back[pattern.id] = str(error)
            continue
        for path, *_ in trial.changes_since(overlay):
            name, fix = pattern.id, Fix(f"add a rule to {path.name}")
            cause = Finding("approved", path, 1, name, f"Proposal {name}", fix=fix, level="info", id=name)
            plan.patched.setdefault(path, []).append(cause)
        overlay = trial
    plan.repairs = list(overlay.changes.values())


def take_into_run(workspace: Workspace, plan: Plan, max_changes: int | None = None) -> None:
    """Move the repairs that `--fix` may make from the plan's patch to its changes. A fix moves whole."""
    left = {each.path for each in plan.repairs if not may_fix(workspace, each.path)}
    if max_changes is not None:
        allowed = [each.path for each in plan.repairs if each.path not in left]
        left.update(allowed[max(max_changes - len(plan.changes), 0) :])
    while True:
        stuck = {cause.id for path in left for cause in plan.patched[path]}
        tied = {path for path, causes in plan.patched.items() if any(each.id in stuck for each in causes)}
        if tied <= left:
            break
        left |= tied
    taken = [each for each in plan.repairs if each.path not in left]
    plan.repairs = [each for each in plan.repairs if each.path in left]
    changes = [_change(workspace, each, plan.patched.pop(each.path)) for each in taken]
    # Rules go first: a note may be archived because one of them now says the same.
    plan.changes[:0] = sorted((each for each in changes if each.before != each.after), key=lambda c: c.path)


def _change(workspace: Workspace, repair: FileChange, causes: list[Finding]) -> Change:
    """A link such as CLAUDE.md to AGENTS.md stays one."""
    before, after = (None if text is None else text.encode() for text in (repair.before, repair.after))
    return Change(Path(os.path.realpath(repair.path)), workspace.project.top, before, after, tuple(causes))
