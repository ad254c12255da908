"""Counts and lists that matched a folder's entries."""

import pytest

from mce.dream.lint.run import check
from tests.checks.staleness import source

NAMES = ["auth", "billing", "cart", "mail", "search"]


def shop(repo, text):
    repo.commit({f"packages/{name}/main.py": source(name) for name in NAMES} | {"CLAUDE.md": f"{text}\n"})


def add_one(repo):
    return repo.commit({"packages/tax/main.py": source("tax")})


@pytest.mark.parametrize(
    "text",
    [
        "`packages/` has 5 packages.",
        "There are five folders in `packages/`.",
        "`packages/*/main.py`: 5 files",
    ],
)
def test_a_count_that_was_right(repo, text):
    shop(repo, text)
    assert check(repo.project).findings == []
    sha = add_one(repo)
    (finding,) = check(repo.project).findings
    assert (finding.kind, finding.suggestion, finding.commit, finding.fix) == ("stale-value", "6", sha, None)


@pytest.mark.parametrize(
    "text",
    [
        "`packages/` has 9 packages.",
        "`packages/` has about 5 packages.",
        "`packages/` has 5+ packages.",
        "Builds of `packages/` take 5 minutes.",
        "`packages/` is for Angular 5 packages.",
    ],
)
def test_a_number_that_never_counted_the_folder(repo, text):
    shop(repo, text)
    add_one(repo)
    assert check(repo.project).findings == []


def test_a_count_stays_wrong_when_its_line_is_edited(repo):
    shop(repo, "`packages/` has 5 packages.")
    add_one(repo)
    repo.commit({"CLAUDE.md": "`packages/` has 5 packages, all in Python.\n"})
    assert [finding.ref for finding in check(repo.project).findings] == ["5"]


def test_uncommitted_work_changes_no_count_or_list(repo):
    shop(repo, f"`packages/` has 5 packages: {', '.join(NAMES)}")
    repo.write({"packages/tax/main.py": "x"})
    assert check(repo.project).findings == []


@pytest.mark.parametrize(
    "text",
    [f"Packages: {', '.join(NAMES)}.", "\n".join(f"- **{name.title()}**: a package" for name in NAMES)],
)
def test_a_list_that_names_what_is_gone(repo, text):
    shop(repo, text)
    repo.commit({"packages/mail/main.py": None})
    (finding,) = check(repo.project).findings
    assert (finding.ref.lower(), finding.kind) == ("mail", "stale-value")


def test_a_list_that_gives_its_length_must_be_complete(repo):
    shop(repo, f"## Services (5)\n\n{', '.join(NAMES)}")
    add_one(repo)
    (finding,) = check(repo.project).findings
    assert "lacks `tax/`" in finding.message


def test_another_list_that_lacks_an_entry_is_doubted(repo):
    shop(repo, f"Services: {', '.join(NAMES)}.")
    add_one(repo)
    checked = check(repo.project, doubts=True)
    assert checked.findings == []
    assert any("lacks `tax/`" in why for doubt in checked.doubts for why in doubt.why)


def test_a_count_that_was_always_a_little_off_is_doubted(repo):
    shop(repo, "`packages/` has 4 packages.")
    checked = check(repo.project, doubts=True)
    assert checked.findings == []
    assert any("has 5 folders, not 4" in why for doubt in checked.doubts for why in doubt.why)
