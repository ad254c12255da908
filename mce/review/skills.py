"""A proposed skill is a new file, so it has a patch of its own for as long as it is open."""

import os
from collections.abc import Iterable
from difflib import unified_diff

from mce.errors import MceError
from mce.files import is_within
from mce.review.patches import FileChange, Patch, write_patches
from mce.review.proposal import Proposal
from mce.workspace import Workspace


def has_skill(workspace: Workspace, proposal: Proposal) -> bool:
    return os.path.lexists(workspace.path(proposal.detail["file"]))


def skill_change(workspace: Workspace, proposal: Proposal) -> FileChange:
    path = workspace.path(name := proposal.detail["file"])
    if has_skill(workspace, proposal):
        raise MceError(f"{name} exists already")
    if not is_within(path, workspace.project.top):
        raise MceError(f"a symbolic link leads {name} out of the project")
    return FileChange(path, None, proposal.detail["text"])


def skill_diff(workspace: Workspace, proposal: Proposal) -> str:
    lines = skill_change(workspace, proposal).after.splitlines()
    return "\n".join(unified_diff([], lines, "(new)", proposal.detail["file"], lineterm=""))


def write_skill_patches(workspace: Workspace, proposals: Iterable[Proposal]) -> list[Patch]:
    """Write the patch of each skill that is new or approved, and remove the others'."""
    patches = []
    for proposal in (each for each in proposals if each.kind == "skill"):
        try:
            changes = [skill_change(workspace, proposal)] if proposal.status in ("new", "approved") else []
        except MceError:
            changes = []  # `mce review show` names the obstacle.
        patches += write_patches(
            workspace.project, workspace.project.output_dir / "inbox", patch_name(proposal), changes
        )
    return patches


def patch_name(proposal: Proposal) -> str:
    return f"skill-{proposal.id}.patch"
