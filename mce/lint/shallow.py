"""What a shallow clone cannot prove."""

import os
import posixpath
from collections.abc import Sequence

from mce import git
from mce.checks.context import Context
from mce.checks.evidence.tree import Tree
from mce.markup import count
from mce.memory.claims import claims_of
from mce.memory.document import Document
from mce.redact import redact

FETCH_MORE = "Run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`."
_MOST_NAMED = 10


def unproved(context: Context, documents: Sequence[Document], reported: set[str]) -> str:
    """A warning that names the absent paths, other than those `reported`."""
    absent = _absent(context, documents, reported)
    text = "this is a shallow clone, so paths, symbols and commands removed earlier may be missed."
    if absent:
        more = f" and {len(absent) - _MOST_NAMED} more" if len(absent) > _MOST_NAMED else ""
        text += f" {count(len(absent), 'absent path')} could not be proved stale: "
        text += f"{', '.join(absent[:_MOST_NAMED])}{more}."
    return f"{text} {FETCH_MORE}"


def _absent(context: Context, documents: Sequence[Document], reported: set[str]) -> list[str]:
    """Each likely path that is neither there nor ignored by git, with its first mention."""
    tree = context.shared(Tree)
    endings = {posixpath.splitext(path)[1] for path in tree.paths.spelling} - {""}
    absent: dict[bytes, str] = {}
    for document in documents:
        for claim in claims_of(document):
            if claim.kind != "path" or "/" not in claim.name or claim.ref in reported:
                continue
            ending, lookup = posixpath.splitext(claim.name)[1], tree.lookup(claim, document)
            is_likely = ending in endings if ending else claim.name.split("/")[0] in tree.paths.folders
            is_absent = lookup.places and not tree.find(lookup) and not any(map(tree.hides, lookup.places))
            if is_likely and is_absent and claim.is_current:
                place = f"{context.project.show(document.path)}:{document.line_of(claim.start)}"
                absent.setdefault(os.fsencode(f"./{lookup.places[-1]}"), f"`{redact(claim.ref)}` ({place})")
    names = b"".join(name + b"\0" for name in absent)
    options = ("-z", "--stdin", "--no-index")
    ignored = git.run(context.project.top, "check-ignore", *options, stdin=names, ok=(0, 1, 128)).split(b"\0")
    return [absent[name] for name in sorted(absent.keys() - ignored)]
