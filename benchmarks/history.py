"""Time the history adapter against PyDriller, and compare their answers: history.py CHECKOUT"""

import sqlite3
import sys
import time
from contextlib import closing

from pydriller import Repository

from mce.history.tables import SCHEMA, update_history
from mce.project import open_project

Row = tuple[str, str, int, int]


def ours(checkout: str, *, line_counts: bool) -> set[Row]:
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(SCHEMA)
        update_history(db, open_project(checkout), line_counts=line_counts)
        query = """SELECT sha, path, coalesce(added, 0), coalesce(deleted, 0)
                   FROM commits JOIN changes ON commit_id = id WHERE NOT is_merge"""
        return set(db.execute(query))


def theirs(checkout: str) -> set[Row]:
    return {
        (commit.hash, file.new_path or file.old_path, file.added_lines, file.deleted_lines)
        for commit in Repository(checkout).traverse_commits()
        for file in commit.modified_files
    }


def main(checkout: str) -> None:
    readers = {
        "without line counts": lambda: ours(checkout, line_counts=False),
        "with line counts": lambda: ours(checkout, line_counts=True),
        "PyDriller": lambda: theirs(checkout),
    }
    rows = {}
    for name, read in readers.items():
        start = time.perf_counter()
        rows[name] = read()
        print(f"{name:20} {time.perf_counter() - start:6.2f} s  {len(rows[name]):,} changes")
    print(f"{len(rows['with line counts'] ^ rows['PyDriller'])} rows differ")


if __name__ == "__main__":
    main(sys.argv[1])
