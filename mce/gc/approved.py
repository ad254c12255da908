"""What the planner is told of a proposal that a person approved."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from mce.checks.finding import Fix

if TYPE_CHECKING:
    from mce.memory.load import Memory


class Approved(NamedTuple):
    id: str
    draft: Callable[["Memory"], Fix | None]
    """Its change to this memory, if it has one. Raises `MceError` if that cannot be made."""
    effect: str
    """The same for proposals that would make the very same change, which is then made once."""
    was_undone: bool
    """Whether its change was undone, and nobody has approved it since."""
