import pytest

from mce.checks import stale_status
from mce.checks.finding import Doubt
from tests.checks.staleness import context_of, note

STATUS = "Refunds are in progress on `feat/refunds`.\n"


def found(repo, text, name="note.md"):
    return list(stale_status.check(context_of(repo.project), [note(repo, text, name)]))


@pytest.fixture
def shop(repo):
    repo.commit({"a.txt": "a\n"})
    repo.git("switch", "-qc", "feat/refunds")
    repo.commit({"b.txt": "b\n"})
    repo.commit({"c.txt": "c\n"})
    repo.git("switch", "-q", "main")
    repo.commit({"a.txt": "aa\n"})
    return repo


@pytest.mark.parametrize("how", ["merged", "deleted", "squashed"])
def test_a_merged_branch_is_not_in_progress(shop, how):
    assert found(shop, STATUS) == []
    if how == "squashed":
        shop.git("merge", "--squash", "feat/refunds")
        shop.commit()
    else:
        shop.git("merge", "feat/refunds", "-m", "Merge pull request #4 from shop/feat/refunds")
    if how == "deleted":
        shop.git("branch", "-d", "feat/refunds")
    (finding,) = found(shop, STATUS)
    assert (finding.ref, finding.severity, finding.fix) == ("feat/refunds", "warning", None)
    assert finding.commit == shop.git("rev-parse", "HEAD")


def test_new_work_and_past_tense_are_no_findings(shop):
    shop.git("merge", "feat/refunds", "--no-edit")
    shop.git("branch", "feat/fresh")
    assert found(shop, "WIP on branch feat/fresh. It was in progress on `feat/refunds`.\n") == []
    assert found(shop, "WIP on branch feat/ref.\n") == []
    shop.git("switch", "-q", "feat/refunds")
    shop.commit({"d.txt": "d\n"})
    assert found(shop, STATUS) == []


def test_a_relative_date_needs_an_anchor(shop):
    text = "We switched to Postgres last week.\n"
    assert [(f.ref, f.fix) for f in found(shop, text)] == [("last week", None)]
    assert found(shop, text, "2026-05-03.md") == found(shop, f"{text}\nWritten on 3 May.\n") == []
    general = 'The job loaded yesterday\'s rows. Users typed "yesterday". It covered the last week.\n'
    assert found(shop, general) == []


@pytest.mark.parametrize(
    "message",
    ["Add search (#42)", "Merge pull request #42 from shop/search", "Search\n\nSee merge request a/shop!42"],
)
def test_a_merged_pull_request_is_not_open(shop, message):
    shop.git("remote", "add", "origin", "git@example.com:a/shop.git")
    lines = [
        "PR #42 is open and not merged yet.",
        "Search: pull request 42 (draft).",
        "Waiting on review of PR 42.",
        "PR #42 is waiting to be merged.",
        "- #42 (draft): search",
        "## Open PRs\n\n- #42 search",
        "Search is awaiting review in https://example.com/a/shop/pull/42",
    ]
    assert found(shop, lines[0]) == []
    shop.git("commit", "--allow-empty", "-qm", message)
    for line in lines:
        (finding,) = found(shop, line)
        assert (finding.severity, finding.commit) == ("warning", shop.git("rev-parse", "HEAD"))
    for line in (
        "PR #4 is open.",
        "#42 is open.",
        "## Open issues\n\n- #42 search",
        "Open a file as in PR #42.",
        "WIP: https://example.com/b/lib/pull/42",
    ):
        assert found(shop, line) == []
    for line in ("Upstream PR #42 is open.", "PR #42 came first, and #43 is open."):
        assert [type(each) for each in found(shop, line)] == [Doubt]
