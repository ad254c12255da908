"""The model leg's limits. They come from the user alone, never from a repository's settings."""

import os
from dataclasses import dataclass
from pathlib import Path

from mce.errors import MceError


@dataclass(frozen=True)
class LlmOptions:
    claude_bin: str = "claude"
    budget: float = 3
    """In dollars."""
    timeout: float = 600
    """In seconds."""
    model: str = ""
    trajectories: tuple[Path, ...] = ()
    again: bool = False
    """Also ask about what the model has been shown before."""

    def __post_init__(self) -> None:
        for name, value in (("spending cap", self.budget), ("time limit", self.timeout)):
            if not 0 < value <= 100_000:
                raise MceError(f"the {name} must be above 0 and at most 100,000, not {value:g}")

    @classmethod
    def from_environment(cls) -> "LlmOptions":
        return cls(
            os.environ.get("MCE_CLAUDE_BIN") or cls.claude_bin,
            _number("MCE_LLM_BUDGET_USD", cls.budget),
            _number("MCE_LLM_TIMEOUT", cls.timeout),
            os.environ.get("MCE_LLM_MODEL", ""),
        )


def _number(variable: str, default: float) -> float:
    try:
        return float(os.environ.get(variable) or default)
    except ValueError:
        raise MceError(f"{variable} must be a number, not {os.environ[variable]!r}") from None
