"""`stale-status`: a note calls merged work unfinished, or says "yesterday" and has no date.

Both were true on the day they were written. An agent that reads them later goes back to finished work, or
takes an old event for a recent one.

Example: a note says "Search is in progress on branch `feature/search`", and that branch has been merged.
There is no fix, since only a person knows how the work ended.
"""

import re
from collections.abc import Iterator, Sequence

from mce.checks.finding import Finding
from mce.memory.document import Document
from mce.text.dates import ANY_DATE, YEAR_MONTH
from mce.text.markdown import Block, sentences
from mce.workspace import Workspace

MAX_SENTENCE = 1000

_HINTS = ("progress", "wip", "working on", "merge", "review", "ongoing", "underway", "flight")
_UNFINISHED = re.compile(
    r"(?<![\w/-])(?:in[ -]progress|wip|(?:currently|still|now) working on|not (?:yet )?merged|unmerged"
    r"|(?:awaiting|pending|under) (?:review|merge)|ongoing|underway|in[ -]flight)(?![\w/-])",
    re.I,
)
_SETTLED = re.compile(
    r"\b(?:was|were|had|no longer|(?<!not )(?<!yet )merged|landed|shipped|done|completed?|finished"
    r"|if|when|whenever|example|such as|never|always)\b|\be\.g\.|\[STALE",
    re.I,
)
_BRANCH = re.compile(
    r"\b[Bb]ranch[:*\s]{1,6}`?(\w[\w./-]*\w)|`(\w[\w./-]*\w)` branch\b|(?<![\w./-])(\w[\w-]*+/[\w./-]*\w)"
)
_RELATIVE_HINTS = ("yesterday", "tomorrow", "last week", "last month", "last night", "next week", " ago")
_RELATIVE = re.compile(
    r"(?<![\w/-])(?<!the )(?:(?P<past>yesterday|last (?:week|month|night)|(?:\d+|two|three|a few)"
    r" (?:days|weeks) ago)|tomorrow|next week)(?![\w/'’-])",
    re.I,
)
_HAPPENED = re.compile(
    r"\b(?:\w{2,}[^e\W]ed|agreed|was|were|did|had|broke|began|made|said|told|found)\b", re.I
)
_SCHEDULED = re.compile(r"\b(?:due|deadline|scheduled|starts|begins|ships|we(?: will|'ll))\b", re.I)
_GENERAL = re.compile(r"\b(?:if|when|whenever|may|might|can|could|would|example|like|even)\b|\be\.g\.", re.I)
_QUOTED = re.compile(r"""`[^`]*`|"[^"]*"|“[^”]*”|(?<!\w)'[^']*'(?!\w)|~~[^~]*~~""")
_DATE = re.compile(f"{ANY_DATE}|{YEAR_MONTH}")


def check(workspace: Workspace, documents: Sequence[Document]) -> Iterator[Finding]:
    for document in documents:
        if document.is_episode or _DATE.search(document.path.name):
            continue  # A record of its day stays true.
        yield from _merged_branches(workspace, document)
        if document.store:
            yield from _relative_dates(document)


def _sentences(document: Document, hints: tuple[str, ...]) -> Iterator[tuple[Block, int, str]]:
    """The sentences of the prose blocks that hold a hint, which is far quicker to find than a pattern."""
    everything = document.text.lower()
    hints = tuple(hint for hint in hints if hint in everything)
    for block in document.blocks if hints else ():
        lower = document.text[block.start : block.end].lower()
        if block.kind not in ("fence", "html") and not block.task and any(hint in lower for hint in hints):
            whole = [(block.start, block.end)]
            for start, end in whole if block.kind == "row" else sentences(document.text, block):
                if end - start <= MAX_SENTENCE:
                    yield block, start, document.text[start:end]


def _unquoted(sentence: str) -> str:
    return _QUOTED.sub(lambda quoted: " " * len(quoted[0]), sentence)


def _merged_branches(workspace: Workspace, document: Document) -> Iterator[Finding]:
    for block, start, sentence in _sentences(document, _HINTS):
        words = _unquoted(sentence)
        status = _UNFINISHED.search(words)
        if not status or _SETTLED.search(words):
            continue
        if any(_DATE.search(document.text, above.start, above.end) for above in block.headings):
            continue
        struck = [(each.start, each.end) for each in block.inlines if each.kind == "struck"]
        named = {
            match[match.lastindex or 0]: start + match.start()
            for match in _BRANCH.finditer(sentence)
            if not any(first <= start + match.start() < last for first, last in struck)
        }
        # With several names, the status may belong to any of them.
        branches = [name for name in named if not re.search(r"\.[a-z]{1,4}$", name)]
        if len(branches) != 1:
            continue
        from mce.evidence.merges import Merges

        (branch,) = branches
        if commit := workspace.shared(Merges).merge_of(branch.removeprefix("origin/")):
            yield Finding(
                "stale-status",
                document.path,
                document.line_of(named[branch]),
                branch,
                f'`{branch}` is described as "{status[0]}", but was merged',
                f"merged in {commit.stamp}",
                commit=commit.sha,
                advice="Say how the work ended, or take the status out.",
            )


def _relative_dates(document: Document) -> Iterator[Finding]:
    is_undated = False
    for _, start, sentence in _sentences(document, _RELATIVE_HINTS):
        words = _unquoted(sentence)
        when = _RELATIVE.search(words)
        if (
            not when
            or _GENERAL.search(words)
            or not (_HAPPENED if when["past"] else _SCHEDULED).search(words)
        ):
            continue
        if not is_undated and _DATE.search(document.text):
            return
        is_undated = True
        yield Finding(
            "stale-status",
            document.path,
            document.line_of(start + when.start()),
            when[0],
            f'"{when[0]}" names no day, as the note has no date',
            "no date in the note's name, frontmatter or text",
            advice="Write the date instead.",
        )
