"""The checks read history only when a claim needs it, and only as far back as the documents refer."""

import sqlite3
from contextlib import closing

import pytest

from mce.dream.lint.run import check
from mce.graph.build import refresh
from mce.history import reader
from mce.workspace import Workspace
from tests.checks.staleness import source


def subjects_read(repo):
    with closing(sqlite3.connect(repo.project.db)) as db:
        return {subject for (subject,) in db.execute("SELECT subject FROM commits")}


def stale_paths(repo, **options):
    return {each.ref for each in check(repo.project, **options).findings if each.kind == "stale-path"}


@pytest.fixture
def aged(repo, monkeypatch):
    """A file that went in 2011 and one that went in 2020, with a document from 2020 that cites both."""
    monkeypatch.setattr(reader, "RECENT_COMMITS", 2)
    files = {f"src/{name}.py": source(name) for name in ("ancient", "recent", "kept")}
    repo.commit(files, "Start", date="2010-01-01T12:00:00Z")
    repo.commit({"src/ancient.py": None}, "Drop the ancient file", date="2011-01-01T12:00:00Z")
    guide = "Orders are in `src/ancient.py`.\n\nCarts are in `src/recent.py`.\n"
    repo.commit({"AGENTS.md": guide}, "Add a guide", date="2020-01-01T12:00:00Z")
    repo.commit({"src/recent.py": None}, "Drop the recent file", date="2020-06-01T12:00:00Z")
    return repo


def test_references_that_resolve_need_no_history(repo):
    repo.commit({"src/cart.py": source("cart"), "AGENTS.md": "Carts are in `src/cart.py`.\n"})
    assert stale_paths(repo) == set()
    assert subjects_read(repo) == set()


def test_a_tracked_document_bounds_the_history_whatever_the_index_holds(aged):
    assert stale_paths(aged) == {"src/recent.py"}
    assert subjects_read(aged) == {"Add a guide", "Drop the recent file"}
    refresh(aged.project)
    assert stale_paths(aged) == {"src/recent.py"}
    assert "Start" in subjects_read(aged)


def test_an_undated_note_needs_all_of_it(aged):
    stale_paths(aged)
    aged.remember({"a.md": "Orders are in `src/ancient.py`."})
    assert stale_paths(aged) == {"src/ancient.py", "src/recent.py"}


def test_a_path_that_went_long_ago_is_not_said_never_to_have_existed(aged):
    aged.commit({"AGENTS.md": "See [the orders](src/ancient.py).\n"}, date="2020-07-01T12:00:00Z")
    (finding,) = check(aged.project).findings
    assert finding.message == "`src/ancient.py` was deleted"


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_change_that_removes_nothing_needs_no_history(aged, is_committed):
    base = aged.commit({"README.md": "A shop.\n"})
    save = aged.commit if is_committed else aged.write
    save({"README.md": "A small shop.\n"})
    assert stale_paths(aged, diff=base) == set()
    assert subjects_read(aged) == set()


def test_files_and_lines_at_a_revision(repo):
    first = repo.commit({"a b/é.txt": "one\n", "empty": ""}, "Write to ann@example.com")
    second = repo.commit({"a b/é.txt": "one\n\ttwo\n", "empty": None})
    with closing(Workspace(repo.project).history) as history:
        assert history.source(first, "a b/é.txt") == b"one\n"
        assert [history.source(first, path) for path in ("a b", "none", "a\nb", "x blob 1")] == [b""] * 4
        history.close()
        assert history.source(second, "a b/é.txt") == b"one\n\ttwo\n"
        asked = ("a b", "a b/é.txt", "empty", "a", "empty/x")
        assert [history.existed(first, path) for path in asked] == [True, True, True, False, False]
        assert not history.existed(second, "empty")
        one, two, three = history.blame("a b/é.txt", "one\n\ttwo\nthree\n")
        assert (one.sha, one.subject, two.sha, three) == (first, "Write to [e-mail]", second, None)


def test_a_change_to_the_target_of_a_linked_document_is_checked(repo):
    repo.commit({"src/pay.py": "def charge_card(card):\n    return card\n", "docs/guide.md": "A shop.\n"})
    (repo.root / "AGENTS.md").symlink_to("docs/guide.md")
    base = repo.commit({"src/pay.py": None})
    repo.commit({"docs/guide.md": "A shop.\n\nCall `charge_card()`.\n\nCards are in `src/pay.py`.\n"})
    assert {each.kind for each in check(repo.project, diff=base).findings} == {"stale-path", "stale-symbol"}
