"""For any line: the lines of code that share its rarest words, and its rare words that no code has."""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from mce.audit.evidence.clue import (
    COMMENT,
    HELPS,
    LONGEST_QUOTE,
    SETTLES,
    Clue,
    is_prose,
    quote_anchor,
    quoted,
    shown,
)
from mce.audit.evidence.concordance import Concordance, may_set_a_secret
from mce.audit.evidence.scene import ANYWHERE, CITED, Scene
from mce.checkout import is_test
from mce.checks.doubts.lines import Line
from mce.evidence.code import Code
from mce.graph import reader
from mce.text.words import term

_SAYS_LITTLE = re.compile(rf"{COMMENT.pattern}|import |from \S+ import |use ")
# A capital in the middle of a sentence marks the name of a product or a library.
_PROPER_NOUN = re.compile(
    r"(?:\b[a-z]++ |[,+] |\(|: (?=\w++(?:\s*+$|,| [(+\d]| v\d)))([A-Z][A-Za-z]{3,}+)\b(?! [A-Z])"
)
_CALL = re.compile(r"\b(\w++)\(([^`]*+)")
_MOST_HOLDERS = 400
_MOST_TERMS = 12
_FILES_SEARCHED = 4
_LINES_SHOWN = 2
_A_LIST = 2
_LONGEST_LINE = 2 * LONGEST_QUOTE
_NAME_WEIGHT = 2.0
_NUMBER_WEIGHT = 0.5
_WEAKEST_MATCH = 1.25
_SHARE_OF_PROSE = 0.45
"""Of a line's words, what a match far away must have if it has no name or number."""
_LEAST_SHARE = 0.3
_NUMBER = re.compile(r"(?<![A-Za-z])\d|@v\d")
_FULL_MATCH = 3.0
_WEIGHT_BY_CLOSENESS = (0.6, 1.0, 1.2, 1.4, 1.8)


def of_words(scene: Scene, settled: dict[int, set[str]]) -> Iterator[Clue]:
    """`settled` has, for each line, the words in lower case that other clues have dealt with."""
    concordance = scene.workspace.shared(Concordance)
    for line in scene.lines.values():
        done = settled.get(line.number, set())
        for name, rest in _CALL.findall(line.text.lower()):  # Its signature deals with the parameters.
            done = done.union(re.findall(r"\w+", rest)) if name in done else done
        if absent := _absent(scene, concordance, line, done):
            names = ", ".join(f"`{each}`" for each in absent)
            yield Clue(line.number, f"nowhere in the code: {names}", SETTLES, absent[0])
        matches = list(_matches(scene, concordance, line, done))
        yield from matches if matches or done else _namesakes(scene, concordance, line)


def _absent(scene: Scene, concordance: Concordance, line: Line, done: set[str]) -> list[str]:
    words = [line.words[name] for name in sorted(line.names) if name in line.words]
    if line.kind == "fence":  # A sample makes up its own names.
        return []
    words = [word for word in (*words, *_PROPER_NOUN.findall(line.text)) if word.lower() not in done]
    words = [
        word
        for word in dict.fromkeys(words)
        if not (concordance.holders(word) or concordance.holders(word.removesuffix("s")))
        if "." not in word
        and not concordance.may_spell(word)
        and (word.count("-") == 0 or f"`{word}" in line.text)
        and not any(word in path for path in line.paths)
        and not re.search(rf"<[^<>`]*\b{re.escape(word)}\b[^<>`]*>", line.text)  # A placeholder.
    ]
    held = scene.workspace.shared(Code).holding(set(words))
    return [
        word for word in words if word not in held and not any(word in each for each in set(words) - {word})
    ]


def _namesakes(scene: Scene, concordance: Concordance, line: Line) -> Iterator[Clue]:
    """With nothing else to go by: the file whose name has most of the line's rare words."""
    named: dict[str, float] = defaultdict(float)
    for word, weight in _weights(concordance, line, set()).items():
        for path in concordance.holders(word):
            if _starts_a_word(word).search(path.rpartition("/")[2]) and not is_test(path):
                named[path] += weight
    if named and named[best := max(named, key=named.__getitem__)] >= _WEAKEST_MATCH:
        path = shown(scene.workspace, best)
        yield Clue(line.number, f"there is {path}", HELPS, anchor={"path": path}, is_match=True)


def _matches(scene: Scene, concordance: Concordance, line: Line, done: set[str]) -> Iterator[Clue]:
    if line.kind == "fence" and done:
        return
    weights = _weights(concordance, line, done)
    by_file: dict[str, float] = defaultdict(float)
    for word, weight in weights.items():
        for path in concordance.holders(word)[:_MOST_HOLDERS]:
            by_file[path] += weight
    enough = _WEAKEST_MATCH / max(_WEIGHT_BY_CLOSENESS)
    candidates = (path for path, weight in by_file.items() if weight >= enough)
    factors = {path: _WEIGHT_BY_CLOSENESS[scene.closeness(line.number, path)] for path in candidates}
    likeliest = heapq.nlargest(_FILES_SEARCHED, factors, key=lambda path: by_file[path] * factors[path])
    found = [
        (path, code, shared)
        for path in likeliest
        for code, shared in _sharing(_searched(scene, path, line), weights).items()
        if sum(weights[word] for word in shared) * factors[path] >= _WEAKEST_MATCH
        if scene.closeness(line.number, path) > ANYWHERE or not is_prose(code)
    ]
    total = sum(weights.values())
    for _ in range(_LINES_SHOWN):
        scores = [_score(weights, code, shared, line) * factors[path] for path, code, shared in found]
        if not scores or (score := max(scores)) < _WEAKEST_MATCH:
            return
        path, code, shared = found[scores.index(score)]
        is_far = scene.closeness(line.number, path) <= ANYWHERE
        is_chance = is_far and not any(word.encode() in line.names or word[1:2].isdigit() for word in shared)
        if is_chance and sum(weights[word] for word in shared) < _SHARE_OF_PROSE * total:
            return
        anchor = quote_anchor(scene.workspace, path, code)
        if line.kind == "fence" and " ".join(line.text.split()) in " ".join(code.split()):
            yield Clue(line.number, ref=code, is_found=True, anchor=anchor, is_match=True)
            return
        is_cited = scene.closeness(line.number, path) == CITED
        worth = (SETTLES if is_cited else (SETTLES + HELPS) / 2) * min(score / _FULL_MATCH, 1)
        if not (is_cited or _tells_more(code, shared, weights, total)):
            worth = 0  # It may still serve as an anchor.
        text = quoted(
            scene.workspace, path, code, _LONGEST_LINE if len(shared) > _A_LIST + 1 else LONGEST_QUOTE
        )
        yield Clue(line.number, text, worth, anchor=anchor, is_match=True)
        weights = weights | dict.fromkeys(shared, 0)  # The next must speak of something else.


def _tells_more(code: str, shared: list[str], weights: dict[str, float], total: float) -> bool:
    """Whether a match has a fair share of the line's words, or may give a value for one."""
    return sum(weights[word] for word in shared) >= _LEAST_SHARE * total or bool(_NUMBER.search(code))


def _searched(scene: Scene, path: str, line: Line) -> str:
    """A file's lines. For a line that lists values, each constant is one more, however many it spans."""
    source = scene.workspace.shared(Concordance).read(path)
    has_docstrings = b'"""' in source
    text = _code_in(reader.read(path, source).code if has_docstrings else source)
    if line.text.count("`, `") < _A_LIST:
        return text
    constants = (each for each in scene.workspace.shared(Code).parsed(path).definitions if each.value)
    spread = (f"{each.name} = {each.value}" for each in constants if each.end_line > each.line)
    return "\n".join(
        (text, *(each for each in spread if len(each) <= 2 * _LONGEST_LINE and not may_set_a_secret(each)))
    )


def _sharing(text: str, words: Iterable[str]) -> dict[str, list[str]]:
    """The lines that hold any of the words, each with those that it holds."""
    source = text.encode()
    lowered, shared = source.lower(), defaultdict(list)
    for word in words:
        at = lowered.find(word.encode())
        while at >= 0:
            start, end = source.rfind(b"\n", 0, at) + 1, source.find(b"\n", at) % (len(source) + 1)
            shared[source[start:end].decode()].append(word)
            at = lowered.find(word.encode(), end)
    return shared


def _weights(concordance: Concordance, line: Line, done: set[str]) -> dict[str, float]:
    """The line's rarest words. A name that has its definition beside it needs no search."""
    weights = {}
    for key in line.words:
        word = key.decode()
        if word.isdigit():
            weights[word] = max(concordance.rarity(word), _NUMBER_WEIGHT)
        elif 0 < len(concordance.holders(word)) <= _MOST_HOLDERS and term(word):
            factor = 0 if word in done else _NAME_WEIGHT if key in line.names else 1
            weights[word] = concordance.rarity(word) * factor
    return {word: weights[word] for word in heapq.nlargest(_MOST_TERMS, weights, key=weights.__getitem__)}


def _score(weights: dict[str, float], code: str, shared: list[str], line: Line) -> float:
    """One word of prose in common is chance. Of equal lines, the shorter is better."""
    whole = [word for word in shared if weights[word] and not any(word in each != word for each in shared)]
    whole = [word for word in whole if _starts_a_word(word).search(code)]
    if all(map(str.isdigit, whole)):
        return 0
    if len(whole) < 2 and not any(word.encode() in line.names for word in whole):
        return 0
    return sum(weights[word] for word in whole) * (1 - len(code) / (4 * _LONGEST_LINE))


@lru_cache(maxsize=4096)
def _starts_a_word(word: str) -> re.Pattern[str]:
    end = r"(?!\d)" if word[-1].isdigit() else ""
    return re.compile(rf"(?:(?<![A-Za-z0-9])|(?=[A-Z]))(?i:{re.escape(word)}){end}")


@lru_cache(maxsize=256)
def _code_in(source: bytes) -> str:
    """The distinct lines of code. A comment proves nothing, and an import says little."""
    lines = dict.fromkeys(line.strip() for line in source.decode(errors="replace").splitlines())
    kept = (line for line in lines if len(line) <= _LONGEST_LINE and not _SAYS_LITTLE.match(line))
    return "\n".join(line for line in kept if not may_set_a_secret(line))
