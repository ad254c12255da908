"""code-dreaming: a garbage collector for coding agents' memory, with the code as the root set."""

TYPE_CHECKING = False  # Type checkers know the name, and importing `typing` would slow every hook.
if TYPE_CHECKING:
    from mce.graph.queries import CodeQueries

__all__ = ["CodeQueries"]
__version__ = "0.1.0"


def __getattr__(name: str) -> "type[CodeQueries]":
    if name != "CodeQueries":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from mce.graph.queries import CodeQueries

    return CodeQueries
