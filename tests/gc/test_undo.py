"""`mce log` and `mce undo`."""

import shutil
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mce.errors import MceError
from mce.gc.clear import clear
from mce.gc.log import history
from mce.gc.merge import merge
from mce.gc.undo import undo
from tests.gc.runs import NOTES, apply, exact, rot
from tests.helpers import snapshot

TOKEN = "ghp_" + "R7x2Kq9LmN4pZ8vT1bY6cW3dF5gH0jS2aE9u"


def test_the_printed_command_takes_a_run_back_and_the_log_shows_both(repo):
    assert "no run to undo" in repo.mce("undo", status=2).stderr
    old = exact(rot(repo, {**NOTES, "pay.md": f"Token: {TOKEN}\n{NOTES['pay.md'][12:]}"}).memory)
    printed = repo.mce("dream", "--apply").stdout.partition("To take it back: mce ")[2].split("\n")[0]
    assert "restored" in repo.mce(*printed.split()).stdout
    assert exact(repo.memory) == old
    text, (taken_back, made) = repo.mce("log").stdout, repo.json("log")["runs"]
    assert "+Cards are charged in `lib/pay.py`." in text and "[REDACTED]" in text
    assert TOKEN not in text + str(made)
    assert taken_back["undoes"] == made["id"]
    assert {change["undone_by"] for change in made["changes"]} == {taken_back["id"]}


def test_an_undone_fix_waits_to_be_asked_for(repo):
    apply(rot(repo))
    fixed = snapshot(repo.memory)
    undo(repo.project)
    again = apply(repo)
    assert not again.changes and all("--redo" in finding.advice for finding in again.findings)
    apply(repo, redo=True)
    assert snapshot(repo.memory) == fixed
    undo(repo.project, undo(repo.project).run.id)
    assert snapshot(repo.memory) == fixed


def test_deferred_fixes_follow_and_each_undo_goes_one_run_further_back(repo):
    old = exact(rot(repo).memory)
    first = apply(repo, max_changes=1)
    assert len(first.changes) == 1 and first.plan.deferred
    between = exact(repo.memory)
    assert apply(repo).changes
    for expected in (between, old):
        undo(repo.project)
        assert exact(repo.memory) == expected
    with pytest.raises(MceError, match="undone already"):
        undo(repo.project, first.run.id)


def test_a_later_edit_is_kept(repo):
    apply(rot(repo))
    with (repo.memory / "pay.md").open("a") as file:
        file.write("Refunds take a week.\n")
    assert not undo(repo.project).left
    assert (repo.memory / "pay.md").read_text() == NOTES["pay.md"] + "Refunds take a week.\n"


def test_a_clash_overwrites_nothing_and_can_be_settled_by_hand(repo):
    apply(rot(repo))
    repo.remember({"pay.md": "Cards are charged by the bank now.\n"})
    assert "pay.md: a later edit clashes" in repo.mce("undo", status=2).stdout
    expected = {**NOTES, "pay.md": "Cards are charged by the bank now.\n"}
    assert snapshot(repo.memory) == {name: text.encode() for name, text in expected.items()}
    repo.remember({"pay.md": NOTES["pay.md"]})
    assert not undo(repo.project).left
    assert not history(repo.project)[0].standing and not history(repo.project)[-1].made


@pytest.mark.parametrize("native", [{}, {"pay.md": NOTES["pay.md"]}])
def test_an_undo_on_another_branch_does_not_use_the_run_up(repo, native):
    repo.write({".serena/memories/pay.md": NOTES["pay.md"]})
    rot(repo, native).git("checkout", "-qb", "fix")
    apply(repo)
    repo.commit()
    repo.git("checkout", "-q", "main")
    if native:
        assert len(undo(repo.project).run.made) == 1
    assert "another branch" in repo.mce("undo", status=2).stderr
    repo.git("checkout", "-q", "fix")
    undo(repo.project)
    assert (repo.root / ".serena/memories/pay.md").read_text() == NOTES["pay.md"]


def test_undoing_a_clear_keeps_the_index_that_the_host_has_started_since(repo):
    clear(rot(repo).project, apply=True)
    repo.remember({"MEMORY.md": "- [New](new.md)\n", "new.md": "New.\n", "pay.md": "Another.\n"})
    assert [step.path.name for step in undo(repo.project).left] == ["pay.md"]
    now = snapshot(repo.memory)
    assert now["MEMORY.md"].decode() == NOTES["MEMORY.md"] + "- [New](new.md)\n"
    assert now["pay.md"] == b"Another.\n" and len(now) == 5


def test_a_pinned_note_is_changed_by_neither_apply_nor_undo(repo):
    pinned = "---\npinned: true\n---\nSee `gone.py`.\n"
    apply(rot(repo, {"keep.md": pinned, "pay.md": NOTES["pay.md"]}))
    fixed = snapshot(repo.memory)
    repo.write({".code-dreaming/config.toml": 'pinned = ["pay.md"]\n'})
    assert [step.reason for step in undo(repo.project).left] == ["it is pinned"]
    assert snapshot(repo.memory) == fixed and fixed["keep.md"].decode() == pinned


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        ("a\nB\n", "a\nb\n", "A\nB\nc\n", "A\nb\nc\n"),
        ("a\nours\n", "a\n", "a\nours\nhost\n", "a\nhost\n"),
        ("a\r\nB", "a\r\nb", "a\r\nB\r\nc\r\n", "a\r\nb\r\nc\r\n"),
        ("a\nB", "a\nb", "A\nB", "A\nb"),
        ("a\n", "a\nb\n", "a\nc\n", "a\nb\nc\n"),
        ("a\nB\n", "a\nb\n", "a\nB!\n", None),
        ("a\nB\n", "a\nb\n", "a\n", None),
        ("a\nb\nc\n", "c\n", "a\nnew\nb\nc\n", None),
    ],
)
def test_only_changes_to_the_same_lines_clash(base, ours, theirs, merged):
    assert merge(base.encode(), ours.encode(), theirs.encode()) == (merged and merged.encode())


FRONTS = [
    "",
    "---\nname:   'x'  # kept\nmetadata: {type: project}\n---\n",
    "---\nname: [unclosed\n\t: :\n---\n",
]
FILLERS = [
    "",
    "Plain words.  ",
    "\tПривет, мир",
    "設計メモ 😀",
    "مرحبا",
    "e\u0301 \u2028 \x0c",
    "<!-- aside -->",
]
NOTE = st.tuples(
    st.sampled_from(["", "\ufeff"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(FRONTS),
    st.lists(st.sampled_from(FILLERS), max_size=3),
    st.sampled_from(
        ["Cards are charged in `src/pay.py`", "The flags are set in `gone.py`", "Nothing is cited"]
    ),
    st.sampled_from(["", "\n", "\n\nThe end.  \n\n"]),
)
NAMES = ["a.md", "two words.md", "設計 メモ.md", "Ünï.md", "topics/b.md"]


def test_apply_keeps_to_its_spans_settles_at_once_and_can_be_undone(repo):
    rot(repo, {})
    serial, changed = count(), []

    @settings(max_examples=12)
    @given(st.dictionaries(st.sampled_from(NAMES), NOTE, min_size=1), st.booleans(), st.booleans())
    def check(shapes, with_copy, with_index):
        shutil.rmtree(repo.memory.parent, ignore_errors=True)
        notes = {}
        for name, (bom, newline, front, fillers, claim, end) in shapes.items():
            body = "\n\n".join([f"Fact {next(serial)} of {name[:-3]}.", *fillers, f"{claim} today.{end}"])
            notes[name] = bom + (front + body).replace("\n", newline)
        twins = {name, "copy.md"} if with_copy else set()
        notes |= dict.fromkeys(twins, notes[name])
        if with_index:
            notes["MEMORY.md"] = f"{bom}# Index{newline}- [A](a.md) — first{newline}- [Lost](lost.md) — words"
        old = exact(repo.remember(notes))

        first = apply(repo)
        once = exact(repo.memory)
        for name in shapes.keys() - twins:
            head, gone, tail = notes[name].replace("`src/pay.py`", "`lib/pay.py`").partition("`gone.py`")
            text = once[name][0].decode()
            mark = text[len(head + gone) : len(text) - len(tail)]
            assert text == head + gone + mark + tail and once[name][1:] == old[name][1:]
            assert mark.startswith(" [STALE") and mark.endswith("]") if gone else not mark
        assert not apply(repo).changes and exact(repo.memory) == once
        if first.run:
            changed.append(first.run)
            assert not undo(repo.project).left
            assert exact(repo.memory) == old
            assert not apply(repo).changes

    check()
    assert len(changed) > 6
