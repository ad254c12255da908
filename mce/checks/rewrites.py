"""Whether it is safe to rewrite a stale reference without asking anyone.

That a file moved does not make its old name wrong in every sentence. "Naming it `old.yml` breaks the loader"
is true, and a rewrite would turn it upside down. So any sign that the old name was meant is an objection, and
the new name stays a suggestion. An objection costs little: the finding is still raised.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable

from mce.evidence.authorship import written_since
from mce.evidence.spellings import still_spelt_in
from mce.evidence.tree import Tree
from mce.evidence.verdict import Verdict
from mce.memory.claims import Claim, claims_of
from mce.memory.claims.wording import MAX_REACH, Source, without_names
from mce.memory.document import Document
from mce.text.markdown import Block
from mce.workspace import Workspace

# Two names stand beside each other in one paragraph or item, or this many lines apart.
_NEAR_LINES = 2

_CLAUSE_END = re.compile(r";\s|\s[—–]\s")
_PRONOUN = re.compile(r"\W*(?:it|this|that|which|they|these|but)\b", re.IGNORECASE)
_AGAINST = re.compile(
    r"\b(?:not|never|cannot|\w+n['’]t|no|nor|avoid\w*|instead|rather|stop\w*|ban(?:s|ned)?|forbid\w*"
    r"|prohibit\w*|disallow\w*|reject\w*|refus\w+|ignor\w+|flag(?:s|ged)|break(?:s|ing)?|broken?|fail(?:s|ed)?"
    r"|wrong|invalid|typo|mistake\w*|misspel\w+|alias\w*|fallback|falls? back"
    r"|off[ -]limits|old(?:er)?|former|legacy|earlier|previous|still"
    r"|nicht|nie(?:mals)?|kein\w*|verboten|pas|jamais|interdit\w*|nunca|não|non|mai|evit\w+|évit\w+|niet|nooit"
    r"|не|нельзя|никогда|không|jangan|tidak)\b"
    r"|[❌✗✘🚫⛔]|[不勿别禁]|ない|ません|않|없|금지|말 것|마세요|마라",
    re.IGNORECASE,
)
_ELSEWHERE = re.compile(
    r"(?<!this )(?<!the )\b(?:repo|repository)\b(?![ -](?:root|layer|pattern|class|interface))"
    r"|\b(?:repos|upstream|downstream|forks?|branch(?:es)?|worktrees?|tag(?:ged)?|consumers?"
    r"|(?:an)?other (?:\w+ )?projects?|(?:sibling|separate|sister|external) \w+"
    r"|(?:on|in|at) (?:main|master|develop|prod\w*|staging|v\d[\w.]*)"
    r"|reposit[oó]rio|dépôt|rama|branche|zweig|репозитори\w+|ветк\w+)\b"
    r"|\b(?:its|their) own\b|\bupgrad\w+ from|\b\d+\.x\b|\b(?:release|version) v?\d"
    r"|仓库|分支|リポジトリ|ブランチ|저장소|브랜치",
    re.IGNORECASE,
)
_OWNER_AND_NAME = re.compile(r"\b(?:[Ii]n|[Ff]rom|[Oo]f|[Aa]t) `?([\w-]+/[\w-]+)(?![\w/-]|\.\w)")
_OTHER_PLACE = re.compile(
    r"\b(?:github\.com|gitlab\.com)[/:]|(?<![\w./])~/\w|\b(?:on|in|at) `(?:origin/)?(?:main|master|develop"
    r"|(?:release|feature|feat|fix|hotfix)/[^`\n]+|v\d[\w.]*)`",
    re.IGNORECASE,
)


def objection(workspace: Workspace, document: Document, claim: Claim, verdict: Verdict, new: str) -> str:
    """Why a claim must not be rewritten to its successor `new`. Empty if nothing speaks against it."""
    if verdict.is_archived:
        return "its new place is an archive"
    if workspace.shared(_Neighbours).gives_both(document, claim, verdict, new):
        return "the document gives the new name beside the old"
    if not claim.is_listed and (reason := _by_wording(claim)):
        return reason
    if not claim.is_listed and _names_another_repository(workspace, claim):
        return "the text may tell of another repository or branch"
    if written_since(workspace, document, claim, verdict):
        return "the line was written when the old name was already gone"
    if claim.kind == "path" and verdict.now:
        holder = still_spelt_in(workspace, verdict.was, verdict.now)
        if holder is None:
            return "git could not search the code for the old name"
        if holder:
            return f"`{holder.removeprefix(workspace.project.prefix)}` still spells the old name"
    return ""


def _by_wording(claim: Claim) -> str:
    text, block = claim.source.text, claim.block
    above = [text[each.start : each.end][-MAX_REACH:] for each in _introducing(block)]
    if any(_AGAINST.search(without_names(each)) for each in (_clause(claim), *above)):
        return "the sentence may speak against the old name"
    around = claim.sentence
    if block and block.kind != "fence":
        around = text[max(block.start, claim.start - MAX_REACH) : min(block.end, claim.end + MAX_REACH)]
    if any(_ELSEWHERE.search(without_names(each)) or _OTHER_PLACE.search(each) for each in (around, *above)):
        return "the text may tell of another repository or branch"
    return ""


def _names_another_repository(workspace: Workspace, claim: Claim) -> bool:
    """Whether the sentence has "in owner/name", and `owner` is no folder of ours."""
    paths = workspace.shared(Tree).paths
    named = _OWNER_AND_NAME.finditer(claim.sentence)
    return any(each[1] not in claim.ref and not paths.ending_in(each[1].partition("/")[0]) for each in named)


def _clause(claim: Claim) -> str:
    """The claim's part of its sentence, with a part that touches the claim or opens with "it"."""
    before, after = claim.source.around(claim.block, claim.start, claim.end)
    earlier, later = _CLAUSE_END.split(before), _CLAUSE_END.split(after)
    left = earlier[-1:] if _has_words(earlier[-1]) else earlier[-2:]
    goes_on = len(later) > 1 and (not _has_words(later[0]) or _PRONOUN.match(later[1]))
    return " ".join(left) + claim.ref + " ".join(later[: 2 if goes_on else 1])


def _has_words(text: str) -> bool:
    return any(map(str.isalpha, text))


def _introducing(block: Block | None) -> list[Block]:
    """What leads into a list, table or fence, and the heading of its section. A title says too little."""
    if block is None:
        return []
    section = [heading for heading in block.headings[-1:] if heading.level > 1]
    return [*([block.lead] if block.lead and block.lead.kind != "fence" else []), *section]


class _Neighbours:
    """A document that sets the two names side by side knows of the move, wherever it gives the old one."""

    def __init__(self, workspace: Workspace) -> None:
        self._tree = workspace.shared(Tree)
        self._answers: dict[tuple[Document, str, str], bool] = {}
        self._paths: dict[Document, dict[str, list[Claim]]] = {}
        self._words: dict[Document, dict[str, list[int]]] = {}

    def gives_both(self, document: Document, claim: Claim, verdict: Verdict, new: str) -> bool:
        is_path = claim.kind == "path"
        old = verdict.was if is_path else claim.name.rpartition(".")[2]
        if is_path and verdict.now:
            new = verdict.now
        if (document, old, new) not in self._answers:
            find = self._path_mentions if is_path else self._word_mentions
            olds, news = find(document, old, new), find(document, new, old)
            self._answers[document, old, new] = _are_near(document, olds, news)
        return self._answers[document, old, new]

    def _path_mentions(self, document: Document, path: str, other: str) -> list[int]:
        """Where the document names `path`, in words that do not fit `other` as well."""
        if document not in self._paths:
            self._paths[document] = defaultdict(list)
            for claim in claims_of(document):
                if claim.kind == "path":
                    self._paths[document][claim.name.rstrip("/").rpartition("/")[2]].append(claim)
        named = self._paths[document].get(path.rpartition("/")[2], ())
        return [
            c.start for c in named if self._fits(document, c, path) and not self._fits(document, c, other)
        ]

    def _fits(self, document: Document, claim: Claim, path: str) -> bool:
        lookup = self._tree.lookup(claim, document)
        return path in lookup.places or bool(lookup.suffix and f"/{path}".endswith(f"/{lookup.suffix}"))

    def _word_mentions(self, document: Document, name: str, _: str) -> list[int]:
        if document not in self._words:
            self._words[document] = defaultdict(list)
            for word in re.finditer(r"[\w$]+", Source(document).text, re.ASCII):
                self._words[document][word[0]].append(word.start())
        return self._words[document].get(name, [])


def _are_near(document: Document, these: Iterable[int], those: list[int]) -> bool:
    for at in these:
        position = bisect_left(those, at)
        for other in those[max(position - 1, 0) : position + 1]:
            if abs(document.line_of(at) - document.line_of(other)) <= _NEAR_LINES:
                return True
            if (block := _block_at(document, at)) and block is _block_at(document, other):
                return True
    return False


def _block_at(document: Document, at: int) -> Block | None:
    position = bisect_right(document.blocks, at, key=lambda block: block.start) - 1
    return document.blocks[position] if position >= 0 and at < document.blocks[position].end else None
