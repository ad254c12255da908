"""What people said to their agents and what the agents ran, kept after the hosts delete their transcripts.

All text is redacted, and all times are in UTC. Besides the transcripts that are found, the user can name
*trajectories*: other records of past work. Each set of those has a short hash, which its rows hold in the
column `given`. The rows of found transcripts have an empty one.
"""

import os
import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from mce.errors import MceError
from mce.hosts.transcripts.events import Kind, Outcome
from mce.hosts.transcripts.readers import READERS
from mce.learn.history_db import history_path, open_database
from mce.learn.history_sources import Scope, trajectory_files
from mce.learn.history_update import expire, update
from mce.project import Project
from mce.text.dates import utc_time

RAN: tuple[Outcome, ...] = ("passed", "failed", "interrupted", "unknown")

_TURNS = """SELECT x.row, c.host, c.id, x.id, x.time, c.workspace, x.text, coalesce(x.own_words, x.text),
    x.previous, x.kind, x.given != '' FROM turns x JOIN conversations c ON c.number = x.conversation"""
_CALLS = """SELECT x.row, c.host, c.id, x.key, x.time, c.workspace, x.tool, x.command, x.file, x.outcome,
    x.error, c.agent FROM calls x JOIN conversations c ON c.number = x.conversation"""


class Turn(NamedTuple):
    row: int
    """Grows with each turn stored and is never reused."""
    host: str
    """`claude-code`, `codex`, `gemini`, or for a trajectory also `plain` or `markdown`."""
    conversation_id: str
    message_id: str
    time: datetime
    workspace: str
    """The project's folder. Worktrees and sub-folders count as the project."""
    text: str
    own_words: str
    """`text` without pastes, code blocks and quotes. Only this may give a signal."""
    previous: str
    """The end of what the assistant said last."""
    kind: Kind = "prompt"
    from_trajectory: bool = False
    """It comes from a file named with `--trajectory`, and is listed only while that file is named."""


class ToolCall(NamedTuple):
    row: int
    host: str
    conversation_id: str
    call_id: str
    time: datetime
    workspace: str
    tool: str
    """`Bash` for every host's shell."""
    command: str
    file: str
    outcome: Outcome
    error: str
    """The start and end of a failure's output. A command's begins with the line `Exit code N`."""
    agent: str
    """The subagent's name, if one made the call."""

    @property
    def passed(self) -> bool:
        return self.outcome == "passed"


class Conversation(NamedTuple):
    host: str
    id: str
    workspace: str
    path: str
    """The transcript, which the host may have deleted since."""
    started: datetime
    ended: datetime
    headless: bool
    parent: str
    """For a subagent, the conversation that started it."""
    agent: str
    last_text: str
    """The end of what the assistant said last."""
    turns: int
    """How many turns a person took."""


def days_ago(days: float) -> datetime:
    return datetime.now(UTC) - timedelta(days=min(days, 36_500))


@contextmanager
def open_history(
    project: Project,
    *,
    all_projects: bool = False,
    trajectories: Sequence[Path] = (),
    warnings: list[str] | None = None,
) -> Iterator["History"]:
    """Read what is new in the project's transcripts (or every project's), and in `trajectories`.

    This has a database of its own and takes no lock of the state folder, so it can be opened inside one.
    """
    warnings = [] if warnings is None else warnings
    paths = sorted({Path(os.path.realpath(path.expanduser())) for path in trajectories})
    named = dict.fromkeys(trajectory_files(paths, warnings))
    trajectory_set = f"{zlib.crc32(b'|'.join(map(os.fsencode, paths))):08x}" if paths else ""
    scope = Scope(project, all_projects)
    with open_database(history_path(project, all_projects), warnings) as db:
        expire(db)
        found = ((host, path) for host, reader in READERS.items() for path in reader.find(scope.roots))
        unread: list[str] = []
        update(db, scope, "", found, unread)
        if trajectory_set:
            update(db, scope, trajectory_set, named, unread)
        warnings += unread
        yield History(db, trajectory_set, unread)


class History:
    """Queries, each in the order of reading: a conversation's rows are in the order they happened.

    What a trajectory holds was asked for by name, so `since` and `after` never leave it out.
    """

    def __init__(self, db: sqlite3.Connection, trajectory_set: str, unread: Sequence[str]) -> None:
        self._db, self._trajectory_set = db, trajectory_set
        self.unread = unread
        """The transcripts, or lines of them, that could not be read."""

    def turns(
        self,
        since: datetime | None = None,
        *,
        conversation_id: str | None = None,
        agent: str | None = None,
        kinds: Sequence[Kind] = ("prompt",),
    ) -> list[Turn]:
        """A person's own turns, or other `kinds` of input. A subagent's are of the kind `brief`."""
        only = {"x.kind": kinds, "c.id": conversation_id, "c.agent": agent}
        return [_turn(row) for row in self._select(_TURNS, "turns", since, only)]

    @property
    def db(self) -> sqlite3.Connection:
        return self._db

    def matching(self, since: datetime | None, test: str) -> list[Turn]:
        """A person's turns that pass `test`: SQL of our own that starts with AND, on the turn `x`."""
        return [_turn(row) for row in self._select(_TURNS, "turns", since, {"x.kind": "prompt"}, test)]

    def trajectory_turns(self) -> list[Turn]:
        """A person's turns in the trajectories alone."""
        return self.matching(None, " AND x.given != ''")

    def unprocessed(self, since: datetime | None, state: Path, test: str = "") -> list[Turn]:
        """A person's turns that the state database does not list as processed. It is only read."""
        if not state.is_file():
            return self.matching(since, test)
        try:
            self._db.execute("ATTACH ? AS state", (os.fsencode(state),))
            has_list = self._db.execute(
                "SELECT 1 FROM state.sqlite_master WHERE name = 'processed'"
            ).fetchall()
            new = (
                " AND NOT EXISTS (SELECT 1 FROM processed WHERE conversation_id = c.id AND message_id = x.id)"
            )
            turns = self.matching(since, test + (new if has_list else ""))
            self._db.execute("DETACH state")
        except sqlite3.DatabaseError as error:
            raise MceError(f"cannot read {state}: {error}", hint="Run it without --new-only.") from None
        return turns

    def turn(self, conversation_id: str, message_id: str) -> Turn | None:
        """One of a person's turns, even from a trajectory that was named in an earlier run."""
        query = f"""{_TURNS} WHERE c.id = ? AND x.id = ? AND x.kind = 'prompt'
            ORDER BY x.given = ? DESC, x.row DESC"""
        ids = [each.encode("utf-8", "replace").decode() for each in (conversation_id, message_id)]
        row = self._db.execute(query, (*ids, self._trajectory_set)).fetchone()
        return _turn(row) if row else None

    def calls(
        self,
        since: datetime | None = None,
        *,
        conversation_id: str | None = None,
        agent: str | None = None,
        tool: str | None = None,
        outcomes: Sequence[Outcome] = RAN,
    ) -> list[ToolCall]:
        """The agents' tool calls, subagents' and headless runs' included. Refused ones must be asked for."""
        only = {"x.outcome": outcomes, "c.id": conversation_id, "c.agent": agent, "x.tool": tool}
        rows = self._select(_CALLS, "calls", since, only)
        return [ToolCall._make((*row[:4], datetime.fromisoformat(row[4]), *row[5:])) for row in rows]

    def conversations(self, since: datetime | None = None, *, agent: str | None = None) -> list[Conversation]:
        """Those active since then. The ones in which a person spoke have `turns` above 0."""
        rows = self._db.execute(
            """SELECT host, id, workspace, path, started, ended, headless, parent, agent, last_text,
                (SELECT count(*) FROM turns WHERE conversation = number AND kind = 'prompt')
            FROM conversations c WHERE (:agent IS NULL OR agent = :agent) AND CASE given
                WHEN '' THEN ended >= :since
                ELSE given = :given
                    AND NOT EXISTS (SELECT 1 FROM conversations WHERE id = c.id AND given = '') END
            ORDER BY started, number""",
            {"agent": agent, "since": utc_time(since), "given": self._trajectory_set},
        )
        return [
            Conversation._make((*row[:4], *map(datetime.fromisoformat, row[4:6]), bool(row[6]), *row[7:]))
            for row in rows
        ]

    def _select(
        self,
        query: str,
        name: str,
        since: datetime | None,
        only: Mapping[str, Sequence[str] | None],
        tests: str = "",
    ) -> Iterator[tuple[Any, ...]]:
        values: list[str] = []
        for column, wanted in only.items():
            if wanted is not None:
                choices = [wanted] if isinstance(wanted, str) else wanted
                tests += f" AND {column} IN ({', '.join('?' * len(choices))})"
                values += choices
        found = "x.given = '' AND x.time >= ?"
        yield from self._db.execute(
            f"{query} WHERE {found}{tests} ORDER BY x.row", (utc_time(since), *values)
        )
        if self._trajectory_set:
            # A trajectory may hold a transcript that was found as well.
            twin = f"SELECT 1 FROM {name} x2 WHERE x2.key = x.key AND {found.replace('x.', 'x2.')}"
            yield from self._db.execute(
                f"{query} WHERE x.given = ? AND NOT EXISTS ({twin}){tests} ORDER BY x.row",
                (self._trajectory_set, utc_time(since), *values),
            )


def _turn(row: tuple[Any, ...]) -> Turn:
    return Turn._make((*row[:4], datetime.fromisoformat(row[4]), *row[5:10], bool(row[10])))
