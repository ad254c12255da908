"""Edits that are true to the history, but that a note's owner would not want."""

import pytest

from tests.checks.staleness import DAY, context_of, note, repaired, source, stale


@pytest.fixture
def moved(repo):
    repo.commit({"lib/client.py": source("client"), "lib/old.py": source("old"), "lib/api/a.py": source("a")})
    repo.move("lib/client.py", "lib/api/client.py")
    repo.commit({"lib/old.py": None}, date=DAY)
    return repo


def tree(*entries):
    return "```\nlib/\n" + "".join(f"├── {entry}\n" for entry in entries) + "```\n"


def test_a_rewritten_tree_entry_keeps_its_remark_in_the_column(moved):
    context = context_of(moved.project)
    for before, after in {
        "client.py        # HTTP": "api/client.py    # HTTP",
        "client.py   # HTTP": "api/client.py  # HTTP",
        "client.py # HTTP": "api/client.py # HTTP",
        "client.py   ": "api/client.py   ",
    }.items():
        assert repaired(context, note(moved, tree(before))) == tree(after)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_no_mark_goes_into_code_after_a_fence_that_was_left_open(moved, newline):
    context = context_of(moved.project)
    text = "See `lib/old.py`.\n\n```\none\n\n## Flow\n```\nmain calls lib/old.py\n```\n"
    after = repaired(context, note(moved, text.replace("\n", newline)))
    assert ["[STALE" in line for line in after.splitlines() if "old.py" in line] == [True, False]
    closed = "```\none\n```\nSee `lib/old.py`.\n```a``` is code.\n- ```sh\n  two\n  ```\n"
    assert "[STALE" in repaired(context, note(moved, closed.replace("\n", newline)))


def test_a_dated_entry_of_a_log_is_left_as_it_was_written(moved):
    context = context_of(moved.project)

    def fixed_under(heading):
        text = f"## {heading}\n\n### Parts\n\n- `lib/old.py`, `lib/client.py`\n"
        return [bool(finding.fix) for finding in stale(context, note(moved, text))]

    for heading in ("Completed (November 24, 2025)", "Latest updates (March 2026)", "3 May 2026"):
        assert fixed_under(heading) == [], heading
    for heading in ("Layout (as of May 2026)", "Layout (updated March 2026)", "Completed features"):
        assert fixed_under(heading) == [True, True], heading


def test_a_name_that_every_module_gave_a_folder_does_not_mean_the_one_at_the_top(repo):
    files = ["ports/a.py", "cart/ports/b.py", "tools/c.py", "cart/tools/d.py", "main.py"]
    repo.commit({path: source(path[-4]) for path in files}, date="2026-05-01T12:00:00Z")
    repo.commit({"ports/a.py": None, "cart/tools/d.py": None}, date=DAY)
    repo.commit({"cart/ports/b.py": None, "tools/c.py": None}, date="2026-05-09T12:00:00Z")
    text = "Keep handlers in `ports/`.\n\nKeep views in **ports/**.\n\nScripts are in `tools/`.\n"
    assert [finding.ref for finding in stale(context_of(repo.project), note(repo, text))] == ["tools/"]
