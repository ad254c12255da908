"""Reading an index's code tables without their ids."""

from contextlib import closing

from mce.graph.build import refresh
from mce.graph.extract import extract
from mce.graph.schema import EdgeKind, open_reader
from mce.project import open_project
from tests.helpers import write

EDGES = """
SELECT f.path, e.line, e.kind, n.text, s.qualified, t.path, d.qualified, d.line, e.target IS NULL
FROM edges e JOIN files f ON f.id = e.file JOIN names n ON n.id = e.name
LEFT JOIN symbols s ON s.id = e.source LEFT JOIN symbols d ON d.id = e.target
LEFT JOIN files t ON t.id = e.target_file ORDER BY f.path, e.position
"""
SYMBOLS = """
SELECT f.path, s.qualified, s.kind, n.text, p.qualified, s.line, s.end_line, s.signature
FROM symbols s JOIN files f ON f.id = s.file JOIN names n ON n.id = s.name
LEFT JOIN symbols p ON p.id = s.parent ORDER BY 1, 2, 6, 7
"""
FILES = "SELECT path, language, size, lines, hash, is_test, parsed FROM files ORDER BY path"


def rows(db, query):
    with closing(open_reader(db)) as reader:
        return reader.execute(query).fetchall()


def dump(db):
    return [rows(db, query) for query in (FILES, SYMBOLS, EDGES)]


def edit_at_random(folder, rng, paths, content, steps, *, prepend=False):
    """After each edit the index must equal a fresh one. Returns how many edges crossed files, in all."""
    states = [{path: content(path) for path in paths}]
    root = write(folder / "project", states[0])
    crossing = 0
    for step in range(steps):
        db = refresh(open_project(root), only="code").db
        fresh = refresh(open_project(root, db=folder / f"{step}.db"), only="code")
        assert dump(db) == dump(fresh.db) and not fresh.warnings
        crossing += sum(bool(edge[6]) and edge[0] != edge[5] for edge in rows(db, EDGES))
        files, (path, other) = dict(states[-1]), rng.sample(paths, 2)
        match rng.choice(["write", "write", "prepend" if prepend else "write", "delete", "rename", "revert"]):
            case "write":
                files[path] = content(path)
            case "prepend":
                files[path] = f"{content(path)}\n{files.get(path, '')}"
            case "delete":
                files.pop(path, None)
            case "rename" if path in files:
                files[other] = files.pop(path)
            case "revert":
                files = rng.choice(states)
        write(root, {p: files.get(p) for p in paths if files.get(p) != states[-1].get(p)})
        states.append(files)
    return crossing


def targets(folder, files, kind="calls"):
    """Index `files`. Returns what each edge of the first file points to, as `name>file:qualified`."""
    done = refresh(open_project(write(folder / "project", files)), only="code")
    assert done.warnings == []
    return [
        f"{name}>{file}:{target or ''}" if file else name
        for path, _, edge, name, _, file, target, *_ in rows(done.db, EDGES)
        if path == next(iter(files)) and edge == EdgeKind[kind]
    ]


def symbols_of(path, source):
    return extract(path, source).symbols
