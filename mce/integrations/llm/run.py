"""Have a model work through the audit's batches. It changes no note: its answer joins the review queue."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mce.dream.result import Dream, Options
from mce.dream.run import dream
from mce.gc.session import changing
from mce.hosts.transcripts.plain import LARGEST_MARKDOWN, summary_of
from mce.integrations.llm.outcome import Outcome
from mce.integrations.llm.session import UNVERIFIED, Session
from mce.integrations.llm.settings import LlmOptions
from mce.learn.history import Turn, open_history
from mce.project import Project
from mce.review import decide
from mce.review.inbox import refresh_inbox
from mce.review.ledger import Ledger
from mce.review.messages import MESSAGE
from mce.review.model_patches import write_model_patches
from mce.review.proposal import MODEL, OPEN, Proposal
from mce.review.sync import settle
from mce.workspace import open_workspace


def run_llm(
    project: Project,
    options: LlmOptions | None = None,
    *,
    dreamed: Dream | None = None,
    warnings: list[str] | None = None,
) -> Outcome:
    """Judge `dreamed`, or else a new dry run. The options default to the environment's.

    Call it outside the state folder's lock. On an `MceError`, nothing of the model's was kept.
    """
    warnings = [] if warnings is None else warnings
    options = options or LlmOptions.from_environment()
    if not dreamed:
        dreamed = dream(project, Options(trajectories=options.trajectories))
        warnings += dreamed.warnings
    turns, scans = _turns(project, options.trajectories), _scans(options.trajectories)
    if options.trajectories and not (turns or scans):
        warnings.append(f"the trajectory holds no words of a person's, so the answer is {UNVERIFIED}")
    outcome = Outcome(dreamed.outputs[0].report, backed=bool(turns or scans))
    Session(project, options, outcome, warnings).work_through(turns, scans)
    with changing(project, warnings) as db:
        ledger, workspace = Ledger(db, project), open_workspace(project)
        if not outcome.backed:
            outcome.proposals = [_titled(ledger, each) for each in outcome.proposals]
        ids = {each.id for each in outcome.proposals}
        outcome.patches = write_model_patches(workspace, settle(ledger, workspace), ids, warnings)
    if decide.bears_on_patches(workspace, outcome.proposals):
        refresh_inbox(project, warnings)
    return outcome


def _turns(project: Project, trajectories: Sequence[Path]) -> list[Turn]:
    """A person's words in the trajectories, newest first."""
    if not trajectories:
        return []
    with open_history(project, trajectories=trajectories) as history:
        turns = history.trajectory_turns()
    return [turn for turn in reversed(turns) if turn.own_words.strip()]


def _scans(trajectories: Sequence[Path]) -> list[str]:
    """The output of `mce scan` has no turns, and a model with no tools cannot open it."""
    texts = []
    for path in filter(summary_of, trajectories):
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            texts.append(file.read(LARGEST_MARKDOWN))
    return texts


def _titled(ledger: Ledger, proposal: Proposal) -> Proposal:
    """A person's message that it quotes backs a proposal as well as a trajectory does."""
    with ledger.transaction():
        now = ledger.find(proposal.id) or proposal
        quotes_person = any(each.source == MESSAGE for each in now.evidence)
        if quotes_person or now.origin != MODEL or now.status not in OPEN or UNVERIFIED in now.title:
            return now
        return ledger.save(replace(now, title=f"{UNVERIFIED} {now.title}"))
