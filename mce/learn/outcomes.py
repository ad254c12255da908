"""Did it work? Counting how often an applied pattern is said again, in the conversations begun since."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import datetime
from typing import Any

from mce.learn.citing import message_of
from mce.learn.classify import classify
from mce.learn.history import History, open_history
from mce.project import Project
from mce.review import decide
from mce.review.demands import demand_of, repeats
from mce.review.kinds.pattern import Pattern, Recurrence
from mce.review.ledger import Ledger, open_ledger
from mce.review.messages import MAX_QUOTE, kept_items
from mce.review.proposal import CARRIED_OUT, STATUSES, now
from mce.text.markup import count, one_line

ENOUGH = 5
"""Conversations without a recurrence, before a rule counts as verified."""

# Asking for a rule to be written down for people does not say that the agent broke it.
_DOCUMENTING = re.compile(
    r"(?:please |now |can you )*(?:update|add|write|document|put|mention|note|explain)\b"
    r"[^.\n]{0,80}?\b(readme|docs|documentation|changelog|contributing)\b",
    re.I,
)


def measure(ledger: Ledger, warnings: list[str]) -> list[Pattern]:
    """Bring the count of each pattern in force up to date, and return those patterns."""
    found = ledger.of_kind(Pattern, statuses=CARRIED_OUT)
    judged = defaultdict(list)
    for item in kept_items() if found else ():
        if item.confidence >= 3:
            judged[item.ref].append(item.signal_text)
    measured = []
    for scope in sorted({each.scope for each in found}):
        problems: list[str] = []
        with open_history(ledger.project, all_projects=scope == "global", warnings=problems) as history:
            for pattern in (each for each in found if each.scope == scope):
                new = _counted(pattern, history, judged, complete=not history.unread)
                with ledger.transaction():
                    if new != pattern and ledger.find(pattern.id) == pattern:  # Or somebody has just decided.
                        ledger.save(new)
                measured.append(new)
        warnings += [each for each in problems if each not in warnings]
    return measured


def _counted(pattern: Pattern, history: History, judged: dict[str, list[str]], *, complete: bool) -> Pattern:
    """Counts only grow, since hosts delete transcripts. Only a `complete` reading can verify."""
    since, old = pattern.applied[-1].at, pattern.outcome
    seen = set(old.conversations)
    again = {f"{each.conversation_id}/{each.message_id}": each for each in old.recurrences}
    items, rule, host = pattern.items, pattern.text, pattern.host
    earlier = [each for each in items if each.ref in old.before or each.at <= since]
    examples = list(dict.fromkeys(text for each in earlier for text in (each.quote, each.signal_text)))
    subject = frozenset().union(*(demand_of(text).terms for text in (rule, *examples)))
    cited = {each.ref for each in items} - {each.ref for each in earlier}
    past, known = {each.conversation_id for each in earlier}, len(again)
    start = datetime.fromisoformat(since)
    # A host reads its rules as a conversation starts, so one that was under way never had this one.
    begun = {each.id for each in history.conversations(start) if each.started >= start} - past
    for turn in history.turns(start):
        message = message_of(turn)
        if message.conversation_id not in begun or host not in ("", message.host):
            continue
        seen.add(message.conversation_id)
        if message.ref in again:
            continue
        said = list(judged.get(message.ref, ()))
        page = _DOCUMENTING.match(message.said)
        is_task = page and not demand_of(page[1]).terms & subject
        is_near = not is_task and subject & demand_of(message.said).terms
        if is_near and (verdict := classify(message.said, turn.previous)):
            said.append(verdict.sentence)
            if len(message.said) <= MAX_QUOTE:
                said.append(message.said)
        if message.ref in cited or any(repeats(text, rule, examples) for text in said):
            quote = message.excerpt(rule)
            again[message.ref] = Recurrence(message.conversation_id, message.message_id, quote, message.at)
    outcome = replace(old, conversations=tuple(sorted(seen)), recurrences=tuple(again.values()))
    new = replace(pattern, outcome=outcome)
    # Only a new recurrence overrules a person who has marked it since.
    if len(again) > known:
        return replace(new, status="regressed", decided=now())
    if pattern.status == "applied" and complete and not again and len(seen) >= ENOUGH:
        return replace(new, status="verified", decided=now())
    return new


def outcome_of(pattern: Pattern) -> dict[str, Any] | None:
    if pattern.status not in CARRIED_OUT:
        return None
    again = pattern.outcome.recurrences
    return {
        "result": "no data" if pattern.status == "applied" else pattern.status,
        "since": pattern.applied[-1].at,
        "conversations": len(pattern.outcome.conversations),
        "recurrences": len({each.conversation_id for each in again}),
        "evidence": [asdict(each) for each in again],
    }


def describe(pattern: Pattern) -> str:
    """Its outcome in a phrase, such as "regressed: said again in 1 of 4 conversations since 2026-05-03"."""
    if not (outcome := outcome_of(pattern)):
        return ""
    span = f"{count(outcome['conversations'], 'conversation')} since {outcome['since'][:10]}"
    if outcome["result"] == "no data":
        few = outcome["conversations"] < ENOUGH
        return f"no data: {span}, " + (
            f"and it takes {ENOUGH}" if few else "but a transcript could not be read"
        )
    last = f', last as "{one_line(outcome["evidence"][-1]["quote"], 160)}"' if outcome["evidence"] else ""
    return f"{outcome['result']}: said again in {outcome['recurrences']:,} of {span}{last}"


def list_patterns(project: Project, warnings: list[str], statuses: Sequence[str] = ()) -> list[Pattern]:
    """This project's patterns and the global ones, with their outcomes up to date."""
    listed = decide.listing(project, kinds=[Pattern.kind], statuses=STATUSES)
    if not (found := [each for each in listed if isinstance(each, Pattern)]):
        return []
    with open_ledger(project) as ledger:
        measured = {each.id: each for each in measure(ledger, warnings)}
    found = [measured.get(each.id, each) for each in found]
    return [each for each in found if not statuses or each.status in statuses]


def pattern_json(project: Project, pattern: Pattern) -> dict[str, Any]:
    place = pattern.covered_by(project)
    return {
        "id": pattern.id,
        "title": pattern.title,
        "suggested_instruction": pattern.text,
        "rationale": pattern.rationale,
        "distinct_conversation_count": pattern.conversations,
        "evidence": [asdict(each) for each in pattern.items],
        "scope": pattern.scope,
        "projects": list(pattern.projects),
        "status": pattern.status,
        "reason": pattern.reason,
        "decided_at": pattern.decided or None,
        "applied": [asdict(each) for each in pattern.applied],
        "host": pattern.host or None,
        "destination": project.show(pattern.destination(project)),
        "covered": bool(place),
        "covered_by": place and {"file": project.show(place.path), "line": place.line},
        "outcome": outcome_of(pattern),
    }
