import shutil
import sqlite3
from contextlib import closing

import pytest

from mce.dream.result import Options
from mce.dream.run import dream
from mce.errors import MceError
from mce.gc.forget import forget
from mce.gc.log import history
from mce.gc.restore import restorable, restore
from mce.gc.session import changing
from mce.project import open_project
from mce.storage.blobs import digest_of
from tests.helpers import Repo, snapshot, write

DEPLOY = "Deploys leave on Tuesday mornings from the zanzibar runner, after the smoke suite has passed.\n"
STYLE = "Reviewers prefer short commits that each explain one decision.\n"
INDEX = "- [Deploy](deploy.md) — the zanzibar runner\n- [Style](style.md)\n"


def lost(project, **options):
    return sorted(f.path.name for f in dream(project, Options(**options)).findings if f.kind == "lost-note")


def call(action, project, *names):
    with changing(project) as db:
        return action(db, project, *([names] if names else []))


def holders(repo, word):
    """Every file in or beside the live store that holds `word`."""
    return [name for name, data in snapshot(repo.memory.parent).items() if word in data]


@pytest.fixture
def seen(repo):
    repo.remember({"MEMORY.md": INDEX, "deploy.md": DEPLOY, "style.md": STYLE})
    assert lost(repo.project) == []
    return repo


def test_a_loss_is_reported_once_and_stays_restorable(seen):
    seen.remember({"deploy.md": None})
    assert call(restorable, seen.project)
    assert lost(seen.project) == ["deploy.md"]
    assert lost(seen.project) == []
    assert [note["fate"] for note in seen.json("restore")["notes"]] == ["lost"]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("release.md", DEPLOY, []),
        ("archive/deploy.md", DEPLOY, []),
        ("ops/release.md", DEPLOY.replace("Tuesday", "Friday") + "Ask first.\n", []),
        ("release.md", "Releases are signed with the key that the platform team holds.\n", ["deploy.md"]),
    ],
)
def test_a_rename_is_no_loss(seen, name, text, expected):
    seen.remember({"deploy.md": None, name: text})
    assert lost(seen.project) == expected


def test_a_whole_store_is_lost_and_comes_back(seen):
    before = snapshot(seen.memory)
    shutil.rmtree(seen.memory)
    assert lost(seen.project) == ["MEMORY.md", "deploy.md", "style.md"]
    call(restore, seen.project, str(seen.memory))
    assert snapshot(seen.memory) == before


def test_narrowed_runs_and_sub_projects_raise_no_false_loss(seen, tmp_path):
    given = write(tmp_path.resolve() / "given", {"other.md": "Some other fact.\n"})
    seen.write({"web/.serena/memories/ui.md": "Buttons are round.\n"})
    web, narrowed = open_project(seen.root / "web"), open_project(seen.root, memory_dir=given)
    assert lost(narrowed) == lost(web) == lost(seen.project) == []
    seen.write({"web/.serena/memories/ui.md": None})
    assert lost(narrowed) == []
    shutil.rmtree(given)
    assert lost(seen.project) == []
    assert lost(web) == ["ui.md"]


def test_tracked_notes_are_left_to_git(repo):
    repo.commit({"memory-bank/deploy.md": DEPLOY})
    repo.write({"memory-bank/style.md": STYLE})
    lost(repo.project)
    shutil.rmtree(repo.root / "memory-bank")
    assert lost(repo.project) == ["style.md"]


def test_what_we_archive_is_no_loss_and_can_be_restored(seen):
    seen.remember({"twin.md": DEPLOY.upper()})
    assert lost(seen.project, apply=True) == lost(seen.project) == []
    (copy,) = call(restorable, seen.project)
    assert copy.fate == "archived"
    call(restore, seen.project, copy.path.name)
    assert copy.path.read_text().lower() == DEPLOY.lower()
    copy.path.unlink()
    assert lost(seen.project) == [copy.path.name]


def test_another_projects_run_in_a_shared_store_is_no_loss(repo, home, tmp_path):
    store = write(home / ".claude/agent-memory/reviewer", {"a.md": STYLE, "b.md": STYLE.upper()})
    lost(repo.project)
    lost(Repo.create(tmp_path.resolve() / "other").project, apply=True)
    assert len(snapshot(store)) == 1
    assert lost(repo.project) == []


def test_restore_gives_bytes_mode_time_and_a_link_and_can_be_undone(seen):
    data = b"\xef\xbb\xbf" + DEPLOY.encode().replace(b"\n", b"\r\n")
    note = seen.remember({"deploy.md": data}) / "deploy.md"
    note.chmod(0o640)
    before = note.stat()
    lost(seen.project)
    seen.remember({"deploy.md": None, "MEMORY.md": "- [Style](style.md)\n"})
    without = snapshot(seen.memory)
    seen.mce("restore", "Deploy")
    assert (note.read_bytes(), note.stat().st_mode) == (data, before.st_mode)
    assert note.stat().st_mtime_ns == before.st_mtime_ns
    assert "](deploy.md)" in (seen.memory / "MEMORY.md").read_text()
    seen.mce("undo")
    assert snapshot(seen.memory) == without
    assert lost(seen.project) == []


def test_restore_overwrites_nothing_and_the_lost_copy_outlives_a_namesake(seen):
    seen.remember({"deploy.md": None})
    lost(seen.project)
    seen.remember({"deploy.md": "Something new.\n"})
    with pytest.raises(MceError, match="exists"):
        call(restore, seen.project, "deploy")
    (seen.memory / "deploy.md").rename(seen.memory / "new.md")
    call(restore, seen.project, "deploy")
    assert (seen.memory / "deploy.md").read_text() == DEPLOY


@pytest.mark.parametrize("name", ["nothing", "", ".", "/", "*", "same"])
def test_an_unknown_or_ambiguous_name_purges_nothing(seen, name):
    seen.remember({"a/same.md": "One.\n", "b/same.md": "Two.\n"})
    with pytest.raises(MceError, match=r"no copy|could mean 2"):
        call(forget, seen.project, name)


def test_only_a_renamed_copy_expires(seen):
    seen.remember({"deploy.md": None, "style.md": None, "manners.md": STYLE})
    lost(seen.project)
    with closing(sqlite3.connect(seen.project.state_dir / "state.db")) as db, db:
        db.execute("UPDATE versions SET since = '2001-01-01' WHERE since != ''")
    assert [copy.path.name for copy in call(restorable, seen.project)] == ["deploy.md"]


def test_forget_leaves_no_trace_and_log_and_undo_still_work(seen):
    seen.remember({"MEMORY.md": "- [Style](style.md)\n"})
    lost(seen.project, apply=True)
    seen.mce("clear", "--apply")
    assert len(holders(seen, b"zanzibar")) >= 5
    assert seen.json("forget", "deploy.md")["left"] == []
    assert holders(seen, b"zanzibar") == []
    assert "zanzibar" not in seen.mce("log").stdout
    assert '"forgotten": true' in seen.mce("log", "--json").stdout
    seen.mce("undo")
    assert snapshot(seen.memory) == {"MEMORY.md": b"- [Style](style.md)\n", "style.md": STYLE.encode()}


def test_forget_purges_a_merge_and_names_the_note_that_still_has_the_text(repo):
    front = "---\ntask: Ship it\ndecisions:\n  - Use the queue\ndate: 2026-01-0{}\n---\n"
    repo.remember({"a.md": front.format(1) + DEPLOY, "b.md": front.format(2) + STYLE})
    lost(repo.project, apply=True)
    (copy,) = call(restorable, repo.project)
    word = b"zanzibar" if copy.path.name == "a.md" else b"Reviewers"
    (survivor,) = repo.memory.iterdir()
    assert list(call(forget, repo.project, copy.path.name).left) == [survivor]
    # The only copy left is that of the survivor as it stands, which may be lost in its turn.
    blob = f"mce/archive/blobs/{digest_of(survivor.read_bytes())}"
    assert [name for name in holders(repo, word) if "archive" in name] == [blob]
    assert history(repo.project)[0].made[0].forgotten
    survivor.write_text("Shipped.\n")
    call(forget, repo.project, survivor.name)
    assert holders(repo, word) == []


def test_forget_says_that_a_live_note_stays(seen):
    assert seen.memory / "deploy.md" in call(forget, seen.project, "deploy").left
    assert (seen.memory / "deploy.md").read_text() == DEPLOY


def test_forget_follows_an_index_line_that_a_run_unlinked(seen):
    seen.remember({"deploy.md": None})
    lost(seen.project, apply=True)
    assert list(call(forget, seen.project, "deploy").left) == [seen.memory / "MEMORY.md"]
    seen.remember({"MEMORY.md": "- [Style](style.md)\n"})
    lost(seen.project)
    assert holders(seen, b"zanzibar") == []


def test_a_note_that_comes_back_without_its_index_says_so(repo):
    repo.remember({"MEMORY.md": "- [A](a.md)\n- [B](b.md)\n", "a.md": "Green.\n", "b.md": "Blue.\n"})
    repo.mce("clear", "--apply")
    assert "`mce restore MEMORY.md` brings it back" in repo.mce("restore", "a").stderr
    assert repo.mce("restore", "MEMORY.md", "b").stderr == ""
