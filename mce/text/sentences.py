"""Where one sentence ends and the next begins."""

import re

SENTENCE_END = re.compile(  # The sign comes first, which lets the search skip to it.
    r"[.!?。！？](?:(?<=[。！？])|(?<!\be\.g.)(?<!\beg.)(?<!\bi\.e.)(?<!\bvs.)(?<!\bcf.)[*_)\"']{0,3}\s+)"
)
_SENTENCE_OR_LINE_END = re.compile(rf"{SENTENCE_END.pattern}\s*|\n\s*")


def split_sentences(text: str) -> list[str]:
    """The sentences of plain text, in which a line's end ends one too. Joined, they give `text` back.

    For Markdown, whose sentences may be wrapped and hold code, see `markdown.sentences`.
    """
    parts, start = [], 0
    for end in _SENTENCE_OR_LINE_END.finditer(text):
        parts.append(text[start : end.end()])
        start = end.end()
    if start < len(text):
        parts.append(text[start:])
    return parts
