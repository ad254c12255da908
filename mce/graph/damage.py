"""Damage deep in a cache, which only reading that page shows. Looking for it on every run would be slow."""

import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from mce.project import Project

Rest = ParamSpec("Rest")
Result = TypeVar("Result")


def rebuild_if_damaged(
    work: Callable[Concatenate[Project, Rest], Result],
) -> Callable[Concatenate[Project, Rest], Result]:
    """If `work` meets damage, have the index rebuilt, and do it once more."""

    @wraps(work)
    def retrying(project: Project, /, *args: Rest.args, **options: Rest.kwargs) -> Result:
        try:
            return work(project, *args, **options)
        except sqlite3.DatabaseError as error:
            if type(error) is not sqlite3.DatabaseError:  # Its subclasses tell of locks and bad queries.
                raise
        _mark_for_rebuild(project)
        return work(project, *args, **options)

    return retrying


def _mark_for_rebuild(project: Project) -> None:
    """Take the version off a damaged index: the next refresh then rebuilds it, under its lock."""
    from mce.graph import listing, location
    from mce.storage.state import is_sound

    path = location.choose(project, listing.list_own(project).tracked_own, [])
    if path.is_file() and not is_sound(path):
        with suppress(sqlite3.Error), closing(sqlite3.connect(path)) as db:
            db.execute("PRAGMA user_version = 0")
