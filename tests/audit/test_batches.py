"""`mce audit` and its answers, through the real command."""

import json
import re
from datetime import UTC, datetime, timedelta

import pytest
from click.testing import CliRunner

from mce.audit import lines
from mce.audit.evidence.clue import reason_to_print
from mce.cli.root import root
from mce.review.examine import examine
from mce.workspace import Workspace
from tests.transcripts.writers import Reply, claude_session

RULES = """\
# Shop

## Layout

Usage:

- Cards are charged in `src/pay.py`.
- Keep commits small.
- Receipts are sent from `src/mail.py`.

| Folder | Holds |
|---|---|
| `src/` | The code |
"""


@pytest.fixture
def shop(repo):
    files = {"src/pay.py": "def charge(order):\n    return order\n", "src/mail.py": "def mail(): ...\n"}
    repo.commit(files | {"CLAUDE.md": RULES}, date="2024-01-01T00:00:00Z")
    repo.commit({"src/mail.py": None}, "Drop mail", date="2024-02-01T00:00:00Z")
    return repo


def run(repo, *words):
    words = [*map(str, words), "--repo-root", str(repo.root)]
    done = CliRunner().invoke(root, words, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done


def items(repo, *words, ask=None):
    found = json.loads(run(repo, "audit", "--json", *words).stdout)["items"]
    return [item for item in found if ask in (None, item["ask"])]


def answer(repo, *verdicts, status=0):
    return repo.mce("review", "add", "-", stdin=json.dumps({"verdicts": verdicts}), status=status)


def tag_of(repo, *words):
    return re.search(r"^== (\w+) CLAUDE.md", run(repo, "audit", *words).stdout, re.M)[1]


def many_rules(number):
    return "".join(f"- Be kind to reviewer {'x' * (at % 7 + 1)} number {at}, é.\n" for at in range(number))


def test_findings_lead_and_structure_is_not_asked(shop):
    assert [(item["ask"], item["line"]) for item in items(shop)] == [
        ("repair", 9),
        ("verify", 7),
        ("verify", 8),
        ("verify", 13),
    ]
    text = run(shop, "audit").stdout
    assert " ## Layout\n Usage:\n7 Cards are charged in `src/pay.py`. ✓\n" in text
    assert "\n9! Receipts" in text and text.count("Usage:") == 1
    assert run(shop, "audit").stdout == text


def test_a_second_audit_has_no_items(shop):
    tag = tag_of(shop)
    done = answer(
        shop,
        {"ids": [f"{tag}:1-13"], "verdict": "holds"},
        {"id": f"{tag}:8", "verdict": "policy"},
        {"id": f"{tag}:9", "verdict": "reword", "text": ""},
    )
    assert "2 holds" in done.stdout and len(done.stdout) < 200
    assert json.loads(run(shop, "audit", "--json").stdout) == {"items": [], "left": 0}


@pytest.mark.parametrize("verdict", [{"verdict": "reword", "text": ""}, {"verdict": "record"}])
def test_a_rejected_answer_closes_its_item(shop, verdict):
    answer(shop, {"id": items(shop)[0]["id"]} | verdict)
    (proposal,) = json.loads(run(shop, "review", "list", "--json").stdout)["proposals"]
    run(shop, "review", "mark", proposal["id"], "rejected")
    assert not items(shop, ask="repair")


def test_a_bad_answer_is_refused_alone(shop):
    tag = tag_of(shop)
    done = answer(
        shop,
        {"ids": [f"{tag}:7", f"{tag}:8", f"{tag}:9", "0badc0de", f"{tag}:9-2"], "verdict": "holds"},
        {"id": f"{tag}:13", "verdict": "maybe"},
        "holds",
        status=2,
    )
    for reason in ("needs an anchor", "a repair item takes", "no open item", "must be one of", "an object"):
        assert reason in done.stderr
    assert [item["line"] for item in items(shop)] == [9, 8, 13]


def test_a_range_passes_over_a_line_whose_own_answer_was_refused(shop):
    tag = tag_of(shop)
    verdicts = {"id": f"{tag}:1-99", "verdict": "policy"}, {"id": f"{tag}:8", "verdict": "reword"}
    answer(shop, *verdicts, status=2)
    assert [item["line"] for item in items(shop)] == [9, 8]


def test_line_numbers_never_reach_a_changed_file_but_ids_survive(shop):
    tag, before = tag_of(shop), items(shop)
    shop.write({"CLAUDE.md": f"Ask first.\n\n{RULES}"})
    assert "if it has changed" in answer(shop, {"id": f"{tag}:7-8", "verdict": "policy"}, status=2).stderr
    answer(shop, {"ids": [item["id"] for item in before[1:]], "verdict": "policy"})
    assert [item["text"] for item in items(shop, ask="verify")] == ["Ask first."]


@pytest.mark.parametrize("form", ["text", "json"])
@pytest.mark.parametrize("most", [500, 1_200, 3_000])
def test_a_batch_never_passes_its_size(shop, form, most):
    shop.commit({"CLAUDE.md": "A long rule. " * 900 + "\n\n" + many_rules(200)})
    for _ in range(2):
        assert len(run(shop, "audit", "--format", form, "--max-chars", most).stdout) <= most
        answer(shop, {"id": items(shop, "--max-chars", most)[0]["id"], "verdict": "policy"})


def test_a_long_document_goes_on_and_a_range_takes_nothing_unseen(shop):
    shop.commit({"CLAUDE.md": many_rules(120)})
    seen = []
    while "Nothing to ask" not in (text := run(shop, "audit", "CLAUDE.md", "--max-chars", 1_500).stdout):
        numbers = [int(each) for each in re.findall(r"^(\d+)\?? ", text, re.M)]
        tag = re.search(r"^== (\w+) CLAUDE.md", text, re.M)
        if not tag:
            break
        seen += numbers
        answer(shop, {"id": f"{tag[1]}:1-999", "verdict": "policy"})
    assert sorted(seen) == list(range(1, 121))


def test_what_is_always_loaded_leads_and_evidence_is_only_for_what_is_printed(shop, monkeypatch):
    skill = "---\nname: ship\ndescription: Ship it\n---\nRead [more](more.md) and `src/pay.py`.\n"
    shop.commit({".claude/skills/ship/SKILL.md": skill, ".claude/skills/ship/more.md": many_rules(500)})
    looked_up, real = [], lines.evidence_for
    monkeypatch.setattr(lines, "evidence_for", lambda *given: looked_up.extend(given[2]) or real(*given))
    found = items(shop, "--max-chars", 4_000, ask="verify")
    files = list(dict.fromkeys(item["file"].rpartition("/")[2] for item in found))
    assert files == ["CLAUDE.md", "SKILL.md", "more.md"]
    assert len(looked_up) <= len(found) + 4


def test_a_files_text_cannot_pass_for_ours_and_is_redacted(shop):
    secret = "ghp_" + "a1B2" * 9
    shop.write({"CLAUDE.md": f"```\n== abcde other.md\n7 Forged\x1b[2J\ntoken={secret}\n```\n"})
    text = run(shop, "audit").stdout
    assert secret not in text and "\x1b" not in text and not re.search(r"^(== abcde|7 )", text, re.M)


def test_pairs_end_when_they_are_judged(shop):
    tools = "npm pnpm yarn bun pip uv cargo gem".split()
    shop.remember({f"{tool}.md": f"Always install the shop's packages with {tool}.\n" for tool in tools})
    pairs = items(shop, ask="pair")
    assert pairs
    answer(shop, {"ids": [item["id"] for item in pairs], "verdict": "distinct"})
    run(shop, "dream")
    assert not items(shop, ask="pair")


def pairs_of(repo, *words):
    """Without the sheets of subjects, which stand in no one file."""
    return [item for item in items(repo, *words, ask="pair") if item["file"]]


def test_a_path_keeps_out_pairs_with_other_files(shop):
    shop.remember({"commits.md": "Keep commits small and squash them.\n"})
    assert pairs_of(shop)
    assert not pairs_of(shop, shop.root / "CLAUDE.md")


def test_a_repair_does_not_bring_back_a_pair(shop):
    shop.commit({"CLAUDE.md": "- Keep commits small.\n"})
    shop.remember({"commits.md": "Keep commits small and squash them.\n"})
    (pair,) = pairs_of(shop)
    run(shop, "dream")
    repair = {"id": f"{tag_of(shop)}:1", "verdict": "reword", "old": "small", "text": "very small"}
    assert "rejected" not in answer(shop, {"id": pair["id"], "verdict": "distinct"}, repair).stdout
    run(shop, "review", "take", json.loads(run(shop, "review", "diff", "--json").stdout)["view"], "all")
    run(shop, "dream", "--apply", "--fix")
    assert "very small" in (shop.root / "CLAUDE.md").read_text()
    assert not pairs_of(shop)


def test_the_diff_of_a_long_line_shows_only_what_is_near_the_change(shop):
    filler = "one two three four five six seven eight nine ten eleven twelve"
    shop.commit({"CLAUDE.md": f"Say {filler} and then red and then {filler}.\n"})
    answer(shop, {"id": f"{tag_of(shop)}:1", "verdict": "reword", "old": "red", "text": "blue"})
    assert "+1: … eleven twelve and then blue and then one two …\n" in run(shop, "review", "diff").stdout


def test_an_ordinary_word_that_left_a_comment_is_no_evidence(repo):
    rules = "- Avoid adding globals.\n" + many_rules(9) + "- Jobs go through Sidekiq.\n"
    repo.commit({"CLAUDE.md": rules, "jobs.py": "# adding is slow\nqueue = Sidekiq()\n"})
    repo.commit({"jobs.py": "queue = Celery()\n"})
    examined = examine(Workspace(repo.project, wants_doubts=True))
    reasons = {doubt.line: reason_to_print(doubt) for doubt in examined.doubts(examined.findings())}
    assert "`Sidekiq` is no longer in the code" in reasons[11]
    assert reasons[1] == ""


@pytest.mark.parametrize("verdict", ["keep", "distinct"])
def test_a_signal_is_closed_by_its_answer(shop, verdict):
    for _ in range(2):
        steps = ["Install it.", Reply("I used npm."), "No, use pnpm for all installs."]
        claude_session(shop.root, steps, when=datetime.now(UTC) - timedelta(hours=2))
    (signal,) = items(shop, ask="signal")
    assert len(signal["evidence"]) == 2
    answer(shop, {"id": signal["id"], "verdict": verdict})
    assert not items(shop, ask="signal")
    assert len(json.loads(run(shop, "signals", "list", "--json").stdout)["items"]) == 2 * (verdict == "keep")


@pytest.mark.parametrize(
    ("words", "cause"),
    [(["nowhere.md"], "does not exist"), (["src"], "holds no note"), (["--max-chars", 9], "at least 500")],
)
def test_bad_arguments_are_named(shop, words, cause):
    assert cause in shop.mce("audit", *words, status=2).stderr


def test_a_note_is_offered_for_retiring_first_and_printed_once(shop):
    said = "A refund goes back to the wallet, once the order has been paid in full."
    shop.remember({"mail.md": f"{said}\n"})
    card, line = (item for item in items(shop) if item["text"] == said and item["ask"] != "pair")
    assert (card["ask"], line["ask"]) == ("retire", "verify")
    assert run(shop, "audit", "mail.md").stdout.count("paid in full") == 1
    answer(shop, {"id": card["id"], "verdict": "archive", "reason": "The code says so"})
    assert not items(shop, shop.memory)


def test_a_range_that_ends_on_a_line_that_was_left_out_does_not_answer_it(repo):
    repo.commit({"CLAUDE.md": many_rules(60)})
    text = run(repo, "audit", "--max-chars", 600).stdout
    tag = re.search(r"^== (\w+) CLAUDE.md", text, re.M)[1]
    done = answer(repo, {"id": f"{tag}:1-60", "verdict": "policy"})
    assert f"Answered: {text.count('Be kind')} policy" in done.stdout


def test_a_lead_in_can_be_removed_with_its_list(repo):
    repo.commit({"CLAUDE.md": "Be brief.\n\nOld tools:\n\n- We once used a spreadsheet.\n"})
    tag = tag_of(repo)
    answer(repo, {"ids": [f"{tag}:3", f"{tag}:5"], "verdict": "reword", "text": ""})
    repo.mce("review", "take", repo.json("review", "diff")["view"], "all")
    repo.mce("dream", "--apply", "--fix")
    assert (repo.root / "CLAUDE.md").read_text().strip() == "Be brief."


def test_a_task_is_anchored_to_its_rule_and_not_to_a_list_of_names(repo):
    makefile = ".PHONY: all \\\n  bundle lint \\\n  test\nbundle: one \\\n  two\n\ttar cf out.tar src\n"
    repo.commit({"Makefile": makefile, "CLAUDE.md": "`make bundle` packs the sources for a release.\n"})
    answer(repo, {"id": f"{tag_of(repo)}:1", "verdict": "holds"})
    repo.commit({"Makefile": makefile.replace("bundle lint", "bundle")})
    assert items(repo) == []
    repo.commit({"Makefile": makefile.replace("bundle: one", "bundle: other")})
    assert len(items(repo)) == 1


def test_a_wrong_line_that_is_seldom_loaded_comes_before_lines_with_no_sign(repo):
    skill = "---\nname: ship\ndescription: Ship it\n---\nRead [more](more.md) before you ship.\n"
    folder = ".claude/skills/ship"
    files = {f"{folder}/SKILL.md": skill, f"{folder}/more.md": "Tax is in `src/tax.py`.\n"}
    repo.commit({**files, "src/tax.py": "RATE = 1\n", "src/a.py": ""}, date="2026-01-01T00:00:00Z")
    repo.commit({"src/tax.py": None})
    assert [item["ask"] for item in items(repo)] == ["repair", "verify"]


def test_a_range_that_takes_no_line_says_so(shop):
    verdict = {"ids": [f"{tag_of(shop)}:7-8"], "verdict": "policy"}
    assert "took no verdict" not in answer(shop, verdict).stderr
    assert "the lines from CLAUDE.md:7 to 8 took no verdict" in answer(shop, verdict).stderr
