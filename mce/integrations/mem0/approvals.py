"""Candidates in the review ledger. A decision is about one text, for one org and repository."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mce.gc.snapshots import is_gone
from mce.integrations.mem0.candidates import Candidate
from mce.integrations.mem0.scope import Scope
from mce.project import Project
from mce.redact import redact
from mce.review.kinds.writeback import Writeback
from mce.review.ledger import Ledger
from mce.review.proposal import Evidence, stable_id

_APPROVED = ("approved", "applied", "verified")


def send_command(project: Project, org: str, config_file: Path | str | None) -> str:
    """The command that sends what is confirmed or approved."""
    config = ["--mem0-config", str(config_file)] if config_file else []
    return project.command("writeback", "--org", org, "--mode", "apply", *config)


def settle(ledger: Ledger, scope: Scope, candidates: Sequence[Candidate], config_file: Path | None) -> None:
    """Give the candidates the decisions made, and enter a proposal for each that waits for one."""
    project = ledger.project
    with ledger.transaction():
        known = {p.id: p for p in ledger.of_kind(Writeback) if p.scope == stable_id(*scope)}
        for each in candidates:
            name = stable_id(Writeback.kind, *scope, each.key, each.digest)
            proposal = known.get(name)
            is_undecided = not proposal or proposal.status == "new"
            if each.status == "withheld" or (each.status == "confirmed" and is_undecided):
                continue
            if not proposal or is_undecided:
                fresh = _proposal(ledger, name, scope, each)
                proposal = replace(fresh, created=proposal.created) if proposal else fresh
            each.proposal = name
            # Whoever approves it later is shown a command for the same store.
            current = replace(proposal, gone=False, mem0_config=str(config_file or ""))
            if current != known.pop(name, None):
                ledger.save(current)
            if proposal.status in _APPROVED:
                each.status, each.reason = "approved", "it was approved"
            elif proposal.status == "rejected":
                each.status, each.reason = "rejected", "it was rejected"
            elif not is_undecided:
                each.status, each.reason = "needs-approval", f"its proposal is marked `{proposal.status}`"
        read = {project.show(each.note.path) for each in candidates}
        for proposal in known.values():
            file = proposal.evidence[0].ref
            if file in read or is_gone(project.root / file):
                if proposal.status == "new":
                    ledger.drop([proposal.id])
                elif not proposal.gone:
                    ledger.save(replace(proposal, gone=True))
    _drop_copies(candidates)


def mark_sent(ledger: Ledger, candidates: Sequence[Candidate]) -> None:
    with ledger.transaction():
        for each in candidates:
            proposal = ledger.find(each.proposal) if each.proposal and each.is_sendable else None
            if proposal and proposal.status == "approved":
                ledger.save(replace(proposal, status="applied"))


def _drop_copies(candidates: Sequence[Candidate]) -> None:
    first: dict[str, Candidate] = {}
    for each in candidates:
        if each.is_sendable and (original := first.setdefault(each.digest, each)) is not each:
            each.status, each.reason = "withheld", f"it has the same text as {original.note.path.name}"


def _proposal(ledger: Ledger, name: str, scope: Scope, candidate: Candidate) -> Writeback:
    note = candidate.note
    # Whoever approves must see all that would be sent.
    quote = (note.text if note.is_episode or note.description else note.body).removeprefix("\ufeff").strip()
    line = note.line_of(note.text.rfind(quote))
    return Writeback(
        id=name,
        title=f"Send {note.path.name} to Mem0 for {scope.org}, though {candidate.reason}?",
        evidence=(Evidence(ledger.project.show(note.path), redact(quote), line),),
        origin=Writeback.kind,
        org=scope.org,
        repository=scope.repository,
        scope=stable_id(*scope),
        text=candidate.text,
    )
