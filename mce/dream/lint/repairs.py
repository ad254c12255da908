"""The repairs for a set of findings, as one patch."""

from collections.abc import Sequence
from dataclasses import replace

from mce.checks.finding import Finding
from mce.files import is_within
from mce.gc.overlay import FileChange
from mce.gc.plan import make_plan
from mce.memory.load import Memory
from mce.review.patches import make_diff
from mce.text.markup import count
from mce.workspace import Workspace


def repairs(workspace: Workspace, memory: Memory, findings: Sequence[Finding]) -> str:
    """Edits inside the checkout only. A patch cannot archive a note, so that is left to the dream pass."""
    project = workspace.project
    fixes = [(finding, finding.fix) for finding in findings if finding.fix]
    wanted = [
        finding
        for finding, fix in fixes
        if not fix.archive and all(is_within(path, project.top) for path in fix.paths)
    ]
    if left := len(fixes) - len(wanted):
        workspace.warn(
            f"the patch leaves out {count(left, 'repair')} that would archive a note or change a file"
            " outside the checkout; see `mce dream`"
        )
    places = {(finding.kind, finding.path, finding.line, finding.ref) for finding in wanted}
    narrowed = replace(workspace, wanted=lambda f: (f.kind, f.path, f.line, f.ref) in places)
    before, after = memory.documents, make_plan(narrowed, memory).memory.documents
    changes = [
        FileChange(path, before[path].text if path in before else None, document.text)
        for path, document in after.items()
        if document is not before.get(path)
    ]
    diff = make_diff(changes, project.top)
    workspace.warnings += [
        f"{project.show(path)}:{line}: the line holds a secret, so the patch leaves it as it is"
        for path, line in diff.withheld
    ]
    if "--unidiff-zero" in diff.options:
        workspace.warn("a secret was kept out of the patch, so it needs `git apply --unidiff-zero`")
    return diff.text
