"""People get an entry for each cause, and programs a finding for each place."""

from pathlib import Path

import pytest


@pytest.fixture
def moved(repo):
    names = [f"src/old/part_{number}.py" for number in range(20)]
    code = {name: f"def run_{number}():\n    return {number}\n" for number, name in enumerate(names)}
    rules = "".join(f"- Step {number} is in `{name}`.\n" for number, name in enumerate(names))
    repo.commit(code | {"src/pay.py": "PAY = 1\n", "CLAUDE.md": f"{rules}- Cards are in `src/pay.py`.\n"})
    repo.git("mv", "src/old", "src/new")
    repo.move("src/pay.py", "src/charge.py")
    return repo


def test_a_moved_folder_is_one_entry_with_its_places(moved):
    for text in (moved.mce("check", status=1).stdout, moved.mce("dream").stdout):
        assert text.count("proof:") == 2
        assert "CLAUDE.md:1: stale-path Files moved from `src/old/` to `src/new/` (20 places)" in text
        assert "    CLAUDE.md:20 `src/old/part_19.py`" in text
        assert "CLAUDE.md:21: stale-path `src/pay.py` moved to `src/charge.py`" in text


def test_the_report_groups_and_json_stays_flat(moved):
    dream = moved.json("dream")
    report = Path(dream["report"]).read_text()
    assert (report.count("**stale-path**"), len(dream["findings"])) == (2, 21)
    assert "(20 places)" in report
    assert "and 5 more" in report


def test_an_annotation_names_its_place_in_the_message(moved):
    text = moved.mce("check", "--format", "github", status=1).stdout
    assert "line=21,title=stale-path::CLAUDE.md:21: `src/pay.py` moved" in text
