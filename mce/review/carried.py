"""The body of a merged note: the reader's text, then what else the two notes said, in its own form."""

import re
from collections.abc import Iterator

from mce.checks.duplicate.sameness import normalise
from mce.checks.finding import Edit, splice
from mce.memory.document import Document
from mce.memory.entries import Entry, entries_of
from mce.memory.statements import Statement, statements_of
from mce.redact import redact
from mce.review.sources import spans_of

# The share of a partly quoted sentence's words that the text must have, or the sentence is carried over.
_COVERED = 0.7
_ONLY_MARKERS = re.compile(r"(?:[\s>|*+_-]|\d{1,9}[.)])*+")
_STRUCTURE = re.compile(r"\n[ \t>]*(?:[-*+|]|\d{1,9}[.)]|```|~~~)")

_Meaning = tuple[str, ...]


def merged_body(kept: Document, lost: Document, text: str, quotes: list[str]) -> str:
    """`text` under the survivor's title, followed by what it leaves out of either note."""
    held: set[_Meaning] = set()
    title = _title(kept)
    parts = [title.text if title and not text.startswith("#") else "", text]
    parts.append(_Leftovers(kept, text, quotes).written(held, shown=title))
    ours = _joined(parts)
    theirs = _Leftovers(lost, text, quotes).written(held)
    if theirs and _would_run_on(ours, theirs, kept):
        theirs = f"## From {redact(lost.path.stem)}\n\n{theirs}"
    return _joined([ours, theirs])


def _joined(parts: list[str]) -> str:
    return "\n\n".join(part.strip("\r\n").rstrip() for part in parts if part.strip())


def _title(note: Document) -> Entry | None:
    return next((entry for entry in entries_of(note)[:1] if entry.level == 1), None)


def _would_run_on(ours: str, theirs: str, like: Document) -> bool:
    """Whether the other note's text would join the survivor's last section, label or list."""
    before, after = (like.with_text(text) for text in (ours, theirs))
    if not (entries_of(before) and entries_of(after)):
        return False
    last, first = entries_of(before)[-1], entries_of(after)[0]
    parents = [each for each in (*last.above, last) if each.level and each is not _title(before)]
    return not first.is_heading and bool(parents or (last.family is not None and first.family is not None))


class _Leftovers:
    """What one note says and the merged text does not."""

    def __init__(self, note: Document, text: str, quotes: list[str]) -> None:
        self.note, self.text, self.title = note, text, _title(note)
        self.said = f" {normalise(text)} "
        self.words = set(re.findall(r"\w+", text.casefold()))
        self.judged = [span for quote in quotes for span in spans_of(note, quote)]

    def written(self, held: set[_Meaning], shown: Entry | None = None) -> str:
        """Each entry with what stands above it. `held` has those carried already, and gains these."""
        note, entries = self.note, entries_of(self.note)
        kept: dict[Entry, str] = {}
        rests: dict[Entry, str] = {}
        for entry, sentences in self._with_sentences():
            # A heading or label is repeated whole, but a remark only as far as the text lacks it.
            above = {each: rests[each] if each.is_remark else each.text for each in entry.above}
            context = [text.strip() for each, text in above.items() if text and each is not self.title]
            # Under a heading or label that the text lacks, the same words say something else.
            rest = rests[entry] = self._rest(entry, sentences, all(map(self._is_said, context)))
            if rest and entry is not self.title and (meaning := (*context, rest.strip())) not in held:
                held.add(meaning)
                kept |= {each: text for each, text in above.items() if text} | {entry: rest}
        body = ""
        last: Entry | None = None
        for entry in (each for each in entries if each in kept and each is not shown):
            adjoins = last is not None and (
                last.end == entry.start or (entry.family is not None and last.family == entry.family)
            )
            apart = "\n\n" if body and not adjoins and not re.search(r"\n\s*\n\Z", body[-20:]) else ""
            body = (body.rstrip("\r\n") + apart if apart else body) + kept[entry]
            last = entry
        # Link definitions are no block, so those that open the note are in no entry.
        opening = note.text[note.front.end : entries[0].start if entries else None].lstrip("\ufeff")
        decisions = [s for s in statements_of(note) if not s.block and not self._is_covered(s, True)]
        unheld = [each.text for each in decisions if (each.text,) not in held]
        held.update((each,) for each in unheld)
        return _joined([*unheld, body, opening])

    def _with_sentences(self) -> Iterator[tuple[Entry, list[Statement]]]:
        waiting = [each for each in reversed(statements_of(self.note)) if each.block]
        for entry in entries_of(self.note):
            sentences = []
            while waiting and waiting[-1].start < entry.end:
                sentences.append(waiting.pop())
            yield entry, sentences

    def _rest(self, entry: Entry, sentences: list[Statement], alike: bool) -> str:
        """An entry without the sentences that the text covers. `alike`: the text has its headings too."""
        if not sentences:
            whole = "\n".join(entry.text.strip().splitlines())
            is_there = self._is_said(whole) if entry.is_heading else whole in self.text
            return "" if alike and is_there else entry.text
        covered = [each for each in sentences if self._is_covered(each, alike)]
        cuts = [Edit(self.note.path, *self._with_spacing(each, entry), "") for each in covered]
        rest = splice(entry.text, cuts)
        if covered and _ONLY_MARKERS.fullmatch(rest):
            return ""
        # A step, a cell or the head of a nested list holds the rest in place.
        is_structured = _STRUCTURE.search(entry.text) or any(
            s.block and s.block.kind == "row" for s in covered
        )
        is_balanced = all(self.note.text.count("**", s.start, s.end) % 2 == 0 for s in covered)
        return rest if is_balanced and not is_structured else entry.text

    def _with_spacing(self, sentence: Statement, entry: Entry) -> tuple[int, int]:
        """A sentence's span within its entry, with the space up to the next sentence."""
        assert sentence.block
        after = self.note.text[sentence.end : sentence.block.end]
        end = sentence.end + len(after) - len(after.lstrip(" \t\r\n>"))
        return sentence.start - entry.start, end - entry.start

    def _is_said(self, part: str) -> bool:
        return f" {normalise(part)} " in self.said

    def _is_covered(self, sentence: Statement, alike: bool) -> bool:
        start, end = sentence.start, sentence.end
        if any(a <= start and end <= b + 1 for a, b in self.judged):
            return True
        # One word may be all the difference, so only a sentence that was quoted in part gets any slack.
        if any(a < end and start < b for a, b in self.judged):
            own = set(re.findall(r"\w+", sentence.text.casefold()))
            return len(own & self.words) >= len(own) * _COVERED
        return alike and self._is_said(sentence.text)
