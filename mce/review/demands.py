"""Whether two wordings make the same demand: what each asks for, and what it refuses."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from mce.review.rival_tools import JOBS, RIVALS, TOOLS
from mce.text import words as w

_CHATTER = w.terms_of(w.LIGHT_WORDS) | w.terms_of(
    w.words_of(
        "tell told say said remember remind actually really why what how did didn't wrong right"
        " nope wait hey ugh thanks time times last already i've i'm you're you've we're that's let's me us"
        " rather than like thing way one second third once more forgot forget quit future next supposed"
    )
)
_CLAUSE = re.compile(
    r"[,;:!?\n—–]|\.(?:\s|$)| - |\b(?=instead of |rather than |but )"
    r"|(?<!\bdo)(?<!ust)(?<!uld) (?=not |never )"
    r"| and (?=don't |do not )"
)
_REFUSING = w.NEGATIONS | w.vocabulary("dont quit rather")
# "You skipped the tests again" and "never push without tests" name a subject, and no side of it.
_SIDELESS = re.compile(
    r"\b(?:why|you(?:'re|'ve| are| have| keep| just| did\w*| forgot| ran| \w+ed))\b"
    r"|\b(?:without|unless|until)\b"
)
_USED = re.compile(r"\b(?:us(?:e|ed|ing)|ran|run|running) \W?([\w-]+)")
_SETTING = re.compile(r" (?:before|after|when|whenever|while|if|in|on|for|that|which) |[;,]", re.I)
_TOOLS = {w.term(tool): tool for tool in TOOLS}


class Demand(NamedTuple):
    """Of "Use pnpm, never npm", `pnpm` is wanted and `npm` is refused."""

    terms: frozenset[str]
    wanted: frozenset[str]
    refused: frozenset[str]
    used: frozenset[str]
    """What follows "use" or "run": a tool at work, and not one that is merely named."""

    def opposes(self, other: "Demand") -> bool:
        flipped = (self.wanted & other.refused) | (self.refused & other.wanted)
        return bool(flipped) and 2 * len(flipped) >= len(self.terms & other.terms)


def _terms(text: str) -> frozenset[str]:
    words = (part for word in w.words_of(text) for part in ([word] if word.isascii() else w.key_words(word)))
    return w.terms_of(words) - _CHATTER


@lru_cache(maxsize=1 << 12)
def demand_of(text: str) -> Demand:
    text = text.lower().replace("’", "'").replace("i asked", "")
    wanted: set[str] = set()
    refused: set[str] = set()
    for clause in _CLAUSE.split(text):
        words = w.words_of(clause)
        negative = clause.startswith("instead of") or not _REFUSING.isdisjoint(words)
        if not _SIDELESS.search(clause) and not (negative and {"before", "forget", "skip"} & set(words)):
            (refused if negative else wanted).update(_terms(clause))
    used = w.terms_of(_USED.findall(text))
    return Demand(_terms(text), frozenset(wanted - refused), frozenset(refused - wanted), used)


def covers(sentence: str, rule: str) -> bool:
    """Whether `sentence` already asks all that `rule` does, and no narrower."""
    have, need = demand_of(sentence), demand_of(rule)
    if not need.terms or (have.wanted & need.refused) or (have.refused & need.wanted):
        return False
    if ("before" in sentence and "after" in rule) or ("after" in sentence and "before" in rule):
        return False
    jobs = frozenset().union(*(JOBS[_TOOLS[each]] for each in need.terms & _TOOLS.keys()))
    extra = have.terms - need.terms - jobs
    if not extra <= have.refused and len(extra) > len(need.terms) // 3:
        return False
    return need.terms - jobs <= have.terms and need.refused - jobs <= have.refused


def repeats(said: str, rule: str, examples: Sequence[str]) -> bool:
    """Whether `said` makes the demand of `rule` again. `examples` are earlier wordings of it."""
    new, demand = demand_of(said), demand_of(rule)
    known = [demand, *map(demand_of, examples)]
    if (verdict := _same_choice(new, known)) is not None:
        return verdict
    if new.opposes(demand):
        return False
    # "No emoji in commit messages" is about emoji, and not about all that is said of commit messages.
    head = demand_of(_SETTING.split(rule)[0])
    if new.terms & demand.terms and head.terms and not new.terms & head.terms:
        return any(new.terms == each.terms and not new.opposes(each) for each in known)
    if new.refused and new.terms == new.refused == head.refused:
        return True
    # What most wordings share is the subject; the rest is the occasion.
    core = {term for term in demand.terms if 2 * sum(term in each.terms for each in known) > len(known)}
    if len(core) > 1 and core <= new.terms and 4 * len(core) >= len(new.terms):
        return True
    return any(
        _overlaps(new, each) and (new.terms & demand.terms or new.terms == each.terms) for each in known
    )


def _overlaps(new: Demand, old: Demand) -> bool:
    shared = len(new.terms & old.terms)
    if shared < 2:
        return bool(shared) and new.terms == old.terms
    # One may leave things out. If each names what the other does not, as "main" and "staging", they differ.
    if shared == len(old.terms):
        least = 0.5
    elif shared == len(new.terms):
        least = 0.6
    else:
        least = 0.8
    return shared >= least * max(len(old.terms), len(new.terms)) and not new.opposes(old)


def _same_choice(new: Demand, known: Sequence[Demand]) -> bool | None:
    """For a rule that picks one tool over its rivals, naming the tool is not enough. None for other rules."""
    rule = known[0]
    for chosen in sorted(rule.wanted & _TOOLS.keys()):
        rivals, jobs = w.terms_of(list(RIVALS[_TOOLS[chosen]])), JOBS[_TOOLS[chosen]]
        if rule.terms <= jobs | {chosen} or any(rivals & (each.terms - each.wanted) for each in known):
            named = rivals & new.terms
            if chosen in new.refused or (named & new.wanted and chosen not in new.terms):
                return False
            plain = new.terms <= jobs | rivals | rule.terms
            if named:
                return plain or chosen in new.terms or bool(named & new.used)
            return chosen in new.wanted and plain
    return None
