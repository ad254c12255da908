"""The code queries. A method's docstring is what the model reads about its tool."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from mce.errors import MceError
from mce.graph import lines
from mce.graph.damage import rebuild_if_damaged
from mce.graph.fresh import current_graph
from mce.graph.queries import CodeQueries
from mce.graph.results import ChangeSet, Edge, Symbol
from mce.integrations.mcp.arguments import FilePath, Limit, Name, Offset, inside
from mce.integrations.mcp.bounds import page, with_warnings
from mce.project import Project
from mce.text.markup import count

_FILES_PER_COMMIT = 15


@dataclass(frozen=True)
class CodeTools:
    project: Project

    def code_overview(self) -> str:
        """Count the project's files, languages, symbols and commits. A first look at unfamiliar code."""
        return self._answer(lambda code: lines.overview_lines(code.overview()), 20, 0, "")

    def code_search(
        self,
        text: Annotated[str, Field(min_length=1, max_length=1_000, description="Words of the name.")],
        limit: Limit = 20,
        offset: Offset = 0,
    ) -> str:
        """Find functions, classes and other symbols by the words in their names, best first.

        "http header" finds parseHTTPHeader and http_header. It does not search bodies or comments.
        """
        most = offset + limit + 1
        return self._answer(
            lambda code: map(_with_signature, code.search(text, most)), limit, offset, "No symbol matches."
        )

    def code_symbols(self, path: FilePath, limit: Limit = 100, offset: Offset = 0) -> str:
        """List what a file defines, with lines and signatures. Cheaper than reading the file."""
        name = self._relative(path)
        return self._answer(
            lambda code: map(_with_signature, code.file_symbols(_known(code, name))),
            limit,
            offset,
            "No symbols.",
        )

    def code_callers(self, name: Name, limit: Limit = 50, offset: Offset = 0) -> str:
        """List the calls that reach a function or method: each call's place, and the symbol it is in.

        Use it before changing a signature. A call on a value of unknown type is never guessed, so an empty
        list does not prove that code is dead. An ambiguous name gets its candidates instead.
        """
        nothing = f"No known call to {name}."
        return self._answer(lambda code: lines.call_lines(name, code.callers(name)), limit, offset, nothing)

    def code_callees(self, name: Name, limit: Limit = 50, offset: Offset = 0) -> str:
        """List the calls that a function or method makes to the project's own code, libraries aside."""
        nothing = f"No known call from {name} to the project's own code."
        return self._answer(lambda code: lines.call_lines(name, code.callees(name)), limit, offset, nothing)

    def code_coupling(self, path: FilePath, limit: Limit = 20, offset: Offset = 0) -> str:
        """List the files that git history shows changing with a file, scored from 0 to 1.

        Use it to find the tests, docs and other code that an edit probably has to touch as well.
        """
        name, most = self._relative(path), offset + limit + 1
        return self._answer(
            lambda code: map(lines.coupling_line, code.coupling(_known(code, name), most)),
            limit,
            offset,
            "No file has changed with it, sweeping commits aside.",
        )

    def code_changes(
        self,
        since: Annotated[str, Field(max_length=40, description="YYYY-MM-DD. By default, a week ago.")] = "",
        limit: Limit = 20,
        offset: Offset = 0,
    ) -> str:
        """List the commits since a date, newest first, each with its files and line counts."""
        start = since or lines.when(time.time() - 7 * 86400)
        nothing = f"No commits since {start}."
        return self._answer(
            lambda code: map(_commit, code.changes_since(start)), limit, offset, nothing, line_counts=True
        )

    def code_edges(
        self,
        kind: Literal["calls", "imports", "extends", "implements", "references"] | None = None,
        path: FilePath = "",
        limit: Limit = 50,
        offset: Offset = 0,
    ) -> str:
        """List the code graph's edges with their targets: of one kind, from one file or folder, or all.

        For example, kind="imports" with a path shows what that file or folder depends on.
        """
        name = self._relative(path)
        return self._answer(
            lambda code: map(_edge, code.edges(kind, "" if name == "." else name)),
            limit,
            offset,
            "No such edges.",
        )

    def _relative(self, path: str) -> str:
        return inside(self.project, path).relative_to(self.project.root).as_posix()

    def _answer(
        self,
        rows: Callable[[CodeQueries], Iterable[str]],
        limit: int,
        offset: int,
        nothing: str,
        *,
        line_counts: bool = False,
    ) -> str:
        """The index is opened anew for each call, and refreshed first if the code has changed."""

        @rebuild_if_damaged
        def ask(project: Project) -> str:
            db, warnings = current_graph(project, line_counts=line_counts)
            with CodeQueries(db) as code:
                return with_warnings(page(rows(code), limit, offset, nothing), warnings)

        return ask(self.project)


def _known(code: CodeQueries, name: str) -> str:
    if not code.knows(name):
        raise MceError(
            f"{name} is not in the index", hint="Give the path of a file that git does not ignore."
        )
    return name


def _with_signature(symbol: Symbol) -> str:
    return f"{lines.symbol_line(symbol)}  {symbol.signature}".rstrip()


def _commit(commit: ChangeSet) -> str:
    more = len(commit.files) - _FILES_PER_COMMIT
    text = lines.commit_lines(commit._replace(files=commit.files[:_FILES_PER_COMMIT]))
    return f"{text}\n  [Cut: {count(more, 'more file')}.]" if more > 0 else text


def _edge(edge: Edge) -> str:
    target = ":".join(str(part) for part in (edge.target_file, edge.target_line) if part)
    return f"{edge.file}:{edge.line}  {edge.kind} {edge.name} -> {target or '(unresolved)'}"
