"""`orphan`: a note that its store's index does not reach.

A host loads only the index as a session starts, so the agent never learns that the note exists.

Example: `invoices.md` lies beside `MEMORY.md`, and neither that nor any note that it leads to names it. The
fix adds the line `- [invoices](invoices.md) — Invoices are numbered by year.`
"""

from collections.abc import Iterator

from mce.checks.dangling_link import dangling_links
from mce.checks.finding import Edit, Finding, Fix
from mce.checks.local_notes import local_only
from mce.memory.document import Document
from mce.memory.links import link_target
from mce.memory.load import Memory
from mce.memory.summary import index_line
from mce.redact import redact
from mce.workspace import Workspace


def check(workspace: Workspace, memory: Memory) -> Iterator[Finding]:
    # A file that we cannot read may be the one that links the rest.
    uncertain = {each.store for each in memory.unreadable if "index" in each.path.name.lower()}
    for store, links in memory.links.items():
        if not links.index or store in uncertain or memory.is_aside(store):
            continue
        linked = links.reachable | {meant for _, _, meant in dangling_links(workspace, links)}
        orphans = [note for note in links.notes if note not in linked and note.path not in memory.aside]
        # A line for a note that git ignores would put its words into a shared file.
        local = local_only(workspace, links, [note.path for note in orphans])
        yield from (_finding(note, links.index) for note in orphans if note.path not in local)


def _finding(note: Document, index: Document) -> Finding:
    name = note.path.name
    proof = f"no link, wikilink or name leads from {index.path.name} to it, directly or through other notes"
    if not note.text.strip("\ufeff \t\r\n"):
        message = f"The note is empty, and {index.path.name} does not list it"
        return Finding("orphan", note.path, 1, name, message, proof, advice="write it or delete it")
    message = f"{index.path.name} does not reach this note"
    if redact(link := link_target(index.path, note.path)) != link:
        advice = "rename it: its name holds a secret, which a link would put before the agent"
        return Finding("orphan", note.path, 1, name, message, proof, advice=advice)
    fix = Fix(f"add a line for it to {index.path.name}", (append_line(index, index_line(index.path, note)),))
    return Finding("orphan", note.path, 1, name, message, proof, fix=fix)


def append_line(document: Document, line: str) -> Edit:
    """Add a last line, keeping the file's line ends and its lack of a final one."""
    end, newline = len(document.text), document.newline
    ends_open = document.text.strip("\ufeff") and not document.text.endswith(("\n", "\r"))
    return Edit(document.path, end, end, newline + line if ends_open else line + newline)
