"""A line names a dependency that a commit removed.

Example: a guide says "State is kept in Zustand", and no manifest or code has that name any longer.

It is always a doubt: the package may come with another one now, or the line may plan to bring it back.
"""

import re
from collections.abc import Iterator

from mce.checks.declared.judged import Judged, claim_at, dated, line_at, shown, source_of
from mce.checks.stale import Account
from mce.evidence.declared.dependencies import Dependencies
from mce.evidence.declared.titles import title_key
from mce.memory.claims import Claim
from mce.memory.document import Document
from mce.workspace import Workspace

_WORD = re.compile(r"(?<![\w./@-])@?[A-Za-z]\w*+(?:[./-]\w++)*+", re.ASCII)
_SHORTEST = 3


def judge(workspace: Workspace, document: Document) -> Iterator[Judged]:
    dependencies = workspace.shared(Dependencies)
    if not dependencies.removed:
        return
    reported = set()
    for claim, key in _mentions(document, set(dependencies.removed)):
        verdict, line = dependencies.removed[key], document.line_of(claim.start)
        if (verdict.now, line) in reported:
            continue
        reported.add((verdict.now, line))
        account = Account(
            f"`{verdict.now}` is no longer a dependency in `{shown(workspace, verdict.was)}`", "deleted"
        )
        is_exact = claim.ref == verdict.now and _is_set_off(claim)
        if dependencies.is_still_named(claim.ref):
            if not is_exact:
                continue
            verdict = verdict._replace(doubt="the code still has that name")
        elif claim.ref.isalpha() and claim.ref.islower() and not is_exact:
            verdict = verdict._replace(doubt="the word may not mean the package")
        elif claim.form == "fence":
            verdict = verdict._replace(doubt="the block may be a sample")
        verdict = dated(workspace, document, claim, verdict, line_at(document, claim.start))
        doubt = verdict.doubt or "it may come with another package now, or be planned"
        yield Judged(claim, verdict._replace(now=None, doubt=doubt), account)


def _mentions(document: Document, keys: set[str]) -> Iterator[tuple[Claim, str]]:
    """The words, and pairs of words, that are one of these titles."""
    source = source_of(document)
    for block in document.blocks:
        if block.kind == "html":
            continue
        previous, previous_key = None, ""
        for word in _WORD.finditer(source.text, block.start, block.end):
            key = title_key(word[0])
            is_pair = previous is not None and source.text[previous.end() : word.start()] == " "
            if previous and is_pair and previous_key + key in keys and not previous[0].islower():
                yield claim_at("symbol", source, block, previous.start(), word.end()), previous_key + key
            elif key in keys and len(key) >= _SHORTEST:
                yield claim_at("symbol", source, block, *word.span()), key
            previous, previous_key = word, key


def _is_set_off(claim: Claim) -> bool:
    """Whether it is a code span of its own, or in bold."""
    text = claim.source.text
    return text[claim.start - 1 : claim.start] == text[claim.end : claim.end + 1] in ("`", "*")
