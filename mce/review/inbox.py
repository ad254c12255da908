"""The inbox's patches and conflict pages, as the ledger and the files stand."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from mce.checks.finding import Finding
from mce.checks.scope import set_siblings_aside
from mce.gc.session import changing
from mce.project import Project
from mce.review.candidates import write_candidates
from mce.review.ledger import Ledger, read_proposals
from mce.review.model_patches import withdraw
from mce.review.patches import FileChange, Patch, write_patches
from mce.review.patterns import with_approved
from mce.review.skills import write_skill_patches
from mce.review.sources import spans_of
from mce.review.sync import approved_changes, open_conflicts, settle
from mce.workspace import Workspace, open_workspace

if TYPE_CHECKING:
    from mce.gc.plan import Plan


def write_inbox(
    workspace: Workspace,
    plan: "Plan",
    findings: Sequence[Finding],
    inbox: Path,
    *,
    warnings: list[str] | None = None,
    shared: bool = False,
    may_see: Callable[[Path], bool] = lambda _: True,
    scrub: Callable[[str], str] = str,
) -> list[Patch]:
    project, before, after = workspace.project, workspace.memory.documents, plan.memory.documents
    repairs = [FileChange(p, before[p].text, after[p].text) for p in plan.patched if may_see(p)]
    if shared:
        # An approved change may quote private memory.
        repairs = [each for each in repairs if all(f.kind != "approved" for f in plan.patched[each.path])]
    else:
        problems = [] if warnings is None else warnings
        repairs = with_approved(project, repairs, read_proposals(project, problems), problems)
    # A decision cannot go beside a rule that is itself still in a patch.
    conflicts = [
        f
        for f in findings
        if f.kind == "conflict"
        and f.other
        and f.other.path in plan.memory.instruction_paths  # Two notes have no rule to patch.
        and (f.other.path not in plan.patched or spans_of(before[f.other.path], f.other.quote))
    ]
    decisions = write_candidates(
        project, inbox, conflicts, before, warnings=warnings, shared=shared, scrub=scrub
    )
    fixes = write_patches(project, inbox, "fixes.patch", repairs, warnings=warnings, shared=shared)
    changed = {each.path for each in repairs}
    if any(finding.other and finding.other.path in changed for finding in conflicts):
        # An added decision may change a repair's context. With -C0, git finds the line without it.
        fixes = [patch._replace(options=(*patch.options, "-C0")) for patch in fixes]
    return decisions + fixes


def refresh_inbox(project: Project, warnings: list[str]) -> list[Patch]:
    """Write the patches anew, between dreams. Under the lock, so the last writer has seen every decision."""
    from mce.gc.plan import make_plan

    with changing(project, warnings.append) as db:
        workspace = open_workspace(project, warnings=warnings)
        proposals = settle(Ledger(db, project), workspace)
        withdraw(workspace, proposals, warnings)
        memory = set_siblings_aside(workspace, workspace.memory)
        rules = memory.instruction_paths
        # Notes are there to be cited, but none is checked or changed.
        only_rules = replace(memory, aside=frozenset(memory.documents.keys() - rules))
        plan = make_plan(
            workspace, only_rules, max_changes=0, approved=approved_changes(workspace, proposals)
        )
        conflicts = open_conflicts(workspace, memory, proposals, only_rules=True)
        patches = write_inbox(workspace, plan, conflicts, project.output_dir / "inbox", warnings=warnings)
        return patches + write_skill_patches(workspace, proposals)
