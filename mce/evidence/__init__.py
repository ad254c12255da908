"""What the checkout and its history show about a claim. Paths are relative to the top of the checkout."""

from mce.evidence.tree import Tree
from mce.memory.claims import claims_of
from mce.memory.document import Document
from mce.workspace import Workspace

# A name that fits more files than this, such as `index.ts`, points at no part of the code.
_MOST_MATCHES = 3


def cited_files(workspace: Workspace, document: Document) -> list[str]:
    """The existing files and folders that a document's paths resolve to, in order of first mention."""
    tree = workspace.shared(Tree)
    cited: dict[str, None] = {}
    for claim in claims_of(document):
        if claim.kind == "path":
            found = tree.find(tree.lookup(claim, document))
            if len(found) <= _MOST_MATCHES:
                cited.update(dict.fromkeys(found))
    return list(cited)
