import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mce.gc.overlay import FileChange
from mce.project import open_project
from mce.review.patches import make_diff, write_patches
from tests.helpers import Repo, write

TOKEN = "ghp" + "_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
PIECES = ["a\n", "b\n", "c\r\n", "\n", "\r", "\f", "\u2028", "é", "-- x\n", "++ y\n", "\\ z", "\ufeff", "@@ "]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
NAMES = ["CLAUDE.md", "a b/c d.md", 'it\'s "q".md', "règles/規則.md", "back\\slash\t.md", "-x.md"]


def run(patch):
    subprocess.run(patch.command, shell=True, cwd=patch.path.parent, check=True)


def applied(name, before, after):
    """The file's text once real git has applied our patch, and the patch."""
    with tempfile.TemporaryDirectory() as folder:
        base = write(Path(folder), {} if before is None else {name: before})
        diff = make_diff([FileChange(base / name, before, after)], base)
        if diff.text:
            subprocess.run(["git", "apply", *diff.options], input=diff.text.encode(), cwd=base, check=True)
        return (base / name).read_bytes().decode(), diff


@settings(max_examples=150)
@given(st.sampled_from(NAMES), st.none() | TEXTS, TEXTS)
def test_git_turns_before_into_after(name, before, after):
    result, diff = applied(name, before, after)
    assert result == after and "--unidiff-zero" not in diff.options


@settings(max_examples=150)
@given(st.lists(st.sampled_from(["keep", "keep", "secret", "add", "drop", "change"]), max_size=25))
def test_no_secret_is_context(steps):
    before = after = ""
    for number, step in enumerate(steps):
        line = f"{number} {TOKEN}\n" if step == "secret" else f"{number}\n"
        before += "" if step == "add" else line
        after += {"drop": "", "change": f"new {line}"}.get(step, line)
    result, diff = applied("CLAUDE.md", before, after)
    assert result == after and TOKEN not in diff.text


def test_a_change_to_a_line_with_a_secret_is_left_out_and_told(repo, tmp_path):
    before = f"old\nold {TOKEN}\nend\n"
    repo.write({"CLAUDE.md": before})
    change, warnings = FileChange(repo.root / "CLAUDE.md", before, before.replace("old", "new")), []
    (patch,) = write_patches(repo.project, tmp_path / "inbox", "fixes.patch", [change], warnings=warnings)
    run(patch)
    assert change.path.read_text() == f"new\nold {TOKEN}\nend\n"
    assert TOKEN not in patch.path.read_text() and warnings[0].startswith("CLAUDE.md:2:")


@pytest.mark.parametrize("home_is_a_repository", [False, True])
def test_files_outside_get_their_own_patch(repo, home, tmp_path, home_is_a_repository):
    if home_is_a_repository:
        Repo.create(home)
    repo.write({"web/CLAUDE.md": "old\n"})
    write(home, {".claude/CLAUDE.md": "old\n"})
    files = [repo.root / "web/CLAUDE.md", home / ".claude/CLAUDE.md"]
    project, inbox = open_project(repo.root / "web"), tmp_path / "it's an inbox"
    changes = [FileChange(file, "old\n", "new\n") for file in files]
    patches = write_patches(project, inbox, "fixes.patch", changes)
    assert [(p.path.name, p.private) for p in patches] == [("fixes.patch", False), ("fixes.home.patch", True)]
    for patch in patches:
        run(patch)
    assert [file.read_text() for file in files] == ["new\n", "new\n"]
    assert write_patches(project, inbox, "fixes.patch", changes[1:], shared=True) == []
    assert list(inbox.iterdir()) == []


def test_a_linked_file_is_patched_where_it_lives(repo):
    repo.write({"AGENTS.md": "old\n"})
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    patch = make_diff([FileChange(repo.root / "CLAUDE.md", "old\n", "new\n")], repo.root).text
    assert patch.startswith("diff --git a/AGENTS.md b/AGENTS.md\n")
