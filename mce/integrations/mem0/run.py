"""The writeback pass: find the candidates, list them, and perhaps send them."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mce.files import write_atomically
from mce.gc.snapshots import take_snapshot
from mce.graph.damage import rebuild_if_damaged
from mce.integrations.mem0.approvals import mark_sent, settle
from mce.integrations.mem0.candidates import Candidate, find_candidates
from mce.integrations.mem0.config import Config, load_config
from mce.integrations.mem0.purge import CANDIDATE_LISTS
from mce.integrations.mem0.scope import Scope, scope_of
from mce.integrations.mem0.store import open_store, require_extra
from mce.integrations.mem0.sync import Step, sync
from mce.project import Project
from mce.review.examine import examine, locked
from mce.storage.state import make_private, stamp
from mce.workspace import Workspace

KEPT_LISTS = 20


@dataclass(frozen=True)
class Request:
    project: Project
    scope: Scope
    config: Config | None
    """Where to send. With none, nothing is sent."""
    config_file: Path | None = None
    """The user's configuration, which a review names but does not read."""


@dataclass
class Writeback:
    request: Request
    candidates: list[Candidate]
    file: Path
    warnings: list[str]
    steps: list[Step] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        project, config = self.request.project, self.request.config
        return {
            **self.request.scope._asdict(),
            "mode": "apply" if config else "review",
            "store": config and config.target,
            "file": str(self.file),
            "candidates": [each.as_json(project) for each in self.candidates],
            "changes": [step.as_json(project) for step in self.steps],
            "warnings": self.warnings,
        }


def prepare(project: Project, org: str, *, apply: bool, config: Path | None = None) -> Request:
    """Refuse a bad request before any work is done."""
    scope = scope_of(project, org)
    if apply:
        require_extra()
    return Request(
        project, scope, load_config(config) if apply else None, config and config.expanduser().resolve()
    )


def writeback(
    request: Request,
    say: Callable[[str], None] = lambda _: None,
    progress: Callable[[str, int, int], None] = lambda *_: None,
    rule_files: tuple[Path, ...] = (),
) -> Writeback:
    """No note changes."""
    return rebuild_if_damaged(lambda _: _writeback(request, say, progress, rule_files))(request.project)


def _writeback(
    request: Request,
    say: Callable[[str], None],
    progress: Callable[[str, int, int], None],
    rule_files: tuple[Path, ...],
) -> Writeback:
    project, scope = request.project, request.scope
    workspace = Workspace(project, rule_files=rule_files)
    workspace.refresh_graph(progress, code=True)
    with locked(workspace) as ledger:
        take_snapshot(ledger.db, project)  # `mce forget` knows a deleted note by this.
        examined = examine(workspace)
        for note in examined.memory.unreadable:
            workspace.warn(f"{project.show(note.path)} was not read: {note.cause}")
        candidates = find_candidates(examined)
        settle(ledger, scope, candidates, request.config_file)
        result = Writeback(request, candidates, _write_list(request, candidates), workspace.warnings)
        if request.config:
            with open_store(project, scope, request.config, say) as store:
                result.steps = sync(ledger.db, project, store, request.config, candidates, progress)
            mark_sent(ledger, candidates)
    return result


def _write_list(request: Request, candidates: list[Candidate]) -> Path:
    project = request.project
    folder = make_private(project.output_dir)
    rows = ({**request.scope._asdict(), **each.as_json(project)} for each in candidates)
    path = folder / CANDIDATE_LISTS.replace("*", stamp())
    write_atomically(path, "".join(f"{json.dumps(row)}\n" for row in rows).encode(), mode=0o600)
    for old in sorted(folder.glob(CANDIDATE_LISTS))[:-KEPT_LISTS]:
        old.unlink()
    return path
