"""The ask `pair`: two texts on one subject, which may conflict or repeat each other."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from mce.audit.items import PROVEN, Ask, Item
from mce.audit.places import name_of
from mce.audit.survey import Survey
from mce.checks.finding import Place
from mce.checks.run import find_conflicts
from mce.checks.shortlist import Pair, compared_notes, pair_id, shortlist
from mce.review import intake, sync
from mce.review.kinds import VERDICTS
from mce.review.kinds.reword import Reword
from mce.review.ledger import Ledger
from mce.review.proposal import Proposal
from mce.review.request import Request
from mce.text.markup import one_line
from mce.text.words import terms_of, words_of

_FEWEST, _MOST = 10, 100
_LONGEST_QUOTE = 600
_FEW_TERMS = 4
_ALIKE, _ALIKE_IN_ONE_FILE = 0.25, 0.6
"""The share of their terms that two sentences must have in common. One file is read as a whole anyway."""


def _items(survey: Survey) -> Iterator[Item]:
    """The list is as long as there are notes, and no pair moves up when one is judged, so it ends."""
    workspace, memory = survey.workspace, survey.memory
    raised = find_conflicts(workspace, memory)
    limit = min(_MOST, max(_FEWEST, len(compared_notes(memory))))
    pairs = shortlist(workspace, memory, findings=[*survey.findings, *raised], limit=limit)
    reworded = _reworded(survey)
    pairs = [pair for pair in pairs if _is_worth_reading(survey, pair, reworded)]
    values = {pair.id: pair.score for pair in pairs}
    judged = sync.judged_pairs(workspace, survey.proposals)
    answered = {p.id for p in survey.proposals if (p.origin, p.status) != ("dream", "new") or p.rationale}
    for question in sync.questions(workspace, raised, pairs):
        places = [Place(workspace.path(each.ref), each.line, each.quote) for each in question.evidence]
        paths = [place.path for place in places]
        if question.id in answered or pair_id(workspace.project, *places) in judged:
            continue
        if any(map(survey.covers, paths)) and survey.leaving.isdisjoint(paths):
            first, second = question.evidence
            other = f"{one_line(name_of(workspace, paths[1]))}:{second.line}"
            evidence = [f"{other}: {one_line(second.quote, _LONGEST_QUOTE)}"]
            evidence += [] if question.id in values else [one_line(question.title, _LONGEST_QUOTE)]
            text, value = one_line(first.quote, _LONGEST_QUOTE), values.get(question.id, PROVEN)
            yield Item(
                question.id, "pair", paths[0], first.line, first.line, text, (*evidence,), value, question
            )


def _is_worth_reading(survey: Survey, pair: Pair, reworded: dict[Path, list[str]]) -> bool:
    """The sheets of subjects carry the others."""
    sides = (pair.a, pair.b)
    if any(_flat(side.quote) in text for side in sides for text in reworded.get(side.path, ())):
        return False  # A reader wrote it, and an audit must not make work for the next.
    if not all(survey.covers(side.path) for side in sides):
        return False
    first, second = (terms_of(words_of(side.quote)) for side in sides)
    if pair.has_sign and max(len(first), len(second)) <= _FEW_TERMS:
        return True  # Two terse rules may differ in their only term.
    least = _ALIKE_IN_ONE_FILE if pair.a.path == pair.b.path else _ALIKE
    return pair.kind == "near-duplicate" or 2 * len(first & second) >= least * (len(first) + len(second))


def _reworded(survey: Survey) -> dict[Path, list[str]]:
    """The statements that repairs have put into each file."""
    texts = defaultdict(list)
    for each in survey.proposals:
        if isinstance(each, Reword) and each.status == "applied":
            texts[survey.workspace.path(each.file)].append(_flat(each.text))
    return texts


def _flat(text: str) -> str:
    return " ".join(text.split())


def _take(survey: Survey, ledger: Ledger, item: Item, verdict: str, fields: Request, origin: str) -> Proposal:
    (question,) = ledger.add([item.about])
    return intake.judge(ledger, survey.workspace, question, fields, origin)


PAIR = Ask(
    "pair",
    _items,
    {name: VERDICTS[name] for name in ("distinct", "conflict", "supersede", "reword", "merge")},
    _take,
    'distinct (both stand) | conflict (a person must choose) | supersede +"keep":FILE | '
    'reword +"file","text" | merge +"keep":FILE,"text":new body',
)
