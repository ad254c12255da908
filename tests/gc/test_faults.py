"""Runs that are cut off, and runs that meet other writers."""

import os
import resource
import shutil
import signal
import sqlite3
import sys
import time
from functools import partial
from itertools import count

import pytest

from mce.dream.result import Options
from mce.dream.run import dream
from mce.gc import swap
from mce.gc.apply import apply_changes
from mce.gc.change import Change
from mce.gc.clear import clear
from mce.gc.log import history
from mce.gc.session import changing
from mce.gc.undo import undo
from tests.gc.runs import NOTES, REFUSED, UNHARMED, apply, exact, rot, sabotaged, settle, start
from tests.helpers import snapshot

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


def run(project, changes):
    with changing(project) as db:
        return apply_changes(db, project, "dream", changes)


@pytest.fixture(params=["exchange", "link"])
def either_swap(request, monkeypatch):
    if request.param == "link":
        monkeypatch.setattr(swap, "exchange", lambda *_: False)
    return request.param


@pytest.mark.parametrize("how", ["fail", "kill"])
@pytest.mark.parametrize("command", ["apply", "undo", "clear"])
def test_no_note_is_lost_whichever_write_is_the_last(repo, tmp_path, monkeypatch, command, how):
    sweep(repo, tmp_path, monkeypatch, command, how)


def test_nor_when_the_disk_stays_full(repo, tmp_path, monkeypatch):
    sweep(repo, tmp_path, monkeypatch, "edit", "full")


def test_nor_where_files_cannot_be_exchanged(repo, tmp_path, monkeypatch):
    monkeypatch.setattr(swap, "exchange", lambda *_: False)
    sweep(repo, tmp_path, monkeypatch, "edit", "kill")


def unsynced(connect, path, **options):
    db = connect(path, **options)
    db.execute("PRAGMA synchronous = OFF")
    return db


def sweep(repo, tmp_path, monkeypatch, command, how):
    # A kill loses nothing that was written, so waiting for the disk would only slow this down.
    monkeypatch.setattr(os, "fsync", lambda _: None)
    monkeypatch.setattr(sqlite3, "connect", partial(unsynced, sqlite3.connect))
    rot(repo, {"MEMORY.md": "- [A](a.md)\n- [B](b.md)\n", "a.md": NOTES["tabs.md"], "b.md": NOTES["tabs.md"]})
    project, memory = repo.project, repo.memory
    changes = [Change(memory / "new.md", memory, None, b"New.\n"), *dream(project, Options()).plan.changes]
    assert {change.action for change in changes} == {"create", "edit", "archive"}
    shutil.rmtree(project.state_dir / "inbox")
    if command == "undo":
        run(project, changes)
    work = {
        "apply": lambda: run(project, changes),
        "edit": lambda: run(project, changes[1:2]),
        "undo": lambda: undo(project),
        "clear": lambda: clear(project, apply=True),
    }[command]
    saved = shutil.copytree(memory.parent, tmp_path / "saved")
    old, old_bytes, earlier = exact(memory), snapshot(memory), len(history(project))
    work()
    new, ends = snapshot(memory), set()
    for number in count(1):
        shutil.rmtree(memory.parent)
        shutil.copytree(saved, memory.parent)
        status = sabotaged(work, number, how)
        if status == UNHARMED:
            break
        assert status in ((-signal.SIGKILL,) if how == "kill" else (0, REFUSED)), number
        # Before any recovery, each note is whole, and the log claims no edit that was not made.
        cut = {name: data for name, data in snapshot(memory).items() if name.endswith(".md")}
        assert all(cut.get(name) in (old_bytes.get(name), new.get(name)) for name in {*cut, *old, *new}), (
            number
        )
        for logged in history(project)[earlier:]:
            assert all(cut.get(step.path.name) == step.after for step in logged.made), number
        settle(project)
        if runs := history(project)[earlier:]:
            assert snapshot(memory) == new, number
            undo(project, runs[0].id)
        assert exact(memory) == old, number
        ends.add(len(runs))
    assert ends == {0, 1} and number > 20


def test_a_write_that_the_system_cuts_short_changes_no_note(repo):
    rot(repo, {"pay.md": NOTES["pay.md"] + "Filler.\n" * 40_000})
    old, note = exact(repo.memory), repo.memory / "pay.md"
    settle(repo.project)

    def work():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))
        run(repo.project, [Change(note, repo.memory, note.read_bytes(), b"Short.\n")])

    assert start(work)() == REFUSED
    settle(repo.project)
    assert exact(repo.memory) == old and not history(repo.project)
    assert not snapshot(repo.project.state_dir / "archive")


def test_repeating_an_undo_that_was_cut_off_takes_back_no_second_run(repo):
    rot(repo)
    run(repo.project, [Change(repo.memory / "new.md", repo.memory, None, b"New.\n")])
    old = exact(repo.memory)
    apply(repo)

    def work():
        swap.Swap.tidy = lambda _: os.kill(os.getpid(), signal.SIGKILL)
        undo(repo.project)

    assert start(work)() == -signal.SIGKILL
    assert "cut off" in undo(repo.project).warnings[0]
    assert exact(repo.memory) == old


def test_of_two_runs_at_once_one_makes_the_changes(repo):
    rot(repo)
    old = exact(repo.memory)
    waits = [start(lambda: len(apply(repo).changes)) for _ in range(2)]
    assert sorted(wait() for wait in waits)[0] == 0
    (only,) = history(repo.project)
    assert len(only.made) >= 3 and not only.skipped
    undo(repo.project)
    assert exact(repo.memory) == old


@pytest.mark.parametrize("after", [b"Fixed.\n", None])
@pytest.mark.parametrize("writer", ["append", "replace"])
def test_a_write_between_the_comparison_and_the_swap_is_kept(repo, monkeypatch, either_swap, writer, after):
    note = repo.remember({"a.md": "Old.\n"}) / "a.md"
    read = swap.read_if_there

    def read_then_write(path):
        data = read(path)
        monkeypatch.setattr(swap, "read_if_there", read)
        if writer == "replace":
            note.unlink()
            note.write_bytes(data)
        with note.open("ab") as file:
            file.write(b"Host.\n")
        return data

    monkeypatch.setattr(swap, "read_if_there", read_then_write)
    done = run(repo.project, [Change(note, repo.memory, b"Old.\n", after)])
    assert snapshot(repo.memory) == {"a.md": b"Old.\nHost.\n"}
    assert done.skipped and not history(repo.project)[0].made


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells of open files")
def test_a_note_that_is_open_for_writing_is_left_to_its_writer(repo, either_swap):
    note = repo.remember({"a.md": "Old.\n"}) / "a.md"
    with note.open("ab") as file:
        done = run(repo.project, [Change(note, repo.memory, b"Old.\n", b"Fixed.\n")])
        file.write(b"Host.\n")
    assert snapshot(repo.memory) == {"a.md": b"Old.\nHost.\n"} and done.skipped


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells of open files")
def test_a_writer_that_appends_throughout_loses_no_line(repo):
    note = repo.remember({"a.md": "0\n"}) / "a.md"
    project, total = repo.project, 600

    def append():
        for number in range(total):
            with note.open("a") as file:
                file.write(f"line {number}\n")
            time.sleep(number % 40 // 39 * 0.08 + 0.0002)

    wait = start(append)
    while f"line {total - 1}\n".encode() not in (before := note.read_bytes()):
        run(project, [Change(note, repo.memory, before, b"0" + before)])
    assert wait() == 0
    assert sorted(note.read_text().splitlines()[1:]) == sorted(f"line {n}" for n in range(total))
    assert any(each.skipped for each in history(project))


def test_a_copy_stays_if_its_survivor_changed_after_the_plan(repo):
    changes = dream(rot(repo).project, Options()).plan.changes
    repo.remember({"MEMORY.md": NOTES["MEMORY.md"] + "- A new fact\n"})
    done = run(repo.project, changes)
    assert [step.path.name for step in done.made] == ["pay.md"]
    assert {"tabs.md", "tabs2.md"} <= snapshot(repo.memory).keys()


def test_a_file_that_cannot_be_written_does_not_hold_up_later_runs(repo):
    memory = repo.remember({"topics": "A file, where a folder is needed.\n"})
    changes = [Change(memory / name, memory, None, b"New.\n") for name in ("topics/a.md", "b.md")]
    done = run(repo.project, changes)
    assert done.finished and [step.path.name for step in done.made] == ["b.md"]
