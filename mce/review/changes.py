"""What each kind of proposal does to files. A `draft_*` raises `MceError` if it cannot be done now."""

import hashlib
import re
from typing import Any

from mce.checks.conflict import DECISION_LABEL
from mce.checks.duplicate import merge_fix, obstacle_to_archiving
from mce.checks.finding import Edit, Fix, Place, splice
from mce.errors import MceError
from mce.memory.document import Document
from mce.memory.statements import statements_of
from mce.redact import PLACEHOLDER, redact
from mce.review.candidates import MAX_QUOTE, with_decisions
from mce.review.carried import merged_body
from mce.review.echoes import echoes
from mce.review.patches import words_for
from mce.review.proposal import Evidence, Proposal
from mce.review.seniority import is_older
from mce.review.sources import Span, spans_of
from mce.review.withheld import with_values
from mce.text.markup import count, inline
from mce.workspace import Workspace

_BARE_LINE = re.compile(r"[ \t>]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?")

Detail = dict[str, Any]


def _side(workspace: Workspace, evidence: tuple[Evidence, ...], given: Detail, key: str) -> Evidence:
    """The cited quote that `given[key]` picks by its file, with `:LINE` if the file is cited twice."""
    sides = [each for each in evidence if each.source == "file"]
    if key in given:
        name, line = re.fullmatch(r"(.*?)(?::(\d{1,9}))?", given[key], re.S).groups()  # type: ignore[union-attr]
        path = workspace.document(name).path
        sides = [s for s in sides if workspace.path(s.ref) == path and (not line or s.line == int(line))]
    if len(sides) != 1:
        cited = ", ".join(f"{each.ref}:{each.line}" for each in evidence)
        raise MceError(f'"{key}" must name one of the cited places: {cited}')
    return sides[0]


def _both(workspace: Workspace, evidence: tuple[Evidence, ...], given: Detail) -> tuple[Evidence, Evidence]:
    if len(evidence) != 2 or evidence[0] == evidence[1]:
        raise MceError("it needs exactly two quotes as evidence, one from each side")
    kept = _side(workspace, evidence, given, "keep")
    return kept, evidence[evidence[0] == kept]


def _version(document: Document) -> str:
    """Hosts rewrite frontmatter and editors line ends, neither of which changes what a note says."""
    said = [document.body, *(item.value for item in document.front.under("decisions"))]
    return hashlib.sha256(" ".join(" ".join(said).split()).encode()).hexdigest()[:12]


def _with_ends(text: str, like: Document) -> str:
    return like.newline.join(re.split(r"\r\n?|\n", text.strip()))


def _for(workspace: Workspace, ref: str, text: str) -> str:
    return words_for(workspace.project, workspace.path(ref), text.strip())


def prepare_reword(workspace: Workspace, evidence: tuple[Evidence, ...], given: Detail) -> Detail:
    side = _side(workspace, evidence, given, "file")
    if given["text"].split() == side.quote.split():
        aside = ", secrets aside; change a secret by hand" if PLACEHOLDER in side.quote else ""
        raise MceError(f'"text" is what the file says already{aside}')
    return {
        "file": side.ref,
        "line": side.line,
        "old": side.quote,
        "text": _for(workspace, side.ref, given["text"]),
    }


def draft_reword(workspace: Workspace, proposal: Proposal) -> Fix:
    detail = proposal.detail
    document = workspace.document(detail["file"])
    spans = everywhere = spans_of(document, detail["old"])
    if len(spans) > 1:
        spans = [span for span in spans if document.line_of(span[0]) == detail["line"]]
    if len(spans) != 1:
        raise MceError(f"the quote does not stand exactly once at {detail['file']}:{detail['line']}")
    summary = f"{'reword' if detail['text'] else 'remove'} a sentence of {document.path.name}"
    cited, in_body = spans[0], [span for span in everywhere if span[0] >= document.front.end]
    if cited not in in_body and len(in_body) == 1:
        # A quote is first found in the description, which may only repeat the body's sentence.
        edits = _rewording(workspace, document, in_body[0], detail["text"])
        if any(each.path == document.path and each.start <= cited[0] < each.end for each in edits):
            return Fix(summary, edits)
    return Fix(summary, _rewording(workspace, document, cited, detail["text"]))


def _rewording(workspace: Workspace, document: Document, span: Span, words: str) -> tuple[Edit, ...]:
    """The edit that puts `words` in place of `span`, then those that mend the sentence's repeats."""
    start, end = span
    text = _with_ends(with_values(words, [(document, start, end)]), document)
    repeats = echoes(workspace.memory, document, Edit(document.path, start, end, text))
    if not text:
        if end < document.front.end and document.text[start - 1] + document.text[end] in ('""', "''"):
            marked = _with_its_line(document, start - 1, end + 1)
            if document.text[marked[0] - 1] == "\n":  # An item of a list goes with its quotation marks.
                start, end = start - 1, end + 1
        start, end = _with_its_line(document, start, end)
    edit = Edit(document.path, start, end, text)
    if start < document.front.end and text:
        old, new = document.front, document.with_text(splice(document.text, [edit])).front
        if new.problem != old.problem or [f.keys for f in new.fields] != [f.keys for f in old.fields]:
            raise MceError(f"the text would break the frontmatter of {workspace.project.show(document.path)}")
    return (edit, *repeats)


def _with_its_line(document: Document, start: int, end: int) -> tuple[int, int]:
    """Leave no empty bullet or double space behind."""
    text = document.text
    first = max(document.line_span(document.line_of(start))[0], text.startswith("\ufeff"))
    last = document.line_span(document.line_of(end))[1]
    if text[end:last].strip():
        return start, last - len(text[end:last].lstrip())
    if _BARE_LINE.fullmatch(text, first, start):
        return first, min(len(text), last + 1 + text.startswith("\r\n", last))
    return len(text[:start].rstrip(" \t")), end


def is_reworded(workspace: Workspace, proposal: Proposal) -> bool:
    detail = proposal.detail
    document = workspace.document(detail["file"])
    if PLACEHOLDER in detail["text"]:
        document = document.with_text(redact(document.text))
    new, old = spans_of(document, detail["text"]), spans_of(document, detail["old"])
    left = [span for span in old if not any(start <= span[0] and span[1] <= end for start, end in new)]
    return bool(new or not detail["text"]) and not left


def prepare_rule(workspace: Workspace, evidence: tuple[Evidence, ...], given: Detail) -> Detail:
    document = workspace.document(given["file"])
    if document.path not in workspace.memory.instruction_paths:
        raise MceError(f"{workspace.project.show(document.path)} is no instruction file")
    text = words_for(workspace.project, document.path, given["text"].strip())
    if not text or spans_of(document, text):
        raise MceError('"text" must be a rule that the file does not have yet')
    return {"file": workspace.project.show(document.path), "text": text}


def draft_rule(workspace: Workspace, proposal: Proposal) -> Fix:
    document = workspace.document(proposal.detail["file"])
    text, newline, end = _with_ends(proposal.detail["text"], document), document.newline, len(document.text)
    if document.text.strip():
        text = newline * (1 + (not document.text.endswith(("\n", "\r")))) + text
    return Fix(f"add a rule to {document.path.name}", (Edit(document.path, end, end, text + newline),))


def has_rule(workspace: Workspace, proposal: Proposal) -> bool:
    return bool(spans_of(workspace.document(proposal.detail["file"]), proposal.detail["text"]))


def _decision(workspace: Workspace, proposal: Proposal) -> str:
    return inline(_for(workspace, proposal.evidence[-1].ref, proposal.evidence[0].quote), MAX_QUOTE)


def draft_decision(workspace: Workspace, proposal: Proposal) -> Fix | None:
    """To approve a conflict with a rule, and no more, is to put the note's newer decision beside it."""
    rule = proposal.evidence[-1]
    document = workspace.document(rule.ref)
    if document.path not in workspace.memory.instruction_paths:
        return None
    if not (spans := spans_of(document, rule.quote)):
        raise MceError(f"the rule is no longer in {rule.ref}")
    said = proposal.evidence[0]
    if is_older(workspace.project, workspace.document(said.ref), said.quote, document, rule.quote):
        return None
    place = Place(document.path, document.line_of(spans[0][0]))
    text = with_decisions(document, [(place, _decision(workspace, proposal))]).after
    edit = Edit(document.path, 0, len(document.text), text)
    return Fix(f"add the note's decision beside the rule in {document.path.name}", (edit,))


def has_decision(workspace: Workspace, proposal: Proposal) -> bool:
    rules = workspace.document(proposal.evidence[-1].ref)
    return bool(spans_of(rules, f"{DECISION_LABEL} {_decision(workspace, proposal)}"))


def prepare_supersede(workspace: Workspace, evidence: tuple[Evidence, ...], given: Detail) -> Detail:
    """A rule takes the winner's words. A note loses the sentence, and is archived if it says no more."""
    if (remove := given.get("remove", "sentence")) not in ("sentence", "note"):
        raise MceError('"remove" must be sentence or note')
    kept, lost = _both(workspace, evidence, given)
    loser = workspace.document(lost.ref)
    detail = {"keep": f"{kept.ref}:{kept.line}", "file": lost.ref}
    if all(PLACEHOLDER in each for each in (kept.quote, lost.quote, given.get("text", kept.quote))) and (
        "text" in given or loser.path in workspace.memory.instruction_paths
    ):
        raise MceError("both sentences hold a secret, and none is copied between files; edit it by hand")
    is_rule = loser.path in workspace.memory.instruction_paths
    if is_rule or loser.is_index or kept.ref == lost.ref:
        if remove == "note":
            raise MceError(f'{lost.ref} cannot be archived, so leave "remove" out')
        text = given.get("text", kept.quote if is_rule and kept.ref != lost.ref else "")
        return detail | {"line": lost.line, "old": lost.quote, "text": _for(workspace, lost.ref, text)}
    spans, sentences = spans_of(loser, lost.quote), statements_of(loser)
    quoted = [s for s in sentences if any(start < s.end and s.start < end for start, end in spans)]
    says_more = len(quoted) < len(sentences) or any(b.kind in ("fence", "html") for b in loser.blocks)
    if remove == "sentence" and (says_more or given.get("text")):
        # Taking out part of a sentence would leave the rest to say something else.
        here = [s for s in quoted if s.line <= lost.line <= loser.line_of(s.end)] or quoted
        line, old = (here[0].line, redact(here[0].text)) if len(here) == 1 else (lost.line, lost.quote)
        if len(old) < len(lost.quote) or not spans_of(loser, old):
            line, old = lost.line, lost.quote
        return detail | {"line": line, "old": old, "text": _for(workspace, lost.ref, given.get("text", ""))}
    return detail | {"versions": {lost.ref: _version(loser)}} | ({"remove": remove} if says_more else {})


def draft_supersede(workspace: Workspace, proposal: Proposal) -> Fix:
    if "old" in proposal.detail:
        return draft_reword(workspace, proposal)
    kept, lost = _notes(workspace, proposal)
    links = workspace.memory.links[lost.store] if lost.store else None
    assert links
    edits = []
    for source, pointer in links.incoming[lost]:
        if source is lost or not pointer.span:
            continue
        line = source.line_span(source.line_of(pointer.start))
        targets = {note for each, note in links.outgoing(source) if line[0] <= each.start < line[1]}
        if source.is_index and targets == {lost}:
            # The line sums up what no longer holds.
            edits.append(Edit(source.path, *_with_its_line(source, *line), ""))
        elif kept.store is lost.store:
            edits.append(Edit(source.path, *pointer.span, links.respell(source, pointer, kept)))
    others = len(statements_of(lost)) - 1
    rest = f", with its {count(others, 'other sentence')}," if others > 0 else ""
    summary = f"archive {lost.path.name}{rest} as superseded by {kept.path.name}"
    return Fix(summary, tuple(dict.fromkeys(edits)), (lost.path,))


def is_superseded(workspace: Workspace, proposal: Proposal) -> bool:
    return "old" in proposal.detail and is_reworded(workspace, proposal)


def prepare_merge(workspace: Workspace, evidence: tuple[Evidence, ...], given: Detail) -> Detail:
    if not given["text"].strip():
        raise MceError('"text" is empty')
    first = {"keep": f"{evidence[0].ref}:{evidence[0].line}"}
    kept, lost = _both(workspace, evidence, first | given)
    versions = {each.ref: _version(workspace.document(each.ref)) for each in (kept, lost)}
    keep = f"{kept.ref}:{kept.line}"
    return {
        "keep": keep,
        "file": lost.ref,
        "text": _for(workspace, kept.ref, given["text"]),
        "versions": versions,
    }


def draft_merge(workspace: Workspace, proposal: Proposal) -> Fix:
    """The text becomes the survivor's body. What either note said and the text does not is kept below it."""
    kept, lost = _notes(workspace, proposal)
    if not kept.store or kept.store is not lost.store or kept is lost or kept.is_index:
        raise MceError("only two notes of one store can be merged; use supersede or reword")
    quotes = [each.quote for each in proposal.evidence]
    quoted = [(note, *span) for note in (kept, lost) for quote in quotes for span in spans_of(note, quote)]
    text = with_values(proposal.detail["text"], quoted)
    body = _with_ends(merged_body(kept, lost, text, quotes), kept) + kept.newline
    fix = merge_fix(workspace.memory.links[kept.store], kept, [lost])
    if not fix:
        raise MceError(f"the frontmatter of {kept.path.name} is too unusual to extend")
    start = len(kept.text) - len(kept.body.lstrip("\ufeff\r\n"))
    edits = [each for each in fix.edits if each.path != kept.path or _in_front(each, kept, start)]
    if kept.front.end and not kept.text[:start].endswith("\n"):
        body = kept.newline + body
    edits.append(Edit(kept.path, start, len(kept.text), body))
    return Fix(f"merge {lost.path.name} into {kept.path.name}, and archive it", tuple(edits), fix.archive)


def _in_front(edit: Edit, note: Document, body: int) -> bool:
    return edit.end <= body and edit.start < len(note.text)


def _notes(workspace: Workspace, proposal: Proposal) -> tuple[Document, Document]:
    """The side that stays and the note that goes, if that is as it was when judged and may go."""
    detail = proposal.detail
    for ref, version in detail["versions"].items():
        if _version(workspace.document(ref)) != version:
            raise MceError(f"{ref} has changed since the verdict")
    kept, lost = workspace.document(detail["keep"].rpartition(":")[0]), workspace.document(detail["file"])
    if not lost.store or lost.is_index:
        raise MceError(f"{detail['file']} is no note, so it cannot be archived; use supersede or reword")
    if why := obstacle_to_archiving(workspace.memory, workspace.memory.links[lost.store], lost):
        raise MceError(f"{lost.path.name} cannot be archived: {why}")
    return kept, lost
