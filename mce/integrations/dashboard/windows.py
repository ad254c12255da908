"""The load window page: the files that a host cuts, and where."""

from collections.abc import Iterator

from mce.checks.over_budget import budgeted_reads
from mce.errors import MceError
from mce.hosts.claude import INDEX_CHARACTERS, INDEX_LINES
from mce.integrations.dashboard.site import Fields, Json, Site
from mce.memory.document import Document
from mce.memory.window import NEARLY_FULL, loaded_index, measure
from mce.redact import PLACEHOLDER, find_withheld
from mce.workspace import Workspace


def windows(site: Site, fields: Fields) -> Json:
    return {"windows": [about for _, about in _windows(site)], "nearly_full": NEARLY_FULL}


def window(site: Site, fields: Fields) -> Json:
    for document, about in _windows(site):
        if about["id"] == fields.text("id"):
            return about | {"lines": _lines(document.text)}
    raise MceError("no host loads that file through a window")


def _windows(site: Site) -> list[tuple[Document, Json]]:
    """The fullest first."""
    found: dict[str, tuple[Document, Json]] = {}
    for document, host, cut_line, limits in _measured(site):
        name = f"{host} {site.show(document.path)}"
        about = {"id": name, "file": site.show(document.path), "host": host, "cut_line": cut_line}
        about_limits = [{"unit": unit, "used": used, "limit": limit} for unit, used, limit in limits]
        fullness = max(used / max(limit, 1) for _, used, limit in limits)
        found[name] = document, {**about, "limits": about_limits, "fullness": fullness}
    return sorted(found.values(), key=lambda each: -each[1]["fullness"])


def _measured(site: Site) -> Iterator[tuple[Document, str, int | None, list[tuple[str, int, int]]]]:
    memory = Workspace(site.project).memory
    for links in memory.links.values():
        if index := loaded_index(links):
            size = measure(index.text)
            limits = [("lines", size.lines, INDEX_LINES), ("characters", size.characters, INDEX_CHARACTERS)]
            yield index, "Claude Code", size.cut_line, limits
    for read in budgeted_reads(site.project, memory):
        unit = "bytes, with the files above it" if read.used else "bytes"
        yield read.document, read.host, read.cut_line, [(unit, read.used + read.size, read.limit)]


def _lines(text: str) -> list[str]:
    """Redacted. A secret of several lines leaves them empty, so that the cut stays where it is."""
    pieces, position = [], 0
    for secret in find_withheld(text):
        pieces += [text[position : secret.start], PLACEHOLDER, "\n" * text.count("\n", *secret[1:])]
        position = secret.end
    whole = "".join([*pieces, text[position:]]).removeprefix("\ufeff").rstrip()
    return [line.rstrip("\r") for line in whole.split("\n")]
