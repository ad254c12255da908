"""Recall from Mem0. What it returns is held against this checkout's code, as a note would be."""

import os
from collections.abc import Callable
from pathlib import Path

from mce.integrations.mem0.candidates import MAX_CHARS, key_of, text_of
from mce.integrations.mem0.config import load_config
from mce.integrations.mem0.purge import EMBEDDED, mem0_folder
from mce.integrations.mem0.scope import scope_of
from mce.integrations.mem0.store import Held, open_store, require_extra
from mce.integrations.mem0.sync import writer_of
from mce.memory.document import Document, Store
from mce.memory.load import Memory
from mce.project import Project
from mce.recall.checking import check_memory
from mce.recall.items import Item, status_of
from mce.redact import redact
from mce.text.markup import one_line
from mce.workspace import Workspace

MAX_HITS = 200
# A note's score is relative to the best note's. A similarity this high counts as much as that best.
_CLOSE = 0.5


def search(
    project: Project,
    org: str,
    config_file: Path | None,
    query: str,
    file: Path | None,
    limit: int,
    warnings: list[str],
    say: Callable[[str], None] = lambda _: None,
) -> list[Item]:
    """The org's memories of this repository. One whose note is here stands for that note as it is now."""
    scope, config = scope_of(project, org), load_config(config_file)
    require_extra()
    if config.target == EMBEDDED and not os.path.isdir(mem0_folder(project) / "store"):
        warnings.append("nothing was sent to the embedded Mem0 store yet; see `mce writeback --help`")
        return []
    with open_store(project, scope, config, say) as store:
        # More than is asked for, as stale ones will be ranked down.
        hits = store.search(redact(f"{query} {file or ''}".strip()), min(3 * limit, MAX_HITS))
        writer = writer_of(project)
    hits = [hit for hit in hits if hit.score > 0 and (query.strip() or (file and file.name in hit.text))]
    if not hits:
        return []
    workspace = Workspace(project, warnings=warnings)
    local = workspace.memory.notes
    by_key = {key_of(project, note.path): note for note in local}
    by_text = {text_of(note): note for note in local}
    shared = Store("given", mem0_folder(project) / "recalled", "Mem0", private=True)
    scores: dict[Document, float] = {}
    for hit in hits:
        own = by_key.get(str(hit.metadata.get("note"))) if hit.metadata.get("writer") == writer else None
        if not (note := own or by_text.get(hit.text)):
            note = by_text[hit.text] = _document(shared, hit, len(scores))
        scores.setdefault(note, min(1, hit.score / _CLOSE))
    stores = list(dict.fromkeys(note.store for note in scores if note.store))
    found = check_memory(workspace, Memory(stores, list(scores), []))
    items = []
    for note in (note for note in scores if note.path in found):
        name = f"mem0:{note.path.name}" if note.store is shared else redact(project.show(note.path))
        findings = [{**finding, "file": name} for finding in found[note.path]]
        text = note.text if note.store is shared else text_of(note)
        items.append(Item(name, text, scores[note], findings, status_of(findings)))
    return items


def _document(store: Store, hit: Held, number: int) -> Document:
    """Any program may have written the memory, so nothing in it is trusted."""
    name = one_line(str(hit.metadata.get("file") or hit.id), 120).replace("/", "-").replace("\\", "-")
    written = hit.metadata.get("written")
    seconds = written if isinstance(written, int) and 0 < written < 2**32 else 0
    path = store.path / str(number) / (name.strip(".") or "memory")
    return Document(path, redact(hit.text, MAX_CHARS), seconds * 10**9, store)
