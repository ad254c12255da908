"""Holding a few notes against the code. It is slow to import, and needed only when verdicts are missing."""

from collections.abc import Sequence
from pathlib import Path

from mce.checks.export import finding_json
from mce.checks.run import by_importance
from mce.graph.pool import collecting_rarely
from mce.memory.document import Document
from mce.memory.load import Memory
from mce.recall.catalog import Catalog
from mce.recall.intake import read_note
from mce.review.examine import examine
from mce.workspace import Workspace


@collecting_rarely()
def check_notes(
    workspace: Workspace, catalog: Catalog, keys: Sequence[int]
) -> dict[int, list[dict[str, object]] | None]:
    ids = {catalog.note(key).path: key for key in keys}
    read = (read_note(path, catalog.stores[bytes(path)], catalog.parsed) for path in ids)
    notes = [note for note in read if isinstance(note, Document)]
    found = check_memory(workspace, Memory(list(dict.fromkeys(catalog.stores.values())), notes, []))
    return {key: found.get(path) for path, key in ids.items()}


def check_memory(workspace: Workspace, memory: Memory) -> dict[Path, list[dict[str, object]]]:
    """The findings of each note, without the notes about sibling projects."""
    examined = examine(workspace, memory)
    findings: dict[Path, list[dict[str, object]]] = {note.path: [] for note in examined.memory.own_notes}
    for finding in by_importance(examined.not_rejected(examined.code_findings())):
        findings[finding.path].append(finding_json(workspace.project, finding))
    return findings
