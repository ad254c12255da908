"""Symbols that are one thing to the user: a class and its constructors, a prototype and its definitions."""

from mce.graph.languages import NAMESPACED, language_name
from mce.graph.results import Symbol


def _in_header(symbol: Symbol) -> bool:
    return symbol.file.rpartition(".")[2].startswith("h")


def merged(symbols: list[Symbol]) -> list[Symbol]:
    """`symbols` without those that only repeat another."""
    if any(language_name(symbol.file) not in NAMESPACED for symbol in symbols):
        return symbols
    constructors = {f"{symbol.qualified}.{symbol.name}" for symbol in symbols if symbol.kind != "method"}
    rest = [symbol for symbol in symbols if symbol.qualified not in constructors]
    headers = [symbol for symbol in rest if _in_header(symbol)]
    is_shared = all(
        symbol.kind == "method" or (symbol.kind == "function" and "static" not in symbol.signature.split())
        for symbol in rest
    )
    return headers if is_shared and len(headers) == len({symbol.qualified for symbol in rest}) == 1 else rest
