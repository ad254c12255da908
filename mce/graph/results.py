"""What queries return. Paths are relative to the project, lines start at 1, and times are Unix seconds."""

from typing import Any, Literal, NamedTuple


class Overview(NamedTuple):
    """`languages` counts the files of each, the commonest first."""

    files: int
    languages: dict[str, int]
    symbols: int
    commits: int
    indexed_at: int | None


class Symbol(NamedTuple):
    """A definition. `qualified` is its dotted name inside the file, such as `Cart.total`."""

    name: str
    qualified: str
    kind: str
    file: str
    line: int
    end_line: int
    signature: str

    @property
    def address(self) -> str:
        """A name that no other file's symbol has."""
        return f"{self.file}::{self.qualified}"


class KeySymbol(NamedTuple):
    """A symbol with its numbers of distinct callers and callees."""

    symbol: Symbol
    callers: int
    callees: int


class Call(NamedTuple):
    """A call site. `symbol` is its other end: the caller (None at the top of a file) or the callee."""

    file: str
    line: int
    symbol: Symbol | None


class Calls(NamedTuple):
    """Only a name that is `found` has a `symbol` and `calls`.

    An `ambiguous` one has `candidates`. One that is `not found` may have `suggestions`, which are no answer.
    """

    status: Literal["found", "not found", "ambiguous"]
    symbol: Symbol | None
    calls: list[Call]
    candidates: list[Symbol]
    suggestions: list[Symbol]


class Edge(NamedTuple):
    """A use of `name`. The targets are None if it is unresolved, and the lines if it is a whole module."""

    kind: str
    file: str
    line: int
    name: str
    target_file: str | None
    target_line: int | None
    target_end_line: int | None


class Coupling(NamedTuple):
    """Two files changed together in `shared` commits: the share `jaccard` of those that changed either."""

    file: str
    other: str
    shared: int
    jaccard: float


class FileChange(NamedTuple):
    """Added (A), modified (M), deleted (D) or renamed (R). Lines that were not counted are None."""

    status: str
    path: str
    old_path: str | None
    added: int | None
    deleted: int | None


class ChangeSet(NamedTuple):
    """A commit's changes to the project, as a query returns them."""

    sha: str
    time: int
    author: str
    subject: str
    files: list[FileChange]


def as_json(result: Any) -> Any:
    """A result as dictionaries and lists."""
    if hasattr(result, "_asdict"):
        return {key: as_json(value) for key, value in result._asdict().items()}
    return [as_json(item) for item in result] if isinstance(result, list) else result
