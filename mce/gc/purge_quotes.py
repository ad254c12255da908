"""Taking a forgotten note out of what we wrote about it: reports, records and caches."""

import json
import re
from collections.abc import Iterator, Sequence

from mce.files import is_within
from mce.gc.purge import Purge, bytes_of, files_below, put, text_of
from mce.memory.own_output import is_own_output
from mce.memory.reflected import without_steps
from mce.project import OWN_FOLDER
from mce.storage.cache import cache_files
from mce.storage.schedule import BRIEFING

_ITEM = re.compile(r"^- .*\n?(?:  .*\n?)*", re.M)
_PAGES = ("inbox/*.report.md", "DREAMS.md", "semantic/dream-index.md")
_PATCHES = (
    "inbox/fixes*.patch",
    "inbox/skill-*.patch",
    "inbox/persona-*.patch",
    "inbox/claude-md.proposed*.patch",
    "inbox/memory-md.*patch",
    "inbox/global-memory.proposed.patch",
)


def purge_reports(purge: Purge) -> int:
    project, changed = purge.project, 0
    folders = {project.state_dir, *project.state_dir.glob("subprojects/*"), *purge.notes.values()}
    if is_within(project.root / OWN_FOLDER, project.root):
        folders.add(project.root / OWN_FOLDER)
    for folder in folders:
        for path in filter(is_own_output, files_below(folder, _PAGES)):
            text = text_of(path)
            kept = _ITEM.sub(lambda item: "" if purge.traces.found_in(item[0]) else item[0], text)
            changed += kept != text and put(purge, path, kept.encode(errors="surrogateescape"))
            if purge.traces.quoted_in(kept):
                purge.left[path] = "it quotes the note outside its lists; delete it"
        # The next dream writes these anew.
        for path in (
            *filter(is_own_output, files_below(folder, ["inbox/conflict-*.md"])),
            *files_below(folder, _PATCHES),
        ):
            changed += purge.traces.found_in(text_of(path)) and put(purge, path, None)
    return changed


def purge_bookmarks(purge: Purge) -> int:
    changed = 0
    for path in files_below(purge.project.state_dir, ["subagents/*.json", "subprojects/*/subagents/*.json"]):
        if kept := without_steps(bytes_of(path), purge.traces.found_in):
            changed += put(purge, path, kept)
    return changed


def purge_columns(purge: Purge, columns: Sequence[tuple[str, str]]) -> int:
    changed = 0
    with purge.db as db:
        for table, column in columns:
            rows = db.execute(f"SELECT rowid, {column} FROM {table}").fetchall()
            ids = [(number,) for number, text in rows if text and purge.traces.found_in(text)]
            db.executemany(f"UPDATE {table} SET {column} = '(forgotten)' WHERE rowid = ?", ids)
            changed += len(ids)
    return changed


def purge_recall_caches(purge: Purge) -> int:
    """The next `mce retrieve` builds its own anew."""
    return sum(put(purge, file, None) for file in cache_files(purge.project.state_dir))


def purge_briefings(purge: Purge) -> int:
    """What the SessionStart hook would say. The next dream chooses it anew."""
    files = files_below(purge.project.state_dir, [BRIEFING, f"subprojects/*/{BRIEFING}"])
    return sum(put(purge, file, None) for file in files if purge.traces.found_in(text_of(file)))


def purge_proposals(purge: Purge) -> int:
    """A proposal is its evidence, so the whole row goes."""

    def strings(value: object) -> Iterator[str]:
        if isinstance(value, dict | list):
            for each in value.values() if isinstance(value, dict) else value:
                yield from strings(each)
        elif isinstance(value, str):
            yield value

    with purge.db as db:
        rows = db.execute("SELECT rowid, title, reason, evidence, detail FROM proposals").fetchall()
        ids = [
            (number,)
            for number, title, reason, *held in rows
            if any(map(purge.traces.found_in, strings([title, reason, *map(json.loads, held)])))
        ]
        db.executemany("DELETE FROM proposals WHERE rowid = ?", ids)
    return len(ids)
