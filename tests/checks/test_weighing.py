"""A reference whose target is gone is a finding or a doubt, and never passed over."""

import pytest

from mce.checks.weighing.reasons import REASONS, SUPPORTING
from mce.checks.weighing.weights import WEIGHTS
from mce.dream.lint.run import check
from mce.evidence.paths import Paths
from mce.evidence.timing import timing_of
from mce.memory.document import read_document
from tests.checks.staleness import context_of, source

CODE = {
    "src/app.py": source("app"),
    "src/tally.py": "def tally_order_total(order): ...\ndef get_rules(store): ...\n",
    "lib/acme/widgets/knob.ts": source("knob"),
    "Makefile": "seed:\n\ttrue\nall:\n\ttrue\n",
}
REMOVAL = {"src/tally.py": None, "lib/acme/widgets/knob.ts": None, "Makefile": "all:\n\ttrue\n"}


def day(month, number):
    return f"2026-{month:02}-{number:02}T12:00:00Z"


def history(repo, when, texts):
    """Commit each text as a rule file of its own, `when` the code that it cites goes."""
    files = {f".claude/rules/{chr(97 + at)}.md": f"{text}\n" for at, text in enumerate(texts)}
    repo.commit(CODE | (files if when == "before" else {}), date=day(1, 5))
    repo.sha = repo.commit(REMOVAL | (files if when == "with" else {}), "Drop the tally", date=day(1, 8))
    if when == "undated":
        repo.write(files)
    elif when.endswith("after"):
        repo.commit(files, date=day(6 if when == "long after" else 1, 10))
    return {repo.root / name: text.strip() for name, text in files.items()}


def answers(repo, when, texts):
    """The texts that have a finding, and those that have only a doubt."""
    files = history(repo, when, texts)
    checked = check(repo.project, doubts=True)
    found = {files[each.path] for each in checked.findings if each.kind.startswith("stale-")}
    doubted = {files[each.path] for each in checked.doubts if "Drop the tally), but" in " ".join(each.why)}
    assert {each.id for each in check(repo.project).findings} == {each.id for each in checked.findings}
    return found, doubted - found


PLAIN = [
    "Orders are summed in `src/tally.py`.",
    "The code is split into modules:\n\n| File | Purpose |\n|---|---|\n| `src/tally.py` | Sums |",
    "```sh\npython src/tally.py\n```",
    "Fill the database with `make seed`.",
    "Die Summen berechnet `src/tally.py`.",
]
MEANT = [
    "`src/tally.py` was removed.",
    "Before this, each page called `tally_order_total` by hand.",
    "The legacy cart only summed net prices (`src/tally.py:2`).",
    "## Invoice work (2026.01.05)\n\n- `tally_order_total` got a second parameter",
    "## 2026年1月5日\n\n- `tally_order_total` に引数を追加",
    "```python\n# ❌ BAD: never do this\nprint(tally_order_total(order))\n\n# ✅ GOOD\nprint(1)\n```",
    "Use `make all`, not `make seed`.",
]


@pytest.mark.parametrize("when", ["before", "with", "after", "undated"])
def test_plain_words_give_a_finding_and_a_record_gives_a_doubt(repo, when):
    assert answers(repo, when, PLAIN + MEANT) == (set(PLAIN), set(MEANT))


@pytest.mark.parametrize("when", ["before", "after"])
def test_what_was_called_old_while_it_was_there_is_still_said_to_exist(repo, when):
    old = {"`src/tally.py` is the legacy adder.", "```\nsrc/\n├── tally.py  # deprecated\n```"}
    gone = {"The deprecated `src/tally.py` was removed."}
    expected = (old, gone) if when == "before" else (set(), old | gone)
    assert answers(repo, when, [*old, *gone]) == expected


BY_DATE = [
    "### Sums [Planned]\n\nThey are worked out in `src/tally.py`.",
    "Reuse helpers such as `tally_order_total`.",
    "**No wrappers around the store.** A `get_rules(store)` is the same mistake one level down.",
]


@pytest.mark.parametrize("when", ["before", "with", "after"])
def test_what_was_there_when_the_line_was_written_was_no_plan_example_or_ban(repo, when):
    found, doubted = answers(repo, when, BY_DATE)
    assert (found if when == "before" else doubted) == set(BY_DATE)


ILLUSTRATIONS = [
    '---\ndescription: "Use it for sums.\\n<example>\\nuser: Speed up src/tally.py now\\n</example>"\n---',
    "<example>\n\nThe user asks about `src/tally.py`.\n\n</example>",
    '---\ndescription: |\n  Use it for sums.\n  user: "src/tally.py is too long, split it"\n---',
    "```\nExample output to parse:\n| src/tally.py | 80% |\n```",
    "Sample response:\n\n```\nsrc/tally.py  80%\n```",
    "## Root cause\n\nThe loop in `src/tally.py` is slow.",
    "## Report format\n\n```\n## Problems\n- File: src/tally.py - too long\n```",
    "- Functions: snake_case (`sum_lines`, `tally_order_total`)",
    "**Changed files:**\n\n- `src/tally.py`: a second parameter",
]


def test_a_made_up_exchange_or_output_and_a_diagnosis_are_doubts_though_the_file_was_real(repo):
    plain = ["<example>Hello</example>\n\nSums are in `src/tally.py`.\n\n<example>Bye</example>"]
    plain += ["## Output format\n\nIt is defined in `src/tally.py`."]
    assert answers(repo, "before", ILLUSTRATIONS + plain) == (set(plain), set(ILLUSTRATIONS))


@pytest.mark.parametrize(
    ("name", "opening", "is_report"),
    [
        ("sums", "Rounding work went live on 2026-01-04.", True),
        ("sums", "# Summen\r\n\r\nAm 4.1.2026 neu gebaut.", True),
        ("sums", "2026年1月4日に集計を作り直し。", True),
        ("wave7_sums", "Stand: 2026-01-04", True),
        ("sums", "Date: 2026-01-04", False),
        ("sums", "The layout as of 2026-01-04.", False),
        ("sums", "Sums are in cents. That holds since 2026-01-04.", False),
        ("oauth2_sums", "Sums are in cents.", False),
        ("01-sums-v2", "Date: 2026-01-04", False),
    ],
)
def test_a_note_that_opens_as_a_report_is_a_record_but_for_its_advice(repo, name, opening, is_report):
    text = f"{opening}\n\nSee `src/tally.py`.\n\nAlways fill the database with `make seed`.\n"
    repo.commit(CODE | {f".serena/memories/{name}.md": text}, date=day(1, 5))
    repo.commit(REMOVAL, date=day(1, 8))
    kinds = {each.kind for each in check(repo.project).findings}
    assert kinds == ({"stale-command"} if is_report else {"stale-command", "stale-path"})


def found_and_doubted(repo):
    checked = check(repo.project, doubts=True)
    return {each.ref for each in checked.findings}, {each.ref for each in checked.doubts if each.ref}


@pytest.mark.parametrize("is_late", [False, True])
def test_a_skill_that_came_after_a_folder_went_may_make_it_anew(repo, is_late):
    skill = {".claude/skills/sum/SKILL.md": "---\nname: sum\ndescription: Sums\n---\nOpen `lib/acme/`.\n"}
    repo.commit(CODE | ({} if is_late else skill), date=day(1, 5))
    repo.commit(REMOVAL, date=day(1, 8))
    repo.commit(skill | {"src/app.py": "x\n"}, date=day(1, 20))
    assert found_and_doubted(repo)[is_late] == {"lib/acme/"}


def test_a_folder_that_git_never_saw_may_be_hidden_or_generated(repo):
    real = "".join(f"├── {name}/\n" for name in "abcdef")
    tree = f"```\nsrc/\n{real}├── .cursor/\n└── lost/\nsite/  # Generated\n├── css/\n└── pages/\n```\n"
    repo.commit({f"src/{name}/x.py": "x\n" for name in "abcdef"} | {"site/css/a.css": "", "CLAUDE.md": tree})
    assert found_and_doubted(repo) == ({"lost/"}, {".cursor/", "pages/"})


@pytest.mark.parametrize("was_real", [False, True])
def test_a_tree_that_never_fitted_the_project_proves_nothing(repo, was_real):
    names = ["main.py", "view.py", "audio.py", "engine.py", "mixer.py"]
    tree = "".join(["```\nsrc/\n", *(f"├── {name}\n" for name in names), "└── tally.py\n```\n"])
    repo.commit(CODE | {f"src/{name}": "x\n" for name in names if was_real} | {"CLAUDE.md": tree})
    repo.commit(REMOVAL)
    assert found_and_doubted(repo)[0] == ({"tally.py"} if was_real else set())


def test_a_good_sample_after_a_bad_one_is_a_finding(repo):
    text = "```python\n# Bad\nprint(1)\n\n# Good\nprint(tally_order_total(order))\n```"
    assert answers(repo, "before", [text]) == ({text}, set())


def test_loose_words_in_a_much_later_document_are_no_finding(repo):
    loose = ["Our controls are thin wrappers around the acme/widgets library.", "Each app has a `tally.py`."]
    found, doubted = answers(repo, "long after", PLAIN[:3] + loose)
    assert found == set(PLAIN[:3]) and loose[1] in doubted


def test_a_doubt_gives_the_proof_and_what_speaks_against_it(repo):
    history(repo, "with", ["There is no `src/tally.py`."])
    answer = repo.json("check", "--doubts")
    [doubt] = answer["doubts"]
    assert answer["findings"] == []
    proof = f"`src/tally.py` was deleted (deleted in {repo.sha[:7]}, 2026-01-08: Drop the tally)"
    assert f"{proof}, but the sentence may say that there is none" in " ".join(doubt["why"])


def test_a_mention_is_dated_against_its_target(repo):
    lines = ["Plans go to `src/a.py`."]
    repo.commit({"CLAUDE.md": "\n\n".join(lines)}, date=day(1, 1))
    files = {f"src/{name}.py": source(name) for name in "abcdef"}
    lines += ["See `src/b.py`.", "Read `src/c.py`."]
    repo.commit(files | {"CLAUDE.md": "\n\n".join(lines)}, date=day(1, 2))
    lines += ["Mind `src/d.py`."]
    repo.commit(dict.fromkeys(files) | {"CLAUDE.md": "\n\n".join(lines)}, date=day(1, 3))
    lines[2] = "Think back to `src/c.py`."
    lines += ["Open `src/e.py`."]
    repo.commit({"CLAUDE.md": "\n\n".join(lines)}, date=day(1, 4))
    repo.write({"CLAUDE.md": "\n\n".join([*lines, "Try `src/f.py`."])})
    workspace = context_of(repo.project)
    judged = workspace.shared(Paths).judge([read_document(repo.root / "CLAUDE.md")])
    timings = [timing_of(workspace, *each) for each in judged]
    assert timings == ["ahead", "before", "kept", "with", "after", "undated"]


def test_each_sign_that_counts_against_a_finding_has_its_reason():
    assert WEIGHTS.keys() == {*SUPPORTING, *REASONS}
    assert {sign for sign, weight in WEIGHTS.items() if weight < 0} <= REASONS.keys()
