"""What the model is shown: our instructions, and then redacted data of a bounded size."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mce.audit.items import Batch
from mce.audit.render import render
from mce.learn.history import Turn
from mce.redact import redact
from mce.review.proposal import Proposal, stable_id

# Characters for each part of the data besides the batch.
ROOM = {
    "trajectory": 40_000,
    "scanned": 40_000,
    "files": 60_000,
    "instruction_files": 4_000,
    "proposed_before": 6_000,
}
ITEM = "item:"
"""It starts the key of an audit's item."""
MAX_TEXT = 4_000
MAX_REPAIR = 60_000

Row = dict[str, Any]


@dataclass(frozen=True)
class Prompt:
    text: str
    keys: set[str]
    """A name for each thing to judge, so that none is paid for twice."""
    left_out: int
    """How many items, turns and scanned files had no room."""


def make_prompt(
    batch: Batch, proposals: Sequence[Proposal], turns: Sequence[Turn], scans: Sequence[str], asked: set[str]
) -> Prompt:
    """The turns and scanned files that were `asked` before are left out."""
    offered: dict[str, list[Row]] = {
        "trajectory": [_said(turn) for turn in turns],
        "scanned": [{"text": redact(part, MAX_TEXT)} for scan in scans for part in scan.split("\n## ")[1:]],
    }
    offered = {part: [row for row in rows if _key(row) not in asked] for part, rows in offered.items()}
    data = {part: _fitting(rows, ROOM[part]) for part, rows in offered.items()}
    left_out = batch.left + sum(len(offered[part]) - len(data[part]) for part in offered)
    keys = {_key(row) for rows in data.values() for row in rows}
    context = _context(batch, proposals, everything=bool(keys))
    data |= {part: _fitting(rows, ROOM[part]) for part, rows in context.items()}
    whole = {"batch": render(batch).split("\n") if batch.items else [], **data}
    text = f"{_read('dream-llm.md')}\n<data>\n{_as_data(whole)}\n</data>\n"
    return Prompt(text, keys.union(ITEM + item.id for item in batch.items), left_out)


def _key(row: Row) -> str:
    return stable_id([row.get("message"), row["text"]])


def _context(batch: Batch, proposals: Sequence[Proposal], *, everything: bool) -> dict[str, Iterable[Row]]:
    """A merge needs the whole of both notes. What the user said may bear on `everything`."""
    workspace = batch.workspace
    show, memory = workspace.project.show, workspace.memory
    pairs = (item.about for item in batch.items if isinstance(item.about, Proposal))
    paths = [workspace.path(side.ref) for pair in pairs for side in pair.evidence]
    paths += [each.path for each in (*memory.instructions, *memory.own_notes) if everything]
    documents = filter(None, map(memory.documents.get, dict.fromkeys(paths)))
    return {
        "files": (
            {"file": show(d.path), "text": redact(d.text, MAX_TEXT), "pinned": d.path in memory.pinned}
            for d in documents
        ),
        "instruction_files": ({"file": show(each.path)} for each in memory.instructions),
        "proposed_before": (
            {"title": p.title, "status": p.status}
            for p in reversed(proposals)
            if p.origin != "dream" and p.is_queued and p.is_about_wording
        ),
    }


def with_errors(prompt: Prompt, answer: str, errors: str) -> str:
    """The prompt for a second try."""
    data = {"errors": redact(errors, MAX_TEXT), "answer": redact(answer, MAX_REPAIR)}
    return f"{prompt.text}\n{_read('dream-llm-retry.md')}\n<data>\n{_as_data(data)}\n</data>\n"


def _said(turn: Turn) -> Row:
    return {
        "message": f"{turn.conversation_id}/{turn.message_id}",
        "date": turn.time.date().isoformat(),
        "text": redact(turn.own_words, MAX_TEXT),
        "agent_before": redact(turn.previous, 500),
    }


def _fitting(rows: Iterable[Row], room: int) -> list[Row]:
    kept = []
    for row in rows:
        if (room := room - len(_as_data(row)) - 2) < 0:
            break
        kept.append(row)
    return kept


def _as_data(value: object) -> str:
    """JSON in which no text can close our tag, or make the client attach a file with an `@` mention."""
    text = json.dumps(value, ensure_ascii=False).encode(errors="replace").decode()
    return text.replace("<", "\\u003c").replace("@", "\\u0040")


def _read(name: str) -> str:
    package = Path(__file__).resolve().parents[2]
    folders = (package / "prompts", package.parent / "prompts")
    return next(folder / name for folder in folders if folder.is_dir()).read_text(encoding="utf-8")
