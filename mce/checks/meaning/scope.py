"""Which documents a rule applies to."""

import re

from mce.hosts import LOWER_NAMES
from mce.memory.document import Document, once_per_document
from mce.project import Project


def reaches(project: Project, rules: Document, other: Document) -> bool:
    """The rules for one folder bear only on a document that lies in that folder or names it."""
    patterns = [
        each for item in rules.front.under("paths", "globs", "applyto") for each in item.value.split(",")
    ]
    folders = [re.split(r"[*?\[{]", pattern.strip())[0].rpartition("/")[0] for pattern in patterns]
    if rules.path.name.lower() in LOWER_NAMES and project.root in rules.path.parent.parents:
        folder = rules.path.parent
        folders.append("" if folder.name.startswith(".") or folder in other.path.parents else folder.name)
    return not folders or any(folder.lower() in _lowered(other) for folder in folders)


@once_per_document
def _lowered(document: Document) -> str:
    return document.text.lower()
