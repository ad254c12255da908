"""The inbox's patches and conflict pages, as the ledger and the files stand."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from mce.checks.finding import Finding
from mce.gc.overlay import Overlay
from mce.project import Project
from mce.review.candidates import write_candidates
from mce.review.chosen import read_chosen
from mce.review.examine import examine, locked
from mce.review.kinds.pattern import apply_approved_patterns
from mce.review.kinds.skill import write_skill_patches
from mce.review.ledger import read_proposals
from mce.review.model_patches import withdraw
from mce.review.patches import FIXES, Patch, write_patches
from mce.review.sources import spans_of
from mce.stamps import evidence_state
from mce.workspace import Workspace, last_rule_files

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
    project, before = workspace.project, workspace.memory.documents
    repairs = [each for each in plan.repairs if may_see(each.path)]
    if shared:
        # An approved change may quote private memory.
        repairs = [each for each in repairs if all(f.kind != "approved" for f in plan.patched[each.path])]
    else:
        overlay = Overlay(changes={each.path: each for each in repairs})
        problems = [] if warnings is None else warnings
        apply_approved_patterns(overlay, workspace, read_proposals(project, problems), problems)
        repairs = list(overlay.changes.values())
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
    fixes = write_patches(project, inbox, FIXES, repairs, warnings=warnings, shared=shared)
    changed = {each.path for each in repairs}
    if any(finding.other and finding.other.path in changed for finding in conflicts):
        # An added decision may change a repair's context. With -C0, git finds the line without it.
        fixes = [patch._replace(options=(*patch.options, "-C0")) for patch in fixes]
    return decisions + fixes


def refresh_inbox(project: Project, warnings: list[str]) -> list[Patch]:
    """Write the patches anew, between dreams. Under the lock, so the last writer has seen every decision."""
    workspace = Workspace(project, warnings=warnings, rule_files=last_rule_files(project))
    with locked(workspace):
        workspace.evidence_state = evidence_state(project)
        examined = examine(workspace)
        memory, proposals = examined.memory, examined.proposals
        withdraw(workspace, proposals, warnings)
        # Notes are there to be cited, but none is checked or changed.
        only_rules = replace(memory, aside=frozenset(memory.documents.keys() - memory.instruction_paths))
        plan = replace(examined, memory=only_rules).plan(max_changes=0, hold=read_chosen(project).why_held)
        conflicts = examined.conflicts(only_rules=True)
        patches = write_inbox(workspace, plan, conflicts, project.output_dir / "inbox", warnings=warnings)
        return patches + write_skill_patches(workspace, proposals)
