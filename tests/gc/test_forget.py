"""`forget` and `restore` after other runs, and what `undo` then says."""

import os
import shutil
import signal
import sqlite3
from functools import partial
from itertools import count

import pytest

from mce.errors import MceError
from mce.gc.adopt import adopt
from mce.gc.clear import clear
from mce.gc.forget import forget
from mce.gc.log import history
from mce.gc.restore import restore
from mce.gc.undo import undo
from tests.gc.runs import NOTES, UNHARMED, apply, rot, sabotaged
from tests.gc.test_faults import unsynced
from tests.gc.test_lost_notes import DEPLOY, INDEX, STYLE, call, holders, lost
from tests.helpers import snapshot, write

STORE = {"MEMORY.md": INDEX, "deploy.md": DEPLOY, "style.md": STYLE}


def test_an_adopted_note_is_one_note(repo):
    old = write(repo.memory.parent.parent / "-gone" / "memory", {"deploy.md": DEPLOY})
    repo.remember({"style.md": STYLE})
    adopt(repo.project, old)
    clear(repo.project, apply=True)
    assert [step.path for step in call(restore, repo.project, "deploy").run.made] == [
        repo.memory / "deploy.md"
    ]
    repo.remember({"deploy.md": None})
    assert set(call(forget, repo.project, "deploy.md").notes) == {
        old / "deploy.md",
        repo.memory / "deploy.md",
    }
    assert holders(repo, b"zanzibar") == []


def test_an_emptied_index_keeps_no_line_of_a_forgotten_note(repo):
    repo.remember({"MEMORY.md": INDEX.splitlines()[0], "deploy.md": DEPLOY})
    lost(repo.project)
    repo.remember({"MEMORY.md": "", "deploy.md": None})
    call(forget, repo.project, "deploy")
    assert holders(repo, b"zanzibar") == []


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_purge_that_is_killed_anywhere_can_be_run_again(repo, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    monkeypatch.setattr(sqlite3, "connect", partial(unsynced, sqlite3.connect))
    project, folder = repo.project, repo.remember(STORE).parent
    lost(project)
    repo.remember({"deploy.md": None})
    lost(project, apply=True)
    repo.remember({"MEMORY.md": "- [Style](style.md)\n"})
    saved = shutil.copytree(folder, tmp_path / "saved")
    for number in count(1):
        shutil.rmtree(folder)
        shutil.copytree(saved, folder)
        if (status := sabotaged(lambda: call(forget, project, "deploy"), number, "kill")) == UNHARMED:
            break
        assert status == -signal.SIGKILL
        call(forget, project, "deploy")
        assert holders(repo, b"zanzibar") == [], number
        assert (repo.memory / "style.md").read_text() == STYLE
    assert number > 10


def test_undo_names_what_was_forgotten(repo):
    repo.remember(STORE)
    clear(repo.project, apply=True)
    call(forget, repo.project, "deploy")
    assert "deploy.md: `mce forget` purged our copy" in repo.mce("undo").stdout
    with pytest.raises(MceError, match="`mce forget` purged"):
        undo(repo.project, history(repo.project)[0].id)


def test_no_earlier_run_is_undone_in_place_of_a_forgotten_one(repo):
    apply(rot(repo))
    repo.remember({"pay.md": NOTES["pay.md"]})
    apply(repo)
    call(forget, repo.project, "pay")
    before = snapshot(repo.memory)
    with pytest.raises(MceError, match="`mce forget` purged"):
        undo(repo.project)
    assert snapshot(repo.memory) == before


def test_a_fold_stays_if_the_old_index_was_forgotten(repo):
    repo.remember({"MEMORY.md": "".join(f"- fact {n}\n" for n in range(260))})
    apply(repo)
    folded = snapshot(repo.memory)
    call(forget, repo.project, "MEMORY.md")
    assert undo(repo.project).left and snapshot(repo.memory) == folded


@pytest.mark.parametrize("index", [INDEX, "\ufeff- [Deploy](./deploy.md), [Style](style.md)\r\n"])
def test_restore_relinks_the_line_that_a_run_unlinked(repo, index):
    before = snapshot(repo.remember({**STORE, "MEMORY.md": index}))
    lost(repo.project)
    repo.remember({"deploy.md": None})
    lost(repo.project, apply=True)
    assert b"deploy.md" not in snapshot(repo.memory)["MEMORY.md"]
    call(restore, repo.project, "deploy")
    assert snapshot(repo.memory) == before


def test_a_note_committed_to_another_branch_is_no_loss(repo):
    repo.commit({"a.py": "x = 1\n"})
    repo.write({".serena/memories/deploy.md": DEPLOY, ".serena/memories/style.md": STYLE})
    lost(repo.project)
    repo.write({".serena/memories/style.md": None})
    repo.git("switch", "-qc", "topic")
    repo.commit()
    repo.git("switch", "-q", "main")
    assert lost(repo.project) == ["style.md"]


@pytest.mark.parametrize("tracked", [False, True])
def test_an_old_twin_in_another_store_hides_no_loss(repo, tracked):
    repo.write({".serena/memories/deploy.md": DEPLOY})
    if tracked:
        repo.commit()
    repo.remember(STORE)
    lost(repo.project)
    repo.remember({"deploy.md": None})
    assert lost(repo.project) == ["deploy.md"]


def test_a_note_moved_into_git_is_no_loss(repo):
    repo.remember(STORE)
    lost(repo.project)
    repo.remember({"deploy.md": None})
    repo.commit({".serena/memories/deploy.md": DEPLOY})
    assert lost(repo.project) == []


def test_a_fix_that_never_fits_the_limit_names_the_limit_it_needs(repo):
    rot(repo, {name: text for name, text in NOTES.items() if name != "pay.md"})
    assert "Use --max-changes 3 or more" in repo.mce("dream", "--apply", "--max-changes", "1").stdout
    assert "`--max-changes 3`" in apply(repo, max_changes=1).outputs[0].report.read_text()
    assert not apply(repo, max_changes=3).plan.deferred
