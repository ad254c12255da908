"""A fix never makes a note too large to be read again."""

from mce.memory.document import MAX_BYTES
from tests.gc.runs import rot


def test_a_mark_that_would_pass_the_limit_is_not_made(repo):
    line = "Reports are made in `gone.py`.\n"
    full = f"{line}\n".ljust(MAX_BYTES - 5, ".")
    rot(repo, {"full.md": full, "small.md": line + "\nThey go out on Mondays.\n"})
    shown = repo.mce("dream", "--apply").stdout
    assert (repo.memory / "full.md").read_text() == full and "split the file" in shown
    assert "[STALE" in (repo.memory / "small.md").read_text()
