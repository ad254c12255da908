import pytest

from mce.checks import stale_value
from mce.checks.finding import splice
from mce.evidence.literals import agrees
from tests.checks.staleness import DAY, context_of, note


def values(repo, text):
    return list(stale_value.check(context_of(repo.project), [note(repo, text)]))


@pytest.fixture
def net(repo):
    repo.commit({"net.py": "MAX_RETRIES = 3\nWAIT_MS = 30_000\n"})
    repo.sha = repo.commit({"net.py": "MAX_RETRIES = 5  # was 3\nWAIT_MS = 30_000\n"}, date=DAY)
    repo.commit({"net.py": "MAX_RETRIES = 5\nWAIT_MS = 30 * 1000\n"})
    return repo


def test_a_changed_value_is_found_in_each_wording(net):
    text = (
        "`MAX_RETRIES = 3`.\n\nMAX_RETRIES is 3.\n\nSee `MAX_RETRIES` (3).\n\n"
        "```python\nMAX_RETRIES = 3\n```\n\n"
        "| Name | Value | Why |\n|---|---|---|\n| `MAX_RETRIES` | 3 | Flaky |\n"
    )
    assert [(f.suggestion, f.commit) for f in values(net, text)] == [("5", net.sha)] * 5


def test_what_is_no_stale_value(net):
    text = (
        "`WAIT_MS` is 30 seconds. `MAX_RETRIES = 0x5`. If `MAX_RETRIES = 3`, it stops. MAX_RETRIES was 3.\n"
        "`MAX_RETRIES=9 make` is slow. `MAX_RETRIES` is 3-5. `MAX_RETRIES` is 1 in tests.\n"
        "\nIn `mail.py`, `MAX_RETRIES = 3`.\n"
    )
    assert values(net, text) == []
    net.write({"net.py": "MAX_RETRIES = 7\n"})
    assert values(net, "`MAX_RETRIES = 5`") == []


def test_a_value_that_no_commit_had_is_a_doubt(net):
    context = context_of(net.project, wants_doubts=True)
    [doubt] = stale_value.check(context, [note(net, "`MAX_RETRIES = 4`")])
    assert "no commit had the stated value" in doubt.why[0]
    assert values(net, "`MAX_RETRIES = 4`") == []


def test_the_mark_goes_on_once_and_comes_off(net):
    text = "We keep `MAX_RETRIES = 3` here.\n"
    marked = splice(text, values(net, text)[0].fix.edits)
    assert marked == f"We keep `MAX_RETRIES = 3` [STALE: changed in {net.sha[:7]}, 2026-05-03] here.\n"
    assert [(f.marked, f.fix) for f in values(net, marked)] == [(True, None)]
    net.commit({"net.py": "MAX_RETRIES = 3\n"})
    assert splice(marked, values(net, marked)[0].fix.edits) == text


@pytest.mark.parametrize(
    ("stated", "word", "code", "expected"),
    [
        ("30,000", "", "30_000", True),
        ("16", "", "0x10", True),
        ("3600", "", "60*60", True),
        ("'a'", "", '"a"', True),
        ("5MB", "", "5 << 20", True),
        ("30s", "", "30 * time.Second", True),
        ("2", "minutes", "Duration::from_secs(120)", True),
        ("80%", "", "0.8", True),
        ("true", "", "False", False),
        ("30s", "", "45_000", False),
        ("3", "", "read_setting()", None),
    ],
)
def test_spellings(stated, word, code, expected):
    assert agrees(stated, word, code) is expected


@pytest.mark.parametrize(
    "text", ["`WAIT_SECS` (default: 3)", "`WAIT_SECS` - 3", "```go\nWAIT_SECS    = 3\n```"]
)
def test_more_ways_to_state_a_value(repo, text):
    repo.commit({"a.py": "WAIT_SECS = 3\n"})
    sha = repo.commit({"a.py": "WAIT_SECS = 5\n"}, date=DAY)
    assert [(each.suggestion, each.commit) for each in values(repo, f"{text}\n")] == [("5", sha)]
