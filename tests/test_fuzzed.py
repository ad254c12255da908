"""What `benchmarks/fuzz.py` and `benchmarks/regexes.py` have found, and a short seeded run of the former."""

import runpy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mce.checks import marks
from mce.checks.finding import splice
from mce.graph.extract import extract
from mce.memory.claims import claims_of
from tests.helpers import SOURCE

FUZZ = runpy.run_path(str(SOURCE / "benchmarks" / "fuzz.py"))


@pytest.mark.parametrize("target", FUZZ["TARGETS"], ids=lambda target: target.__name__)
@given(data=st.data())
def test_invariants(target, data):
    target(data.draw(FUZZ["texts"](target)))


@pytest.mark.parametrize(
    ("target", "text"),
    [
        ("frontmatter", "\n  a: "),
        *(("marking", text) for text in ("a.py, `b.py`", "a.py,,b.py", "a.py , b.py", "-1", "?]", ")\r,")),
    ],
)
def test_edits_that_broke_frontmatter_or_were_repeated(target, text):
    FUZZ[target](text)


def test_a_list_typed_as_a_string_can_lose_any_of_its_names():
    note = FUZZ["in_front"]("a.py, b.py, `c.py`")
    drops = filter(None, (marks.drop(note, claim) for claim in claims_of(note)[:2]))
    assert not note.with_text(splice(note.text, [e for fix in drops for e in fix.edits])).front.problem


@pytest.mark.parametrize(
    ("target", "piece"),
    [("markdown", ":"), ("manifest", "$"), ("manifest", "\n"), ("claims", "/"), ("claims", "a::")],
)
def test_long_runs_end(target, piece):
    """Time that grows with the square would take minutes here."""
    FUZZ[target](f"a{piece * (200_000 // len(piece))}b")


@pytest.mark.parametrize("name", ["a.py", "a.java"])
def test_a_long_run_that_does_not_parse_is_refused(name):
    with pytest.raises(ValueError, match="do not parse"):
        extract(name, b"a" + b"{" * 200_000)
