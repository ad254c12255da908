"""`--fix`: instruction files of the checkout join the run."""

import pytest

OLD, NEW = "The cart is in `src/cart.py`.\n", "The cart is in `src/basket.py`.\n"


def move_cart(repo, files):
    repo.commit({"src/cart.py": "def total():\n    return 1\n", **files}, date="2026-01-01T00:00:00Z")
    repo.move("src/cart.py", "src/basket.py", date="2026-02-01T00:00:00Z")


def test_rules_and_notes_share_one_run_and_one_undo(repo):
    repo.write({"AGENTS.md": OLD})
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    move_cart(repo, {})
    repo.remember({"MEMORY.md": OLD})
    assert "--fix needs --apply" in repo.mce("dream", "--fix", status=2).stderr
    result = repo.json("dream", "--apply", "--fix")
    assert (len(result["changes"]), result["patches"]) == (2, [])
    assert (repo.root / "CLAUDE.md").is_symlink()
    assert (repo.root / "AGENTS.md").read_text() == (repo.memory / "MEMORY.md").read_text() == NEW
    repo.mce("undo")
    assert (repo.root / "AGENTS.md").read_text() == (repo.memory / "MEMORY.md").read_text() == OLD


@pytest.mark.parametrize("command", [("dream", "--apply"), ("check",)])
def test_nothing_outside_the_checkout_is_changed(repo, tmp_path, command):
    (outside := tmp_path / "rules.md").write_text(OLD)
    (repo.root / "CLAUDE.md").symlink_to(outside)
    move_cart(repo, {"AGENTS.md": OLD})
    repo.mce(*command, "--fix")
    assert (outside.read_text(), (repo.root / "AGENTS.md").read_text()) == (OLD, NEW)


def test_max_changes_leaves_the_rest_in_the_patch(repo):
    move_cart(repo, {"AGENTS.md": OLD, "CLAUDE.md": f"# Shop\n\n{OLD}"})
    result = repo.json("dream", "--apply", "--fix", "--max-changes", "1")
    assert (len(result["changes"]), len(result["patches"])) == (1, 1)


def test_check_fixes_only_tracked_files(repo):
    move_cart(repo, {"CLAUDE.md": OLD})
    repo.remember({"MEMORY.md": OLD})
    assert "mce undo" in repo.mce("check", "--fix", status=1).stdout
    assert ((repo.root / "CLAUDE.md").read_text(), (repo.memory / "MEMORY.md").read_text()) == (NEW, OLD)
    repo.mce("undo")
    assert (repo.root / "CLAUDE.md").read_text() == OLD
