"""What approved changes leave behind, in notes and in patches."""

import json
import shlex
import subprocess

import pytest

from tests.helpers import snapshot

NEW, OLD, OTHER = "Deploys go out on Tuesdays.", "We ship every Friday.", "Rollbacks need a reviewer."
EPISODE = "---\ntask: Ship\ndecisions:\n"


def approve(repo, *proposals):
    added = repo.mce("review", "add", "-", "--json", stdin=json.dumps({"proposals": proposals}))
    names = [each["id"] for each in json.loads(added.stdout)["proposals"]]
    return repo.json("review", "mark", *names, "approved")


def supersede(quote=OLD):
    evidence = [{"file": "a.md", "quote": NEW}, {"file": "b.md", "quote": quote}]
    return {"kind": "supersede", "keep": "a.md", "evidence": evidence}


def reword(file, quote, text):
    return {"kind": "reword", "text": text, "evidence": [{"file": file, "quote": quote}]}


@pytest.mark.parametrize(
    ("quote", "before", "after"),
    [
        (OLD, f"{OLD} {OTHER}\n", f"{OTHER}\n"),
        ("every Friday", f"{OTHER} {OLD}\n", f"{OTHER}\n"),
        (OLD, f"{OLD}\n\n```\nship it\n```\n", "\n```\nship it\n```\n"),
        (OLD, f"{EPISODE}  - {OLD}\n  - {OTHER}\n---\n", f"{EPISODE}  - {OTHER}\n---\n"),
        (OLD, f'{EPISODE}  - "{OLD}"\n  - {OTHER}\n---\n', f"{EPISODE}  - {OTHER}\n---\n"),
        (OLD, f"# Shipping\n\n{OLD}\n", None),
        (OLD, f'---\ndescription: "{OLD}"\n---\n{OLD}\n{OTHER}\n', f'---\ndescription: ""\n---\n{OTHER}\n'),
    ],
)
def test_a_supersede_takes_only_the_sentence(repo, quote, before, after):
    repo.commit({"app.py": "x = 1\n"})
    repo.remember({"MEMORY.md": f"- [A](a.md)\n- [B](b.md) - {OLD}\n", "a.md": f"{NEW}\n", "b.md": before})
    start = snapshot(repo.memory)
    approve(repo, supersede(quote))
    repo.mce("dream", "--apply")
    now = snapshot(repo.memory)
    assert now.get("b.md") == (after and after.encode())
    assert now["MEMORY.md"] == b"- [A](a.md)\n" + (b"- [B](b.md)\n" if after else b"")
    repo.mce("undo")
    assert snapshot(repo.memory) == start


def test_a_file_given_to_the_dream_can_be_cited(repo):
    repo.commit({"docs/house.md": f"{OLD}\n"})
    repo.remember({"a.md": f"{NEW}\n"})
    repo.mce("dream", "--repo-claude", str(repo.root / "docs/house.md"))
    (patch,) = approve(repo, reword("docs/house.md", OLD, NEW))["patches"]
    subprocess.run(shlex.split(patch["command"]), check=True)
    assert (repo.root / "docs/house.md").read_text() == f"{NEW}\n"


@pytest.mark.parametrize(("mark", "end"), [("", "\n"), ("\ufeff", "\r\n")])
@pytest.mark.parametrize("half", [None, (OLD, NEW), ("src/old.py", "src/new.py")])
def test_repairs_and_approved_changes_share_a_patch(repo, mark, end, half):
    text = f"{mark}{OLD}{end}{end}- Billing is in `src/old.py`. Be brief."
    repo.commit({"CLAUDE.md": text, "src/old.py": "def charge(card):\n    return card\n"})
    repo.git("mv", "src/old.py", "src/new.py")
    repo.git("commit", "-m", "Rename")
    file = repo.root / "CLAUDE.md"
    changes = reword("CLAUDE.md", OLD, NEW), reword("CLAUDE.md", "Be brief.", "Be clear.")
    (patch,) = approve(repo, *changes)["patches"]
    if half:
        file.write_bytes(text.replace(*half).encode())
        repo.mce("review", "list")
    subprocess.run(shlex.split(patch["command"]), check=True)
    wanted = text.replace(OLD, NEW).replace("old.py", "new.py").replace("brief", "clear")
    assert file.read_bytes() == wanted.encode()
    assert not repo.json("dream")["patches"]
