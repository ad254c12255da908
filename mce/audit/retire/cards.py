"""The ask `retire`: a card for each note, until a reader has answered it with the evidence that there is."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from mce.audit.items import Ask, Item, item_id
from mce.audit.retire.rank import Ranked, ranked
from mce.audit.retire.shape import heading_of
from mce.audit.retire.verdicts import ArchiveVerdict, Card, KeepVerdict, RewriteVerdict, propose
from mce.audit.survey import Survey
from mce.memory.document import Document
from mce.memory.links import is_topic_index
from mce.memory.summary import title_of
from mce.redact import redact
from mce.review.json_input import Shape
from mce.review.kinds.retire import Kept, Retirement, version_of
from mce.review.ledger import Ledger
from mce.review.proposal import OPEN, Proposal, now, stable_id
from mce.text.markup import count, one_line
from mce.workspace import Workspace

SHORT = 600
"""A note of up to this many characters is shown whole, as its card would be no shorter."""

_OPENING, _HEADINGS = 200, 160
_FEW_NOTES = 10
_MOST_SHOWN_WHOLE = 3
_USUAL_KEYS = {"name", "description", "type", "metadata", "node_type", "originsessionid", "modified"}


def _items(survey: Survey) -> Iterator[Item]:
    """A note that was asked for by name is shown whole."""
    workspace = survey.workspace
    decided = {each.id: each for each in survey.proposals}
    retired = {
        (each.file, each.version)
        for each in survey.proposals
        if isinstance(each, Retirement) and each.status in OPEN and not each.gone
    }
    for each in _cards(survey):
        note, file = each.note, workspace.project.show(each.note.path)
        if (file, version_of(note)) in retired or _was_settled(decided, each, file):
            continue
        yield _item(workspace, each, len(note.text) <= SHORT or _is_named(survey, note))


def _unlisted(survey: Survey) -> Iterator[Item]:
    """An answer does not say how the note was asked for, but its id does."""
    return (_item(survey.workspace, each, is_whole) for each in _cards(survey) for is_whole in (True, False))


def _cards(survey: Survey) -> list[Ranked]:
    memory = survey.memory
    closed = memory.pinned | memory.instruction_paths

    def is_asked(note: Document) -> bool:
        is_shared = any(note.path.is_relative_to(store) for store in memory.shared)
        is_listing = note.is_index or is_topic_index(note)
        return survey.covers(note.path) and not (note.path in closed or is_shared or is_listing)

    if not any(map(is_asked, memory.own_notes)):
        return []
    return [each for each in survey.workspace.with_memory(memory).shared(ranked) if is_asked(each.note)]


def _is_named(survey: Survey, note: Document) -> bool:
    """Whether it was asked for, and not just its whole store or a folder of many notes."""
    if survey.only is None or len(survey.only) > _MOST_SHOWN_WHOLE or not note.store:
        return False
    siblings = survey.memory.links[note.store].notes
    return len(siblings) <= _FEW_NOTES or not all(survey.covers(each.path) for each in siblings)


def _was_settled(decided: dict[str, Proposal], each: Ranked, file: str) -> bool:
    """Whether a reader has answered, with all the evidence that there is now.

    A person may have turned that answer down, or undone it. Then the note stays, as after `keep`.
    """
    kept = decided.get(stable_id(Kept.kind, file))
    if not isinstance(kept, Kept) or kept.status != "rejected" or not _stamps(each) <= set(kept.seen):
        return False
    proposal = decided.get(kept.led_to)
    return not (isinstance(proposal, Retirement) and proposal.status in OPEN)


def _stamps(each: Ranked) -> set[str]:
    return {stable_id(sign.name, fact) for sign in each.signs for fact in ("", *sign.facts)}


def _item(workspace: Workspace, each: Ranked, is_whole: bool) -> Item:
    note = each.note
    name = item_id("retire", workspace.project.show(note.path), version_of(note), is_whole)
    evidence = [sign.why for sign in each.signs]
    evidence += [f"cannot be archived: {each.stays}"] if each.stays else []
    last = note.line_of(len(note.text.rstrip()))
    return Item(name, "retire", note.path, 1, last, "", tuple(evidence), each.score, Card(each, is_whole))


def _with_texts(survey: Survey, items: Sequence[Item]) -> list[Item]:
    return [replace(item, text=_text(item.about, item.end)) for item in items]


def _text(card: Card, lines: int) -> str:
    note = card.ranked.note
    shown = note.with_text(redact(note.text))
    if card.is_whole:
        return _whole(shown)
    title = one_line(heading_of(shown) or title_of(shown), 100)
    blocks = [(block, shown.text[block.start : block.end]) for block in shown.blocks]
    opening = " ".join([text for block, text in blocks if block.kind in ("paragraph", "item")][:6])
    headings = [text for block, text in blocks[1:] if block.kind == "heading" and block.level <= 2]
    headings = headings or [text for block, text in blocks[1:] if block.kind == "heading"]
    parts = [
        f"{title} ({count(lines, 'line')}, {len(note.text):,} characters)",
        one_line(shown.description or opening.replace("**", ""), _OPENING),
        one_line(f"Headings: {' | '.join(headings)}", _HEADINGS) if headings else "",
    ]
    return "\n".join(filter(None, parts))


def _whole(note: Document) -> str:
    """All that the note says. The usual frontmatter takes one line."""
    keys = {item.keys[-1] for item in note.front.fields}
    if not keys or not keys <= _USUAL_KEYS or note.front.problem:
        text = note.text
    else:
        head = " | ".join(filter(None, (note.name, note.type, note.description)))
        text = f"{one_line(head)}\n{note.body.strip()}"
    return "\n".join(text.lstrip("\ufeff").splitlines()).strip()


def _take(
    survey: Survey, ledger: Ledger, item: Item, verdict: str, fields: Shape, origin: str
) -> Proposal | None:
    card: Card = item.about
    workspace = survey.workspace.with_memory(survey.memory)
    file = workspace.project.show(card.ranked.note.path)
    name = stable_id(Kept.kind, file)
    earlier = ledger.find(name)
    proposal, reason = None, ""
    if isinstance(fields, KeepVerdict):
        reason = fields.reason
    else:
        proposal = propose(ledger, workspace, card, fields, origin)
    led_to = proposal.id if proposal else ""
    # A reader may change its mind, for as long as nobody has decided on its first answer.
    first = ledger.find(earlier.led_to) if isinstance(earlier, Kept) else None
    if first and first.id != led_to and first.status == "new":
        ledger.drop([first.id])
    seen = tuple(sorted(_stamps(card.ranked)))
    title = f"The card of {file} was read"
    ledger.save(
        Kept(
            id=name,
            title=title,
            seen=seen,
            led_to=led_to,
            origin=origin,
            reason=reason or verdict,
            decided=now(),
        )
    )
    return proposal


RETIRE = Ask(
    "retire",
    _items,
    {"archive": ArchiveVerdict, "rewrite": RewriteVerdict, "keep": KeepVerdict},
    _take,
    "archive +reason (finished work, or said elsewhere; never for age alone) | keep | rewrite +text, perhaps"
    " +description (down to its lasting lesson; only a note shown whole, as by `mce audit PATH`)",
    look_up=_with_texts,
    unlisted=_unlisted,
)
