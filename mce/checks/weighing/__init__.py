"""Is a reference whose target is gone wrong, or meant so? A small logistic model says how likely.

A note may name what is gone on purpose: as a record, a warning or an example. No list of words tells these
apart, so each sign adds its weight, and only a likely mistake is a finding. Any other is a doubt.
`benchmarks/weigh.py` fits the weights.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple, get_args

from mce.checks.weighing.reasons import REASONS
from mce.checks.weighing.signs import Setting, with_timing
from mce.checks.weighing.weights import BIAS, WEIGHTS
from mce.evidence.timing import Timing, timing_of
from mce.evidence.tree import Tree
from mce.evidence.verdict import Verdict
from mce.memory.claims import Claim
from mce.memory.document import Document
from mce.workspace import Workspace

LEAST_FOR_A_FINDING = 0.8
_MOST_REASONS = 2


class Weight(NamedTuple):
    chance: float
    """That the reference is wrong."""
    reasons: tuple[str, ...] = ()
    """What speaks most against that."""

    @property
    def is_finding(self) -> bool:
        return self.chance >= LEAST_FOR_A_FINDING


class Scales:
    """Weighs the stale ones among the claims that one check has judged."""

    def __init__(
        self, workspace: Workspace, kind: str, judged: Sequence[tuple[Document, Claim, Verdict]]
    ) -> None:
        self._workspace, self._kind = workspace, kind
        self._judged: dict[Document, list[tuple[Claim, Verdict]]] = defaultdict(list)
        self._settings: dict[Document, Setting] = {}
        for document, claim, verdict in judged:
            self._judged[document].append((claim, verdict))

    def signs(self, document: Document, claim: Claim, verdict: Verdict) -> frozenset[str]:
        """The signs that need no dates."""
        if document not in self._settings:
            path = self._workspace.shared(Tree).path_of(document).removeprefix(self._workspace.project.prefix)
            self._settings[document] = Setting(document, path, self._judged[document])
        return self._settings[document].signs(self._kind, claim, verdict)

    def weigh(self, document: Document, claim: Claim, verdict: Verdict) -> Weight:
        """An entry of a structured list is a reference whatever stands around it."""
        if claim.is_listed and not verdict.doubt:
            return Weight(1)
        signs = self.signs(document, claim, verdict)
        answers = {chance_of(with_timing(signs, each)) >= LEAST_FOR_A_FINDING for each in get_args(Timing)}
        # Dating a line takes git some time, so it is left out where no date would change what is shown.
        can_be_doubt = verdict.doubt or False in answers
        if (self._workspace.wants_doubts and can_be_doubt) or (len(answers) > 1 and not verdict.doubt):
            signs = with_timing(signs, timing_of(self._workspace, document, claim, verdict))
        against = sorted((WEIGHTS[sign], sign) for sign in signs if WEIGHTS.get(sign, 0) < 0)
        reasons = tuple(dict.fromkeys(REASONS[sign] for _, sign in against))
        if verdict.doubt:
            return Weight(chance_of(signs) / 2, (verdict.doubt, *reasons)[:_MOST_REASONS])
        return Weight(chance_of(signs), reasons[:_MOST_REASONS])


def chance_of(signs: Collection[str]) -> float:
    """The chance that a reference with these signs is wrong."""
    return 1 / (1 + math.exp(-BIAS - sum(WEIGHTS.get(sign, 0) for sign in signs)))
