"""Where marks go, and when memory that serves every branch is left alone."""

import pytest

from tests.checks.staleness import DAY, context_of, episode, note, repaired, source
from tests.helpers import snapshot

CITE = "Run `src/gone.py` first.\n"


@pytest.fixture
def shop(repo):
    repo.commit({"src/gone.py": source("gone"), "src/kept.py": source("kept")})
    repo.mark = f"[STALE: deleted in {repo.commit({'src/gone.py': None}, date=DAY)[:7]}, 2026-05-03]"
    return repo


def test_only_untracked_notes_and_episodes_are_marked(shop):
    tracked = ".serena/memories/tracked.md"
    shop.commit(
        {
            "CLAUDE.md": f"{CITE}\n@.serena/memories/imported.md\n",
            tracked: f"Tracked. {CITE}",
            ".serena/memories/episode.md": episode("files_touched:\n  - src/gone.py"),
        }
    )
    shop.write(
        {
            "CLAUDE.local.md": CITE,
            ".serena/memories/loose.md": f"Loose. {CITE}",
            ".serena/memories/imported.md": f"Imported. {CITE}",
        }
    )
    found = shop.json("dream", "--apply")["findings"]
    marked = sorted(each["file"].rpartition("/")[2] for each in found if each["fix"])
    assert marked == ["episode.md", "loose.md"]
    assert shop.mce("check", "--patch", status=1).stdout == ""


def test_a_mark_in_a_tracked_file_still_fails_the_check(shop):
    marked = CITE.replace(" first", f" {shop.mark} first")
    shop.remember({"note.md": marked})
    assert shop.json("check")["findings"] == []
    shop.commit({"CLAUDE.md": marked, ".serena/memories/a.md": marked})
    assert len(shop.json("check", status=1)["findings"]) == 2


@pytest.mark.parametrize(
    ("new", "shown"), [("a/two.py", "a/two.py"), ("a/[id].py", "`a/[id].py`"), ("a/__b__.py", "`a/__b__.py`")]
)
def test_a_mark_names_the_probable_successor_and_comes_off_whole(repo, new, shown):
    repo.commit({"a/one.py": source("name")})
    sha = repo.commit({"a/one.py": None, new: source("name") + source("b")[:70]}, date=DAY)
    marked = repaired(context_of(repo.project), note(repo, "See `a/one.py`."))
    assert marked == f"See `a/one.py` [STALE: moved in {sha[:7]}, 2026-05-03, probably to {shown}]."
    repo.commit({"a/one.py": "back"})
    assert repaired(context_of(repo.project), note(repo, marked)) == "See `a/one.py`."


@pytest.mark.parametrize("way", [("--detach",), ("-c", "fresh")])
def test_an_old_checkout_leaves_shared_memory_alone(repo, way):
    repo.commit({"src/old.py": source("old"), "limits.py": "MAX_ITEMS = 50\n"})
    old = repo.commit({"limits.py": "MAX_ITEMS = 200\n"})
    repo.commit({"src/old.py": None, "limits.py": "MAX_ITEMS = 50\n"})
    repo.remember({"n.md": "`MAX_ITEMS` is 50.\n\nReports are made in `src/old.py`.\n"})
    repo.mce("dream", "--apply")
    before = snapshot(repo.memory)
    repo.git("switch", "-q", *way, old)
    assert "behind the main branch" in repo.mce("dream", "--apply").stderr
    assert snapshot(repo.memory) == before and b"STALE" in before["n.md"]


def test_main_is_not_behind_because_develop_is_ahead(repo):
    repo.commit({"src/old.py": source("old")})
    repo.commit({"src/old.py": None, "src/kept.py": source("kept")})
    ahead = repo.commit({"src/kept.py": None})
    repo.git("update-ref", "refs/remotes/origin/develop", ahead)
    repo.git("reset", "-q", "--hard", "HEAD^")
    repo.remember({"n.md": "Sums are in `src/kept.py` [STALE: deleted in 1a2b3c4, 2026-05-03].\n"})
    assert "behind the main branch" not in repo.mce("dream", "--apply").stderr
    assert b"STALE" not in snapshot(repo.memory)["n.md"]


def test_a_branch_that_is_behind_still_repairs_what_the_main_branch_left_as_it_was(shop):
    shop.git("branch", "feature")
    shop.commit({"src/other.py": source("other")})
    shop.git("switch", "-q", "feature")
    shop.commit({"src/mine.py": source("mine")})
    shop.remember({"n.md": CITE})
    shop.mce("dream", "--apply")
    assert shop.mark in (shop.memory / "n.md").read_text()


def test_what_is_held_back_is_named(shop):
    shop.git("switch", "-qc", "dev")
    shop.commit({"src/kept.py": None})
    shop.remember({"n.md": "Reports are in `src/kept.py`.\n"})
    done = shop.mce("dream")
    assert "not reported: `src/kept.py` (gone on this branch alone" in done.stderr


def test_a_squash_merged_branch_that_added_a_file_does_not_hide_its_deletion(repo):
    repo.commit({"src/kept.py": source("kept")})
    repo.git("switch", "-qc", "add")
    repo.commit({"src/gone.py": source("gone"), "CLAUDE.md": CITE})
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--squash", "add")
    repo.commit(message="Add it (#1)")
    repo.commit({"src/gone.py": None})
    assert [each["ref"] for each in repo.json("check", status=1)["findings"]] == ["src/gone.py"]
