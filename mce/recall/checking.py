"""Holding a few notes against the code. It is slow to import, and needed only when verdicts are missing."""

from collections.abc import Sequence
from pathlib import Path

from mce.checks.export import finding_json
from mce.checks.ids import identify
from mce.checks.ignores import Ignores
from mce.checks.run import by_importance, code_findings
from mce.checks.scope import set_siblings_aside
from mce.graph.build import refresh_history
from mce.graph.pool import collecting_rarely
from mce.memory.document import Document
from mce.memory.load import Memory
from mce.project import Project
from mce.recall.catalog import Catalog
from mce.recall.intake import read_note
from mce.recall.verdicts import Verdict
from mce.workspace import Workspace


def new_context(project: Project) -> Workspace:
    warnings: list[str] = []
    return Workspace(project, refresh_history(project, warnings, None), warnings=warnings)


@collecting_rarely()
def check_notes(workspace: Workspace, catalog: Catalog, keys: Sequence[int]) -> dict[int, Verdict]:
    ids = {catalog.note(key).path: key for key in keys}
    read = (read_note(path, catalog.stores[bytes(path)], catalog.parsed) for path in ids)
    notes = [note for note in read if isinstance(note, Document)]
    found = check_memory(workspace, Memory(list(dict.fromkeys(catalog.stores.values())), notes, []))
    return {key: found.get(path) for path, key in ids.items()}


def check_memory(workspace: Workspace, memory: Memory) -> dict[Path, list[dict[str, object]]]:
    """The findings of each note, without the notes about sibling projects."""
    memory = set_siblings_aside(workspace, memory)
    own = [note for note in memory.own_notes if not note.universal]
    found = identify(workspace, memory, code_findings(workspace, own))
    findings: dict[Path, list[dict[str, object]]] = {note.path: [] for note in memory.own_notes}
    for finding in by_importance(workspace.shared(Ignores).sift(memory, found)):
        findings[finding.path].append(finding_json(workspace.project, finding))
    return findings
