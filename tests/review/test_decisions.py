"""Decisions that cross: with another decision, with each other's changes, with the files, with an undo."""

import json
import os
import select
import subprocess
import sys
import time

import pytest

from mce.errors import MceError
from mce.review import decide, intake
from mce.review.ledger import open_ledger
from tests.helpers import SOURCE, snapshot

FRIDAY, REVIEWER, TUESDAY = (
    "We ship every Friday.",
    "Rollbacks need a reviewer.",
    "Deploys go out on Tuesdays.",
)
MONDAY, SUNDAY = "We ship every Monday.", "We ship every Sunday."
RULE = "Write tests first."


@pytest.fixture
def shop(repo):
    repo.commit({"CLAUDE.md": f"# Rules\n\n- {RULE}\n", "app.py": "x = 1\n"})
    notes = {"a.md": f"{FRIDAY} {REVIEWER}\n", "b.md": f"{TUESDAY} Ask the team.\n", "c.md": "Tag it.\n"}
    repo.remember({**notes, "MEMORY.md": "".join(f"- [{name}]({name})\n" for name in notes)})
    return repo


def reword(text, quote=FRIDAY, file="a.md"):
    return {"kind": "reword", "text": text, "evidence": [{"file": file, "quote": quote}]}


def between(kind, keep, other, **more):
    quotes = {"a.md": FRIDAY, "b.md": TUESDAY, "c.md": "Tag it."}
    evidence = [{"file": name, "quote": quotes[name]} for name in (keep, other)]
    return {"kind": kind, "keep": keep, "evidence": evidence, **more}


def propose(shop, *proposals):
    return [each.id for each in intake.add(shop.project, {"proposals": list(proposals)}).proposals]


def approve(shop, *proposals):
    return [each.id for each in decide.mark(shop.project, propose(shop, *proposals), "approved")]


def get(shop, name):
    with open_ledger(shop.project) as ledger:
        return ledger.get(name)


def note(shop, name="a.md"):
    return (shop.memory / name).read_text()


@pytest.mark.parametrize(
    "late", [("mark", "approved"), ("update", "--text", SUNDAY), ("update", "--title", "Other")]
)
def test_a_decision_on_a_stale_view_is_refused(shop, late):
    (name,) = propose(shop, reword(MONDAY))
    seen = f"{name[:6]}@{shop.json('review', 'show', name)['revision']}"
    shop.mce("review", "mark", seen, "rejected", "--reason", "Friday is right")
    error = shop.mce("review", late[0], seen, *late[1:], status=2).stderr
    assert "has changed since it was shown: it is rejected (Friday is right)" in error
    assert get(shop, name).standing == "rejected (Friday is right)"


def test_one_stale_view_refuses_all_and_a_dream_makes_none_stale(shop):
    names = propose(shop, reword(MONDAY), reword("Ask first.", REVIEWER))
    first, second = (get(shop, name).as_seen for name in names)
    shop.mce("dream")
    decide.update(shop.project, second, {"text": "Never roll back."})
    with pytest.raises(MceError, match="has changed"):
        decide.mark(shop.project, [first, second], "approved")
    with pytest.raises(MceError, match="has changed"):
        intake.add(shop.project, {"verdicts": [{"id": second, "verdict": "distinct"}]})
    assert {get(shop, name).status for name in names} == {"new"}
    assert first in shop.mce("review", "show", names[0]).stdout
    assert decide.mark(shop.project, [first], "approved")[0].status == "approved"


def test_a_bare_id_overrules_a_rejection_and_keeps_its_reason(shop):
    names = propose(shop, reword(MONDAY))
    decide.mark(shop.project, names, "rejected", "Friday is right")
    assert decide.mark(shop.project, names, "rejected")[0].reason == "Friday is right"
    (marked,) = decide.mark(shop.project, names, "approved")
    assert (marked.status, marked.reason) == ("approved", "it had been rejected: Friday is right")


def test_the_walk_overwrites_nothing_that_was_decided_meanwhile(shop):
    names = propose(shop, reword(MONDAY), reword("Ask first.", REVIEWER), reword("Tag.", "Tag it.", "c.md"))
    ours, theirs = pytest.importorskip("pty").openpty()
    command, env = [sys.executable, "-P", "-m", "mce", "review"], {**os.environ, "PYTHONPATH": str(SOURCE)}

    def read_until(text):
        shown, deadline = "", time.monotonic() + 60
        while text not in shown:
            assert time.monotonic() < deadline, shown
            shown += os.read(ours, 65536).decode() if select.select([ours], [], [], 0.1)[0] else ""
        return shown

    process = subprocess.Popen(command, cwd=shop.root, env=env, stdin=theirs, stdout=theirs, stderr=theirs)
    try:
        read_until("[q]uit")
        decide.mark(shop.project, names[:2], "rejected", "Not so")
        os.write(ours, b"a\n")
        assert f"{names[1]} no longer waits: it is rejected (Not so)" in read_until("[q]uit")
        decide.update(shop.project, names[2], {"text": "Never tag."})
        os.write(ours, b"a\n")
        assert "+Never tag." in read_until("[q]uit") and get(shop, names[2]).status == "new"
        os.write(ours, b"a\n")
        assert "left" not in read_until("dream --apply")
        assert process.wait(60) == 0
    finally:
        process.kill()
        os.close(ours)
        os.close(theirs)
    assert [get(shop, name).standing for name in names] == ["rejected (Not so)"] * 2 + ["approved"]


@pytest.mark.parametrize(
    "changes",
    [
        [reword(MONDAY), reword(SUNDAY)],
        [reword(f"{FRIDAY} At noon."), reword("each week", "every Friday")],
        [reword(MONDAY), between("supersede", "b.md", "a.md")],
        [reword("Ask first.", REVIEWER), between("supersede", "b.md", "a.md", remove="note")],
        [reword(MONDAY), between("merge", "a.md", "b.md", text="We ship twice a week.")],
        [between("supersede", "a.md", "b.md"), between("supersede", "b.md", "a.md")],
        [between("supersede", *pair) for pair in (("a.md", "b.md"), ("b.md", "c.md"), ("c.md", "a.md"))],
    ],
)
def test_changes_that_clash_are_shown_and_none_is_made(shop, changes):
    names, before = approve(shop, *changes), snapshot(shop.memory)
    said = shop.mce("dream", "--apply").stderr
    assert snapshot(shop.memory) == before
    assert all(f"{name} was skipped: it clashes with" in said for name in names)
    assert "mce dream --apply" in shop.mce("review", "mark", *names[1:], "rejected").stdout
    shop.mce("dream", "--apply")
    assert get(shop, names[0]).status == "applied"


@pytest.mark.parametrize(
    ("changes", "after"),
    [
        ([reword(MONDAY), reword("Ask first.", REVIEWER)], f"{MONDAY} Ask first.\n"),
        ([reword(""), reword("", REVIEWER)], ""),
        ([reword(MONDAY), between("supersede", "a.md", "b.md")], f"{MONDAY} {REVIEWER}\n"),
        ([between("supersede", "b.md", "a.md"), between("supersede", "c.md", "a.md")], f"{REVIEWER}\n"),
    ],
)
def test_changes_that_agree_are_all_made(shop, changes, after):
    names = approve(shop, *changes)
    assert "skipped" not in shop.mce("dream", "--apply").stderr
    assert note(shop) == after and all(get(shop, name).run for name in names)


def test_a_clash_over_a_rule_is_in_no_patch_until_it_is_settled(shop):
    first, second = propose(
        shop, *(reword(text, RULE, "CLAUDE.md") for text in ("Test last.", "Never test."))
    )
    assert shop.json("review", "mark", first, "approved")["patches"]
    assert shop.json("review", "show", second)["clashes_with"] == first
    done = shop.mce("review", "mark", second, "approved", "--json")
    clash = f"{first} cannot be carried out: it clashes with the approved proposal {second} at CLAUDE.md:3"
    assert clash in done.stderr and not json.loads(done.stdout)["patches"]
    assert clash in shop.mce("review").stderr
    assert second in shop.json("review", "show", first)["obstacle"]
    (patch,) = shop.json("review", "mark", first, "rejected")["patches"]
    subprocess.run(patch["command"], shell=True, check=True)
    assert "- Never test.\n" in (shop.root / "CLAUDE.md").read_text()


@pytest.mark.parametrize("kind", ["reword", "rule"])
def test_a_change_in_the_file_is_not_taken_back_in_the_ledger_alone(shop, kind):
    (name,) = propose(shop, reword("Be brief.", RULE, "CLAUDE.md") | {"kind": kind, "file": "CLAUDE.md"})
    (patch,) = shop.json("review", "mark", name, "approved")["patches"]
    subprocess.run(patch["command"], shell=True, check=True)
    assert "its change is in CLAUDE.md" in shop.mce("review", "mark", name, "rejected", status=2).stderr
    for status in ("new", "monitor"):
        with pytest.raises(MceError, match="has been applied"):
            decide.mark(shop.project, [name], status)
    with pytest.raises(MceError, match="has been applied"):
        decide.update(shop.project, name, {"text": "Be clear."})
    assert decide.mark(shop.project, [name], "approved")[0].status == "applied"
    shop.git("checkout", "CLAUDE.md")
    assert decide.mark(shop.project, [name], "rejected")[0].status == "rejected"


@pytest.mark.parametrize("anew", ["same words", "other words", "another proposal"])
def test_what_is_approved_after_an_undo_is_made(shop, anew):
    (name,) = approve(shop, reword(MONDAY))
    shop.mce("dream", "--apply")
    shop.mce("undo")
    assert "it was undone" in shop.mce("dream", "--apply").stderr and FRIDAY in note(shop)
    if anew == "other words":
        decide.update(shop.project, name, {"text": SUNDAY})
    elif anew == "another proposal":
        (name,) = propose(shop, reword(SUNDAY))
    assert "reject one" not in shop.mce("review", "mark", name, "approved").stderr
    shop.mce("dream", "--apply")
    assert note(shop) == f"{MONDAY if anew == 'same words' else SUNDAY} {REVIEWER}\n"
    shop.mce("undo")
    shop.mce("dream", "--apply")
    assert FRIDAY in note(shop)


def test_a_change_that_comes_back_is_applied_whatever_was_decided_meanwhile(shop):
    (name,) = approve(shop, reword(MONDAY))
    shop.mce("dream", "--apply")
    undo = shop.json("undo")["run"]
    decide.mark(shop.project, [name], "rejected")
    shop.mce("undo", undo)
    assert MONDAY in note(shop) and get(shop, name).status == "applied"
