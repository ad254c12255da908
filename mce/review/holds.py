"""What readers' answers mean for the findings: which are closed, and whose automatic fixes must wait."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from mce.checks.finding import Finding
from mce.memory.load import Memory
from mce.review.clashes import drafts_of, stretches_of
from mce.review.kinds.change import Change
from mce.review.kinds.record import Record, Veto, case_of
from mce.review.proposal import OPEN, Proposal
from mce.workspace import Workspace


class Holds:
    def __init__(self, workspace: Workspace, proposals: Sequence[Proposal]) -> None:
        self._workspace = workspace
        self._repairs = [p for p in proposals if isinstance(p, Change) and p.status in OPEN and not p.gone]
        records = [p for p in proposals if isinstance(p, Record)]
        self._closed = {p.case for p in records if p.is_accepted}
        self._reasons = {
            p.case: f"Correct the line by hand: its rewrite was vetoed in proposal {p.id}."
            for p in proposals
            if isinstance(p, Veto) and p.is_in_force
        }
        self._reasons |= {
            p.case: f"Proposal {p.id} would keep the line as it is; see `mce review`."
            for p in records
            if p.status in OPEN
        }
        self._memory: Memory | None = None
        self._stretches: dict[Path, list[tuple[int, int, Proposal]]] = {}

    def sift(self, memory: Memory, findings: Iterable[Finding]) -> list[Finding]:
        """The findings in `memory`, without the closed ones and without the fixes that must wait."""
        workspace, kept = self._workspace.with_memory(memory), []
        for finding in findings:
            if not (self._closed and case_of(workspace, finding) in self._closed):
                reason = self._why_held(workspace, finding) if finding.fix else ""
                kept.append(replace(finding, fix=None, advice=reason) if reason else finding)
        return kept

    def _why_held(self, workspace: Workspace, finding: Finding) -> str:
        memory = workspace.memory
        if self._reasons and (reason := self._reasons.get(case_of(workspace, finding))):
            return reason
        if not (self._repairs and finding.fix and finding.kind.startswith("stale-")):
            return ""
        if memory is not self._memory:
            self._memory, self._stretches = memory, defaultdict(list)
            for draft in drafts_of(workspace, self._repairs):
                for path, start, end in stretches_of(workspace, draft):
                    self._stretches[path].append((start, end, draft.proposal))
        # A mark would be left over after the repair, and a rewrite would take the repair's quote away.
        for edit in finding.fix.edits:
            for start, end, proposal in self._stretches.get(edit.path, ()):
                if edit.start <= end and start <= edit.end:
                    step = "mce dream --apply" if proposal.status == "approved" else "mce review"
                    return f"Proposal {proposal.id} changes this text; see `{step}`."
        return ""
