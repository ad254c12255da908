"""The map page: the project's files, the notes that cite them, and which files change together."""

import re
import sqlite3
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, suppress

from mce.errors import MceError
from mce.graph.damage import rebuild_if_damaged
from mce.graph.fresh import current_graph
from mce.graph.queries import CodeQueries
from mce.graph.schema import open_reader
from mce.integrations.dashboard.site import Fields, Json, Site
from mce.project import Project
from mce.recall.catalog import open_catalog
from mce.recall.nearby import cited_files
from mce.recall.verdicts import Verdicts
from mce.redact import redact

MOST_PAIRS = 2_000
_LEAST_JACCARD = 0.25
_CODE_SPAN = re.compile(r"`([^`]+)`")


def code_map(site: Site, fields: Fields) -> Json:
    """With `quick`, what is known already. If that is not `checked`, the page asks again without it."""
    if fields.text("quick", ""):
        with suppress(MceError, sqlite3.DatabaseError):  # There is no usable index yet.
            return _code_map(site, [], check=False)
        return {"files": []}
    if not site.mapping or (site.mapping.done() and not fields.text("again", "")):
        site.mapping = site.worker.submit(_on_fresh_graph, site, lambda warnings: _checked(site, warnings))
    return site.outcome(site.mapping)


def _checked(site: Site, warnings: list[str]) -> Json:
    site.progress("Holding the notes against the code")
    return _code_map(site, warnings, check=True)


def _on_fresh_graph(site: Site, answer: Callable[[list[str]], Json]) -> Json:
    """A job for the worker. `answer` gets the warnings of the refresh."""

    @rebuild_if_damaged
    def work(project: Project) -> Json:
        site.progress("Indexing the code")
        site.graph, warnings = current_graph(project, site.progress)
        return answer(warnings)

    try:
        return work(site.project)
    except MceError:
        # A stored error would keep the parsers' pool open until the interpreter is half gone.
        if site.is_stopping:
            return {}
        raise
    finally:
        site.activity = ""


def _code_map(site: Site, warnings: list[str], *, check: bool) -> Json:
    graph = site.graph or site.project.db
    with (
        open_catalog(site.project) as catalog,
        CodeQueries(graph) as queries,
        closing(open_reader(graph)) as db,
    ):
        files = {path: redact(path) for (path,) in db.execute("SELECT path FROM files ORDER BY path")}
        notes, verdicts = catalog.notes(), Verdicts(catalog)
        if (unchecked := [note.id for note in notes if note.id not in verdicts.known]) and check:
            verdicts.check(unchecked)
        own = {n.id: n for n in notes if verdicts.known.get(n.id, []) is not None}
        own = {key: n for key, n in own.items() if not catalog.stores[bytes(n.path)].universal}
        folders = {path[: slash.start()] for path in files for slash in re.finditer("/", path)}
        stale = [
            {"note": key, **tie}
            for key in own
            for tie in _stale(verdicts.known.get(key) or [], files, folders)
        ]
        cited: dict[tuple[int, str], str] = {}
        names = {key: site.show(note.path) for key, note in own.items()}
        if check:
            from mce.integrations.dashboard.instructions import instruction_ties

            site.instructions = instruction_ties(site, catalog, queries, db)
        if rules := site.instructions:
            names |= rules["names"]
            cited |= {(key, files[path]): name for key, path, name in rules["cited"] if path in files}
            for key, findings in rules["findings"].items():
                stale += [{"note": key, **tie} for tie in _stale(findings, files, folders)]
        taken = {(tie["note"], tie["file"]) for tie in stale}
        cited |= {(key, files[path]): name for key, path, name in cited_files(catalog, queries, db)}
        ties = [
            {"note": key, "file": path, "ref": redact(name)}
            for (key, path), name in cited.items()
            if key in names and (key, path) not in taken
        ]
        pairs = queries.co_changed(_LEAST_JACCARD, MOST_PAIRS)
        return {
            "checked": bool(rules) and (check or not unchecked),
            "files": list(files.values()),
            "notes": names,
            "ties": stale + ties,
            "pairs": [(redact(pair.file), redact(pair.other), pair.shared, pair.jaccard) for pair in pairs],
            "warnings": [redact(each) for each in (*warnings, *catalog.warnings)],
        }


def _stale(findings: list[Json], files: Collection[str], folders: Collection[str]) -> Iterator[Json]:
    """Each stale reference with the `file` to draw it at: where its target is now, or was, or empty."""
    for finding in findings:
        if finding["severity"] == "error":
            named = [finding["suggestion"], *reversed(_CODE_SPAN.findall(finding["message"]))]
            file = next((name for name in named if name in files), "")
            path = finding["ref"].removeprefix("./").partition(":")[0].rstrip("/")
            is_placed = "/" in path and path.partition("/")[0] in folders and path not in folders
            if not file and finding["kind"] == "stale-path" and is_placed:
                file = path
            shown = {key: finding[key] for key in ("ref", "line", "message", "proof")}
            yield {"file": file, "stale": True, **shown}


def coupling(site: Site, fields: Fields) -> Json:
    file = fields.text("file")
    try:
        return _coupling(site, file)
    except sqlite3.DatabaseError:
        return site.worker.submit(_on_fresh_graph, site, lambda _: _coupling(site, file)).result()


def _coupling(site: Site, file: str) -> Json:
    with CodeQueries(site.graph or site.project.db) as queries:
        pairs = [pair for pair in queries.coupling(file, 12) if pair.shared > 1]
    return {"pairs": [(redact(pair.file), redact(pair.other), pair.shared, pair.jaccard) for pair in pairs]}
