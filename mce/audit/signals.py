"""The ask `signal`: something that the user said, and that may be worth remembering."""

from collections.abc import Iterator

from mce.audit.items import Ask, Item, item_id
from mce.audit.survey import Survey
from mce.errors import MceError
from mce.learn.signal_scan import Signal, scan_signals
from mce.learn.signals import add_signals
from mce.review.json_input import Shape, Text
from mce.review.ledger import Ledger
from mce.review.messages import MESSAGE, UNRATED

_MESSAGES_SHOWN = 3


class KeepSignal(Shape, frozen=True):
    """The user's words last. `text` says them in other words."""

    text: Text = ""
    reason: Text = ""


class DropSignal(Shape, frozen=True):
    """The user's words hold nothing to remember."""

    reason: Text = ""


def _items(survey: Survey) -> Iterator[Item]:
    """One for all the messages that say the same. A proposal that cites one of them is its answer."""
    if survey.only is not None:
        return
    workspace = survey.workspace
    try:
        signals = scan_signals(workspace.project, warnings=workspace.warnings)
    except MceError as error:
        workspace.warn(f"the Signal Scan was skipped: {error}. {error.hint}".strip())
        return
    cited = {each.ref for p in survey.proposals for each in p.evidence if each.source == MESSAGE}
    alike: dict[str, list[Signal]] = {}
    for signal in signals:
        alike.setdefault(signal.text.casefold(), []).append(signal)
    for text, said in alike.items():
        if cited.isdisjoint(f"{each.conversation_id}/{each.message_id}" for each in said):
            newest = sorted(said, key=lambda each: each.time, reverse=True)
            one_of_each = list({each.conversation_id: each for each in newest}.values())[:_MESSAGES_SHOWN]
            evidence = tuple(f"{s.kind}, {s.time:%Y-%m-%d}, message {s.message_id}" for s in one_of_each)
            value = max(each.confidence for each in said) * (1 if one_of_each[1:] else 0.5)
            yield Item(item_id("signal", text), "signal", None, 0, 0, said[0].text, evidence, value, said)


def _take(
    survey: Survey, ledger: Ledger, item: Item, verdict: str, fields: KeepSignal | DropSignal, origin: str
) -> None:
    kept = []
    if isinstance(fields, KeepSignal):
        kept = [{"signal_text": fields.text.strip() or item.text, "confidence": UNRATED}]
    said = [
        {"conversation_id": each.conversation_id, "message_id": each.message_id, "signals": kept}
        for each in item.about
    ]
    add_signals(survey.workspace.project, said, warnings=survey.workspace.warnings)


SIGNAL = Ask(
    "signal",
    _items,
    {"keep": KeepSignal, "distinct": DropSignal},
    _take,
    "keep (it lasts) | distinct (nothing to learn). If said in two conversations, add "
    '"proposals":[{"kind":"pattern","text":RULE,"evidence":[{"message":ID,"quote":WORDS},..]}]',
    in_transaction=False,
)
