import re

import pytest

from mce.text.dates import ANY_DATE, FULL_DATE, day_of, utc_time
from mce.text.fences import with_fences
from mce.text.sentences import split_sentences
from mce.text.shell import simple_commands

YEAR_FIRST = "2026-01-05 2026/01/05 2026.01.05 2026_01_05 2026.1.5 20260105 2026年1月5日 2026년1월5일".split()


@pytest.mark.parametrize("written", YEAR_FIRST)
def test_a_day_is_both_found_and_read(written):
    assert re.search(FULL_DATE, f"Fixed on {written}, at last")
    assert str(day_of(written)) == "2026-01-05"


@pytest.mark.parametrize(
    "written", ["5 May", "5th may 2026", "jan 5", "Sept. 2026", "5.1.2026", "1/5/26", "05.01.26"]
)
def test_other_spellings_are_found(written):
    assert re.search(ANY_DATE, f"Fixed ({written}) at last")


@pytest.mark.parametrize(
    "text", ["step 5 may fail", "version 1.5.26", "10.10.10.10", "marked 3", "port 20261", "2026-13-45"]
)
def test_other_numbers_are_no_dates(text):
    assert not re.search(ANY_DATE, text)


@pytest.mark.parametrize("value", ["2026-01-05t01:00+01:00", "2026-01-05", 1767571200, 1767571200000])
def test_times(value):
    assert utc_time(value) == "2026-01-05T00:00:00.000+00:00"


@pytest.mark.parametrize("value", [None, "soon", 1e300, float("nan"), "0001-01-01T00:00+01:00"])
def test_what_is_no_time(value):
    assert utc_time(value) == ""


def test_sentences_lose_nothing():
    parts = ["Use a tool, e.g. ruff. ", "**Never skip it.** ", "Why\n\n", "好。", "v1.2 is out"]
    assert split_sentences("".join(parts)) == parts


@pytest.mark.parametrize(
    ("text", "fenced"),
    [
        ("a\n```sh\nb\n```\nc", [1, 2, 3]),
        ("````\r\n```\r\n````\r\nc", [0, 1, 2]),
        ("```\n```sh\n~~~\n```\nc", [0, 1, 2, 3]),
        ("1. a\n    ```\n    b\n    ```\nc", [1, 2, 3]),
        ("```a span```\nb", []),
        ("    f(x)\n    ~~~^^^\nb", []),
    ],
)
def test_fences(text, fenced):
    assert [number for number, (_, inside) in enumerate(with_fences(text)) if inside] == fenced


def test_commands_of_a_line():
    line = "cd 'a b' && V=$(make version) make all 2>&1 | tee log # make none"
    assert [[word[0] for word in words] for words in simple_commands(line, 0, len(line))] == [
        ["cd", "'a b'"],
        ["V=$(make version)", "make", "all", "2>&1"],
        ["tee", "log"],
        ["make", "version"],
    ]


@pytest.mark.parametrize(("when", "found"), [("2026-01-05", 0), ("2026.01.05", 0), ("2026-01", 1)])
def test_a_day_makes_a_line_a_record_but_a_month_does_not(repo, when, found):
    repo.commit({"src/old.py": "x = 1\n", "CLAUDE.md": f"- Login (landed {when}): see `src/old.py`.\n"})
    repo.commit({"src/old.py": None})
    assert len(repo.json("check", status=found)["findings"]) == found
