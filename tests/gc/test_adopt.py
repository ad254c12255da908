import json
import os
import shutil

import pytest

from mce.checks.stranded_store import find_stranded
from mce.project import host_folder
from tests.helpers import Repo, snapshot, write

OLD = {"MEMORY.md": "# Memory\n- [Tax](tax.md) — rounding\n", "tax.md": "Round half up.\n"}


def leave(folder, notes=OLD, blocks=()):
    """Memory and a transcript under `folder`'s own key."""
    records = [{"type": "mode"}, {"type": "user", "cwd": str(folder), "message": {"content": list(blocks)}}]
    write(host_folder(folder), {"s.jsonl": "\ufeff" + "\r\n".join(map(json.dumps, records)) + "\n{half"})
    return write(host_folder(folder) / "memory", notes)


def stranded(repo):
    return [store.path for store in find_stranded(repo.project)]


def test_a_worktree_store_is_reported_until_it_is_adopted(repo):
    repo.commit({"a.py": ""})
    repo.git("worktree", "add", "-q", str(tree := repo.root.with_name("wt")))
    old = leave(tree)
    assert stranded(repo) == [old]
    shutil.rmtree(tree)
    [finding] = repo.json("dream")["findings"]
    assert (finding["kind"], finding["file"]) == ("stranded-store", str(old))
    assert f"mce adopt {old}" in repo.mce("status").stdout
    assert repo.mce("check").stdout.endswith("\n1 warning.\n")
    before = snapshot(old)
    os.utime(old / "tax.md", (1e9, 1e9))
    repo.mce("adopt", old)
    assert (repo.memory / "tax.md").stat().st_mtime == 1e9
    assert snapshot(repo.memory) == before and repo.json("dream")["findings"] == []


def test_a_worktree_store_outlives_its_transcripts(repo):
    repo.commit({"a.py": ""})
    repo.git("worktree", "add", "-q", str(tree := repo.root.with_name("wt-search")))
    old = write(host_folder(tree) / "memory", OLD)
    assert stranded(repo) == [old]
    shutil.rmtree(tree)
    assert stranded(repo) == [old]
    (namesake := tree.with_name("wt") / "search").mkdir(parents=True)
    assert host_folder(namesake) == host_folder(tree) and stranded(repo) == []


@pytest.mark.parametrize("evidence", ["commit", "opened files", "cited files"])
def test_a_rename_needs_evidence(repo, evidence):
    files = ["src/tax_rules.py", "src/basket.py"]
    commit = repo.commit(dict.fromkeys(files, ""), "Add the tax rules")
    gone = repo.root.with_name("store")
    leave(gone)
    assert stranded(repo) == []
    if evidence == "commit":
        old = leave(
            gone, blocks=[{"type": "tool_result", "content": f"[main {commit[:7]}] Add the tax rules"}]
        )
    elif evidence == "opened files":
        old = leave(gone, blocks=[{"type": "tool_use", "input": {"file_path": f"{gone}/{f}"}} for f in files])
    else:
        old = leave(gone, {"tax.md": "See `src/tax_rules.py` and src/basket.py."})
    assert stranded(repo) == [old]


def test_a_namesake_is_not_ours(repo, tmp_path):
    commit = repo.commit({"src/index.ts": "", "src/app.ts": "", "src/tax.ts": "", "src/cart.ts": ""})
    output = {"type": "tool_result", "content": f"{commit[:7]} Another subject\nabcdef0 Unknown commit"}
    leave(tmp_path.resolve() / "gone" / "shop", {"a.md": "`src/index.ts`, `src/app.ts`"}, [output])
    live = Repo.create(tmp_path.resolve() / "live" / "shop")
    theirs = leave(live.root, {"a.md": "`src/tax.ts`, `src/cart.ts`"})
    assert stranded(repo) == []
    assert "another project" in repo.mce("adopt", theirs, status=2).stderr and snapshot(theirs)
    assert "no memory folder" in repo.mce("adopt", "src", status=2).stderr


def test_adopt_keeps_both_sides_and_can_be_undone(repo):
    index = "# Memory\r\n- [Tax](tax.md) — rounding\r\n- [Same](same.md)\r\n"
    ours = snapshot(repo.remember({"MEMORY.md": index, "tax.md": "Round down.\n", "same.md": "Same\n"}))
    more = {"same.md": "Same\n", "b.md": "See [[tax]].\n", "latin.md": b"caf\xe9"}
    lines = OLD["MEMORY.md"] + "- [Same](same.md)\n- [B](b.md)\nAn inline fact.\n"
    old = leave(repo.root.with_name("gone"), OLD | more | {"MEMORY.md": lines})
    theirs = snapshot(old)
    assert "now tax-adopted.md" in repo.mce("adopt", old.parent).stdout
    added = "- [Tax](tax-adopted.md) — rounding\r\n- [B](b.md)\r\nAn inline fact.\r\n"
    assert snapshot(repo.memory) == ours | {
        "MEMORY.md": (index + added).encode(),
        "tax-adopted.md": b"Round half up.\n",
        "b.md": b"See [[tax-adopted]].\n",
        "latin.md": b"caf\xe9",
    }
    assert "Nothing to adopt" in repo.mce("adopt", old).stdout
    repo.mce("undo")
    assert (snapshot(repo.memory), snapshot(old)) == (ours, theirs)
