import shutil
import sqlite3
from contextlib import closing

import pytest
from pydriller import Repository

from mce.errors import MceError
from mce.history import log as history_log
from mce.history.tables import SCHEMA, update_history
from mce.project import open_project
from mce.workspace import Workspace
from tests.helpers import Repo


def text(seed, lines=20):
    return "".join(f"{seed} line {number} {seed * 3}\n" for number in range(lines))


@pytest.fixture
def db():
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(SCHEMA)
        yield connection


def rows(db):
    query = """SELECT sha, subject, status, path, old_path, added, deleted
               FROM commits LEFT JOIN changes ON commit_id = id"""
    return set(db.execute(query))


def fresh(project, **options):
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(SCHEMA)
        update_history(db, project, **options)
        return rows(db)


def history_of(repo):
    return closing(Workspace(repo.project).history)


@pytest.fixture
def busy(repo):
    repo.commit({"a.py": text("a"), "b c.py": text("b"), "é/ü.py": text("u"), "logo.png": b"\0\1"}, "Start")
    repo.commit({"a.py": text("a", 25), "logo.png": b"\0\2"}, "Grow")
    repo.commit({}, "Nothing")
    repo.git("switch", "-qc", "side")
    repo.commit({"b c.py": None, "lib/b.py": text("b", 22), "side.py": text("s")}, "Move and edit")
    repo.git("switch", "-q", "main")
    repo.commit({"é/ü.py": None}, "Delete")
    repo.git("merge", "-q", "--no-edit", "side")
    repo.move("a.py", "lib/a.py")
    return repo


@pytest.mark.parametrize("batch", [2, 1000])
def test_agrees_with_pydriller(busy, db, monkeypatch, batch):
    monkeypatch.setattr(history_log, "BATCH", batch)
    busy.git("config", "core.quotePath", "false")
    commits = list(Repository(str(busy.root)).traverse_commits())
    assert update_history(db, busy.project) == len(commits)
    assert set(db.execute("SELECT sha, time, author, subject, is_merge FROM commits")) == {
        (c.hash, c.committer_date.timestamp(), c.author.name, c.msg, c.merge) for c in commits
    }
    assert {(r[0], r[2], r[3], r[4], r[5] or 0, r[6] or 0) for r in rows(db) if r[2]} == {
        (
            commit.hash,
            file.change_type.name[0],
            file.new_path or file.old_path,
            file.old_path if file.change_type.name == "RENAME" else None,
            file.added_lines,
            file.deleted_lines,
        )
        for commit in commits
        for file in commit.modified_files
    }


def test_reads_only_what_is_new(busy, db):
    update_history(db, busy.project)
    written = db.total_changes
    assert update_history(db, busy.project) == 0
    assert db.total_changes == written
    busy.commit({"new.py": "x"})
    assert update_history(db, busy.project) == 1
    assert rows(db) == fresh(busy.project)


@pytest.mark.parametrize(
    ("commands", "new"),
    [
        (["reset -q --hard HEAD~2"], 0),
        (["switch -q side"], 0),
        (["commit -q --amend -m Other"], 1),
        (["switch -q side", "rebase -q main~2"], 1),
        (["commit -q --amend -m Other", "reflog expire --expire=now --all", "gc -q --prune=now"], 1),
        (["switch -q --orphan empty"], 0),
    ],
)
def test_follows_rewritten_history(busy, db, commands, new):
    update_history(db, busy.project)
    for command in commands:
        busy.git(*command.split())
    assert update_history(db, busy.project) == new
    assert rows(db) == fresh(busy.project)


def test_deepened_shallow_clone(busy, db, tmp_path):
    busy.git("clone", "-q", "--depth=1", busy.root.as_uri(), str(tmp_path / "clone"))
    clone = Repo(tmp_path / "clone")
    assert update_history(db, clone.project) == 1
    clone.git("fetch", "-q", "--unshallow")
    update_history(db, clone.project)
    assert rows(db) == fresh(busy.project)


def test_partial_clone_gives_what_trees_do(busy, db, tmp_path):
    busy.git("config", "uploadpack.allowFilter", "true")
    busy.git("clone", "-q", "--filter=blob:none", busy.root.as_uri(), str(tmp_path / "clone"))
    assert update_history(db, open_project(tmp_path / "clone")) == 7
    found = {row[2:] for row in rows(db)}
    assert {("R", "lib/a.py", "a.py", None, None), ("D", "b c.py", None, None, None)} <= found


def test_counts_are_filled_in_later(busy, db):
    update_history(db, busy.project, line_counts=False)
    assert {row[5] for row in rows(db)} == {None}
    assert update_history(db, busy.project) == 0
    assert rows(db) == fresh(busy.project)


def test_limits_narrow_and_widen(repo, db):
    shas = [repo.commit({"a": str(day)}, date=f"2026-03-0{day}T12:00:00") for day in range(1, 6)]
    for options, expected in [
        ({"max_commits": 2}, shas[3:]),
        ({"since": "2026-03-03"}, shas[2:]),
        ({}, shas),
    ]:
        update_history(db, repo.project, **options)
        assert [sha for (sha,) in db.execute("SELECT sha FROM commits ORDER BY id")] == expected
    with pytest.raises(MceError, match="not a date"):
        update_history(db, repo.project, since="soon")


def test_no_commits_and_no_git(repo, db):
    assert update_history(db, repo.project) == 0
    repo.commit({"a": "a"})
    assert update_history(db, repo.project) == 1
    shutil.rmtree(repo.root / ".git")
    assert update_history(db, repo.project) == 0
    assert rows(db) == set()


def test_odd_names_stay_text_and_addresses_stay_out(repo, db):
    names = ["@x", ":1 2 3 4 A", "\nline", "1\t2\t", "-n"]
    repo.commit({name: text(name) for name in names}, "Thanks to dev@example.invalid for click@8.1")
    update_history(db, repo.project)
    assert {row[3] for row in rows(db)} == set(names)
    assert {row[1] for row in rows(db)} == {"Thanks to [e-mail] for click@8.1"}
    assert "example.invalid" not in "".join(db.iterdump())


def test_secrets_in_subjects_stay_out(repo, db):
    repo.commit({"a": "a"}, "Log in with sshpass -p hunter2x9")
    update_history(db, repo.project)
    assert {row[1] for row in rows(db)} == {"Log in with sshpass -p [REDACTED]"}


def test_fate_follows_chains_in_time_order(repo):
    repo.commit({"a": text("a"), "b": text("b"), "gone": text("g"), "back": text("k"), "empty": ""})
    repo.move("b", "elsewhere")
    first = repo.commit({"a": None, "b": text("a", 24)})
    last = repo.move("b", "c")
    repo.commit({"b": text("new")})
    repo.move("gone", "going")
    deleted = repo.commit({"going": None, "back": None})
    repo.commit({"back": text("k")})
    repo.move("empty", "void")
    with history_of(repo) as history:
        trail = history.trail("a")
        assert (trail.path, trail.first.commit.sha, trail.last.commit.sha) == ("c", first, last)
        assert 50 < trail.similarity < 100
        assert (history.trail("gone").path, history.trail("gone").last.commit.sha) == (None, deleted)
        assert history.trail("empty").similarity == 0
        assert [history.trail(path) for path in ("b", "back", "never")] == [None] * 3
        assert [event.status for event in history.events("b")] == list("ARRRA")
        assert history.gone() == {"a", "b", "gone", "going", "back", "empty"}
        assert history.ever() == history.gone() | {"c", "elsewhere", "void"}


def test_what_a_merge_did_itself(repo):
    repo.commit({name: text(name) for name in ("deleted", "renamed", "kept", "usual")})
    repo.git("switch", "-qc", "side")
    usual = repo.commit({"dropped": text("dropped"), "kept": None, "usual": None})
    repo.git("switch", "-q", "main")
    repo.commit({"other": text("other")})
    repo.git("merge", "-q", "--no-commit", "side")
    repo.git("mv", "renamed", "new-name")
    merge = repo.commit({"deleted": None, "dropped": None, "added": text("added"), "kept": text("kept")})
    with history_of(repo) as history:
        assert {
            path: (event.status, event.new_path)
            for path in history.ever()
            for event in history.events(path)
            if event.commit.sha == merge and event.path == path
        } == {
            "added": ("A", None),
            "kept": ("A", None),
            "deleted": ("D", None),
            "dropped": ("D", None),
            "renamed": ("R", "new-name"),
        }
        assert history.trail("usual").last.commit.sha == usual
