"""Which claims the code positively confirms. The checks only look for what it refutes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from mce.checks import stale_value
from mce.evidence.code import Code
from mce.evidence.paths import Paths
from mce.evidence.symbols import Symbols
from mce.evidence.tasks import Tasks
from mce.memory.claims import Claim, claims_of
from mce.memory.claims.commands import calls_of
from mce.memory.claims.values import statements_of
from mce.memory.document import Document
from mce.workspace import Workspace

Judged = Iterator[tuple[Document, Claim, bool]]

_NOT_NOW = ("gone", "arrow", "planned", "under gone", "under plan")


@dataclass
class Claims:
    """A note's references, as written."""

    confirmed: list[str] = field(default_factory=list)
    unconfirmed: list[str] = field(default_factory=list)


def confirm(workspace: Workspace, notes: Sequence[Document]) -> dict[Document, Claims]:
    spans: dict[Document, dict[tuple[int, str], bool]] = {note: {} for note in notes}
    for judge in (_paths, _symbols, _commands):
        for note, claim, is_there in judge(workspace, notes):
            # `config.py` reads both as a path and as a symbol, and either reading will do.
            key = claim.start, claim.ref
            is_true = is_there and not claim.is_said_to_be_gone and claim.cues.isdisjoint(_NOT_NOW)
            spans[note][key] = spans[note].get(key, False) or is_true
    for note in notes:
        for statement in statements_of(note):
            claim = statement.claim
            stated = f"{claim.name} = {statement[1]}"
            spans[note][claim.start, stated] = stale_value.is_confirmed(workspace, note, statement)
    return {
        note: Claims(
            list(dict.fromkeys(ref for (_, ref), holds in sorted(found.items()) if holds)),
            list(dict.fromkeys(ref for (_, ref), holds in sorted(found.items()) if not holds)),
        )
        for note, found in spans.items()
    }


def _paths(workspace: Workspace, notes: Sequence[Document]) -> Judged:
    for note, claim, verdict in workspace.shared(Paths).judge(notes):
        yield note, claim, verdict.state == "present"


def _symbols(workspace: Workspace, notes: Sequence[Document]) -> Judged:
    """A name must be defined in the project, and a member in a file that is or defines its owner."""
    cited = [(note, claim) for note in notes for claim in claims_of(note) if claim.kind == "symbol"]
    homes = workspace.shared(Code).all_homes(
        {part for _, claim in cited for part in claim.name.split(".")[-2:]}
    )
    gone = {
        (note, c.start) for note, c, verdict in workspace.shared(Symbols).judge(notes) if verdict.is_stale
    }
    for note, claim in cited:
        *owners, name = claim.name.split(".")
        files = list(homes[name])
        if owners and owners[-1] not in ("_", "self", "this", "cls"):
            owner = owners[-1]
            files = [f for f in files if f in homes[owner] or owner in f.replace(".", "/").split("/")]
        yield note, claim, bool(files) and (note, claim.start) not in gone


def _commands(workspace: Workspace, notes: Sequence[Document]) -> Judged:
    for note in notes:
        if calls := calls_of(note):
            for call, verdict in zip(calls, workspace.shared(Tasks).judge(note, calls), strict=True):
                yield note, call.claim, verdict.state == "present"
