"""Holding a few notes against the code. It is slow to import, and needed only when verdicts are missing."""

from collections.abc import Sequence
from pathlib import Path

from mce.checks.context import Context
from mce.checks.export import finding_json
from mce.checks.ignores import Ignores
from mce.checks.run import by_importance, code_findings, identify
from mce.checks.scope import set_siblings_aside
from mce.index.build import refresh_history
from mce.index.pool import collecting_rarely
from mce.memory.document import Document
from mce.memory.load import Memory
from mce.project import Project
from mce.recall.catalog import Catalog
from mce.recall.intake import read_note
from mce.recall.verdicts import Verdict


def new_context(project: Project) -> Context:
    warnings: list[str] = []
    return Context(project, refresh_history(project, warnings, None), warnings=warnings)


@collecting_rarely()
def check_notes(context: Context, catalog: Catalog, keys: Sequence[int]) -> dict[int, Verdict]:
    ids = {catalog.note(key).path: key for key in keys}
    read = (read_note(path, catalog.stores[bytes(path)], catalog.parsed) for path in ids)
    notes = [note for note in read if isinstance(note, Document)]
    found = check_memory(context, Memory(list(dict.fromkeys(catalog.stores.values())), notes, []))
    return {key: found.get(path) for path, key in ids.items()}


def check_memory(context: Context, memory: Memory) -> dict[Path, list[dict[str, object]]]:
    """The findings of each note, without the notes about sibling projects."""
    memory = set_siblings_aside(context, memory)
    own = [note for note in memory.own_notes if not note.universal]
    found = identify(context, memory, code_findings(context, own))
    findings: dict[Path, list[dict[str, object]]] = {note.path: [] for note in memory.own_notes}
    for finding in by_importance(context.shared(Ignores).sift(memory, found)):
        findings[finding.path].append(finding_json(context.project, finding))
    return findings
