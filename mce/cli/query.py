"""`mce query`: a thin view of `CodeQueries`."""

import os
import sys
import time
from collections.abc import Iterable
from pathlib import Path

import click

from mce.cli.options import project_options
from mce.cli.terminal import echo_json, plain, progress, warn
from mce.errors import MceError
from mce.index.queries import CodeQueries
from mce.index.results import Calls, Commit, Symbol, as_json
from mce.index.schema import EdgeKind
from mce.project import Project

_options = project_options(memory=False)
_limit = click.option(
    "--limit", type=click.IntRange(1, 10**9), default=20, metavar="N", help="Most results [default: 20]."
)


@click.group("query")
def command() -> None:
    """Ask the index. It is built if there is none; `mce index` refreshes it."""


@command.command()
@_options
def overview(project: Project, form: str) -> None:
    """Count files, languages, symbols and commits."""
    with _open(project) as queries:
        found = queries.overview()
    languages = ", ".join(f"{name} {count:,}" for name, count in found.languages.items())
    lines = [
        f"Files      {found.files:,}",
        f"Languages  {languages or 'none'}",
        f"Symbols    {found.symbols:,}",
        f"Commits    {found.commits:,}",
        f"Indexed    {_when(found.indexed_at) if found.indexed_at else 'unknown'}",
    ]
    _show(form, found, lines)


@command.command()
@click.argument("text", nargs=-1, required=True)
@_limit
@_options
def search(project: Project, form: str, text: tuple[str, ...], limit: int) -> None:
    """Find symbols by the words in their names."""
    with _open(project) as queries:
        found = queries.search(" ".join(text), limit)
    _show(form, found, map(_symbol, found), "No symbol matches.")


@command.command()
@click.argument("path")
@_options
def symbols(project: Project, form: str, path: str) -> None:
    """List what a file defines."""
    with _open(project) as queries:
        found = queries.file_symbols(_known_file(queries, project, path))
    _show(form, found, map(_symbol, found), f"No symbols in {path}.")


@command.command()
@click.argument("name")
@_options
def callers(project: Project, form: str, name: str) -> None:
    """List the calls to NAME, Class.NAME or PATH::NAME."""
    with _open(project) as queries:
        found = queries.callers(name)
    _show(form, found, _calls(name, found), f"No known call to {name}.")


@command.command()
@click.argument("name")
@_options
def callees(project: Project, form: str, name: str) -> None:
    """List the calls made by NAME, Class.NAME or PATH::NAME."""
    with _open(project) as queries:
        found = queries.callees(name)
    _show(form, found, _calls(name, found), f"No known call from {name} to the project's own code.")


@command.command()
@click.argument("path")
@_limit
@_options
def coupling(project: Project, form: str, path: str, limit: int) -> None:
    """List the files that change with PATH, by Jaccard similarity."""
    with _open(project) as queries:
        found = queries.coupling(_known_file(queries, project, path), limit)
    lines = (f"{pair.jaccard:.2f}  {pair.other}  ({pair.shared} shared)" for pair in found)
    _show(form, found, lines, f"No file has changed with {path}, sweeping commits aside.")


@command.command()
@click.argument("date", required=False)
@click.option("--since", metavar="DATE", help="The same as DATE.")
@_options
def changes(project: Project, form: str, date: str | None, since: str | None) -> None:
    """List the commits since DATE (YYYY-MM-DD), by default a week ago."""
    start = date or since or _when(time.time() - 7 * 86400)
    with _open(project) as queries:
        found = queries.changes_since(start)
    _show(form, found, map(_commit, found), f"No commits since {start}.")


@command.command()
@click.option("--kind", type=click.Choice(list(EdgeKind.__members__)), help="Only edges of this kind.")
@_options
def edges(project: Project, form: str, kind: str | None) -> None:
    """Print the edges as JSON lines."""
    import json

    with _open(project) as queries:
        sys.stdout.writelines(f"{json.dumps(e._asdict())}\n" for e in queries.edges(kind))
        sys.stdout.flush()


def _open(project: Project) -> CodeQueries:
    try:
        return CodeQueries(project.db)
    except MceError:
        from mce.index.build import refresh

        with progress() as step:
            built = refresh(project, progress=step)
        for warning in built.warnings:
            warn(warning)
        return CodeQueries(built.db)


def _known_file(queries: CodeQueries, project: Project, path: str) -> str:
    """`path` as the index has it, whether it was given from the project, from here or in full."""
    for name in (path, project.show(Path(os.path.realpath(path)))):
        if queries.knows(name):
            return name
    raise MceError(f"{path} is not in the index", hint="Check the path, or run `mce index` if it is new.")


def _show(form: str, result: object, lines: Iterable[str], nothing: str = "") -> None:
    if form == "json":
        echo_json(as_json(result))
    else:
        click.echo(plain("\n".join(lines) or nothing))


def _symbol(symbol: Symbol) -> str:
    return f"{symbol.file}:{symbol.line}  {symbol.kind} {symbol.qualified}"


def _calls(name: str, found: Calls) -> list[str]:
    if found.status == "ambiguous":
        return [f"{name} is ambiguous. Ask for one of:", *(f"  {s.address}" for s in found.candidates)]
    if found.status == "not found":
        similar = [f"  {symbol.address}" for symbol in found.suggestions]
        return [f"{name}: not found", *(["Similar names:", *similar] if similar else [])]
    return [f"{c.file}:{c.line}  {c.symbol.address if c.symbol else '(top level)'}" for c in found.calls]


def _commit(commit: Commit) -> str:
    lines = [f"{commit.sha[:7]}  {_when(commit.time)}  {commit.subject}"]
    for file in commit.files:
        name = f"{file.old_path} -> {file.path}" if file.old_path else file.path
        counts = "" if file.added is None else f"  +{file.added} -{file.deleted}"
        lines.append(f"  {file.status} {name}{counts}")
    return "\n".join(lines)


def _when(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))
