"""Making the store match the candidates, with an audit row before each step."""

import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mce.files import write_atomically
from mce.gc.snapshots import is_gone
from mce.integrations.mem0.candidates import Candidate
from mce.integrations.mem0.config import Config
from mce.integrations.mem0.purge import mem0_folder
from mce.integrations.mem0.store import Held, Store
from mce.project import Project
from mce.storage.state import stamp


@dataclass
class Step:
    action: str
    """add, update or withdraw."""
    path: Path
    note: str
    reason: str
    text: str = ""
    memory: str = ""
    entities: int = 0

    def as_json(self, project: Project) -> dict[str, Any]:
        facts = {name: getattr(self, name) for name in ("action", "reason", "memory", "entities")}
        return {"file": project.show(self.path), **facts}


def sync(
    db: sqlite3.Connection,
    project: Project,
    store: Store,
    config: Config,
    candidates: Sequence[Candidate],
    progress: Callable[[str, int, int], None],
) -> list[Step]:
    """The store itself says what it holds. A teammate's memories are never changed."""
    writer, held = writer_of(project), store.held()
    own = {str(each.metadata.get("note")): each for each in held if each.metadata.get("writer") == writer}
    theirs = {each.metadata.get("digest") for each in held if each.metadata.get("writer") != writer}
    wanted = {each.key: each for each in candidates if each.is_sendable and each.digest not in theirs}
    # Two machines may have sent one text at once. If each left it to the other, both would withdraw it.
    same = {c.key for c in candidates if c.is_sendable and c.key in own and _digest(own[c.key]) == c.digest}
    stay = same | wanted.keys()
    steps = list(_withdrawals(db, {k: v for k, v in own.items() if k not in stay}, candidates))
    for key, each in wanted.items():
        if key not in same:
            action, old = ("update", own[key].id) if key in own else ("add", "")
            steps.append(Step(action, each.note.path, key, each.status, each.text, old))
    for number, step in enumerate(steps):
        progress("Sending to Mem0", number, len(steps))
        with _audited(db, store, config, step):
            if step.action == "withdraw":
                store.withdraw(step.memory)
            else:
                metadata = {**wanted[step.note].metadata(), "writer": writer}
                step.memory, step.entities = store.put(step.text, metadata, step.memory or None)
    return steps


def _digest(held: Held) -> object:
    return held.metadata.get("digest")


def _withdrawals(
    db: sqlite3.Connection, unwanted: dict[str, Held], candidates: Sequence[Candidate]
) -> Iterator[Step]:
    """A note that exists but was not read, as with --memory-dir or an unreadable file, keeps its memory."""
    read = {each.key: each for each in candidates}
    paths = {note: Path(os.fsdecode(path)) for note, path in db.execute("SELECT note, path FROM writebacks")}
    for key, held in unwanted.items():
        if each := read.get(key):
            reason = "a teammate sent the same text" if each.is_sendable else each.reason
            yield Step("withdraw", each.note.path, key, reason, memory=held.id)
        elif key in paths and is_gone(paths[key]):
            yield Step("withdraw", paths[key], key, "the note is gone", memory=held.id)


@contextmanager
def _audited(db: sqlite3.Connection, store: Store, config: Config, step: Step) -> Iterator[None]:
    place = (config.target, str(config.values.get("history_db_path", "")), *store.scope)
    with db:
        row = db.execute(
            "INSERT INTO writebacks (at, target, history, org, repository, action, path, note, memory, text)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (stamp(), *place, step.action, bytes(step.path), step.note, step.memory, step.text),
        ).lastrowid
    yield
    basis = "" if step.action == "withdraw" else step.reason
    with db:
        db.execute(
            "UPDATE writebacks SET done = 1, memory = ?, basis = ? WHERE id = ?", (step.memory, basis, row)
        )


def writer_of(project: Project) -> str:
    """A random name for this state folder, which tells its memories from teammates'."""
    path = mem0_folder(project) / "writer"
    if not path.is_file():
        write_atomically(path, os.urandom(8).hex().encode(), mode=0o600)
    return path.read_text("ascii", "replace").strip()
