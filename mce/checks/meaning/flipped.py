"""One side forbids what the other asks for."""

import re
from collections.abc import Iterator

from mce.checks.meaning import words as w
from mce.checks.meaning.clauses import Clause, Difference
from mce.checks.meaning.pairs import Subject

MAX_EXTRA_TERMS = 4
"""How much more a note may say about the very thing that a rule forbids."""

_VERB_MARKS = w.AUXILIARIES | w.NEGATIONS | {"always"}
_OBLIGING = w.MODALS | w.PERMISSIONS | {"always", "now"}
QUOTED = re.compile(r"`[^`]*`\W*|[\"“][^\"”]*[\"”]\W*")
_RELATIONS = w.vocabulary("before after from to into")


def subjects(rule: Clause) -> Iterator[Subject]:
    count = len(rule.terms)
    if count > 1 or (count and "use" in rule.words):
        yield Subject(rule.terms, count - count // 5)


def compare(rule: Clause, note: Clause) -> Difference | None:
    if rule.negative == note.negative or "only" in rule.words or "only" in note.words:
        return None
    ban, order = (rule, note) if rule.negative else (note, rule)
    if _is_fragment(ban, order) or QUOTED.fullmatch(note.text) or not _same_exception(rule, note):
        return None
    if rule.exception and ban is rule and ban.terms <= order.terms:
        return Difference("reverses", "the rule sets a condition, and the note does without it")
    if not same_relations(ban, order) or not _same_act(ban, order):
        return None
    if "will" in order.words and not w.terms_of(order.words[: order.words.index("will")]) <= ban.terms:
        return None  # What something else will do is not what the agent is told not to.
    if rule.label and note.label and rule.label.isdisjoint(note.label):
        return None
    missing, extra = ban.terms - order.terms, order.terms - ban.terms
    if len(ban.terms) == 1 and "use" not in order.words:
        return None
    if len(missing) > len(ban.terms) // 5 or (missing and extra):
        return None
    # A rule's ban covers a narrower order. A note's ban says nothing certain about a narrower rule.
    room = min(MAX_EXTRA_TERMS, 2 * len(ban.terms) - 2) if ban is rule else len(ban.terms) // 4
    if len(extra) > room or (extra and not is_order(order)):
        return None
    return reversal(rule_forbids=ban is rule)


def reversal(*, rule_forbids: bool) -> Difference:
    sides = ("asks for", "forbids") if rule_forbids else ("forbids", "asks for")
    return Difference("reverses", "this {} what the other {}".format(*sides))


def _is_fragment(ban: Clause, order: Clause) -> bool:
    """Whether a ban leans on the clause before it for its verb, as "not the first" does."""
    words = ban.words
    if not words or words[0] == "not" or words[-1] == "not":
        return True
    if words[0] == "never" and words[1:2] in (["a"], ["an"], ["the"]):
        return "use" not in order.words
    if "no" in words and "longer" not in words:
        return words[0] != "no" or not (w.PERMISSIONS | {"use"}).intersection(order.words)
    return ban.text.lower().startswith(("instead", "rather")) and not words[0].endswith("ing")


def _same_exception(rule: Clause, note: Clause) -> bool:
    """A ban "unless asked" is at odds with an order "without being asked", and not with a plain order."""
    if not rule.exception and not note.exception:
        return True
    shared = w.terms_of(rule.exception) & w.terms_of(note.exception)
    return bool(shared) and (note if rule.negative else rule).exception[0] == "without"


def same_relations(ban: Clause, order: Clause, apart_from: frozenset[str] = frozenset()) -> bool:
    """Merging main into a branch has the same terms as merging a branch into main."""
    ours, theirs = _relations(ban), _relations(order)
    if ("before" in ours) != ("before" in theirs) or ("after" in ours and "after" not in theirs):
        return False
    return all(
        theirs.get(relation, target) & target for relation, target in ours.items() if target - apart_from
    )


def _relations(clause: Clause) -> dict[str, frozenset[str]]:
    words = clause.words
    return {
        word: w.terms_of(words[index + 1 : w.position(words, w.PREPOSITIONS, index + 1)])
        for index, word in enumerate(words)
        if word in _RELATIONS
    }


def _same_act(ban: Clause, order: Clause) -> bool:
    """Whether the two have one verb and object, rather than the same words in other roles."""
    ours, theirs = _from_verb(ban), _from_verb(order)
    if not ours or not theirs:
        return False
    if ban.terms == order.terms:
        return ours[0] == theirs[0] or not w.PERMISSIONS.isdisjoint(order.words)
    return ours[0] == theirs[0] and set(theirs[:2]) <= ban.terms


def _from_verb(clause: Clause) -> list[str]:
    """The terms from the verb on, then those before it."""
    words = clause.words
    mark = w.position(words, _VERB_MARKS)
    if mark >= w.position(words, w.vocabulary("if when whenever that which")):
        mark = 0
    return [each for each in map(w.term, words[mark:] + words[:mark]) if each]


def is_order(clause: Clause) -> bool:
    """An imperative or a "should", as opposed to a description."""
    if clause.statement.block is None or not _OBLIGING.isdisjoint(clause.words):
        return True
    first = next((word for word in clause.words if w.term(word) or word == "use"), "")
    return (
        first.replace("-", "").isalpha()
        and not first.endswith(("ed", "ing"))
        and (first[-1] != "s" or first[-2:] == "ss")
    )
