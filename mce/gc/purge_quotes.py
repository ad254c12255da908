"""Taking a forgotten note out of what we wrote about it: the databases, the inbox and the cache."""

import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from mce.files import is_within
from mce.gc.purge import Purge, files_below, put, text_of
from mce.memory.own_output import is_own_output
from mce.memory.reflected import without_steps
from mce.project import OWN_FOLDER, shared_state_dir
from mce.storage.cache import cache_files
from mce.storage.quotes import purge_rows
from mce.storage.schedule import BRIEFING
from mce.storage.state import HISTORY_FOLDER, LOCK_SECONDS

_ITEM = re.compile(r"^- .*\n?(?:  .*\n?)*", re.M)
_PAGES = ("inbox/*.md", "DREAMS.md", "semantic/dream-index.md")
_IN_STATE_FOLDER = ("inbox/*", BRIEFING, "subagents/*.json")
_IN_SHARED_COPY = ("inbox/fixes*.patch", "inbox/*.proposed*.patch")
"""A shared copy lies among the user's files, so there we touch only the names that we write."""
_PLACE_OF_TABLE = {"proposals": "proposals", "signals": "signals", "writebacks": "Mem0"}


def drop_cache(purge: Purge) -> None:
    purge.count("search caches", sum(put(purge, file, None) for file in cache_files(purge.project.state_dir)))


def purge_databases(purge: Purge) -> None:
    """The project's `state.db`, the one that all projects share, and the transcript histories."""
    own, shared, traces = purge.project.state_dir, shared_state_dir(), purge.traces
    paths = set(map(bytes, purge.notes))
    for table, number in purge_rows(purge.db, paths, traces.quoted_in, traces.named_in).items():
        purge.count(_PLACE_OF_TABLE.get(table, "records"), number)
    others = {file: "conversations" for each in {own, shared} for file in each.glob(f"{HISTORY_FOLDER}/*.db")}
    if shared != own and (shared / "state.db").exists():
        others[shared / "state.db"] = "signals"
    for file, place in others.items():
        try:
            with closing(sqlite3.connect(file, timeout=LOCK_SECONDS)) as db:
                # Here a file name may well mean another file.
                purge.count(place, purge_rows(db, paths, traces.quoted_in, lambda _: False).total())
        except sqlite3.Error as error:
            purge.left[file] = f"it could not be changed: {error}"


def purge_inboxes(purge: Purge) -> None:
    for path in dict.fromkeys(_our_files(purge)):
        text = text_of(path)
        if (kept := _without_note(purge, path, text)) != text:
            data = None if kept is None else kept.encode(errors="surrogateescape")
            purge.count("reports", put(purge, path, data))


def _our_files(purge: Purge) -> Iterator[Path]:
    project = purge.project
    folders = dict.fromkeys(purge.notes.values(), _IN_SHARED_COPY)
    if is_within(project.root / OWN_FOLDER, project.root):
        folders[project.root / OWN_FOLDER] = _IN_SHARED_COPY
    private = (project.state_dir, *project.state_dir.glob("subprojects/*"))
    for folder, patterns in (*folders.items(), *((each, _IN_STATE_FOLDER) for each in private)):
        for path in files_below(folder, (*_PAGES, *patterns)):
            if path.suffix.lower() != ".md" or is_own_output(path):
                yield path


def _without_note(purge: Purge, path: Path, text: str) -> str | None:
    """A list loses its entries about the note. Any other file goes whole, to be written anew."""
    found_in = purge.traces.found_in
    if path.parent.name == "subagents":
        return without_steps(text.encode(errors="surrogateescape"), found_in).decode() or text
    if path.suffix == ".jsonl":
        return "".join(line for line in re.findall(r".*\n?", text) if not found_in(_decoded(line)))
    if path.suffix == ".md" and not path.name.startswith("conflict-"):
        kept = _ITEM.sub(lambda item: "" if found_in(item[0]) else item[0], text)
        if purge.traces.quoted_in(kept):
            purge.left[path] = "it quotes the note outside its lists; delete it"
        return kept
    return None if found_in(text) or found_in(_decoded(text)) else text


def _decoded(text: str) -> str:
    """JSON with its escapes undone, since they would hide a quote. Other text is left as it is."""
    try:
        return re.sub(r'"(?:[^"\\]|\\.)*+"', lambda string: f" {json.loads(string[0])} ", text)
    except ValueError:
        return text
