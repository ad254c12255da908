import json
import os
import select
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from mce.review import decide, intake
from tests.helpers import SOURCE, snapshot

RULE, DECISION = "Retry only on a timeout.", "Retry must also cover a 503."
FIRST, SECOND = "Deploys go out on Tuesday mornings.", "We ship every Tuesday before noon."
MERGED = "Deploys go out on Tuesdays, before noon."
TOKEN = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dF3hJ5"
BOTH = [{"file": "a.md", "quote": FIRST}, {"file": "b.md", "quote": SECOND}]
MERGE = {"kind": "merge", "text": MERGED, "evidence": BOTH}


@pytest.fixture
def shop(repo):
    repo.commit({"CLAUDE.md": f"# Rules\n\n- {RULE}\n- Write tests first.\n", "app.py": "x = 1\n"})
    repo.remember(
        {
            "MEMORY.md": "- [Tools](tools.md)\n- [A](a.md)\n- [B](b.md)\n",
            "tools.md": f"{DECISION}\n",
            "a.md": f"---\nname: deploys\n---\n\n{FIRST}\n",
            "b.md": f"{SECOND} Rollbacks need a second reviewer.\n",
        }
    )
    return repo


def conflicts(output):
    return [finding["id"] for finding in output["findings"] if finding["kind"] == "conflict"]


def propose(shop, *proposals, approve=True):
    names = [each.id for each in intake.add(shop.project, {"proposals": list(proposals)}).proposals]
    if approve:
        decide.mark(shop.project, names, "approved")
    return names


def status(shop, name):
    return {each.id: each.status for each in decide.listing(shop.project, everything=True)}.get(name)


def inbox(shop):
    return shop.project.output_dir / "inbox"


def test_a_rejected_conflict_stays_away_until_its_text_changes(shop):
    (name,) = conflicts(shop.json("dream"))
    shop.mce("review", "mark", name[:6], "rejected", "--reason", "two clients")
    assert not [*inbox(shop).glob("conflict-*"), *inbox(shop).glob("*.patch")]
    shop.remember({"tools.md": f"# Tools\n\n{DECISION} It is quick.\n"})
    dream = shop.json("dream")
    assert not conflicts(dream) and not conflicts(shop.json("check"))
    assert DECISION not in json.dumps(dream["shortlist"])
    shop.remember({"tools.md": "Retry must also cover a 429.\n"})
    (again,) = conflicts(shop.json("dream"))
    assert status(shop, again) == "new"
    shop.remember({"tools.md": "Nothing.\n"})
    assert shop.json("review", "list")["proposals"] == []


@pytest.mark.parametrize("verdict", [None, {"verdict": "supersede", "keep": "tools.md"}])
def test_an_approved_rule_change_is_a_patch_at_once_and_applied_when_seen(shop, verdict):
    (name,) = conflicts(shop.json("dream"))
    if verdict:
        shop.mce("review", "add", "-", stdin=json.dumps({"verdicts": [{"id": name, **verdict}]}))
        assert status(shop, name) == "new" and not (inbox(shop) / "fixes.patch").exists()
    shop.write({"CLAUDE.md": f"# House rules\r\n\r\n- Be brief.\r\n- {RULE}\r\n"})
    (patch,) = shop.json("review", "mark", name, "approved")["patches"]
    assert not conflicts(shop.json("dream", "--apply"))
    assert DECISION not in (shop.root / "CLAUDE.md").read_text()
    subprocess.run(shlex.split(patch["command"]), check=True)
    assert f"{DECISION}\r\n".encode() in (shop.root / "CLAUDE.md").read_bytes()
    assert status(shop, name) == "applied" and not shop.json("dream")["patches"]


def test_an_approved_rule_counts_before_it_is_in_the_file(shop):
    shop.remember({"a.md": f"{FIRST} Cache POST requests too.\n"})
    rule = {"kind": "rule", "file": "CLAUDE.md", "text": "Cache only GET requests.", "evidence": BOTH}
    (name,) = propose(shop, rule, approve=False)
    assert len(conflicts(shop.json("dream"))) == 1
    decide.mark(shop.project, [name], "approved")
    assert len(conflicts(shop.json("dream"))) == 2


def test_a_merge_loses_nothing_and_undo_sets_it_back(shop):
    before = snapshot(shop.memory)
    (name,) = propose(shop, MERGE, approve=False)
    assert not shop.json("dream", "--apply")["changes"]
    decide.mark(shop.project, [name], "approved")
    assert "--max-changes" in shop.mce("dream", "--apply", "--max-changes", "1").stderr
    assert snapshot(shop.memory) == before
    shop.mce("dream", "--apply")
    after = snapshot(shop.memory)
    assert "b.md" not in after and b"b.md" not in after["MEMORY.md"] and status(shop, name) == "applied"
    assert after["a.md"].decode().endswith(f"---\n\n{MERGED}\n\nRollbacks need a second reviewer.\n")
    assert "mce undo" in shop.mce("review", "mark", name, "rejected", status=2).stderr
    shop.mce("undo")
    assert snapshot(shop.memory) == before and status(shop, name) == "approved"
    assert not shop.json("dream", "--apply")["changes"]
    shop.mce("dream", "--apply", "--redo")
    assert snapshot(shop.memory) == after and status(shop, name) == "applied"


@pytest.mark.parametrize("first", [FIRST, f"\ufeff{FIRST}\r\n"])
def test_a_merge_into_a_note_without_frontmatter(shop, first):
    shop.remember({"a.md": first})
    propose(shop, MERGE)
    shop.mce("dream", "--apply")
    text = (shop.memory / "a.md").read_text()
    assert f"{MERGED}\n\nRollbacks" in text and FIRST not in text and "\ufeff" not in text[1:]


def test_a_superseded_note_goes_with_its_index_line(shop):
    whole = {"kind": "supersede", "keep": "a.md", "remove": "note", "title": "Tidy up", "evidence": BOTH}
    propose(shop, whole)
    assert "b.md, with its 1 other sentence" in shop.mce("review", "list", "--all").stdout
    shop.mce("dream", "--apply")
    assert not (shop.memory / "b.md").exists()
    assert (shop.memory / "MEMORY.md").read_text() == "- [Tools](tools.md)\n- [A](a.md)\n"


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({"b.md": "We ship on Fridays.\n"}, "no longer in"),
        ({"b.md": f"{SECOND} A new fact.\n"}, "changed since"),
        ({"a.md": f"---\npinned: true\n---\n\n{FIRST}\n"}, "pinned"),
    ],
)
def test_an_approved_change_is_skipped_with_its_reason(shop, files, why):
    propose(shop, MERGE)
    before = snapshot(shop.remember(files))
    assert why in shop.mce("dream", "--apply").stderr and snapshot(shop.memory) == before


def test_add_keeps_what_is_good_and_lists_every_error(shop):
    reword = {"kind": "reword", "text": "x"}
    given = {
        "verdicts": [{"id": "nope", "verdict": "approve"}, {"id": "nope", "verdict": "distinct"}],
        "proposals": [
            MERGE,
            {**reword, "evidence": [{"file": "a.md", "quote": SECOND}, {"file": "app.py", "quote": "x = 1"}]},
            {**MERGE, "status": "approved"},
            7,
        ],
    }
    error = shop.mce("review", "add", "-", stdin=json.dumps(given), status=2).stderr
    for part in ("6 errors", "no proposal", "must be one of", "is not in", "app.py is no note", '"status"'):
        assert part in error
    assert [each.kind for each in decide.listing(shop.project, everything=True)] == ["merge"]
    assert "not JSON" in shop.mce("review", "add", "-", stdin="[" * 99_999, status=2).stderr


def test_the_same_evidence_keeps_its_rejection_and_other_proposals_their_own_ids(shop):
    one, two = propose(shop, MERGE, {"kind": "supersede", "keep": "a.md", "evidence": BOTH}, approve=False)
    decide.mark(shop.project, [one], "rejected")
    assert propose(shop, {**MERGE, "text": "Other words."}, approve=False) == [one]
    assert (status(shop, one), status(shop, two)) == ("rejected", "new")


def test_new_words_need_approval_again(shop):
    (name,) = propose(shop, MERGE)
    (proposal,) = shop.json("review", "update", name, "--text", "Tuesdays.")["proposals"]
    assert (proposal["id"], proposal["status"], proposal["detail"]["text"]) == (name, "new", "Tuesdays.")


def test_a_judged_pair_leaves_the_shortlist_and_the_summary_ends_the_report(shop):
    shop.remember({"c.md": "Write the integration tests first when a bug is reported.\n"})
    shop.remember({"d.md": "When a bug is reported, write the integration tests before anything else.\n"})
    dream = shop.json("dream")
    pairs = [each["id"] for each in dream["shortlist"]]
    pairs += [each["id"] for each in dream["findings"] if each["kind"] == "near-duplicate"]
    given = {"verdicts": [{"id": name, "verdict": "distinct"} for name in pairs], "summary": f"Key {TOKEN}"}
    pytest.importorskip("jsonschema").validate(
        {**given, "proposals": [MERGE]}, json.loads((SOURCE / "assets/review-add.schema.json").read_text())
    )
    shop.mce("review", "add", "-", stdin="\ufeff" + json.dumps(given))
    (report,) = inbox(shop).glob("*.report.md")
    assert pairs and report.read_text().endswith("## Agent Summary\n\n- Key [REDACTED]\n")
    again = shop.json("dream")
    assert not {each["id"] for each in again["shortlist"] + again["findings"]}.intersection(pairs)


def test_secrets_stay_out_and_forget_purges_the_ledger(shop):
    shop.mce("dream")
    (name,) = propose(shop, {**MERGE, "text": f"Use {TOKEN}", "reason": TOKEN, "title": TOKEN})
    assert TOKEN not in shop.mce("review", "show", name).stdout
    database = shop.project.state_dir / "state.db"
    assert TOKEN.encode() not in database.read_bytes()
    shop.remember({"b.md": None})
    shop.mce("forget", "b.md")
    assert SECOND.encode() not in database.read_bytes()


def test_concurrent_marks_all_survive(shop):
    rules = [{"kind": "rule", "file": "CLAUDE.md", "text": f"Rule {n}.", "evidence": BOTH} for n in range(6)]
    names = propose(shop, *rules, approve=False)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda name: shop.mce("review", "mark", name, "approved"), names))
    assert len(decide.listing(shop.project, statuses=["approved"])) == 6
    assert (inbox(shop) / "fixes.patch").read_text().count("+Rule ") == 6


def on_a_terminal(shop, keys):
    ours, theirs = pytest.importorskip("pty").openpty()
    command, env = [sys.executable, "-P", "-m", "mce", "review"], {**os.environ, "PYTHONPATH": str(SOURCE)}
    with subprocess.Popen(
        command, cwd=shop.root, env=env, stdin=theirs, stdout=theirs, stderr=theirs
    ) as process:
        os.write(ours, keys.encode())
        shown = b""
        while (ready := select.select([ours], [], [], 0.05)[0]) or process.poll() is None:
            shown += os.read(ours, 65536) if ready else b""
    os.close(ours)
    os.close(theirs)
    assert process.returncode == 0
    return shown.decode()


def test_the_walk_can_be_resumed(shop):
    (conflict,) = conflicts(shop.json("dream"))
    (merge,) = propose(shop, MERGE, approve=False)
    assert "1 left" in on_a_terminal(shop, "r\nnot the same\n\x04")
    assert (status(shop, merge), status(shop, conflict)) == ("rejected", "new")
    shown = on_a_terminal(shop, "1\na\n")
    assert "[1/1]" in shown and f"+- {DECISION}" in shown and "dream --apply --fix" in shown
    assert status(shop, conflict) == "approved"


def test_keeping_the_rule_takes_only_the_sentence_out_of_a_longer_note(shop):
    shop.remember({"tools.md": f"- {DECISION}\n- The cache lives on the build host.\n"})
    shop.mce("dream")
    assert "Archive all of tools.md" in on_a_terminal(shop, "2\n\na\n")
    shop.mce("dream", "--apply")
    assert (shop.memory / "tools.md").read_text() == "- The cache lives on the build host.\n"


def test_a_stale_status_is_a_proposal_that_new_words_settle(shop):
    shop.remember({"a.md": "The importer broke yesterday. It reads CSV.\n"})
    shop.mce("dream")
    (proposal,) = decide.listing(shop.project, kinds=["stale-status"])
    decide.update(shop.project, proposal.id, {"text": "The importer broke on 2026-05-03."})
    decide.mark(shop.project, [proposal.id], "approved")
    shop.mce("dream", "--apply")
    assert (shop.memory / "a.md").read_text() == "The importer broke on 2026-05-03. It reads CSV.\n"
    assert status(shop, proposal.id) == "applied"
