from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mce.checks.weighing.reasons import REASONS
from mce.memory.claims import claims_of
from mce.memory.document import Document


def claims(text):
    return claims_of(Document(Path("/notes/a.md"), text, 0))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("`a/b.py:10-25,31` `c.py:7/9` `t/x.py::test_y`", ["a/b.py", "c.py", "t/x.py"]),
        ("[x](a/my%20file.py#L2) [y](mailto:someone)", ["a/my file.py"]),
        ("`scripts\\build.ps1`, and src/a.py.", ["scripts/build.ps1", "src/a.py"]),
        ("`Cart::total()`, `save_all`, `word` and run()", ["Cart.total", "save_all", "run"]),
        ("```\nsrc/\n  api/\n    a.py\n  b.py\n```", ["src/", "src/api/", "src/api/a.py", "src/b.py"]),
        ("---\nfiles_touched: '[a.py, b/c.py]'\nsymbols: a.py:run\n---\n", ["a.py", "b/c.py", "run"]),
        ("---\nfiles_touched:\n- a.py (new)\n- Makefile\n- none\n---\n", ["a.py", "Makefile"]),
        ("---\ncitations:\n- path: a/b.py\n  snippet: c/d.py\n---\n", ["a/b.py"]),
        ("`a/b.py` [STALE: moved to c/d.py in 1a2b3c4, 2026-05-03]", ["a/b.py"]),
    ],
)
def test_names(text, names):
    assert [claim.name for claim in claims(text)] == names


@pytest.mark.parametrize(
    ("text", "cues"),
    [
        ("`a/removed.py` removes old rows.", set()),
        ("`a/b.py` is used to hold locks.", set()),
        ("`a/b.py` has been renamed.", {"gone", "past"}),
        ("We will add `a/b.py`.", {"planned"}),
        ("The build generates `a/b.js`.", {"transient"}),
        ("[2026-03-02] Fixed it. See `a/b.py`.", {"dated nearby"}),
        ("| Old | New |\n|-|-|\n| `a/b.py` | x |", {"under gone"}),
    ],
)
def test_wording(text, cues):
    assert claims(text)[0].cues == cues


PIECES = [
    "`",
    "a/b.py",
    " ",
    "\n",
    "[",
    "](",
    ")",
    "```\n",
    "├── ",
    "---\n",
    "symbols: ",
    "- ",
    '"',
    "é",
    "#",
    ",",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_any_text_gives_spans_inside_it(pieces):
    text = "".join(pieces)
    for claim in claims(text):
        assert 0 <= claim.start < claim.name_end <= claim.end <= len(text)
        assert claim.cues <= REASONS.keys()
