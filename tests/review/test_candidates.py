import os
import subprocess
from dataclasses import replace

import pytest

from mce.checks.conflict import check
from mce.memory.document import Document, Store, read_document
from mce.review.candidates import write_candidates
from mce.workspace import Workspace

DECISION = "Retry must also cover a 503."
ADDED = f"Newer decision: {DECISION}"
TOKEN = "ghp" + "_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"


def propose(repo, inbox, decision=DECISION):
    """Check two notes that hold the decision, write the candidates, and apply their patch."""
    store = Store("given", repo.root / "notes", "")
    notes = [Document(store.path / name, decision, 0, store) for name in ("a.md", "b.md")]
    rules = read_document(repo.root / "CLAUDE.md")
    found = check(Workspace(repo.project, repo.project.db), notes, [rules])
    conflicts = [replace(finding, id=finding.path.stem) for finding in found]
    for patch in write_candidates(repo.project, inbox, conflicts, {rules.path: rules}):
        subprocess.run(patch.command, shell=True, check=True)
    return rules.path.read_bytes().decode()


@pytest.mark.parametrize(
    ("head", "addition", "tail"),
    [
        ("# Rules\n\n- Retry only on a timeout.", f"\n- {ADDED}", "\n- Be brief.\n"),
        ("\ufeff* Retry only on a timeout.", f"\r\n* {ADDED}", "\r\n* Be brief.\r\n"),
        ("1. Retry only on\n   a timeout.\n   - Log it.\n\n   More.", f"\n2. {ADDED}", "\n\nEnd\n"),
        ("- Network\n  - Retry only on a timeout.", f"\n  - {ADDED}", "\n- Other\n"),
        ("Retry only on a timeout.\nBe brief.", f"\n\n{ADDED}", ""),
        ("> Retry only on a timeout.", f"\n>\n> {ADDED}", "\n"),
    ],
)
def test_the_decision_joins_the_rule_once_and_closes_the_conflict(repo, tmp_path, head, addition, tail):
    repo.write({"CLAUDE.md": head + tail})
    inbox = tmp_path / "inbox"
    assert propose(repo, inbox) == head + addition + tail
    page = (inbox / "conflict-a.md").read_text()
    assert DECISION in page and "Retry only on a timeout." in page and "`notes/a.md:1`" in page
    (inbox / "conflict-mine.md").write_text("Not a candidate.")
    assert propose(repo, inbox) == head + addition + tail
    assert [path.name for path in inbox.iterdir()] == ["conflict-mine.md"]


def test_the_decision_stays_text_and_holds_no_secret(repo, tmp_path):
    repo.write({"CLAUDE.md": "- Retry only on a timeout.\n"})
    inbox = tmp_path / "inbox"
    decision = f'---\ndecisions: ["Retry must also cover a 503 @a.md `@b` <!--\\n# x {TOKEN}"]\n---\n'
    result = propose(repo, inbox, decision)
    assert result.endswith("a 503 `@`a.md `@b` \\<\\!-- # x [REDACTED]\n")
    assert not any(TOKEN in path.read_text() for path in inbox.iterdir())
    assert propose(repo, inbox, decision) == result


NOTE, RULE = {".serena/memories/retry.md": DECISION}, {"CLAUDE.md": "- Retry only on a timeout.\n"}


@pytest.mark.parametrize(
    ("first", "second", "day", "is_patched"),
    [(NOTE, RULE, 2, False), (NOTE, RULE, 1, False), (NOTE, RULE, None, False), (RULE, NOTE, 2, True)],
)
def test_a_note_older_than_the_rule_is_no_newer_decision(repo, first, second, day, is_patched):
    repo.commit({"CLAUDE.md": "# Rules\n"} | first, date="2026-01-01T12:00:00Z")
    repo.write(second)
    if day:
        repo.commit(date=f"2026-01-0{day}T12:00:00Z")
    result = repo.json("dream")
    (finding,) = result["findings"]
    assert bool(result["patches"]) is is_patched
    assert bool(repo.json("review", "mark", finding["id"], "approved")["patches"]) is is_patched


def test_an_mtime_dates_no_note(repo):
    repo.commit(RULE)
    os.utime(repo.remember({"retry.md": DECISION}) / "retry.md", (0, 0))
    assert repo.json("dream")["patches"]
