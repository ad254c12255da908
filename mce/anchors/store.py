"""Where answers are kept: the user's own in `state.db`, and the team's in `anchors.jsonl`."""

import json
import os
import re
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from datetime import UTC, datetime
from pathlib import Path

from mce.anchors.anchor import VERDICTS, Answer, inside, stored_anchors
from mce.anchors.views import is_document
from mce.checkout import list_files
from mce.errors import GitError, MceError
from mce.files import is_within
from mce.memory.document import Document
from mce.memory.passages import passages_of
from mce.project import OWN_FOLDER, Project
from mce.stamps import ANCHORS_FILE, ANSWERED_STAMP
from mce.storage.state import open_state, read_only
from mce.workspace import Workspace

_LARGEST_FILE = 50_000_000
_CLOCK_SLACK_SECONDS = 24 * 3600
_TIME = "%Y-%m-%dT%H:%M:%SZ"

ByStatement = dict[str, list[Answer]]


class Answers:
    """All answers, by document and statement. With `Workspace.base`, only those that it had committed."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.by_path: dict[Path, ByStatement] = defaultdict(lambda: defaultdict(list))
        self._adopted: dict[Document, list[ByStatement]] = {}
        for path, answer in (*(() if workspace.base else _own(workspace)), *_shared(workspace)):
            self.by_path[path][answer.statement].append(answer)
        self._of_gone_files = [each for path, each in self.by_path.items() if not os.path.lexists(path)]

    def of(self, document: Document, statement: str) -> list[Answer]:
        """The newest first. A merge of two branches can leave several."""
        if not self.by_path:
            return []
        sources = (self.by_path.get(document.path, {}), *self._from_old_names(document))
        found = (answer for each in sources for answer in each.get(statement, ()))
        return sorted(found, key=lambda answer: (-answer.time, answer.is_shared, answer))

    def knows(self, document: Document) -> bool:
        return document.path in self.by_path or bool(self._from_old_names(document))

    def _from_old_names(self, document: Document) -> list[ByStatement]:
        """A file that is gone, and most of whose answered statements are in this one, was renamed."""
        if self._of_gone_files and document not in self._adopted:
            ids = {passage.id for passage in passages_of(document)}
            self._adopted[document] = [e for e in self._of_gone_files if 2 * len(ids & e.keys()) > len(e)]
        return self._adopted.get(document, [])

    def save(self, document: Document, answer: Answer) -> None:
        project, ledger = self._workspace.project, self._workspace.ledger
        anchors = json.dumps([anchor.as_json() for anchor in answer.anchors])
        row = (bytes(document.path), answer.statement, answer.verdict, anchors, answer.commit, answer.time)
        opened = nullcontext(ledger.db) if ledger else open_state(project.state_dir)
        with opened as db, nullcontext() if db.in_transaction else db:
            db.execute("REPLACE INTO answers VALUES (?, ?, ?, ?, ?, ?)", row)
        (project.state_dir / ANSWERED_STAMP).touch()
        known = self.by_path[document.path][answer.statement]
        known[:] = [answer, *(each for each in known if each.is_shared)]


def _own(workspace: Workspace) -> list[tuple[Path, Answer]]:
    path = workspace.project.state_dir / "state.db"
    if not os.path.exists(path):
        return []
    try:
        with nullcontext(workspace.ledger.db) if workspace.ledger else read_only(path, 30) as db:
            has_table = db.execute("SELECT 1 FROM sqlite_master WHERE name = 'answers'").fetchone()
            rows = db.execute("SELECT * FROM answers").fetchall() if has_table else []
    except sqlite3.Error as error:
        workspace.not_checked(f"the audit's answers were not read from {path}: {error}")
        return []
    found = []
    for name, statement, verdict, anchors, commit, seconds in rows:
        with suppress(MceError, ValueError):
            answer = Answer(statement, verdict, stored_anchors(json.loads(anchors)), commit, seconds)
            found.append((Path(os.fsdecode(name)), answer))
    return found


def shared_file(project: Project) -> Path:
    return project.root / OWN_FOLDER / ANCHORS_FILE


def read_shared(project: Project) -> bytes | None:
    """The file's bytes. None if there is none that we may read."""
    path = shared_file(project)
    with suppress(OSError):
        is_plain = path.is_file() and not path.is_symlink() and is_within(path, project.root)
        if is_plain and path.stat().st_size <= _LARGEST_FILE:
            return path.read_bytes()
    return None


def _shared(workspace: Workspace) -> Iterator[tuple[Path, Answer]]:
    project = workspace.project
    if not project.checkout:
        return
    if workspace.base:
        data = workspace.history.source(workspace.base, f"{project.prefix}{OWN_FOLDER}/{ANCHORS_FILE}")
    else:
        data = read_shared(project) or b""
    if lines := data.removeprefix(b"\xef\xbb\xbf").splitlines():
        tracked = workspace.shared(tracked_files)
        for name, answer in filter(None, map(from_line, lines)):
            if name in tracked or _was_tracked(workspace, name, answer):
                yield project.top / name, answer


def _was_tracked(workspace: Workspace, name: str, answer: Answer) -> bool:
    """Whether the file is gone, and may have been renamed."""
    with suppress(GitError):
        is_gone = not os.path.lexists(workspace.project.top / name)
        return is_gone and workspace.history.existed(workspace.base or answer.commit, name)
    return False


def tracked_files(workspace: Workspace) -> frozenset[str]:
    return frozenset(list_files(workspace.project.top, untracked=False))


def as_line(name: str, answer: Answer) -> bytes:
    """It holds none of the statement's words, and nothing about who answered."""
    fields = {
        "file": name,
        "statement": answer.statement,
        "verdict": answer.verdict,
        "at": datetime.fromtimestamp(answer.time, UTC).strftime(_TIME),
        "commit": answer.commit,
        "anchors": [anchor.as_json() for anchor in answer.anchors],
    }
    return json.dumps(fields, separators=(",", ":")).encode()


def from_line(line: bytes) -> tuple[str, Answer] | None:
    """None for a line that we would not have written."""
    try:
        fields = json.loads(line)
        name, statement, verdict, commit = (fields[key] for key in ("file", "statement", "verdict", "commit"))
        seconds = int(datetime.strptime(fields["at"], _TIME).replace(tzinfo=UTC).timestamp())
        anchors = stored_anchors(fields["anchors"])
        is_sound = (
            inside(name) == name
            and name.isprintable()
            and re.fullmatch(r"[0-9a-f]{12}", statement)
            and re.fullmatch(r"[0-9a-f]{12,64}", commit)
            and verdict in VERDICTS
            and (anchors or verdict != "holds")
            and 0 <= seconds <= time.time() + _CLOCK_SLACK_SECONDS
            and not any(anchor.is_in_file and is_document(anchor.place) for anchor in anchors)
        )
    except (MceError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    return (name, Answer(statement, verdict, anchors, commit, seconds, is_shared=True)) if is_sound else None
