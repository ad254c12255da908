"""The three-way merge, against a model that knows which lines each side touched."""

from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from mce.gc.merge import merge

quick = settings(max_examples=400, derandomize=True, deadline=None)
edits = st.tuples(st.sampled_from(["ours", "theirs"]), st.sampled_from(["keep", "drop", "change", "add"]))
repetitive = st.lists(st.sampled_from([b"a\n", b"b\n", b"\n", b"---\n"]), max_size=8)


@quick
@given(st.lists(edits, min_size=1, max_size=10), st.sampled_from(["\n", "\r\n"]))
def test_edits_to_different_lines_are_all_kept(script, newline):
    def text(*sides):
        lines = []
        for n, (side, edit) in enumerate(script):
            made = {"keep": [n], "drop": [], "change": [f"{n}!"], "add": [n, f"{n}+"]}
            lines += [*made[edit if side in sides else "keep"], f"between {n}"]
        return "".join(f"{line}{newline}" for line in lines).encode()

    assert merge(text(), text("ours"), text("theirs")) == text("ours", "theirs")


@quick
@given(repetitive, repetitive, repetitive, st.integers(0, 8))
def test_among_repeated_lines_no_new_line_is_lost_or_doubled(base, ours, theirs, at):
    ours, theirs = [*ours[:at], b"mine\n", *ours[at:]], [*theirs[:at], b"host\n", *theirs[at:]]
    if (merged := merge(*map(b"".join, (base, ours, theirs)))) is not None:
        lines = Counter(merged.splitlines(keepends=True))
        assert lines[b"mine\n"] == lines[b"host\n"] == 1 and set(lines) <= {*ours, *theirs}


def test_a_line_put_back_by_hand_is_not_put_back_twice():
    assert merge(b"a\n", b"a\nb\n", b"a\nb\nhost\n") == b"a\nb\nhost\n"
