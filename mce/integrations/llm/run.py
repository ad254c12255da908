"""Have a model judge what a dream could not. It changes no note: its answer joins the review queue."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mce.dream.result import Dream, Options
from mce.dream.run import dream
from mce.errors import MceError
from mce.files import read_if_there, write_atomically
from mce.gc.session import changing
from mce.hosts.transcripts.plain import LARGEST_MARKDOWN, summary_of
from mce.integrations.llm.client import ask, find_client
from mce.integrations.llm.prompt import Prompt, make_prompt, with_errors
from mce.integrations.llm.settings import LlmOptions
from mce.learn.citing import add_to_review
from mce.learn.history import Turn, open_history
from mce.project import Project
from mce.review import decide
from mce.review.inbox import refresh_inbox
from mce.review.intake import Intake
from mce.review.ledger import Ledger, open_ledger
from mce.review.messages import MESSAGE
from mce.review.model_patches import write_model_patches
from mce.review.patches import Patch
from mce.review.proposal import MODEL, OPEN, Proposal
from mce.review.sync import settle
from mce.text.markup import count
from mce.workspace import open_workspace

UNVERIFIED = "[unverified]"
_ASKED = "llm-asked"
_MAX_ASKED = 50_000


@dataclass
class Outcome:
    report: Path
    called: bool = False
    """False if there was nothing new to judge."""
    cost: float = 0
    backed: bool = False
    """The model was shown a trajectory."""
    proposals: list[Proposal] = field(default_factory=list)
    patches: list[Patch] = field(default_factory=list)
    left_out: int = 0

    @property
    def summary(self) -> str:
        """One line, for a log."""
        if not self.called:
            return "There is nothing new to judge, so no model was called."
        waiting = sum(each.status == "new" for each in self.proposals)
        closed = sum(each.status == "rejected" for each in self.proposals)
        made = f"left {count(waiting, 'proposal')} for review and closed {closed:,}"
        return f"The model {made}. It cost ${self.cost:.2f}, and no note was changed."

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {
            "report": str(self.report),
            "proposals": [each.as_json() for each in self.proposals],
            "patches": [patch.as_json() for patch in self.patches],
        }


def run_llm(
    project: Project,
    options: LlmOptions | None = None,
    *,
    dreamed: Dream | None = None,
    warnings: list[str] | None = None,
) -> Outcome:
    """Judge `dreamed`, or else a new dry run. The options default to the environment's.

    Call it outside the state folder's lock. On an `MceError`, nothing of the answer was kept.
    """
    warnings = [] if warnings is None else warnings
    options = options or LlmOptions.from_environment()
    if not dreamed:
        dreamed = dream(project, Options(trajectories=options.trajectories))
        warnings += dreamed.warnings
    turns, scans = _turns(project, options.trajectories), _scans(options.trajectories)
    if options.trajectories and not (turns or scans):
        warnings.append(f"the trajectory holds no words of a person's, so the answer is {UNVERIFIED}")
    record = project.output_dir / _ASKED
    asked = [] if options.again else (read_if_there(record) or b"").decode(errors="replace").split()
    workspace = open_workspace(project)
    with open_ledger(project) as ledger:
        prompt = make_prompt(workspace, settle(ledger, workspace), dreamed.signals, turns, scans, set(asked))
    outcome = Outcome(dreamed.outputs[0].report, backed=bool(turns or scans), left_out=prompt.left_out)
    if fresh := prompt.keys.difference(asked):
        outcome.proposals = _consult(project, options, prompt, outcome, warnings).proposals
        write_atomically(record, "\n".join([*asked, *sorted(fresh)][-_MAX_ASKED:]).encode())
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


def _consult(
    project: Project, options: LlmOptions, prompt: Prompt, outcome: Outcome, warnings: list[str]
) -> Intake:
    """One slip refuses a whole answer, so the model may mend it once, with the money and time left."""
    client, text = find_client(options.claude_bin), prompt.text
    deadline = time.monotonic() + options.timeout
    while True:
        budget, seconds = options.budget - outcome.cost, deadline - time.monotonic()
        reply = ask(client, text, budget=budget, seconds=seconds, model=options.model)
        is_retry, outcome.called = outcome.called, True
        outcome.cost += reply.cost
        try:
            answer = reply.as_json()
            _require_asked(answer, prompt)
            return add_to_review(
                project, answer if outcome.backed else _marked(answer), warnings, origin=MODEL
            )
        except MceError as error:
            if is_retry or outcome.cost + reply.cost > options.budget:
                cause = f"the model's answer, which cost ${outcome.cost:.2f}, was refused: {error}"
                raise MceError(cause, hint="Run it again, or try another --model.") from None
            text = with_errors(prompt, reply.text, str(error))


def _require_asked(answer: object, prompt: Prompt) -> None:
    """A verdict on anything else could close or rewrite what a person is working on."""
    ids = [row["id"] for row in prompt.data["to_judge"]]
    verdicts = answer.get("verdicts") if isinstance(answer, dict) else None
    for number, verdict in enumerate(verdicts if isinstance(verdicts, list) else []):
        if isinstance(verdict, dict) and verdict.get("id") not in ids:
            raise MceError(f"verdicts[{number}]: its id is none of those to judge")


def _marked(answer: object) -> object:
    """With the mark on its summary and on each verdict's reason. What is malformed is left to the intake."""
    if not isinstance(answer, dict):
        return answer
    if isinstance(summary := answer.get("summary"), str) and summary.strip():
        lines = (line.strip().removeprefix("- ") for line in summary.splitlines() if line.strip())
        answer["summary"] = "\n".join(f"{UNVERIFIED} {line}" for line in lines)
    for verdict in answer["verdicts"] if isinstance(answer.get("verdicts"), list) else []:
        if isinstance(verdict, dict) and isinstance(reason := verdict.get("reason") or "", str):
            verdict["reason"] = f"{UNVERIFIED} {reason}".strip()
    return answer


def _titled(ledger: Ledger, proposal: Proposal) -> Proposal:
    """A person's message that it quotes backs a proposal as well as a trajectory does."""
    with ledger.transaction():
        now = ledger.find(proposal.id) or proposal
        quotes_person = any(each.source == MESSAGE for each in now.evidence)
        if quotes_person or now.origin != MODEL or now.status not in OPEN or UNVERIFIED in now.title:
            return now
        return ledger.save(replace(now, title=f"{UNVERIFIED} {now.title}"))
