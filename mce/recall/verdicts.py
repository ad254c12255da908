"""Each note's standing against the code now. A verdict is reused only while note and code are unchanged."""

import json
import os
import sqlite3
import time
import zlib
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from mce import git
from mce.checkout import in_submodules
from mce.errors import MceError
from mce.graph.witness import change_times, is_recent
from mce.project import OWN_FOLDER, Checkout, Project
from mce.recall.catalog import Catalog, Parsed, open_catalog

if TYPE_CHECKING:
    from mce.workspace import Workspace

Verdict = list[dict[str, Any]] | None
"""A note's findings, as JSON. None for a note about another project of the workspace."""

# About how long a call goes on checking notes ahead of need.
_AHEAD_SECONDS = 4
_FIRST_BATCH = 256
_GROWTH = 4
_AHEAD_FACTOR = 16
_OWN = OWN_FOLDER.encode()


class Verdicts:
    def __init__(self, catalog: Catalog, code: str = "", workspace: "Workspace | None" = None) -> None:
        self._catalog, self._root = catalog, bytes(catalog.project.root)
        self._code = code or code_state(catalog.project)
        self._workspace = workspace
        rows = catalog.db.execute(
            "SELECT note, verdict FROM verdicts WHERE project = ? AND code = ?", (self._root, self._code)
        )
        self.known: dict[int, Verdict] = {key: [] if text == "[]" else json.loads(text) for key, text in rows}

    def check(self, keys: Sequence[int]) -> None:
        """Add these notes to `known`."""
        from mce.recall.checking import check_notes
        from mce.workspace import Workspace

        catalog, ahead = self._catalog, self._ahead(keys)
        self._workspace = workspace = self._workspace or Workspace(catalog.project, warnings=catalog.warnings)
        deadline = time.monotonic() + _AHEAD_SECONDS
        verdicts = check_notes(workspace, catalog, keys)
        size, took = _FIRST_BATCH, 0.0
        # Much of a batch's cost is fixed, so one of four times the size takes about twice as long.
        while ahead and (start := time.monotonic()) + 2 * took < deadline:
            verdicts |= check_notes(workspace, catalog, ahead[:size])
            ahead, size, took = ahead[size:], _GROWTH * size, time.monotonic() - start
        self.known.update(verdicts)
        if self._code and workspace.finds_everything and code_state(catalog.project) == self._code:
            rows = [(key, self._root, self._code, json.dumps(verdict)) for key, verdict in verdicts.items()]
            with suppress(sqlite3.OperationalError):
                catalog.db.executemany("REPLACE INTO verdicts VALUES (?, ?, ?, ?)", rows)

    def _ahead(self, keys: Sequence[int]) -> list[int]:
        """Starting the checks costs more than a note does, so the longer the code rests the more are done."""
        if self._workspace or not self._code:
            return []
        taken = {*keys, *self.known}
        rows = self._catalog.db.execute("SELECT id FROM notes WHERE text IS NOT NULL")
        return [key for (key,) in rows if key not in taken][: _AHEAD_FACTOR * len(self.known)]


def warm(workspace: "Workspace", parsed: Parsed, code_before: str) -> None:
    """Check the notes now, so that recall finds their verdicts waiting.

    What `workspace` has found is reused if the `code_state` is still `code_before`, as when its pass began.
    """
    project = workspace.project
    with suppress(MceError, OSError, sqlite3.Error), open_catalog(project, parsed) as catalog:
        rows = catalog.db.execute("SELECT id FROM notes WHERE text IS NOT NULL ORDER BY path")
        keys = [key for (key,) in rows]
        if code_before and Verdicts(catalog, code_before).known.keys() >= set(keys):
            return
        if code := code_state(project):
            is_reusable = code == code_before and workspace.finds_everything
            verdicts = Verdicts(catalog, code, workspace if is_reusable else None)
            if unchecked := [key for key in keys if key not in verdicts.known]:
                verdicts.check(unchecked)


def code_state(project: Project) -> str:
    """A digest of all that the checks read: commits, branches, files, settings. Empty if there is none."""
    if not project.checkout:
        return ""
    try:
        start = time.time_ns()
        names, entries = _watched(project, project.checkout)
        times = change_times(project._replace(root=project.top), names)
    except (MceError, OSError):
        return ""
    if is_recent(max(times), start):
        return ""
    return f"{hash(tuple(times))} {zlib.crc32(b'/'.join([*names, *entries]))}"


def _watched(project: Project, checkout: Checkout) -> tuple[list[bytes], list[bytes]]:
    """The files and folders whose time stamps count, and the entries that count only by name."""
    top, own, common = map(bytes, checkout)
    listed = git.run(project.top, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    names = [name for name in listed.split(b"\0") if name and _OWN not in name]
    names += map(os.fsencode, in_submodules(project.top))
    # A folder's stamp shows an ignored file coming or going. These two also gain our own folder.
    names += sorted({name.rpartition(b"/")[0] for name in names} - {b"", os.fsencode(project.prefix[:-1])})
    entries = sorted({*os.listdir(top), *os.listdir(bytes(project.root))} - {_OWN})
    names += [os.path.join(own, name) for name in (b"HEAD", b"reftable")]
    names += [os.path.join(common, name) for name in (b"packed-refs", b"reftable", b"shallow", b"config")]
    # Git moves a branch by a rename, which changes its folder.
    names += sorted(folder for folder, _, _ in os.walk(os.path.join(common, b"refs")))
    return [*names, bytes(project.root / OWN_FOLDER / "config.toml")], entries
