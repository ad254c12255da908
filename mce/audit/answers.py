"""Taking in a reader's answers. A bad one is refused alone, and the others are kept."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple

from msgspec import Meta

from mce.audit import lines
from mce.audit.asks import ASKS
from mce.audit.items import LINE_ASKS, Item
from mce.audit.places import Lines, lines_named
from mce.audit.survey import Survey
from mce.errors import MceError
from mce.learn.citing import finder
from mce.project import Project
from mce.review import intake
from mce.review.intake import Intake
from mce.review.json_input import MAX_ITEMS, Errors, Text, convert, convert_field
from mce.review.kinds import VERDICTS
from mce.review.ledger import Ledger
from mce.stamps import evidence_state
from mce.text.markup import one_line
from mce.workspace import Workspace

Ids = Annotated[
    list[Text], Meta(min_length=1, max_length=MAX_ITEMS, description="Items of `mce audit`, or TAG:3-40,44")
]
_IDS_IN_A_LINE = 40
"""More would not leave room for the reason, as a line of an error is cut."""
_OWN_KEYS = ("verdict", "id", "ids")


def add_answers(
    project: Project, value: object, warnings: list[str] | None = None, *, origin: str = "agent"
) -> Intake:
    """`intake.add`, with verdicts on the audit's items, and with the transcripts as a source of evidence."""
    with finder(project, warnings) as find:
        result = intake.add(project, value, origin=origin, find=find, take_verdicts=_take_verdicts)
    if warnings is not None:
        warnings += result.warnings
    return result


class _Given(NamedTuple):
    """One verdict on one id, or on one range of lines."""

    number: int
    name: str
    verdict: str
    fields: dict[str, Any]
    lines: Lines | None

    @property
    def is_range(self) -> bool:
        return bool(self.lines and self.lines.first < self.lines.last)


def _take_verdicts(
    ledger: Ledger, workspace: Workspace, verdicts: Sequence[object], origin: str, result: Intake
) -> None:
    given: list[_Given] = []
    errors: dict[int, Errors] = {}
    for number, verdict in enumerate(verdicts):
        given += _read(workspace, number, verdict, errors.setdefault(number, Errors()))
    workspace.wants_doubts, workspace.ledger = True, ledger
    workspace.takes_answers, workspace.evidence_state = True, evidence_state(workspace.project)
    named = (each.lines.document if each.lines else lines.document_of(workspace, each.name) for each in given)
    of_lines = Survey(workspace, {document.path for document in named if document})
    taker = _Taker(ledger, Survey(workspace), of_lines, origin, result)
    # Ranges come last, and the shorter first, since they take only what no other verdict names.
    for each in sorted(given, key=lambda each: each.lines.last - each.lines.first if each.lines else 0):
        taker.take(each, errors[each.number])
    for number, causes in errors.items():
        result.refused += (f"verdicts[{number}]: {cause}" for cause in _folded(causes))


def _read(workspace: Workspace, number: int, verdict: object, errors: Errors) -> Iterator[_Given]:
    known = dict.fromkeys([*(name for ask in ASKS.values() for name in ask.verdicts), *VERDICTS])
    names: list[str] = []
    with errors.at():
        if not isinstance(verdict, dict):
            raise MceError("it must be an object with the keys id and verdict")
        with errors.at():
            if convert_field("verdict", verdict.get("verdict"), Text) not in known:
                raise MceError(f'"verdict" must be one of {", ".join(known)}')
        if verdict.get("ids") is not None:
            names += convert_field("ids", verdict["ids"], Ids)
        if verdict.get("id") is not None or not names:
            names.append(convert_field("id", verdict.get("id"), Text))
    if errors or not isinstance(verdict, dict):
        return
    for name in dict.fromkeys(names):
        with errors.at():
            places: Sequence[Lines | None] = lines_named(workspace, name) or [None]
            yield from (_Given(number, name, verdict["verdict"], verdict, each) for each in places)


def _folded(causes: Sequence[str]) -> list[str]:
    """One line for the ids that are refused for one reason. An id stands before a NUL."""
    alike: dict[str, list[str]] = {}
    for each in causes:
        name, _, cause = each.rpartition("\0: ")
        alike.setdefault(cause, []).extend(filter(None, [name]))
    return [
        f"{_joined(names[at : at + _IDS_IN_A_LINE])}: {cause}" if names else cause
        for cause, names in alike.items()
        for at in range(0, len(names) or 1, _IDS_IN_A_LINE)
    ]


def _joined(names: Sequence[str]) -> str:
    """As an answer may give them again: `kqzmb:4,7`."""
    by_tag: dict[str, list[str]] = {}
    for name in names:
        tag, _, line = name.partition(":")
        by_tag.setdefault(tag, []).append(line)
    return " ".join(f"{tag}:{','.join(lines)}".removesuffix(":") for tag, lines in by_tag.items())


@dataclass
class _Taker:
    ledger: Ledger
    survey: Survey
    of_lines: Survey
    """Of the files whose lines are answered."""
    origin: str
    result: Intake
    named: set[str] = field(default_factory=set)
    """The items that have had a verdict, even a refused one."""
    open_items: dict[str, dict[str, Item]] = field(default_factory=dict)

    def take(self, given: _Given, errors: Errors) -> None:
        with errors.at():
            if self._is_for_the_ledger(given):
                fields = {key: value for key, value in given.fields.items() if key != "ids"}
                with self.ledger.transaction():
                    workspace, verdict = self.survey.workspace, fields | {"id": given.name}
                    self.result.keep(
                        judged := intake.add_verdict(self.ledger, workspace, verdict, self.origin)
                    )
                if given.fields.get("ids") or given.verdict == "distinct":
                    self.result.of_items.add(judged.id)
                    self.result.answered[given.verdict] += 1
                return
            items = self._items(given)
            if len(items) > 1 and given.fields.get("text"):
                raise MceError(f'"text" is for one statement, and {given.name} names {len(items):,}')
            for item in items:
                with errors.at(f"{self._label(given, item)}\0"):
                    self._answer(given, item)

    def _is_for_the_ledger(self, given: _Given) -> bool:
        """Whether it is on a proposal that is known already. The ledger also refuses an unknown id."""
        if given.lines or given.verdict not in VERDICTS:
            return False
        try:
            return bool(self.ledger.get(given.name))
        except MceError:
            return not self._find(given)

    def _items(self, given: _Given) -> list[Item]:
        if not given.lines:
            if item := self._find(given):
                return [item]
            raise MceError(f"{one_line(given.name, 80)!r} is no open item; run `mce audit` again")
        found = lines.items_at(self.of_lines, given.lines)
        if not found:
            place = f"{self.survey.workspace.project.show(given.lines.document.path)}:{given.lines.first}"
            why = "they have an answer, were not in the batch, or need an answer by their own id"
            self.result.warnings.append(
                f"the lines from {place} to {given.lines.last} took no verdict: {why}"
            )
        return [item for item in found if item.id not in self.named] if given.is_range else found

    def _find(self, given: _Given) -> Item | None:
        """Only the asks that have this verdict are listed, as listing is slow."""
        name = given.name.strip().lower()
        if item := lines.item_named(self.of_lines, name):
            return item
        for ask in ASKS.values():
            if given.verdict in ask.verdicts and ask.name not in LINE_ASKS:
                if ask.name not in self.open_items:
                    self.open_items[ask.name] = {
                        item.id: item for item in (*ask.unlisted(self.survey), *ask.items(self.survey))
                    }
                if item := self.open_items[ask.name].get(name):
                    return item
        return lines.item_of_finding(self.survey, name) if given.verdict in ASKS["repair"].verdicts else None

    def _answer(self, given: _Given, item: Item) -> None:
        is_part = given.verdict == "reword" and given.fields.get("old")  # A statement may have several.
        if item.id in self.named and not is_part:
            raise MceError("it is given twice")
        self.named.add(item.id)
        ask = ASKS[item.ask]
        if given.verdict not in ask.verdicts:
            raise MceError(f"a {ask.name} item takes {', '.join(ask.verdicts)}")
        fields = convert(given.fields, ask.verdicts[given.verdict], besides=_OWN_KEYS)
        survey = self.of_lines if item.ask in LINE_ASKS else self.survey
        with self.ledger.transaction() if ask.in_transaction else nullcontext():
            taken = ask.take(survey, self.ledger, item, given.verdict, fields, self.origin)
        for proposal in taken if isinstance(taken, list) else filter(None, [taken]):
            if proposal.id not in self.result.of_items:
                self.result.of_items.add(proposal.id)
                self.result.proposals.append(proposal)
            else:  # A later part has changed it.
                known = self.result.proposals
                known[:] = [proposal if each.id == proposal.id else each for each in known]
        self.result.answered[given.verdict] += 1

    @staticmethod
    def _label(given: _Given, item: Item) -> str:
        return f"{given.name.partition(':')[0]}:{item.line}" if given.lines else item.id
