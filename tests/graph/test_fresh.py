import os
import subprocess
import sys
import time

import pytest

from mce.graph import fresh, unchanged
from mce.graph.build import refresh
from tests.graph.graph import dump, rows
from tests.helpers import SOURCE, mce


def settle(project):
    """Query until the stamp file holds."""
    for _ in range(100):
        fresh.current_graph(project)
        if unchanged.is_unchanged(project):
            return
        time.sleep(0.03)
    pytest.fail("no stamp file was left")


@pytest.mark.parametrize(
    "change",
    [
        lambda repo: repo.write({"src/a.py": "def b(): ...\n"}),
        lambda repo: repo.write({"src/a.py": None}),
        lambda repo: repo.write({"src/empty/deep/c.py": "def c(): ...\n"}),
        lambda repo: repo.write({".gitignore": ""}),
        lambda repo: repo.write({"gone/g.py": "def g(): ...\n"}),
        lambda repo: (repo.root / "local/.gitignore").write_text(""),
        lambda repo: (repo.root.parent / "excludes").write_text(""),
        lambda repo: repo.git("add", "-f", "ignored.py"),
        lambda repo: repo.git("update-ref", "HEAD", "HEAD~"),
    ],
)
def test_a_query_sees_every_change(repo, tmp_path, change):
    repo.commit({"src/a.py": "def a(): ...\n", ".gitignore": "ignored.py\n", "ignored.py": "x = 1\n"})
    repo.commit({"gone/g.py": ""})
    (repo.root / "gone/g.py").unlink()
    repo.write({"local/.gitignore": "*\n", "local/l.py": "", "mine.py": ""})
    (repo.root.parent / "excludes").write_text("mine.py\n")
    repo.git("config", "core.excludesFile", str(repo.root.parent / "excludes"))
    (repo.root / "src/empty/deep").mkdir(parents=True)
    settle(repo.project)
    change(repo)
    found, _ = fresh.current_graph(repo.project)
    wanted = refresh(repo.project._replace(db=tmp_path / "new.db")).db
    assert dump(found) == dump(wanted)
    assert rows(found, "SELECT sha FROM commits") == rows(wanted, "SELECT sha FROM commits")


def test_a_refresh_sees_files_that_no_query_reads_and_lifts_old_limits(repo):
    repo.commit({"a.py": "def a(): ...\n", "b.js": "function b() {}\n", "notes.txt": "one\n"})
    fresh.update_graph(repo.project, {"languages": ["python"]}, None)
    settle(repo.project)
    assert fresh.update_graph(repo.project, {}, None)["symbols"] == 2
    settle(repo.project)
    assert fresh.update_graph(repo.project, {}, None) == refresh(repo.project)._asdict()
    settle(repo.project)
    repo.write({"notes.txt": "one\ntwo\n"})
    fresh.update_graph(repo.project, {}, None)
    assert rows(repo.project.db, "SELECT lines FROM files WHERE path = 'notes.txt'") == [(2,)]


def test_a_checked_in_index_is_not_read(repo):
    repo.commit({"a.py": "def a(): ...\n"})
    settle(repo.project)
    repo.git("add", "-f", ".code-dreaming")
    assert "not trusted" in repo.mce("query", "overview").stderr


def test_a_query_keeps_the_limits_of_the_index(repo):
    repo.commit({"a.py": "def a(): ...\n"})
    repo.commit({"b.js": "function b() {}\n"})
    repo.mce("index", "--languages", "python", "--max-commits", "1")
    found = repo.json("query", "overview")
    assert (found["symbols"], found["commits"]) == (1, 1)
    repo.mce("index")
    assert repo.json("query", "overview")["symbols"] == 2


def test_an_index_named_by_db_is_not_overwritten_from_elsewhere(repo, home):
    repo.commit({"a.py": "def a(): ...\n"})
    done = mce("query", "search", "a", "--db", refresh(repo.project).db, cwd=home)
    assert done.stdout == "a.py:1  function a\n" and "as it stands" in done.stderr
    repo.mce("index", "--db", home / "kept.db")
    repo.write({"a.py": "def b(): ...\n"})
    assert repo.mce("query", "search", "b", "--db", home / "kept.db").stdout == "a.py:1  function b\n"


def test_a_plain_query_needs_neither_click_nor_git_and_answers_alike(repo):
    repo.commit({"a.py": "def a(): ...\na()\n"})
    settle(repo.project)
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "mce", "query", "callers", "a", "--format", "json"],
        cwd=repo.root,
        env={**os.environ, "PYTHONPATH": str(SOURCE)},
        capture_output=True,
        text=True,
    )
    assert "click" not in done.stderr and "subprocess" not in done.stderr
    assert done.stdout == repo.mce("query", "callers", "a", "--format=json").stdout
    assert "--limit" in repo.mce("query", "search", "a", "--limit", "0", status=2).stderr


@pytest.mark.parametrize(
    "count",
    [lambda p: fresh.current_graph(p, line_counts=True), lambda p: fresh.update_graph(p, {}, None)],
)
def test_lines_are_counted_only_for_those_who_show_them(repo, count):
    repo.commit({"a.py": "def a(): ...\n"})
    settle(repo.project)
    assert rows(repo.project.db, "SELECT added FROM changes") == [(None,)]
    count(repo.project)
    assert rows(repo.project.db, "SELECT added FROM changes") == [(1,)]
