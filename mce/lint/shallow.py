"""What a shallow clone cannot prove."""

import posixpath
from collections.abc import Sequence

from mce.checks.context import Context
from mce.checks.evidence.tree import Tree
from mce.markup import count
from mce.memory.claims import claims_of
from mce.memory.document import Document
from mce.project import Project
from mce.redact import redact

FETCH_MORE = "Run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`."
_MOST_NAMED = 10


def is_shallow(project: Project) -> bool:
    return project.checkout is not None and (project.checkout.common_dir / "shallow").is_file()


def unproved(context: Context, documents: Sequence[Document], reported: set[str]) -> str:
    """A warning that names the absent paths, other than those `reported`."""
    tree, absent = context.shared(Tree), []
    for document in documents:
        for claim in claims_of(document):
            if claim.kind != "path" or "/" not in claim.name or claim.ref in reported:
                continue
            lookup = tree.lookup(claim, document)
            is_likely = posixpath.splitext(claim.name)[1] or claim.name.split("/")[0] in tree.paths.folders
            is_absent = lookup.places and not tree.find(lookup) and not any(map(tree.hides, lookup.places))
            if is_likely and is_absent and claim.is_current:
                place = f"{context.project.show(document.path)}:{document.line_of(claim.start)}"
                absent.append(f"`{redact(claim.ref)}` ({place})")
    text = "this is a shallow clone, so paths, symbols and commands removed earlier may be missed."
    if absent:
        more = f" and {len(absent) - _MOST_NAMED} more" if len(absent) > _MOST_NAMED else ""
        text += f" {count(len(absent), 'absent path')} could not be proved stale: "
        text += f"{', '.join(absent[:_MOST_NAMED])}{more}."
    return f"{text} {FETCH_MORE}"
