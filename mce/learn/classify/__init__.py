"""Whether a person's turn corrects, states a preference, decides, or says that a problem recurs."""

from typing import NamedTuple

from mce.learn.classify.cues import FAMILIES
from mce.learn.classify.features import Setting, features, sentences

KINDS = ("correction", "preference", "decision", "pain")


class Verdict(NamedTuple):
    kind: str
    sentence: str
    """The telling one, as written and not yet redacted."""
    confidence: float


def classify(text: str, previous: str = "") -> Verdict | None:
    """The signal in a turn, if any, with no model. `previous` is what the assistant had just said."""
    setting, found = Setting(previous), []
    for sentence in sentences(text):
        names = features(sentence, setting)
        rows = [family.prior for name, family in FAMILIES.items() if f"={name}" in names]
        found += [(sum(column), kind, sentence) for kind, column in zip(KINDS, zip(*rows), strict=False)]
    score, kind, sentence = max(found, default=(0, "", ""))
    return Verdict(kind, sentence, score / (score + 1)) if score >= 1.5 else None
