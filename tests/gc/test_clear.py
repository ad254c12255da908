import json

import pytest

from mce.errors import MceError
from mce.gc import clear as clearing
from mce.project import host_folder
from tests.helpers import Repo, mce, snapshot, write

NOTES = {
    "MEMORY.md": "- [A](a.md) — one\n- [B](topics/b%20c.md) — two\n",
    "a.md": "\ufeffFirst\r\n",
    "topics/b c.md": b"caf\xe9\n",
}


def test_lists_then_backs_up_and_removes_only_notes(repo):
    others = {".consolidate-lock": b"12", "data.json": b"{}", "CLAUDE.md": b"Rule\n", "archive/x.md": b"x"}
    before = snapshot(repo.remember(NOTES | others))
    assert "Would remove 3 files" in repo.mce("clear").stdout
    assert list(repo.memory.parent.iterdir()) == [repo.memory] and snapshot(repo.memory) == before
    done = repo.json("clear", "--apply")
    [backup] = repo.memory.parent.glob("memory.backup-*")
    assert done["backups"] == [str(backup)] and snapshot(backup) == before
    assert snapshot(repo.memory) == others
    assert "Nothing to clear" in repo.mce("clear", "--apply").stdout
    repo.mce("undo")
    assert snapshot(repo.memory) == before


def test_a_pinned_note_stays_with_its_index_line(repo):
    repo.remember(NOTES | {"a.md": "---\npinned: true\n---\nKeep\n"})
    assert "a.md: it is pinned" in repo.mce("clear", "--apply").stdout
    assert set(snapshot(repo.memory)) == {"a.md", "MEMORY.md"}
    assert (repo.memory / "MEMORY.md").read_text() == "- [A](a.md) — one\n"


def test_a_huge_file_is_neither_read_nor_removed(repo):
    with (repo.remember({"a.md": "A\n"}) / "huge.md").open("wb") as file:
        file.truncate(3 << 30)
    done = repo.json("clear", "--apply")
    assert "larger than the limit" in done["kept"][0]["why"]
    assert [path.name for path in repo.memory.iterdir()] == ["huge.md"]
    assert [path.name for path in repo.memory.parent.glob("memory.backup-*/*")] == ["a.md"]


def test_a_bad_backup_clears_nothing(repo, monkeypatch):
    before = snapshot(repo.remember(NOTES))
    real = clearing.write_atomically
    monkeypatch.setattr(clearing, "write_atomically", lambda path, data, **_: real(path, data[:-1]))
    with pytest.raises(MceError, match="nothing was cleared"):
        clearing.clear(repo.project, apply=True)
    assert snapshot(repo.memory) == before and not list(repo.memory.parent.glob("memory.*"))


@pytest.mark.parametrize("place", ["sub-folder", "worktree"])
def test_a_parent_needs_leave_and_then_the_project_has_its_own_folder(repo, place):
    repo.commit({"pkg/a.py": ""})
    child = repo.root / "pkg"
    if place == "worktree":
        repo.git("worktree", "add", "-q", str(child := repo.root.with_name("wt")))
    repo.remember(NOTES)
    for more in ((), ("--memory-dir", repo.memory)):
        assert "--allow-parent" in mce("clear", "--apply", *more, cwd=child, status=2).stderr
    own = host_folder(child) / "memory"
    mce("clear", "--apply", "--allow-parent", "--no-init-exact", cwd=child)
    assert not snapshot(repo.memory) and not own.exists()
    assert "will not load" in mce("clear", "--apply", "--allow-parent", cwd=child).stdout
    before = snapshot(repo.remember(NOTES))
    write(own, {"mine.md": "Mine\n"})
    assert str(own) in mce("status", cwd=child).stdout
    assert "left alone" in mce("clear", "--apply", cwd=child).stderr
    assert not snapshot(own) and snapshot(repo.memory) == before


def test_refuses_a_store_whose_key_another_project_has(tmp_path):
    ours, theirs = (Repo.create(tmp_path.resolve() / name) for name in ("my-app", "my_app"))
    before = snapshot(ours.remember(NOTES))
    assert str(theirs.root) in ours.mce("clear", "--apply", status=2).stderr
    write(ours.memory.parent, {"s.jsonl": json.dumps({"cwd": str(theirs.root)})})
    assert str(theirs.root) in ours.mce("clear", "--apply", "--memory-dir", ours.memory, status=2).stderr
    assert snapshot(ours.memory) == before


@pytest.mark.parametrize("kind", ["user-level", "committed"])
def test_takes_a_user_level_or_committed_store_only_by_name(repo, home, kind):
    store = write(home / "notes" if kind == "user-level" else repo.root / "notes", NOTES)
    settings = {".claude/settings.json": json.dumps({"autoMemoryDirectory": str(store)})}
    write(home if kind == "user-level" else repo.root, settings)
    repo.commit()
    assert kind in repo.mce("clear", "--apply", status=2).stderr and len(snapshot(store)) == 3
    repo.mce("clear", "--apply", "--memory-dir", store)
    assert not snapshot(store)


def test_a_checked_in_setting_cannot_aim_it(repo, home):
    outside = write(home / "documents", NOTES)
    repo.commit({".claude/settings.json": json.dumps({"autoMemoryDirectory": str(outside)})})
    assert "not followed" in repo.mce("clear", "--apply").stderr and len(snapshot(outside)) == 3
    repo.write({".claude/settings.json": json.dumps({"autoMemoryDirectory": str(repo.root)}), "a.md": "A"})
    assert "more than memory" in repo.mce("clear", "--apply", status=2).stderr


def test_other_stores_stay_and_a_backup_is_no_store(repo):
    repo.write({".claude/agent-memory/tester/a.md": "A\n"})
    assert repo.json("clear", "--apply")["changes"] == []
    repo.mce("clear", "--apply", "--memory-dir", ".claude/agent-memory/tester")
    assert [store["notes"] for store in repo.json("status")["stores"]] == [0]


def test_a_pin_holds_in_a_note_that_cannot_be_read(repo):
    pin = "---\npinned: true\n---\ncafé\n"
    kept = {"latin.md": pin.encode("latin-1"), "wide.md": pin.encode("utf-16"), "listed.md": b"caf\xe9"}
    repo.write({".code-dreaming/config.toml": 'pinned = ["listed"]'})
    repo.remember(kept | {"other.md": b"caf\xe9"})
    repo.mce("clear", "--apply")
    assert snapshot(repo.memory) == kept


def test_the_parents_pins_hold_in_its_memory(repo):
    repo.commit({"pkg/a.py": "", ".code-dreaming/config.toml": 'pinned = ["a.md"]'})
    repo.remember(NOTES)
    mce("clear", "--apply", "--allow-parent", cwd=repo.root / "pkg")
    assert set(snapshot(repo.memory)) == {"a.md", "MEMORY.md"}


def test_refuses_a_store_that_holds_another_projects(repo, home):
    other, store = Repo.create(repo.root.with_name("other")), write(home / "notes", {"other/b.md": "B\n"})
    for each, folder in ((repo, store), (other, store / "other")):
        each.write({".claude/settings.local.json": json.dumps({"autoMemoryDirectory": str(folder)})})
    write(other.memory.parent, {"s.jsonl": json.dumps({"cwd": str(other.root)})})
    assert str(other.root) in repo.mce("clear", "--apply", status=2).stderr and snapshot(store)


def test_refuses_a_checkout_inside_the_store(repo):
    team = Repo.create(repo.remember(NOTES) / "team")
    team.commit({"shared.md": "Ours\n"})
    assert "committed" in repo.mce("clear", "--apply", status=2).stderr and (team.root / "shared.md").exists()


def test_a_setting_is_not_followed_where_git_cannot_say_if_it_is_checked_in(repo, home):
    outside = write(home / "documents", NOTES)
    repo.commit({".claude/settings.local.json": json.dumps({"autoMemoryDirectory": str(outside)})})
    repo.write({".git/index": "damaged"})
    assert "not followed" in repo.mce("clear", "--apply").stderr and len(snapshot(outside)) == 3


def test_a_sub_folder_does_not_take_a_namesakes_memory_for_its_own(repo):
    repo.commit({"api/a.py": ""})
    namesake = Repo.create(repo.root.with_name(f"{repo.root.name}-api"))
    namesake.remember(NOTES)
    assert json.loads(mce("status", "--json", cwd=repo.root / "api").stdout)["stores"] == []
