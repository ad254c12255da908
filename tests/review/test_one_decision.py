"""`mce review diff` and `mce review take`: what was shown and taken is applied, and nothing else."""

import json

import pytest

from tests.helpers import snapshot

RULES = "# Rules\n\nCards are charged in `src/pay.py`.\n\nWrite tests first.\n\nShip on Fridays.\n"
NOTE = "Refunds are in `src/pay.py`.\n\nThe logo is green.\n"


def propose(repo, file, quote, text):
    proposal = {
        "kind": "reword",
        "text": text,
        "reason": "It changed",
        "evidence": [{"file": file, "quote": quote}],
    }
    return repo.json("review", "add", "-", stdin=json.dumps({"proposals": [proposal]}))["proposals"][0]["id"]


@pytest.fixture
def shop(repo):
    """1 and 3 are safe fixes, and 2 and 4 proposals; the first two are in CLAUDE.md."""
    repo.commit(
        {"src/pay.py": "def charge():\n    return 1\n", "CLAUDE.md": RULES}, date="2026-01-01T12:00:00"
    )
    repo.move("src/pay.py", "src/billing.py", date="2026-02-01T12:00:00")
    repo.remember({"MEMORY.md": "- [Refunds](a.md)\n", "a.md": NOTE})
    propose(repo, "CLAUDE.md", "Write tests first.", "Write tests last.")
    propose(repo, "a.md", "The logo is green.", "The logo is blue.")
    return repo


def take(repo, *words, **options):
    return repo.mce("review", "take", repo.json("review", "diff")["view"], *words, **options)


def texts(repo):
    return (repo.root / "CLAUDE.md").read_text(), (repo.memory / "a.md").read_text()


def made(repo):
    rules, note = texts(repo)
    signs = ["billing" in rules, "tests last" in rules, "billing" in note, "blue" in note]
    return [number for number, sign in enumerate(signs, 1) if sign]


def test_the_diff_is_numbered_and_grouped_by_file(shop):
    shown = shop.mce("review", "diff").stdout
    assert shown.startswith("4 changes in 2 files: 2 proposals, 2 safe fixes.\n\n## CLAUDE.md\n[1] ")
    assert "[2] It changed\n-5: Write tests first.\n+5: Write tests last.\n" in shown
    assert texts(shop) == (RULES, NOTE)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["all"], [1, 2, 3, 4]),
        (["2"], [2]),
        (["all", "--except", "1,4"], [2, 3]),
        (["CLAUDE.md", "4"], [1, 2, 4]),
        (["1-3", "--except", "CLAUDE.md"], [3]),
        (["none"], []),
    ],
)
def test_only_what_is_taken_is_applied_with_one_undo(shop, words, expected):
    take(shop, *words)
    printed = shop.mce("dream", "--apply", "--fix").stdout
    assert made(shop) == expected and "stale-path" not in printed
    shop.mce("dream", "--apply", "--fix")
    assert made(shop) == expected
    assert len(shop.json("review", "diff")["changes"]) == 4 - len(expected)
    if expected:
        shop.mce("undo")
    assert texts(shop) == (RULES, NOTE)


def test_what_is_rejected_is_not_shown_again(shop):
    take(shop, "2", "--reject-rest")
    shop.mce("dream", "--apply", "--fix")
    assert shop.mce("review", "diff").stdout == "No change waits for a decision.\n"
    shop.mce("dream", "--apply", "--fix", "--redo")
    assert made(shop) == [1, 2, 3]


def test_a_fix_that_the_diff_did_not_show_waits_for_the_next_run(shop):
    take(shop, "all")
    before = snapshot(shop.remember({"b.md": "Receipts come from `src/pay.py`.\n"}))
    shop.mce("dream", "--apply", "--fix")
    after = snapshot(shop.memory)
    assert [name for name in before if before[name] != after[name]] == ["a.md"]
    shop.mce("dream", "--apply")
    assert "billing" in (shop.memory / "b.md").read_text()


@pytest.mark.parametrize("change", ["file", "proposal"])
def test_a_stale_view_is_refused(shop, change):
    view = shop.json("review", "diff")["view"]
    if change == "file":
        shop.write({"CLAUDE.md": f"Be brief.\n\n{RULES}"})
    else:
        propose(shop, "CLAUDE.md", "Ship on Fridays.", "Ship on Mondays.")
    assert "nothing was decided" in shop.mce("review", "take", view, "all", status=2).stderr
    assert not shop.json("review", "list", "--status", "approved")["count"]


@pytest.mark.parametrize("word", ["9", "0", "3-2", "other.md"])
def test_what_is_not_in_the_diff_cannot_be_named(shop, word):
    assert word in take(shop, "all", "--except", word, status=2).stderr


def test_an_approval_from_before_is_shown_and_can_be_left_out(shop):
    shop.mce("review", "mark", shop.json("review", "diff")["changes"][3]["proposal"], "approved")
    assert "(approved before)" in shop.mce("review", "diff").stdout
    take(shop, "2")
    shop.mce("dream", "--apply", "--fix")
    assert made(shop) == [2]


def test_two_changes_to_one_text_cannot_both_be_taken(shop):
    propose(shop, "CLAUDE.md", "tests first", "no tests")
    assert "2 and 3 change the same text" in take(shop, "all", status=2).stderr


def test_a_persona_is_taken_only_by_its_number(repo):
    persona = "---\nname: payer\ndescription: Pays\n---\nCards are charged in `src/pay.py`.\n"
    files = {"src/pay.py": "def charge():\n    return 1\n", ".claude/agents/payer.md": persona}
    repo.commit(files, date="2026-01-01T12:00:00")
    repo.move("src/pay.py", "src/billing.py", date="2026-02-01T12:00:00")
    assert "Approved 0 changes" in take(repo, "all", ".claude").stdout
    assert "Approved 1 change" in take(repo, "all", "1").stdout


def test_a_note_to_archive_is_one_line_with_its_reason(shop):
    shop.remember({"MEMORY.md": "- [Refunds](a.md)\n- [Plan](plan.md)\n", "plan.md": "Step one is done.\n"})
    card = next(
        each for each in shop.json("audit")["items"] if each["ask"] == "retire" and "plan" in each["file"]
    )
    verdict = {"id": card["id"], "verdict": "archive", "reason": "It is finished"}
    shop.mce("review", "add", "-", stdin=json.dumps({"verdicts": [verdict]}))
    shown = shop.mce("review", "diff").stdout.partition("## To archive\n")[2]
    assert shown.startswith(f"[5] {shop.memory / 'plan.md'}: It is finished\n") and "Step one" not in shown
    assert "-2: - [Plan](plan.md)" in shown
    take(shop, "5")
    shop.mce("dream", "--apply", "--fix")
    assert snapshot(shop.memory) == {"MEMORY.md": b"- [Refunds](a.md)\n", "a.md": NOTE.encode()}
