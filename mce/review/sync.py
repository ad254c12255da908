"""Keeping the ledger, the files and the findings in step."""

import os
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from mce.checks.finding import Finding, Fix, Place
from mce.checks.shortlist import Pair, pair_id
from mce.errors import MceError
from mce.gc.approved import Approved
from mce.gc.overlay import Overlay
from mce.memory.load import Memory
from mce.memory.statements import statements_of
from mce.redact import redact
from mce.review.clashes import clashes_among, drafts_of
from mce.review.kinds import FINDING_KINDS, KINDS, question
from mce.review.ledger import Ledger
from mce.review.proposal import OPEN, Evidence, Proposal, subject_of
from mce.review.sources import missing, spans_of
from mce.workspace import Workspace


def settle(ledger: Ledger, workspace: Workspace) -> Sequence[Proposal]:
    """Note which changes have been made and whose text is gone, and return all proposals."""
    with ledger.transaction():
        ledger.follow_journal()
        for proposal in ledger.list(statuses=OPEN):
            settle_one(ledger, workspace, proposal)
        return ledger.list()


def settle_one(ledger: Ledger, workspace: Workspace, proposal: Proposal) -> None:
    """`settle` for one proposal, which was read in the same transaction."""
    if proposal.status not in OPEN:
        return
    if (proposal.status == "approved" or proposal.has_patch) and proposal.is_made(workspace):
        ledger.save(proposal.as_applied(workspace.project))
    elif proposal.gone != bool(missing(workspace, proposal.evidence)):
        ledger.save(replace(proposal, gone=not proposal.gone))


def questions(workspace: Workspace, findings: Iterable[Finding], pairs: Iterable[Pair]) -> list[Proposal]:
    """The proposals that stand for the findings which need a verdict, and for the pairs."""
    found = [
        KINDS[f.kind](
            kind=f.kind, id=f.id, title=f.message, evidence=evidence_of(workspace, f), proof=f.proof
        )
        for f in findings
        if f.kind in FINDING_KINDS and not f.fix
    ]
    found += [
        question.Pair(
            id=p.id,
            title=f"{p.kind}? {p.difference}",
            evidence=(_cited(workspace, p.a), _cited(workspace, p.b)),
        )
        for p in pairs
    ]
    return found


def record(ledger: Ledger, workspace: Workspace, findings: Iterable[Finding], pairs: Iterable[Pair]) -> None:
    """Enter what a dream found, and drop what an earlier one found, nobody touched and this one did not."""
    found = questions(workspace, findings, pairs)
    with ledger.transaction():
        known = {proposal.id: proposal for proposal in ledger.list()}
        untouched = {name for name, p in known.items() if (p.origin, p.status) == ("dream", "new")}
        taken = {p.subject for name, p in known.items() if name not in untouched and p.status in OPEN}
        for proposal in found:
            old = known.get(proposal.id)
            if proposal.id in untouched and old:
                if (old.evidence, old.gone) != (proposal.evidence, False):
                    ledger.save(replace(proposal, created=old.created))
            elif old and old.status == "applied" and not old.run and not old.is_made(workspace):
                ledger.save(replace(old, status="new", reason="its change was taken out again"))
            elif not old and proposal.subject not in taken:
                ledger.save(proposal)
        absent = untouched.difference(proposal.id for proposal in found)
        ledger.drop(
            name for name in absent if known[name].is_question and _was_looked_at(workspace, known[name])
        )


def _was_looked_at(workspace: Workspace, proposal: Proposal) -> bool:
    paths = (workspace.path(each.ref) for each in proposal.evidence)
    return proposal.gone or all(
        path in workspace.memory.documents or not os.path.exists(path) for path in paths
    )


def _cited(workspace: Workspace, place: Place) -> Evidence:
    return Evidence(workspace.project.show(place.path), redact(place.quote), place.line)


def evidence_of(workspace: Workspace, finding: Finding) -> tuple[Evidence, ...]:
    """The whole sentence on each side."""
    places = [Place(finding.path, finding.line, finding.ref), *filter(None, [finding.other])]
    return tuple(_cited(workspace, _sentence(workspace.memory, place)) for place in places)


def _sentence(memory: Memory, place: Place) -> Place:
    if not (document := memory.documents.get(place.path)):
        return place
    near = [s for s in statements_of(document) if document.line_of(s.end) >= place.line]
    here = [s for s in near if s.line <= place.line and place.quote in s.text]
    if here:
        return place._replace(quote=next((s.text for s in here if s.text == place.quote), here[0].text))
    if place.quote != place.path.name and spans_of(document, place.quote):
        return place
    return Place(place.path, near[0].line, near[0].text) if near else place


def judged_pairs(workspace: Workspace, proposals: Iterable[Proposal]) -> set[str]:
    """The ids of the pairs that someone has judged, whether as a pair, a finding or their own proposal."""
    return {
        pair_id(
            workspace.project, *(Place(workspace.path(each.ref), 0, each.quote) for each in proposal.evidence)
        )
        for proposal in proposals
        if len(proposal.evidence) == 2 and (proposal.origin, proposal.status) != ("dream", "new")
    }


def without_rejected(
    workspace: Workspace, proposals: Iterable[Proposal], findings: list[Finding]
) -> list[Finding]:
    """A rejection holds for as long as the quoted sentences do."""
    if not (subjects := {proposal.subject for proposal in proposals if proposal.hides_findings}):
        return findings
    return [
        finding
        for finding in findings
        if finding.kind not in FINDING_KINDS or subject_of(evidence_of(workspace, finding)) not in subjects
    ]


def approved_changes(workspace: Workspace, proposals: Iterable[Proposal]) -> list[Approved]:
    """For the planner. Evidence is held against the files as they are, and each change against the plan."""
    due = [p for p in proposals if p.status == "approved" and p.is_planned and not p.is_made(workspace)]
    due.sort(key=lambda each: each.turn)
    drafts = drafts_of(workspace, due)
    clashes, effects = clashes_among(workspace, drafts), {each.proposal.id: each.effect for each in drafts}

    def make(proposal: Proposal, memory: Memory) -> Fix | None:
        if lost := missing(workspace, proposal.evidence):
            raise MceError(f"the quoted text is no longer in {lost.ref}")
        if clash := clashes.get(proposal.id):
            raise MceError(str(clash))
        return proposal.fix(workspace.with_memory(memory))

    return [Approved(p.id, partial(make, p), effects.get(p.id, p.id), p.was_undone) for p in due]


def open_conflicts(
    workspace: Workspace,
    memory: Memory,
    proposals: Sequence[Proposal],
    gone: Collection[Path] = (),
    *,
    only_rules: bool = False,
) -> list[Finding]:
    """`find_conflicts`, with approved changes to instruction files counted as rules, less the rejected."""
    from mce.checks.run import find_conflicts

    workspace = workspace.with_memory(memory)
    overlay = Overlay(memory)
    for approved in approved_changes(workspace, proposals):
        with suppress(MceError):
            fix = approved.draft(overlay.memory)
            if fix and not fix.archive and fix.paths <= memory.instruction_paths:
                overlay.apply(fix)
    ruled = overlay.memory
    found = find_conflicts(workspace, ruled, gone, only_rules=only_rules)
    return without_rejected(workspace, proposals, [_as_on_disk(memory, ruled, finding) for finding in found])


def _as_on_disk(memory: Memory, ruled: Memory, finding: Finding) -> Finding:
    other = finding.other
    if not other or (document := memory.documents[other.path]) is ruled.documents[other.path]:
        return finding
    if spans := spans_of(document, other.quote):
        return replace(finding, other=other._replace(line=document.line_of(spans[0][0])))
    proof = f"{finding.proof}; the rule is approved, and waits in fixes.patch"
    return replace(finding, proof=proof, other=other._replace(line=1))
