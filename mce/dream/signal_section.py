"""What the report says of the Signal Scan."""

from collections import Counter
from itertools import zip_longest

from mce.learn.classify import KINDS
from mce.learn.signal_scan import DAYS, Signal
from mce.text.markup import code, count, inline

ROOM = 4_500
_MAX_ITEMS = 14
_ADVICE = (
    "For review only: these are guesses at what the user said, and none becomes a rule by itself. "
    "Each ends in its conversation's id and its message's. For a demand made in two conversations, give "
    '`mce review add -` a proposal: `{"kind": "pattern", "text": RULE, "evidence": [{"message": ID, '
    '"quote": WORDS}, ...]}`. `mce exchanges --new-only` has the context, and `mce signals add` keeps one '
    "that was said only once."
)


def tally(signals: list[Signal]) -> str:
    kinds = Counter(signal.kind for signal in signals)
    return ", ".join(count(kinds[k], "recurring pain" if k == "pain" else k) for k in KINDS if kinds[k])


def describe(signals: list[Signal], *, shared: bool) -> tuple[str, list[str], int]:
    """The opening words, the items, and how many items there would be with no bound."""
    if shared:
        return "This shared copy quotes no conversation.", [], 0
    if not signals:
        return f"No signals wait in the last {DAYS} days of conversations.", [], 0
    fresh = [signal for signal in signals if signal.fresh]
    intro = f"New: {tally(fresh)}. {_ADVICE}" if fresh else "Nothing new."
    if earlier := len(signals) - len(fresh):
        intro += f" Found earlier and not yet processed: {count(earlier, 'signal')}; see `mce dream --json`."
    groups: dict[str, dict[str, list[Signal]]] = {kind: {} for kind in KINDS}
    for signal in fresh:
        groups[signal.kind].setdefault(signal.text.casefold(), []).append(signal)
    ranked = [sorted(each.values(), key=len, reverse=True) for each in groups.values()]
    # The kinds take turns for the places, so that many corrections do not hide the one decision.
    in_turn = [group for rank in zip_longest(*ranked) for group in rank if group]
    chosen = sorted(in_turn[:_MAX_ITEMS], key=lambda group: KINDS.index(group[0].kind))
    return intro, [_item(group) for group in chosen], len(in_turn)


def _item(alike: list[Signal]) -> str:
    last = max(alike, key=lambda signal: signal.time)
    when = f"{len(alike):,} times, last on {last.time:%Y-%m-%d}" if alike[1:] else f"{last.time:%Y-%m-%d}"
    # A pattern needs a message from each of two conversations.
    other = [signal for signal in alike if signal.conversation_id != last.conversation_id][:1]
    place = "; ".join(f"{code(s.conversation_id, 60)} {code(s.message_id, 60)}" for s in (last, *other))
    return f"**{last.kind}** {inline(last.text, 180)} ({when}, {place})"
