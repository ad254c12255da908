"""The kind `skill`. A skill is a new file, so it has a patch of its own for as long as it is open."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mce.checks.finding import Edit, Fix
from mce.errors import MceError
from mce.files import is_within
from mce.gc.overlay import Overlay
from mce.review.patches import Patch, write_patches
from mce.review.proposal import Proposal
from mce.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Skill(Proposal):
    kind: str = "skill"
    file: str
    text: str
    steps: tuple[str, ...] = ()
    """The key of its workflow."""

    on_approval = "Its patch in the inbox adds it."
    is_in_inbox = True

    def fix(self, workspace: Workspace) -> Fix:
        path = self.target(workspace)
        if self.is_made(workspace):
            raise MceError(f"{self.file} exists already")
        if not is_within(path, workspace.project.top):
            raise MceError(f"a symbolic link leads {self.file} out of the project")
        return Fix(f"add {self.file}", (Edit(path, 0, 0, self.text),))

    def look_for_change(self, workspace: Workspace) -> bool:
        return os.path.lexists(self.target(workspace))

    def target(self, workspace: Workspace) -> Path:
        return workspace.path(self.file)

    def next_steps(self, workspace: Workspace, patches: Sequence[Patch]) -> list[str]:
        return [patch.command for patch in patches if patch.path.name == self.patch_name]

    @property
    def has_patch(self) -> bool:
        return True

    @property
    def patch_name(self) -> str:
        return f"skill-{self.id}.patch"


def write_skill_patches(workspace: Workspace, proposals: Iterable[Proposal]) -> list[Patch]:
    """Write the patch of each skill that is new or approved, and remove the others'."""
    project, patches = workspace.project, []
    for skill in (each for each in proposals if isinstance(each, Skill)):
        overlay = Overlay()
        if skill.status in ("new", "approved"):
            with suppress(MceError):  # `mce review show` names the obstacle.
                skill.apply_to(overlay, workspace)
        inbox = project.output_dir / "inbox"
        patches += write_patches(project, inbox, skill.patch_name, overlay.changes.values())
    return patches
