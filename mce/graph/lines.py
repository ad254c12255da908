"""The answers to queries as lines of text, for a person or an agent."""

import time

from mce.graph.results import Calls, ChangeSet, Coupling, Overview, Symbol


def overview_lines(found: Overview) -> list[str]:
    languages = ", ".join(f"{name} {count:,}" for name, count in found.languages.items())
    return [
        f"Files      {found.files:,}",
        f"Languages  {languages or 'none'}",
        f"Symbols    {found.symbols:,}",
        f"Commits    {found.commits:,}",
        f"Indexed    {when(found.indexed_at) if found.indexed_at else 'unknown'}",
    ]


def coupling_line(pair: Coupling) -> str:
    return f"{pair.jaccard:.2f}  {pair.other}  ({pair.shared} shared)"


def symbol_line(symbol: Symbol) -> str:
    return f"{symbol.file}:{symbol.line}  {symbol.kind} {symbol.qualified}"


def call_lines(name: str, found: Calls) -> list[str]:
    if found.status == "ambiguous":
        return [f"{name} is ambiguous. Ask for one of:", *(f"  {s.address}" for s in found.candidates)]
    if found.status == "not found":
        similar = [f"  {symbol.address}" for symbol in found.suggestions]
        return [f"{name}: not found", *(["Similar names:", *similar] if similar else [])]
    return [f"{c.file}:{c.line}  {c.symbol.address if c.symbol else '(top level)'}" for c in found.calls]


def commit_lines(commit: ChangeSet) -> str:
    lines = [f"{commit.sha[:7]}  {when(commit.time)}  {commit.subject}"]
    for file in commit.files:
        name = f"{file.old_path} -> {file.path}" if file.old_path else file.path
        counts = "" if file.added is None else f"  +{file.added} -{file.deleted}"
        lines.append(f"  {file.status} {name}{counts}")
    return "\n".join(lines)


def when(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))
