"""Files that change together, known by today's names whatever they were called at the time."""

import sqlite3
from collections import Counter, defaultdict
from itertools import combinations

from mce.graph.results import Coupling

# A commit that touches more files is a sweep (a reformat, a licence header), and says nothing of design.
LARGEST_COMMIT = 30
# In fewer commits than this, two files may have met by chance.
LEAST_SHARED = 3

_CURRENT = """coalesce(
    (SELECT current FROM former_names WHERE path = c.path AND until >= c.commit_id ORDER BY until LIMIT 1),
    c.path)"""
_CHANGES = f"""changes c JOIN commits ON id = c.commit_id AND size <= {LARGEST_COMMIT} AND NOT is_merge"""
_COMMITS_OF = f"""
SELECT DISTINCT c.commit_id FROM {_CHANGES}
WHERE c.path IN (SELECT ?1 UNION SELECT path FROM former_names WHERE current = ?1) AND {_CURRENT} = ?1
"""


def coupling(db: sqlite3.Connection, prefix: str, path: str, limit: int) -> list[Coupling]:
    """The existing files that changed with `path`, the most closely coupled first."""
    has_code = db.execute("SELECT 1 FROM files").fetchone()
    in_history = set() if has_code else _existing(db, prefix)

    def exists(name: str) -> bool:
        row = db.execute("SELECT 1 FROM files WHERE path = ?", (name.removeprefix(prefix),)).fetchone()
        return name in in_history or (name.startswith(prefix) and row is not None)

    name = prefix + path
    if not exists(name):
        renamed = db.execute("SELECT current FROM former_names WHERE path = ? ORDER BY until DESC", (name,))
        (name,) = renamed.fetchone() or (name,)
    shared = dict(
        db.execute(
            f"""SELECT {_CURRENT}, count(DISTINCT c.commit_id) FROM changes c
                WHERE c.commit_id IN ({_COMMITS_OF}) GROUP BY 1 ORDER BY 2 DESC""",
            (name,),
        )
    )
    own = shared.pop(name, 0)
    best: list[Coupling] = []
    for other, count in shared.items():
        if best and len(best) >= limit and count / own < best[-1].jaccard:
            break  # No file that shares fewer commits can rank higher.
        if exists(other):
            (total,) = db.execute(f"SELECT count(*) FROM ({_COMMITS_OF})", (other,)).fetchone()
            pair = Coupling(path, other.removeprefix(prefix), count, count / (own + total - count))
            best = _ranked([*best, pair], limit)
    return best


def co_changed(db: sqlite3.Connection, prefix: str, min_jaccard: float, limit: int) -> list[Coupling]:
    """The most closely coupled pairs of existing files."""
    existing = _existing(db, prefix)
    commits: dict[int, set[str]] = defaultdict(set)
    for commit, path in db.execute(f"SELECT c.commit_id, {_CURRENT} FROM {_CHANGES}"):
        if path in existing:
            commits[commit].add(path)
    totals = Counter(path for paths in commits.values() for path in paths)
    shared: Counter[tuple[str, str]] = Counter()
    for paths in commits.values():
        shared.update(combinations(sorted(path for path in paths if totals[path] >= LEAST_SHARED), 2))
    pairs = [
        Coupling(a.removeprefix(prefix), b.removeprefix(prefix), count, jaccard)
        for (a, b), count in shared.items()
        if count >= LEAST_SHARED and (jaccard := count / (totals[a] + totals[b] - count)) >= min_jaccard
    ]
    return _ranked(pairs, limit)


def _ranked(pairs: list[Coupling], limit: int) -> list[Coupling]:
    return sorted(pairs, key=lambda pair: (-pair.jaccard, -pair.shared, pair.file, pair.other))[:limit]


def _existing(db: sqlite3.Connection, prefix: str) -> set[str]:
    """The project's files, from the top of the checkout. An index of history alone goes by that."""
    if files := {prefix + path for (path,) in db.execute("SELECT path FROM files")}:
        return files
    latest = db.execute(f"SELECT {_CURRENT}, status, max(commit_id) FROM changes c GROUP BY 1")
    return {path for path, status, _ in latest if status != "D" and path.startswith(prefix)}
