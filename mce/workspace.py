"""What a check is handed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from mce.project import Project

if TYPE_CHECKING:
    from mce.checks.finding import Finding

T = TypeVar("T")


@dataclass
class Workspace:
    """One pass over one project. It outlives the rounds of planning, so evidence is gathered once."""

    project: Project
    db: Path
    """The index. Its history is current; `check` leaves the code tables as they are."""
    verify_symbols: bool = True
    drop_stale: bool = False
    warnings: list[str] = field(default_factory=list)
    """What could not be checked, and why."""
    changed: frozenset[str] | None = None
    """If set, only what changes to these files did is asked for, so a check may skip the other files."""
    wanted: Callable[["Finding"], bool] | None = None
    """If set, the checks return only the findings that it accepts."""
    max_changes: int | None = None
    """If set, a fix that can be made in several ways should change no more files than this."""
    use_models: bool = True
    """Whether the extra `semantic` may take part. A linter must say the same on every machine."""
    held_back: dict[str, dict[str, None]] = field(default_factory=dict)
    """For each reason why a check kept silent about references that look stale, those references."""
    _shared: dict[Any, Any] = field(default_factory=dict)

    def hold_back(self, ref: str, why: str) -> None:
        self.held_back.setdefault(why, {})[ref] = None

    def shared(self, make: Callable[["Workspace"], T]) -> T:
        """`make(self)`, made on first use and then kept: evidence that several checks or rounds need."""
        if make not in self._shared:
            self._shared[make] = make(self)
        value: T = self._shared[make]
        return value
