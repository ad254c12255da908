"""A store that two projects use."""

import json

import pytest

from mce.errors import MceError
from mce.gc.adopt import adopt
from mce.gc.capture import capture
from mce.gc.restore import restore
from tests.gc.runs import NOTES, apply, rot
from tests.gc.test_lost_notes import call
from tests.helpers import Repo, snapshot, write


def note(session):
    return f"---\nmetadata:\n  originSessionId: {session}\n---\nCards are charged in `src/pay.py`.\n"


@pytest.fixture(params=["key", "link", "setting"])
def ours(request, tmp_path):
    ours = Repo.create(tmp_path.resolve() / "my-app")
    theirs = Repo.create(tmp_path.resolve() / ("my_app" if request.param == "key" else "other"))
    rot(ours, {**NOTES, "ours.md": note("s1"), "theirs.md": note("s2")})
    write(ours.memory.parent, {"s1.jsonl": json.dumps({"cwd": str(ours.root)})})
    write(theirs.memory.parent, {"s2.jsonl": json.dumps({"cwd": str(theirs.root)})})
    if request.param == "link":
        theirs.memory.symlink_to(ours.memory)
    if request.param == "setting":
        theirs.write({".claude/settings.local.json": json.dumps({"autoMemoryDirectory": str(ours.memory)})})
    return ours


def test_a_dream_checks_only_our_notes_and_changes_none(ours):
    before = snapshot(ours.memory)
    for scope_filter in (True, False):
        dream = apply(ours, scope_filter=scope_filter)
        assert [f.path.name for f in dream.findings if f.kind == "stale-path"] == ["ours.md"]
        assert sum("is also the memory of" in warning for warning in dream.warnings) == 1
        assert snapshot(ours.memory) == before
    recalled = str(ours.json("retrieve", "--query", "cards charged")["items"])
    assert "pay.md" in recalled and "theirs.md" not in recalled


def test_without_sessions_a_namesake_counts_only_if_it_is_a_project(tmp_path):
    ours = rot(Repo.create(tmp_path.resolve() / "my-app"))
    namesake = write(tmp_path.resolve() / "my_app", {"CLAUDE.md": "Rules.\n"})
    assert not apply(ours).changes
    (namesake / "CLAUDE.md").unlink()
    assert apply(ours).changes


def test_other_commands_change_no_text_there(ours):
    before = snapshot(ours.memory)
    stranded = write(ours.memory.parent.parent / "-gone" / "memory", {"a.md": "A.\n"})
    with pytest.raises(MceError, match="another project"):
        capture(ours.project, "Refunds take a week.")
    with pytest.raises(MceError, match="another project"):
        adopt(ours.project, stranded)
    apply(ours)
    ours.remember({"ours.md": None, "theirs.md": ""})
    with pytest.raises(MceError, match="another project"):
        call(restore, ours.project, "theirs")
    call(restore, ours.project, "ours")
    assert snapshot(ours.memory) == before | {"theirs.md": b""}
