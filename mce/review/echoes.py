"""A note's description and index line often repeat one of its sentences, and a host loads those first."""

import re
from collections.abc import Iterator

from mce.checks.finding import Edit, splice
from mce.memory.document import Document
from mce.memory.frontmatter_edits import scalar
from mce.memory.load import Memory
from mce.memory.statements import statements_of
from mce.memory.summary import index_line
from mce.text.markup import inline

_SENTENCE_END = r"""(?P<stop>\.(?: +|$|(?=\]))|(?=\]\(|[;,]? *$| \|))"""
_SENTENCE_START = r"(?:^|(?<=[.:;|)*–—-] )|(?<=\[))"
_MARKUP = re.compile(r"`|\*\*")
_DESCRIPTIONS = ("description", "subject", "summary")


def echoes(memory: Memory, note: Document, made: Edit) -> list[Edit]:
    """The edits that say elsewhere what `made` says in the note."""
    if not note.store or note.is_index or note.path in memory.instruction_paths:
        return []
    old, new = _sentences(note, made)
    edits = list(_in_description(note, made, old, new))
    after = note.with_text(splice(note.text, [made, *edits]))
    links = memory.links[note.store]
    indexes = set(links.indexes)
    closed = memory.instruction_paths | memory.pinned | memory.aside
    for index, pointer in links.incoming[note]:
        if index not in indexes or index.path in closed:
            continue
        start, end = index.line_span(index.line_of(pointer.start))
        if any(start <= p.start < end and to not in (None, note) for p, to in links.outgoing(index)):
            continue  # The line speaks for another note too.
        line = index.text[start:end]
        mended = _mended(line, old, new, as_markdown=True)
        if mended == line == index_line(index.path, note):
            mended = index_line(index.path, after)  # We wrote it, and may have cut the sentence short.
        if mended != line:
            edits.append(Edit(index.path, start, end, mended if new else mended.rstrip(" \t-:\u2013\u2014")))
    return list(dict.fromkeys(edits))


def _sentences(note: Document, made: Edit) -> tuple[str, str]:
    """The whole sentences that an edit falls in, before and after it, each on one line."""
    for item in note.front.fields:
        if item.start <= made.start and made.end <= item.end:
            fields = note.with_text(splice(note.text, [made])).front.fields
            is_whole = len(fields) == len(note.front.fields)
            return item.value, next(
                (each.value for each in fields if is_whole and each.keys == item.keys), ""
            )
    spans = [(each.start, each.end) for each in statements_of(note)]
    touched = [span for span in spans if span[0] < made.end and made.start < span[1]]
    start = min([made.start, *(span[0] for span in touched)])
    end = max([made.end, *(span[1] for span in touched)])
    old = note.text[start:end]
    new = note.text[start : made.start] + made.text + note.text[made.end : end]
    return " ".join(old.split()), " ".join(new.split())


def _mended(text: str, old: str, new: str, *, as_markdown: bool = False) -> str:
    """`text` with `new` wherever it has the sentence `old`, in any letter case and with or without markup."""
    old, new = old.removesuffix("."), new.removesuffix(".")
    forms = [(old, new), (_MARKUP.sub("", old), _MARKUP.sub("", new))]
    if as_markdown:
        forms.append((inline(old), inline(new)))
    for before, after in forms:
        pattern = _SENTENCE_START + r"\s+".join(map(re.escape, before.split())) + _SENTENCE_END
        if before and (match := re.search(pattern, text, re.I)):
            rest = text[match.start("stop") if after else match.end() :]
            if after or not rest.startswith("]"):  # A link needs its words.
                return (text[: match.start()] + after + rest).rstrip()
    return text


def _in_description(note: Document, made: Edit, old: str, new: str) -> Iterator[Edit]:
    for item in note.front.under(*_DESCRIPTIONS):
        value = " ".join(item.value.split())
        if item.start <= made.start < item.end or (mended := _mended(value, old, new)) == value:
            continue
        written = note.text[item.start : item.end]
        # The new words may need quoting that the old ones did not, so each way is read back.
        for text in (written.replace(item.value, mended), scalar(mended) + written[len(written.rstrip()) :]):
            edit = Edit(note.path, item.start, item.end, text)
            front = note.with_text(splice(note.text, [edit])).front
            wanted = [(f.keys, mended if f is item else f.value) for f in note.front.fields]
            if bool(front.problem) <= bool(note.front.problem) and wanted == [f[:2] for f in front.fields]:
                yield edit
                break
