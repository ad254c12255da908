"""Finding symbols: exactly by name, or ranked by the words in their names."""

import sqlite3
from itertools import accumulate

from mce.graph.results import Symbol
from mce.text.words import name_parts

COLUMNS = "n.text, s.qualified, s.kind, f.path, s.line, s.end_line, s.signature"
SYMBOLS = "symbols s JOIN names n ON n.id = s.name JOIN files f ON f.id = s.file"
# Words of a search past this many are ignored.
MOST_WORDS = 16
# SQLite finds this many symbols by substring, and only they are ranked by whole words.
_SHORTLIST = 400


def definitions(db: sqlite3.Connection, name: str) -> dict[int, Symbol]:
    """By id, the symbols called `name`, `Class.name`, `module.name` or `path::Class.name`."""
    written = name.strip().removesuffix("()")
    dotted = written.replace("::", ".")
    rows = db.execute(
        f"SELECT s.id, {COLUMNS} FROM {SYMBOLS} WHERE n.text = ? ORDER BY f.path, s.line",
        (dotted.rpartition(".")[2],),
    )
    symbols = {row[0]: Symbol(*row[1:]) for row in rows}
    exact = {key: symbol for key, symbol in symbols.items() if symbol.address == written}
    return exact or {key: symbol for key, symbol in symbols.items() if _answers_to(symbol, dotted)}


def _answers_to(symbol: Symbol, dotted: str) -> bool:
    module = symbol.file.rpartition(".")[0].removesuffix("/__init__")
    return any(
        f".{place}.{symbol.qualified}".replace("/", ".").endswith(f".{dotted}".replace("/", "."))
        for place in (module, symbol.file)
    )


def search(db: sqlite3.Connection, text: str, limit: int) -> list[Symbol]:
    """The symbols whose names have most of the words of `text`. Paths and signatures count for less."""
    wanted = list(dict.fromkeys(name_parts(text)))[:MOST_WORDS]
    if not wanted:
        return []
    # SQLite folds the case of ASCII only.
    db.create_function("casefold", 1, str.casefold, deterministic=True)

    def hits(column: str) -> str:
        return " + ".join(
            f"({column if word.isascii() else f'casefold({column})'} LIKE ?{number})"
            for number, word in enumerate(wanted, 1)
        )

    rows = db.execute(
        f"""SELECT f.is_test, {COLUMNS} FROM (
                SELECT s.id FROM names n CROSS JOIN symbols s ON s.name = n.id WHERE {hits("n.text")}
                ORDER BY {hits("s.qualified")} DESC, length(n.text), s.qualified
                LIMIT {max(_SHORTLIST, limit)}
            ) shortlist JOIN {SYMBOLS} WHERE s.id = shortlist.id""",
        [f"%{word}%" for word in wanted],  # Words hold only letters and digits, so no wildcard.
    )
    ranked = []
    for is_test, *columns in rows:
        symbol = Symbol(*columns)
        if score := _score(symbol, wanted):
            exact = text.strip() in (symbol.name, symbol.qualified)
            ranked.append((not exact, -score * (0.8 if is_test else 1), len(symbol.qualified), symbol))
    return [entry[-1] for entry in sorted(ranked)[:limit]]


def _score(symbol: Symbol, wanted: list[str]) -> float:
    own, scope = name_parts(symbol.name), name_parts(symbol.qualified)
    context = f"{symbol.file} {symbol.signature}".casefold()
    named = [max(_match(word, own), 0.8 * _match(word, scope)) for word in wanted]
    if not any(named):
        return 0
    # A word that the name lacks counts a little if the path or the signature has it.
    in_context = [0.3 if word in context else 0 for word in wanted]
    coverage = sum(score or fallback for score, fallback in zip(named, in_context, strict=True))
    asked = "".join(wanted)
    return coverage + 0.5 * sum(word in asked for word in own) / max(len(own), 1)


def _match(word: str, among: list[str]) -> float:
    """1 for a whole word or several run together, and less for the start of one."""
    if word not in "".join(among):
        return 0
    if any(word in accumulate(among[start:]) for start in range(len(among))):
        return 1
    starts_a_word = any("".join(among[start:]).startswith(word) for start in range(len(among)))
    return 0.6 if starts_a_word else 0


def suggestions(db: sqlite3.Connection, name: str, limit: int = 5) -> list[Symbol]:
    """Symbols that an unknown name may have meant: those spelled alike, or else those with its words."""
    from difflib import get_close_matches

    last = name.replace("::", ".").rpartition(".")[2]
    similar = db.execute(
        """SELECT text FROM names WHERE abs(length(text) - length(?1)) <= 2
           AND lower(substr(text, 1, 1)) = lower(substr(?1, 1, 1))
           AND EXISTS (SELECT 1 FROM symbols WHERE name = names.id)""",
        (last,),
    )
    close = get_close_matches(last, [text for (text,) in similar], limit, 0.8)
    found = [symbol for text in close for symbol in definitions(db, text).values()]
    return found[:limit] or search(db, name, limit)
