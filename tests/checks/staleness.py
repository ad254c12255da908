"""Running the staleness checks on a real repository, and applying their fixes until none is left."""

from mce.checks import stale_path, stale_symbol
from mce.gc.plan import make_plan
from mce.graph.build import refresh
from mce.memory.document import Document, Store
from mce.memory.load import Memory
from mce.workspace import Workspace

DAY = "2026-05-03T12:00:00Z"


def context_of(project, **options):
    return Workspace(project, refresh(project, only="history", line_counts=False).db, **options)


def note(repo, text, name="note.md"):
    return Document(repo.memory / name, text, 0, Store("native", repo.memory, "a test"))


def episode(fields):
    return f"---\ntask: Tidy up\n{fields}\ndecisions: none\n---\nBody.\n"


def stale(workspace, *documents):
    return [*stale_path.check(workspace, documents), *stale_symbol.check(workspace, documents)]


def repaired(workspace, document):
    """The text after the planned fixes, which must leave nothing more to fix."""
    notes, rules = ([document], []) if document.store else ([], [document])
    memory = Memory([document.store] if document.store else [], notes, rules)
    after = make_plan(workspace, memory).memory.documents[document.path]
    assert not any(finding.fix for finding in stale(workspace, after)), after.text
    return after.text


def source(name):
    return "".join(f"{name}_{number} = {number}\n" for number in range(12))
