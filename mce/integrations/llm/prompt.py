"""What the model is shown: our instructions, and then redacted data of a bounded size."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mce.learn.history import Turn
from mce.learn.signal_scan import Signal
from mce.redact import redact
from mce.review.decide import in_order
from mce.review.proposal import Proposal, stable_id
from mce.workspace import Workspace

# Characters for each part of the data.
ROOM = {
    "to_judge": 50_000,
    "signals": 20_000,
    "trajectory": 40_000,
    "scanned": 40_000,
    "files": 60_000,
    "instruction_files": 4_000,
    "proposed_before": 6_000,
}
_JUDGED = ("to_judge", "signals", "trajectory", "scanned")
MAX_TEXT = 4_000
MAX_REPAIR = 60_000

Row = dict[str, Any]


@dataclass(frozen=True)
class Prompt:
    text: str
    data: dict[str, list[Row]]
    left_out: int
    """How many questions, signals and turns had no room."""

    @property
    def keys(self) -> set[str]:
        """A hash for each thing to judge, so that none is paid for twice."""
        return {_key(row) for part in _JUDGED for row in self.data[part]}


def _key(row: Row) -> str:
    return stable_id(row.get("id") or [row.get("message"), row["text"]])


def make_prompt(
    workspace: Workspace,
    proposals: Sequence[Proposal],
    signals: Sequence[Signal],
    turns: Sequence[Turn],
    scans: Sequence[str],
    asked: set[str],
) -> Prompt:
    """What was `asked` before comes last, so that a backlog is worked off over several runs."""
    waiting = [p for p in proposals if (p.origin, p.status) == ("dream", "new") and not p.gone]
    questions = in_order(each for each in waiting if each.is_question)
    offered: dict[str, list[Row]] = {
        "to_judge": [_question(each) for each in questions],
        "signals": [_said(s, s.text) | {"kind": s.kind} for s in signals],
        "trajectory": [_said(t, t.own_words) | {"agent_before": redact(t.previous, 500)} for t in turns],
        "scanned": [{"text": redact(part, MAX_TEXT)} for scan in scans for part in scan.split("\n## ")[1:]],
    }
    for rows in offered.values():
        rows.sort(key=lambda row: _key(row) in asked)
    data = {part: _fitting(rows, ROOM[part]) for part, rows in offered.items()}
    left_out = sum(
        _key(row) not in asked for part, rows in offered.items() for row in rows[len(data[part]) :]
    )
    show, memory = workspace.project.show, workspace.memory
    cited = [workspace.path(side["file"]) for row in data["to_judge"] for side in row["sides"]]
    others = (
        [each.path for each in (*memory.instructions, *memory.own_notes)] if signals or turns or scans else []
    )
    documents = filter(None, map(memory.documents.get, dict.fromkeys([*cited, *others])))
    context: dict[str, Iterable[Row]] = {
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
    data |= {part: _fitting(rows, ROOM[part]) for part, rows in context.items()}
    return Prompt(f"{_read('dream-llm.md')}\n<data>\n{_as_data(data)}\n</data>\n", data, left_out)


def with_errors(prompt: Prompt, answer: str, errors: str) -> str:
    """The prompt for a second try."""
    data = {"errors": redact(errors, MAX_TEXT), "answer": redact(answer, MAX_REPAIR)}
    return f"{prompt.text}\n{_read('dream-llm-retry.md')}\n<data>\n{_as_data(data)}\n</data>\n"


def _question(proposal: Proposal) -> Row:
    sides = [{"file": e.ref, "line": e.line, "quote": redact(e.quote, MAX_TEXT)} for e in proposal.evidence]
    return {"id": proposal.id, "kind": proposal.kind, "why": proposal.title, "sides": sides}


def _said(turn: Turn | Signal, text: str) -> Row:
    message = f"{turn.conversation_id}/{turn.message_id}"
    return {"message": message, "date": turn.time.date().isoformat(), "text": redact(text, MAX_TEXT)}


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
