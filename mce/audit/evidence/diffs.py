"""The few lines of a commit's diff that bear on a doubted line."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from mce.audit.evidence.clue import DIFFERS, LONGEST_QUOTE, Clue, is_faint, is_prose, shown
from mce.audit.evidence.concordance import Concordance, is_private, may_set_a_secret
from mce.audit.evidence.scene import Scene
from mce.checkout import is_test
from mce.checks.doubts.churn import LARGEST_FILE
from mce.checks.finding import Doubt, Finding
from mce.evidence.code import is_code
from mce.evidence.past import Past
from mce.evidence.words import has_word, words_in
from mce.text.markup import one_line

_SPAN = re.compile(r"`([^`]++)`")
_MOST_CANDIDATES = 200
_LIKENESS = 0.55


def of_changes(scene: Scene, doubts: Sequence[Doubt | Finding]) -> Iterator[Clue]:
    """The reasons name the file and the words. This adds what the commit took out, and what it put there."""
    for doubt in doubts:
        if is_faint(doubt) or not doubt.commit or doubt.line not in scene.lines:
            continue
        reasons = doubt.why if isinstance(doubt, Doubt) else (doubt.message,)
        reason = next((each for each in reasons if doubt.commit[:7] in each), reasons[0])
        spans = _SPAN.findall(reason)
        is_vague = isinstance(doubt, Doubt) and reason in doubt.vague
        for span in spans:
            if "." in span or "/" in span or span in scene.tree.paths:
                words = {each for each in spans if each != span}
                if text := _change(scene, doubt.line, doubt.commit, span, words, is_vague=is_vague):
                    yield Clue(doubt.line, text, DIFFERS)
                    break


def _change(scene: Scene, line: int, sha: str, named: str, words: set[str], *, is_vague: bool) -> str:
    past = scene.workspace.shared(Past)
    paths = (scene.workspace.project.prefix + named, named)
    path = next((each for each in paths if scene.workspace.history.events(each)), "")
    if not (path and words and is_code(path)) or is_private(path) or is_test(path):
        return ""
    before, after = _lines(past.source(f"{sha}^", path)), _lines(past.source(sha, path))
    lowered = {word.lower() for word in words}
    removed = [code for code in before if code not in after and any(word in code.lower() for word in lowered)]
    removed = [code for code in removed if not is_prose(code)]
    if is_vague:  # An ordinary word counts only where the code spelled it just so.
        removed = [code for code in removed if all(has_word(code.encode(), each.encode()) for each in words)]
    if not (removed and after):  # That a whole file went is said already.
        return ""
    concordance, said = scene.workspace.shared(Concordance), scene.lines[line].words

    def bearing(code: str) -> float:
        shared = said.keys() & words_in(code.lower().encode())
        return sum(concordance.rarity(word.decode()) for word in shared)

    old = max(removed[:_MOST_CANDIDATES], key=bearing)
    added = [code for code in after if code not in before][:_MOST_CANDIDATES]
    new = get_close_matches(old, added, 1, _LIKENESS)
    if any(map(may_set_a_secret, (old, *new))):
        return ""
    sides = [f"{sign} {one_line(code, LONGEST_QUOTE)}" for sign, code in zip("-+", (old, *new), strict=False)]
    return f"{sha[:7]} in {shown(scene.workspace, path)}: {'  '.join(sides)}"


def _lines(source: bytes) -> dict[str, None]:
    """The distinct lines, in order."""
    text = source.decode(errors="replace") if len(source) <= LARGEST_FILE else ""
    lines = (line.strip() for line in text.splitlines() if len(line) <= 3 * LONGEST_QUOTE)
    return dict.fromkeys(lines)
