"""A turn as sentences, and a sentence as the names of its features."""

import re
from collections.abc import Iterable, Mapping

from mce.learn.classify.cues import FAMILIES, PREVIOUS

MAX_SENTENCES = 12
_MAX_TURN = 20_000
_MAX_SENTENCE = 400
_MAX_PREVIOUS = 300

_NOT_OWN = re.compile(
    r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1[^\n]*|\Z)|<([a-z][\w-]*)[^<>\n]*>[ \t]*\n.*?(?:</\2>|\Z)"
    r"|^(?:[ \t]*(?:>|\$ |#|//|\||\[?\d\d[\d:/-]{3}|@@|\+|\w*(?:Error|ERROR|WARN\w*|INFO|error|warning):)|\t|    )[^\n]*",
    re.MULTILINE | re.DOTALL,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!\bvs\.)\s+|(?<=[。！？])|\s*\n\s*")
_QUOTED = re.compile(r'`[^`]*`|"[^"]*"|“[^”]*”|「[^」]*」')
_TOKEN = re.compile(r"\w+(?:[./-]\w+)*|[,;:.!?—–(]| - ")
_BREAKS = frozenset([*",;:.!?—–(", " - "])
_SMALL = frozenset(
    "a an and are as at be but by can do for from have i if in is it me of on or should so that the this to "
    "use want we which will with would you your".split()
)


def _index(families: Mapping[str, str]) -> dict[str, list[str]]:
    index: dict[str, list[str]] = {}
    for name, phrases in families.items():
        for phrase in phrases.split(","):
            # One mark stands for both the end of a clause and the start of the next.
            index.setdefault(phrase.strip().replace("^", "|").replace("$", "|"), []).append(name)
    return index


_CUES = _index({f"={name}": family.phrases for name, family in FAMILIES.items()})
_PREVIOUS = _index(PREVIOUS)


def sentences(text: str) -> list[str]:
    """The person's own sentences, without code, logs and quoted lines. Of a long turn, its start and end."""
    own = _NOT_OWN.sub("", text[:_MAX_TURN].replace("\r\n", "\n"))
    found = [each for each in _SENTENCE_END.split(own.strip()) if 1 < len(each) <= _MAX_SENTENCE]
    half = MAX_SENTENCES // 2
    return found if len(found) <= MAX_SENTENCES else found[:half] + found[-half:]


def unquoted(text: str) -> str:
    return _QUOTED.sub(" x_x ", text)


def _words(text: str) -> list[str]:
    tokens = _TOKEN.findall(text.lower().replace("'", "").replace("’", ""))
    words = ["|", *["|" if each in _BREAKS else "#" if each.isdigit() else each for each in tokens]]
    return words if words[-1] == "|" else [*words, "|"]


def _families(index: Mapping[str, list[str]], phrases: Iterable[str]) -> set[str]:
    return {name for names in filter(None, map(index.get, phrases)) for name in names}


class Setting:
    """What the assistant had just said."""

    def __init__(self, previous: str) -> None:
        tail = previous.strip()[-_MAX_PREVIOUS:]
        words = _words(tail)
        acts = _families(_PREVIOUS, [*words, *map(" ".join, zip(words, words[1:], strict=False))])
        self.words = set(words) - _SMALL - {"|"}
        if "offer" in acts and (tail.endswith("?") or not acts & {"did", "will"}):
            self.act = "offer"
        elif tail.endswith("?"):
            self.act = "leave" if "leave" in acts else "question"
        else:
            self.act = "told" if tail else "start"


def features(passage: str, setting: Setting) -> set[str]:
    words = _words(unquoted(passage))
    second = words[1:]
    found = {*words, *map(" ".join, zip(words, second, strict=False))}
    cues = _families(_CUES, [*found, *map(" ".join, zip(words, second, words[2:], strict=False))])
    if passage.endswith("?"):
        cues.add("=question")
    if len(words) < 7:
        cues.add("=short")
    if not setting.words.isdisjoint(words):
        cues.add("=echo")
        if not setting.words.isdisjoint(words[:3]):
            cues.add("=leads")
    act = setting.act
    ordered = sorted(cues)
    found.update(cues, [f"@{act}"], [f"@{act}{cue}" for cue in cues])
    found.update([a + b for n, a in enumerate(ordered) for b in ordered[:n]])
    return found
