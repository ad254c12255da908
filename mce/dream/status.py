"""What was found for a project, where and why. Nothing is written."""

from typing import Any

from mce.anchors.standing import coverage
from mce.checks.stranded_store import find_stranded
from mce.dream.timing import timing
from mce.hosts.claude import native_store
from mce.memory.sharing import sharer
from mce.memory.window import loaded_index, measure
from mce.project import Project
from mce.redact import redact
from mce.workspace import Workspace


def status(project: Project) -> dict[str, Any]:
    workspace = Workspace(project)
    memory = workspace.memory
    reports = sorted((project.output_dir / "inbox").glob("dream-agent-*.report.md"))
    native = native_store(project, [])
    passed_over = [
        *memory.passed_over,
        *memory.installed,
        *((each.path, f"not read: {each.cause}") for each in memory.unreadable),
    ]
    if not project.memory_dir and not native.path.is_dir():
        passed_over.insert(0, (native.path, f"does not exist yet ({native.why})"))
    passed_over += [
        (store.path, f"never changed: it is also the memory of {other}")
        for store in memory.stores
        if (other := sharer(project, store))
    ]
    return {
        "project": str(project.root),
        "checkout": project.checkout and str(project.top),
        "stores": [
            {
                "path": project.show(store.path),
                "kind": store.kind,
                "why": store.why,
                "notes": len(links.notes),
                "episodes": sum(note.is_episode for note in links.notes),
                "pinned": sum(note.path in memory.pinned for note in links.notes),
                "window": measure(index.text)._asdict() if (index := loaded_index(links)) else None,
                "checked_against_code": not store.universal,
                "unresolved_wikilinks": [redact(link.target) for _, link in links.unresolved_wikilinks()],
            }
            for store, links in memory.links.items()
        ],
        "stranded_stores": [
            {"path": str(each.path), "notes": each.notes, "why": redact(each.proof), "command": each.command}
            for each in find_stranded(project)
        ],
        "instruction_files": [
            {
                "path": project.show(each.path),
                "why": each.why,
                "checked_against_code": not each.universal,
                "loading": each.loading,
            }
            for each in (*memory.instructions, *memory.excerpts)
        ],
        "passed_over": [{"path": project.show(path), "why": redact(text)} for path, text in passed_over],
        "coverage": coverage(workspace)._asdict(),
        "index": {"path": project.show(project.db), "exists": project.db.is_file()},
        "state_dir": str(project.output_dir),
        "last_report": str(reports[-1]) if reports else None,
        **timing(project),
    }
