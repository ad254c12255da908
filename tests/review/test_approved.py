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


def applied(repo, files, proposal):
    repo.commit({"app.py": "x = 1\n"})
    repo.remember(files)
    approve(repo, proposal)
    repo.mce("dream", "--apply")
    return {name: text.decode() for name, text in snapshot(repo.memory).items()}


def merge(text=NEW):
    evidence = [{"file": "a.md", "quote": NEW}, {"file": "b.md", "quote": OLD}]
    return {"kind": "merge", "keep": "a.md", "text": text, "evidence": evidence}


FORMS = (
    "## Clean up\n\n```bash\n# remove it\nrm out.json\n```\n\n| flag | use |\n|---|---|\n| -j | joined |\n\n"
    "1. Stop. Then wait.\n2. Start\n   - slowly\n\n> Mind the [gap].\n\n[gap]: https://example.com\n"
)


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("a", "b", "body"),
    [
        (f"# Deploys\n\n{NEW}\n", f"# Shipping\n\n{OLD}\n", f"# Deploys\n\n{NEW}\n"),
        (f"{NEW}\n", f"{OLD}\n\n{FORMS}", f"{NEW}\n\n{FORMS}"),
        (f"{NEW}\n\n{FORMS}", f"{OLD}\n\n{FORMS}", f"{NEW}\n\n{FORMS}"),
        (f"{NEW}\n", f"- One\n- {OLD} {OTHER}\n- Two\n", f"{NEW}\n\n- One\n- {OTHER}\n- Two\n"),
        (
            f"{NEW}\n\nNever:\n- rush\n",
            f"- {OLD}\n- test\n",
            f"{NEW}\n\nNever:\n- rush\n\n## From b\n\n- test\n",
        ),
    ],
)
def test_what_a_merge_carries_over_keeps_its_form(repo, a, b, body, end):
    now = applied(repo, {"a.md": a.replace("\n", end), "b.md": b.replace("\n", end)}, merge())
    assert now["a.md"].partition(f"{end}---{end}")[2] == body.replace("\n", end)


@pytest.mark.parametrize(
    ("quote", "text", "before", "after"),
    [
        (OLD, NEW, OLD, NEW),
        ("Friday", "Monday", f'"{OLD}"', '"We ship every Monday."'),
        (OLD, "Shipping: on Mondays.", OLD.lower()[:-1], '"Shipping: on Mondays"'),
        (OLD, NEW, "Why we ship every Friday", "Why we ship every Friday"),
    ],
)
def test_a_reword_mends_the_description_and_the_index_line(repo, quote, text, before, after):
    note, line = "---\ndescription: {}\n---\n{}\n", "- [B](b.md) - {}\n"
    files = {"b.md": note.format(before, OLD), "MEMORY.md": line.format(before.strip('"'))}
    assert applied(repo, files, reword("b.md", quote, text)) == {
        "b.md": note.format(after, OLD.replace(quote, text)),
        "MEMORY.md": line.format(after.strip('"')),
    }


TOKEN = "ghp_" + "R7x2Kq9LmN4pZ8vT1bY6cW3dF5gH0jS2aE9u"
SIGN_IN = "Sign in to {} with {} as the token."


@pytest.mark.parametrize("given", [TOKEN, "[REDACTED]"])
def test_a_reword_keeps_a_secret_that_it_leaves_alone(repo, given):
    old = SIGN_IN.format("staging", TOKEN)
    now = applied(repo, {"a.md": old}, reword("a.md", old, SIGN_IN.format("the sandbox", given)))
    assert now == {"a.md": SIGN_IN.format("the sandbox", TOKEN)}
    assert TOKEN not in repo.mce("review", "list", "--status", "applied", "--json").stdout
    assert TOKEN not in repo.mce("log").stdout


def test_a_reword_that_changes_a_secret_is_refused(repo):
    old = SIGN_IN.format("staging", TOKEN)
    repo.remember({"a.md": old})
    given = json.dumps(
        {"proposals": [reword("a.md", old, SIGN_IN.format("the sandbox", TOKEN[:-4] + "T8y3"))]}
    )
    assert "cannot be kept" in repo.mce("review", "add", "-", stdin=given, status=2).stderr
