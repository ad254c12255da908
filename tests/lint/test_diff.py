import subprocess
import sys

import pytest

from mce.dream.lint.run import check
from tests.helpers import SOURCE, Repo, snapshot
from tests.lint.conftest import RULES


def refs(repo, base):
    return [(finding.ref, finding.line) for finding in check(repo.project, diff=base).findings]


def test_only_what_the_branch_made_stale(shop):
    shop.git("switch", "-qc", "topic")
    assert refs(shop, "main") == []
    shop.move("src/cart.py", "lib/cart.py")
    shop.git("switch", "-q", "main")
    shop.commit({"CLAUDE.md": "Rewritten.\n"})
    shop.git("switch", "-q", "topic")
    assert refs(shop, "main") == [("src/cart.py", 3)]


@pytest.mark.parametrize("staged", [False, True])
def test_uncommitted_work_counts_and_git_is_left_alone(shop, staged):
    code = (shop.root / "src/cart.py").read_text()
    shop.write({"src/cart.py": None, "lib/cart.py": code, "src/tax.py": None})
    if staged:
        shop.git("add", "-A")
    before = snapshot(shop.root / ".git")
    checked = check(shop.project, diff="HEAD", patch=True)
    moved, deleted = checked.findings
    assert (moved.suggestion, moved.commit) == ("lib/cart.py", None)
    assert deleted.proof == "deleted in uncommitted work"
    assert "+The cart is `lib/cart.py`." in checked.patch and "STALE" not in checked.patch
    assert snapshot(shop.root / ".git") == before
    assert [finding.ref for finding in check(shop.project).findings] == ["src/old.py"]


def test_an_uncommitted_removal_of_a_symbol_in_a_linked_worktree(shop, tmp_path):
    shop.commit({"AGENTS.md": "Call `compute_total()`.\n"})
    shop.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Repo(tmp_path / "linked")
    linked.write({"src/cart.py": "print('empty')\n"})
    assert refs(linked, "HEAD") == [("compute_total()", 1)]


def test_new_lines_and_new_files_count_but_moved_ones_do_not(shop):
    shop.write({"CLAUDE.md": f"Read `src/old.py`.\n\n{RULES}", "web/AGENTS.md": "See `src/old.py`.\n"})
    assert refs(shop, "HEAD") == [("src/old.py", 1), ("src/old.py", 1)]
    shop.commit()
    shop.git("mv", "CLAUDE.md", "AGENTS.md")
    assert refs(shop, "HEAD") == []


def test_editing_a_line_does_not_make_its_older_rot_new(shop):
    shop.write({"CLAUDE.md": RULES.replace("Start at", "Begin at")})
    assert refs(shop, "HEAD") == []


def test_an_edit_to_a_cited_function_puts_the_note_in_doubt(shop):
    shop.commit({"AGENTS.md": "`compute_total()` adds up. `rate_for()` is flat.\n"})
    shop.commit({"src/tax.py": "def rate_for(country):\n    return RATES[country]\n"})
    shop.write({"src/cart.py": "def compute_total(items):\n    return max(items)\n"})
    checked = check(shop.project, diff="HEAD", doubts=True)
    (doubt,) = (each for each in checked.doubts if each.path.name == "AGENTS.md")
    assert (checked.findings, doubt.commit) == ([], None)
    assert "the body of `compute_total` in `src/cart.py` changed in uncommitted work" in doubt.why


def test_the_first_commit_can_be_checked(tmp_path):
    repo = Repo.create(tmp_path / "new")
    repo.write({"CLAUDE.md": "Be brief.\n"})
    assert check(repo.project, diff="HEAD").files == 1


def test_links_that_the_change_broke(shop):
    index = "- [A](a.md)\n- [B](b.md)\n- [Older](lost.md)\n"
    shop.commit({"notes/MEMORY.md": index, "notes/a.md": "Apples.\n", "notes/b.md": "Bears.\n"})
    shop.write({"notes/a.md": None, "notes/MEMORY.md": index.replace("- [B](b.md)\n", "")})
    findings = check(shop.project._replace(memory_dir=shop.root / "notes"), diff="HEAD").findings
    assert [(each.kind, each.ref) for each in findings] == [("dangling-link", "a.md"), ("orphan", "b.md")]


def test_as_a_pre_commit_hook(shop):
    hook = shop.root / ".git/hooks/pre-commit"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f"#!/bin/sh\nPYTHONPATH='{SOURCE}' exec '{sys.executable}' -m mce check --diff HEAD\n")
    hook.chmod(0o755)
    shop.write({"src/tax.py": None})
    done = subprocess.run(["git", "commit", "-am", "Drop"], cwd=shop.root, capture_output=True, text=True)
    assert done.returncode == 1 and "CLAUDE.md:5: stale-path" in done.stderr
    shop.commit({"CLAUDE.md": RULES.replace("Tax is `src/tax.py`.\n\n", "")})
