"""What release 0.1.0 stored opens whole, wherever the migration is cut off."""

import os
import shutil
import signal
import sqlite3
from contextlib import closing
from functools import partial
from itertools import count

import pytest

from mce.errors import MceError
from mce.gc.forget import forget
from mce.gc.log import history
from mce.gc.restore import restorable, restore
from mce.gc.undo import undo
from mce.storage.state import open_state
from tests.gc.runs import REFUSED, UNHARMED, sabotaged, settle
from tests.gc.test_faults import unsynced
from tests.gc.test_lost_notes import call, holders, lost
from tests.helpers import snapshot
from tests.storage.released import CLEARED, DEPLOY, NOTES, REFUND, SAID, VENDORS, unpack


@pytest.fixture
def old(tmp_path):
    return unpack(tmp_path.resolve())


def texts(folder):
    return {name: data.decode() for name, data in snapshot(folder).items()}


def test_the_cut_off_run_is_finished_and_every_run_can_be_undone(old):
    runs = history(old.project)
    assert [run.command for run in runs] == ["clear", "dream", "capture", "undo", "dream"]
    assert [step.path.name for run in runs for step in run.steps if step.forgotten] == ["gate.md"]
    assert "is now finished" in old.mce("restore").stderr
    assert "](refund.md)" in texts(old.memory)["MEMORY.md"]
    for _ in range(2):
        assert not undo(old.project).left
    assert texts(old.memory) == {**NOTES, "refund.md": REFUND}
    shutil.rmtree(old.memory)
    assert "gate.md: `mce forget` purged our copy" in old.mce("undo").stdout
    assert texts(old.memory) == CLEARED
    assert not (old.project.state_dir / "archive/runs").exists()


def test_lost_and_archived_notes_come_back_and_no_old_loss_is_reported_again(old):
    assert lost(old.project) == []
    fates = {copy.path.name: copy.fate for copy in call(restorable, old.project)}
    assert (fates["deploy.md"], fates["tabs2.md"], fates["logo.md"]) == ("lost", "archived", "archived")
    call(restore, old.project, "deploy", "logo")
    assert (texts(old.memory)["deploy.md"], texts(old.memory)["logo.md"]) == (DEPLOY, CLEARED["logo.md"])
    assert (old.memory / "deploy.md").stat().st_mode & 0o777 == 0o640


def test_what_happened_since_the_last_old_dream_is_noticed(old):
    old.remember({"vendors.md": "- Vendor 1 left.\n", "ship.md": None})
    assert lost(old.project) == ["ship.md", "vendors.md"]
    call(restore, old.project, "vendors", "ship")
    assert (texts(old.memory)["vendors.md"], texts(old.memory)["ship.md"]) == (VENDORS, NOTES["ship.md"])


def test_proposals_signals_and_conversations_are_kept(old):
    assert SAID in old.mce("signals", "list", "--days", "36500", "--json").stdout
    assert SAID in old.mce("exchanges", "--days", "36500").stdout
    assert "Release 2 shipped in May." in old.mce("review", "list", "--json").stdout


@pytest.mark.parametrize(("note", "word"), [("logo", b"teal"), ("deploy", b"zanzibar")])
def test_forget_reaches_the_old_copies_and_backups(old, note, word):
    (old.project.state_dir / "recall").mkdir()
    (old.project.state_dir / "recall/0.1.0-1-0.db").write_bytes(word)
    assert not call(forget, old.project, note).left
    assert holders(old, word) == []


def held(project):
    """Every text that a run or a version holds."""
    steps = [(step.before, step.after, step.done) for run in history(project) for step in run.steps]
    with open_state(project.state_dir) as db:
        versions = list(map(tuple, db.execute("SELECT path, hash, fate FROM versions")))
    return steps, versions, snapshot(project.state_dir / "archive/blobs")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("how", ["kill", "full"])
def test_a_migration_that_is_cut_off_anywhere_loses_nothing(old, tmp_path, monkeypatch, how):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    monkeypatch.setattr(sqlite3, "connect", partial(unsynced, sqlite3.connect))
    project, folder = old.project, old.project.state_dir
    saved, old_files = shutil.copytree(folder, tmp_path / "saved"), snapshot(folder / "archive/runs")
    steps, versions, blobs = held(project)
    assert set(old_files.values()) <= set(blobs.values())
    found = set()
    for number in count(1, 1 if how == "kill" else 7):  # A full disk is tried at fewer points, to save time.
        shutil.rmtree(folder)
        shutil.copytree(saved, folder)
        if (status := sabotaged(lambda: history(project) and None, number, how)) == UNHARMED:
            break
        assert status in ((-signal.SIGKILL,) if how == "kill" else (0, REFUSED)), number
        with closing(sqlite3.connect(folder / "state.db")) as db:
            found.add(version := db.execute("PRAGMA user_version").fetchone()[0])
        if version == 8:  # The release could still use it.
            assert snapshot(folder / "archive/runs") == old_files, number
        after = held(project)
        assert after[:2] == (steps, versions) and blobs.items() <= after[2].items(), number
        assert not snapshot(folder / "archive/runs"), number
    assert len(found) == 2


def test_a_copy_that_cannot_be_read_stops_the_migration(old):
    file = next(old.project.state_dir.glob("archive/runs/*/before/*/logo.md"))
    file.rename(aside := old.root / "aside")
    file.mkdir()
    with pytest.raises(MceError, match=r"cannot upgrade .*logo\.md"):
        settle(old.project)
    file.rmdir()
    aside.rename(file)
    call(restore, old.project, "logo")
    assert texts(old.memory)["logo.md"] == CLEARED["logo.md"]
