"""The Signal Scan: a person's recent turns that may be worth remembering. It changes nothing."""

import time
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from mce.learn.classify import KINDS, Verdict, by_meaning, by_words, weights
from mce.learn.history import History, Turn, days_ago, open_history
from mce.project import Project, shared_state_dir
from mce.text import semantic
from mce.text.markup import one_line

DAYS = 30
FRESH_DAYS = 2
MAX_PASSAGES = 4_000
"""How many the model reads in one run. Older turns are read by their words until a later run gets to them."""
_MAX_QUOTE = 400


class Signal(NamedTuple):
    kind: str
    text: str
    conversation_id: str
    message_id: str
    time: datetime
    confidence: float
    fresh: bool
    """It was first found lately, or comes from a trajectory."""

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"time": self.time.isoformat(), "confidence": round(self.confidence, 2)}


def scan_signals(
    project: Project, trajectories: Sequence[Path] = (), warnings: list[str] | None = None
) -> list[Signal]:
    """Those of the last `DAYS` days that no agent has processed: by kind, and then the surest first."""
    since = days_ago(DAYS)
    with open_history(project, trajectories=trajectories, warnings=warnings) as history:
        _classify_new(history, since)
        query = "SELECT turn, kind, start, stop, confidence, found FROM verdicts WHERE kind != ''"
        verdicts = {row[0]: row[1:] for row in history.db.execute(query)}
        flagged = " AND x.row IN (SELECT turn FROM verdicts WHERE kind != '')"
        turns = history.unprocessed(since, shared_state_dir() / "state.db", flagged)
    lately = time.time() - FRESH_DAYS * 24 * 3600
    signals = []
    for turn in turns:
        # Another run may have added a verdict since they were read.
        if turn.row in verdicts and turn.own_words != "(forgotten)":
            kind, start, stop, confidence, found = verdicts[turn.row]
            text, fresh = (
                one_line(turn.own_words[start:stop], _MAX_QUOTE),
                turn.from_trajectory or found > lately,
            )
            signals.append(
                Signal(kind, text, turn.conversation_id, turn.message_id, turn.time, confidence, fresh)
            )
    return sorted(signals, key=lambda each: (KINDS.index(each.kind), -each.confidence))


def _classify_new(history: History, since: datetime) -> None:
    words, meaning = weights.version(weights.WORDS), weights.version(weights.MEANING)
    rows = []
    if semantic.available():
        room = MAX_PASSAGES
        for turn in sorted(_unclassified(history, since, meaning), key=lambda turn: turn.time, reverse=True):
            verdict, read = by_meaning(turn.own_words, turn.previous)
            rows.append(_row(turn, meaning, verdict))
            if (room := room - read) <= 0:
                break
        _keep(history, rows)
    rest = _unclassified(history, since, words, meaning)
    _keep(history, [_row(turn, words, by_words(turn.own_words, turn.previous)) for turn in rest])


def _unclassified(history: History, since: datetime, *versions: int) -> list[Turn]:
    current = ", ".join(map(str, versions))
    test = f" AND NOT EXISTS (SELECT 1 FROM verdicts WHERE turn = x.row AND version IN ({current}))"
    return history.matching(since, test)


def _row(turn: Turn, version: int, verdict: Verdict | None) -> tuple[object, ...]:
    """The passage is kept as a span, so there is no quote here for `mce forget` to purge."""
    kind, passage, confidence = verdict or ("", "", 0)
    start = turn.own_words.find(passage)
    return version, kind, start, start + len(passage), confidence, int(time.time()), turn.row


def _keep(history: History, rows: list[tuple[object, ...]]) -> None:
    if rows:
        with history.db:
            history.db.executemany(
                """INSERT INTO verdicts SELECT row, ?, ?, ?, ?, ?, ? FROM turns WHERE row = ?
                ON CONFLICT (turn) DO UPDATE SET version = excluded.version, kind = excluded.kind,
                    start = excluded.start, stop = excluded.stop, confidence = excluded.confidence,
                    found = CASE kind WHEN '' THEN excluded.found ELSE found END""",
                rows,
            )
