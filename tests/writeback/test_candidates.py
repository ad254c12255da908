import json
import os
import runpy
import subprocess
import sys

import pytest

from mce.errors import MceError
from mce.integrations.mem0.config import load_config
from mce.integrations.mem0.scope import scope_of
from mce.review.ledger import open_ledger
from tests.helpers import SOURCE, Repo, snapshot

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
NOTES = {
    "path.md": ("Cards are charged in `src/billing.py`.", "confirmed"),
    "symbol.md": ("`charge_card()` talks to the bank.", "confirmed"),
    "command.md": ("Run `make lint` before a commit.", "confirmed"),
    "value.md": ("`MAX_RETRIES` is 3.", "confirmed"),
    "twin.md": ("`charge_card()` talks to the bank.", "withheld"),
    "no-claim.md": ("The team meets on Mondays.", "needs-approval"),
    "no-path.md": ("`src/billing.py` reads `vendor/rates/table.csv`.", "needs-approval"),
    "no-symbol.md": ("`src/billing.py` has `refund_card()`.", "needs-approval"),
    "wrong-owner.md": ("`Mailer.charge_card()` bills.", "needs-approval"),
    "said-gone.md": ("`src/mail.py` was deleted.", "needs-approval"),
    "user.md": ("---\ntype: user\n---\nOwns `src/billing.py`.", "needs-approval"),
    "tip.md": ("---\nmetadata:\n  type: Feedback\n---\nKeep `src/mail.py` short.", "needs-approval"),
    "secret.md": (f"`src/mail.py` logs in with {TOKEN}", "needs-approval"),
    "other-value.md": ("`MAX_RETRIES = 9` in `src/billing.py`.", "needs-approval"),
    "old-value.md": ("`PAGE_SIZE = 9` in `src/page.py`.", "withheld"),
    "stale.md": ("Taxes are in `src/tax.py`.", "withheld"),
    "empty.md": ("", "withheld"),
}


def statuses(result):
    return {os.path.basename(each["file"]): each["status"] for each in result["candidates"]}


def without_extra(repo, *args):
    code = "import sys; sys.modules.update(mem0=None); from mce.cli import main; main()"
    env = {**os.environ, "PYTHONPATH": str(SOURCE)}
    command = [sys.executable, "-c", code, *args]
    return subprocess.run(command, cwd=repo.root, env=env, capture_output=True, text=True)


def test_review_sorts_the_notes_and_needs_no_extra(shop):
    shop.commit({"src/tax.py": "RATE = 2\n", "src/page.py": "PAGE_SIZE = 9\n"})
    shop.commit({"src/tax.py": None, "src/page.py": "PAGE_SIZE = 20\n"})
    shop.remember({name: f"{text}\n" for name, (text, _) in NOTES.items()} | {"MEMORY.md": "# Index\n"})
    before = snapshot(shop.memory)
    done = without_extra(shop, "writeback", "--org", "acme", "--mode", "review", "--json")
    assert statuses(json.loads(done.stdout)) == {name: status for name, (_, status) in NOTES.items()}
    state = shop.project.state_dir
    (listed,) = (state / "inbox").iterdir()
    assert listed.match("writeback-*.jsonl") and len(listed.read_text().splitlines()) == len(NOTES)
    assert snapshot(shop.memory) == before and not (state / "mem0").exists()
    assert TOKEN not in listed.read_text() + done.stdout


@pytest.mark.parametrize("words", ["writeback --mode apply", "retrieve --query cards"])
def test_a_missing_extra_says_how_to_install_it(shop, words):
    done = without_extra(shop, *words.split(), "--org", "acme")
    assert done.returncode == 2 and "pip install '.[mem0]'" in done.stderr


def test_a_note_in_a_conflict_waits(shop, run):
    shop.remember({"retry.md": "Retry on a 503 too. It is done in `src/billing.py`.\n"})
    assert statuses(run(shop, "writeback", "--org", "acme")) == {"retry.md": "confirmed"}
    shop.commit({"CLAUDE.md": "- Retry only on a timeout.\n"})
    (note,) = run(shop, "writeback", "--org", "acme")["candidates"]
    assert (note["status"], note["reason"]) == ("needs-approval", "it is in an open conflict")


def test_a_decision_is_for_one_text_and_one_org(shop, run):
    shop.remember({"a.md": "We ship on Mondays.\n", "b.md": "We rest on Fridays.\n"})
    first, second = run(shop, "writeback", "--org", "acme")["candidates"]
    with open_ledger(shop.project) as ledger:
        ledger.mark(first["proposal"], "approved")
        ledger.mark(second["proposal"], "rejected")
    assert statuses(run(shop, "writeback", "--org", "acme")) == {"a.md": "approved", "b.md": "rejected"}
    assert set(statuses(run(shop, "writeback", "--org", "other")).values()) == {"needs-approval"}
    shop.remember({"a.md": "We ship on Tuesdays.\n", "b.md": b"\xef\xbb\xbfWe rest on Fridays.\r\n\r\n"})
    assert statuses(run(shop, "writeback", "--org", "acme")) == {"a.md": "needs-approval", "b.md": "rejected"}


def test_all_clones_have_one_id_with_no_credential(shop):
    for url in (
        "git@git.example.invalid:Acme/shop.git",
        "ssh://git@git.example.invalid:2222/acme/shop",
        "https://ann:p@ss/word@git.example.invalid/acme/shop.git/",
        f"https://{TOKEN}@git.example.invalid/acme/shop?token=abc",
    ):
        shop.git("remote", "set-url", "origin", url)
        assert scope_of(shop.project, "acme").repository == "git.example.invalid/acme/shop"


def test_without_a_remote_a_clone_shares_the_id_and_a_namesake_does_not(repo, tmp_path):
    other = Repo.create(tmp_path / "elsewhere" / "shop")
    for each in (repo, other):
        each.commit({"a.py": ""}, date="2024-01-01T00:00:00Z")
    repo.git("clone", "-q", ".", str(tmp_path / "copy"))
    ours, clone, namesake = (scope_of(r.project, "a") for r in (repo, Repo(tmp_path / "copy"), other))
    assert ours == clone != namesake


@pytest.mark.parametrize("org", ["*", " * ", "", "a\nb", "x" * 201, TOKEN])
def test_a_bad_org_is_refused(repo, org):
    with pytest.raises(MceError, match="--org"):
        scope_of(repo.project, org)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("llm: {api_key: hunter2: [", "not valid YAML"),
        ("- a", "not a Mem0 configuration"),
        ("vectorstore: {}", "does not use: vectorstore"),
        ("llm: openai", "needs a `provider`"),
        ("vector_store: {provider: qdrant}", "names no place"),
    ],
)
def test_a_bad_configuration_names_its_cause(tmp_path, text, cause):
    (path := tmp_path / "mem0.yaml").write_text(text)
    with pytest.raises(MceError, match=cause) as error:
        load_config(path)
    assert "hunter2" not in str(error.value)


def test_a_conflict_that_was_turned_down_holds_no_note_back(shop, run):
    shop.remember({"retry.md": "Retry on a 503 too. It is done in `src/billing.py`.\n"})
    shop.commit({"CLAUDE.md": "- Retry only on a timeout.\n"})
    planned = run(shop, "run", "--plan", "dream-writeback", "--org", "acme")
    assert statuses(planned["writeback"]) == {"retry.md": "needs-approval"}
    with open_ledger(shop.project) as ledger:
        ledger.mark(ledger.list(kinds=["conflict"])[0].id, "rejected")
    assert statuses(run(shop, "writeback", "--org", "acme")) == {"retry.md": "confirmed"}


@pytest.mark.parametrize("extra", ["mem0", "dev"])
def test_the_launcher_installs_the_extra_and_those_it_includes(extra):
    wanted = " ".join(runpy.run_path(str(SOURCE / "scripts/build_environment.py"))["requirements"]([extra]))
    assert "mem0ai" in wanted and "onnxruntime" in wanted and "code-dreaming" not in wanted
