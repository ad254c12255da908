"""Running the staleness checks on a real repository, and applying their fixes until none is left."""

from mce.checks import stale_path, stale_symbol
from mce.checks.context import Context
from mce.checks.finding import splice
from mce.index.build import refresh
from mce.memory.document import Document, Store

DAY = "2026-05-03T12:00:00Z"


def context_of(project, **options):
    return Context(project, refresh(project, only="history", line_counts=False).db, **options)


def note(repo, text, name="note.md"):
    return Document(repo.memory / name, text, 0, Store("native", repo.memory, "a test"))


def episode(fields):
    return f"---\ntask: Tidy up\n{fields}\ndecisions: none\n---\nBody.\n"


def stale(context, *documents):
    return [*stale_path.check(context, documents), *stale_symbol.check(context, documents)]


def repaired(context, document):
    """The text after the fixes, one at a time, which must come to an end."""
    for _ in range(10):
        fix = next((finding.fix for finding in stale(context, document) if finding.fix), None)
        if fix is None:
            return document.text
        document = document.with_text(splice(document.text, list(fix.edits)))
    raise AssertionError(f"the fixes do not settle: {document.text!r}")


def source(name):
    return "".join(f"{name}_{number} = {number}\n" for number in range(12))
