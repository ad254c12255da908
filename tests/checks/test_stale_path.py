import unicodedata

import pytest
import yaml

from mce.checks import dangling_link
from mce.evidence import cited_files
from mce.evidence.paths import Paths
from mce.memory.document import Document, Store, read_document
from mce.memory.load import load_memory
from mce.project import open_project
from mce.settings import load_settings
from tests.checks.staleness import DAY, context_of, episode, note, repaired, source, stale
from tests.helpers import FIXTURES, Repo, write

KEPT = ["src/app.py", "src/queue/worker.py", "docs/guide.md"]
DELETED = ["src/gone.py", "src/lost.py", "old/a.py", "out/data.js", "state.json", "src/café.py"]


@pytest.fixture
def shop(repo):
    """A repository with deletions, a chain of renames and a moved folder, and the mark for the deletions."""
    files = [*KEPT, *DELETED, "src/util.py", "src/pay/card.py", "src/pay/cash.py"]
    repo.commit({path: source(path.replace("/", "_").replace(".", "_")) for path in files})
    repo.move("src/util.py", "src/helpers.py")
    repo.move("src/helpers.py", "lib/text.py")
    repo.move("src/pay", "src/billing")
    changes = dict.fromkeys(DELETED) | {".gitignore": "out/\n", "src/app.py": "open('state.json')\n"}
    repo.sha = repo.commit(changes, "Drop the reports", date=DAY)
    repo.mark = f"[STALE: deleted in {repo.sha[:7]}, 2026-05-03]"
    return repo


def test_a_finding_carries_its_proof(shop):
    deleted, moved = stale(context_of(shop.project), note(shop, "See `src/gone.py:4`.\n\nAnd src/util.py.\n"))
    assert (deleted.kind, deleted.line, deleted.ref, deleted.commit) == (
        "stale-path",
        1,
        "src/gone.py:4",
        shop.sha,
    )
    assert deleted.proof == f"deleted in {shop.sha[:7]}, 2026-05-03: Drop the reports"
    assert (moved.line, moved.suggestion) == (3, "lib/text.py")


REPAIRS = {
    "See `src/gone.py`.": "See `src/gone.py` @@.",
    "See **`gone.py:3-9`**, too": "See **`gone.py:3-9` @@**, too",
    "See src/gone.py.": "See src/gone.py @@.",
    "See (src/gone.py) and **src/lost.py**": "See (src/gone.py @@) and **src/lost.py @@**",
    "See [`src/gone.py`](src/gone.py#L3).": "See [`src/gone.py`](src/gone.py#L3) @@.",
    "'src/gone.py' has src/lost.py's job": "'src/gone.py' @@ has src/lost.py @@'s job",
    "@src/gone.py": "@src/gone.py @@",
    "Run `python src/gone.py src/lost.py src/app.py`": "Run `python src/gone.py src/lost.py src/app.py` @@",
    "| a | b |\n|-|-|\n| `src/gone.py` | x |": "| a | b |\n|-|-|\n| `src/gone.py` @@ | x |",
    "変換はsrc/gone.pyで行う。": "変換はsrc/gone.py @@で行う。",
    "In `src/{app,gone}.py`": "In `src/{app,gone}.py` @@",
    "In `old/*.py` and `old/`": "In `old/*.py` @@ and `old/` @@",
    "In `src/cafe\u0301.py`": "In `src/cafe\u0301.py` @@",
    "Never edit `src/gone.py`.": "Never edit `src/gone.py` @@.",
    "`a.c` was removed. Use `src/gone.py`.": "`a.c` was removed. Use `src/gone.py` @@.",
    "```sh\npython src/gone.py -v\n```": "```sh\npython src/gone.py -v\n```",
    "`src/gone.py`(nightly) and `src/lost.py`[1]": "`src/gone.py`(nightly) and `src/lost.py`[1]",
    "---\ndescription: In src/gone.py now\n---\n": "---\ndescription: In src/gone.py now\n---\n",
    "```\nsrc/\n├── gone.py  # x\n└── pay/\n    └── card.py\n```": (
        "```\nsrc/\n├── gone.py  # x\n└── billing/\n    └── card.py\n```"
    ),
    "\ufeffA\r\n\r\n`src/gone.py`\r\n": "\ufeffA\r\n\r\n`src/gone.py` @@\r\n",
    "`src/util.py:12` and `src/util.py::test_a`": "`lib/text.py:12` and `lib/text.py::test_a`",
    "`./src/util.py`, `src\\util.py`": "`./lib/text.py`, `lib\\text.py`",
    "[util.py](src/util.py#L2)": "[text.py](lib/text.py#L2)",
    "`/home/dev/shop/src/util.py`": "`/home/dev/shop/lib/text.py`",
    "`C:\\My Code\\shop\\src\\util.py`": "`C:\\My Code\\shop\\lib\\text.py`",
    "`src/pay`, src/pay and [pay](src/pay)": "`src/billing`, src/billing and [pay](src/billing)",
    "```\nsrc\n└── pay\n    └── card.py\n```": "```\nsrc\n└── billing\n    └── card.py\n```",
    "---\nfiles_touched: [src/pay]\n---\n": "---\nfiles_touched: [src/billing]\n---\n",
    "```sh\ngo test ./src/pay ./src/pay/...\n```": "```sh\ngo test ./src/billing ./src/billing/...\n```",
    "See [it][1].\n\n[1]: src/util.py\n": "See [it][1].\n\n[1]: lib/text.py\n",
    "## In `src/`\n\n`pay/` takes cards.": "## In `src/`\n\n`billing/` takes cards.",
    "`old/{name}.py` and `old/<name>/`": "`old/{name}.py` @@ and `old/<name>/` @@",
    "Last checked 2026-01-04: `src/gone.py` has it.": "Last checked 2026-01-04: `src/gone.py` @@ has it.",
    "Totals are checked in `src/gone.py`.": "Totals are checked in `src/gone.py` @@.",
    "`src/pay/`, `pay/card.py`": "`src/billing/`, `billing/card.py`",
    "```sh\npython src/util.py \\\n  -v\n```": "```sh\npython lib/text.py \\\n  -v\n```",
    "`src/app.py` [STALE: deleted in 1a2b3c4, 2026-01-01].": "`src/app.py`.",
    "`src/util.py` [STALE: deleted in 1a2b3c4, 2026-01-01].": "`lib/text.py`.",
}


def test_repairs(shop):
    context = context_of(shop.project)
    actual = {before: repaired(context, note(shop, before)) for before in REPAIRS}
    assert actual == {before: after.replace("@@", shop.mark) for before, after in REPAIRS.items()}


SILENT = [
    "`src/gone.py` was deleted in March.",
    "We once had `src/gone.py`. It was removed.",
    "`src/util.py` → `lib/text.py`",
    "Use `src/app.py`, not `src/lost.py` or `src/gone.py`.",
    "There is no `src/gone.py`.",
    "~~Use `src/gone.py`.~~",
    "Removed:\n- `src/gone.py`",
    "## Deleted files\n\n`src/gone.py`",
    "## 2026-01-04\n\nFixed `src/gone.py`.",
    "On 3 March the review found a race in `src/gone.py`.",
    "Audit of 03/04/2026: `src/gone.py` leaks.",
    "We fixed `src/gone.py`.",
    "---\ndescription: Export change, reviewed\n---\n`src/gone.py` quotes its input.",
    "Keep notes in `old/a.py`.\n\n`old/` is deleted on each release.",
    "`src/gone.py` wurde verschoben.",
    "`src/app.py` (vormals `src/gone.py`)",
    "`src/app.py` (anciennement `src/gone.py`)",
    "`src/app.py` (antes `src/gone.py`)",
    "`src/app.py`（旧 `src/gone.py`）",
    "`src/app.py`（原名 `src/gone.py`）",
    "接替原 `src/gone.py`。",
    "`src/app.py` (구 `src/gone.py`)",
    "`src/app.py` (бывший `src/gone.py`)",
    "`src/gone.py` no longer exists.",
    "I approved the removal of `src/gone.py`.\n\nNothing imports `gone.py`.",
    "## Examples\n\n```sh\nlint src/gone.py\n```",
    "```\nsrc/\n├── app.py  # takes over from\n│            gone.py\n└── queue/\n```",
    "Le fichier `src/gone.py` n'existe plus.",
    "See `src/my_plugin.py`, see `nowhere/plugin.py`, see `src/notes.txt`, see `src/app.js`.",
    "- [ ] Write `src/gone.py`",
    "Create `src/gone.py` first.",
    "Name it well, e.g. `src/gone.py`.",
    "Name it well, eg. `src/gone.py`.",
    'Tell them where to look, e.g., "Start from `src/pay/card.py`."',
    "Be exact. For example: “The bug is in `src/pay/card.py`”",
    "`src/gone.py` は削除した。",
    "`out/data.js`, `state.json`, `src/never.py`, `src/<name>.py`, `~/src/gone.py`, `/etc/src/gone.py`",
    "https://example.com/src/gone.py and [`src/gone.py`](https://example.com/a)",
    "`worker.py`, `queue/worker.py`, `src/.../worker.py`, `src/**/*.sql`",
    "[another note](gone.md)",
    "<!-- src/gone.py -->",
    "```python\nopen('src/gone.py')\n```",
    "```sh\nrm src/gone.py\ncat <<EOF\nsrc/gone.py\nEOF\n```",
]


def test_what_is_no_finding(shop):
    context = context_of(shop.project)
    assert [text for text in SILENT if stale(context, note(shop, text))] == []


PRESENTED = [
    "To add a report, edit `src/gone.py`.",
    "## How to add a report\n\nEdit `src/gone.py`.",
    "Reports must live in `old/`.",
    "`src/gone.py` lists archived orders.",
    "`src/gone.py` no longer retries.",
    "`src/gone.py` picks the driver at runtime.",
    "`src/gone.py` → prints the totals",
    "- [ ] Run `src/gone.py`",
    "Each way to pay has a module, e.g. `src/pay/card.py`.",
    'Each way to pay has a module, e.g. "by card" in `src/pay/card.py`.',
    "```\nShop\n└── Report layer\n    └── gone.py\n```",
    "## Examples\n\n```sh\npython src/gone.py in.csv\n```",
    "---\ndescription: Export change, reviewed\n---\n**How to apply:** start from `src/gone.py`.",
]


def test_a_cue_that_is_about_something_else_excuses_nothing(shop):
    context = context_of(shop.project)
    assert [text for text in PRESENTED if not stale(context, note(shop, text))] == []
    assert stale(context, Document(shop.root / "CLAUDE.md", "# Todo app\n\nEdit `src/gone.py`.", 0))


@pytest.mark.parametrize("drop_stale", [False, True])
def test_an_entry_with_no_commit_as_proof_is_only_reported(shop, drop_stale):
    context = context_of(shop.project, drop_stale=drop_stale)
    (finding,) = stale(context, note(shop, episode("files_touched: [src/never.py]")))
    assert finding.fix is None and finding.advice


def test_an_archived_instruction_file_describes_its_own_time(shop):
    paths = [shop.root / folder / "CLAUDE.md" for folder in ("archive/spring", "src/archive/zip")]
    found = stale(context_of(shop.project), *(Document(path, "Edit `src/gone.py`.", 0) for path in paths))
    assert [finding.path for finding in found] == paths[1:]


def test_a_continued_command_is_reported_and_left_whole(shop):
    (finding,) = stale(context_of(shop.project), note(shop, "```sh\npython src/gone.py \\\n -v\n```"))
    assert finding.fix is None and finding.advice


def test_a_marked_reference_is_counted_and_left(shop):
    (finding,) = stale(context_of(shop.project), note(shop, f"`src/gone.py` {shop.mark}"))
    assert finding.marked and finding.fix is None


LISTS = [
    ("\n  - src/gone.py\n  - src/app.py", "\n  - src/gone.py  # STALE\n  - src/app.py", ["src/app.py"]),
    ('\n- "src/lost.py" # why', '\n- "src/lost.py"  # STALE # why', None),
    (" [src/gone.py, src/app.py]", " [src/gone.py,  # STALE\n   src/app.py]", ["src/app.py"]),
    (" [src/app.py, 'src/gone.py']", " [src/app.py, 'src/gone.py'  # STALE\n  ]", ["src/app.py"]),
    (" [src/gone.py,src/lost.py]", " [src/gone.py,  # STALE\n  src/lost.py  # STALE\n  ]", []),
    (" [\n  src/gone.py,\n  src/app.py\n ]", " [\n  src/gone.py,  # STALE\n  src/app.py\n ]", ["src/app.py"]),
    (" src/gone.py", " src/gone.py  # STALE", []),
    (" src/gone.py, src/app.py", " src/gone.py [STALE], src/app.py", "src/app.py"),
    (" src/app.py, src/gone.py", " src/app.py, src/gone.py [STALE]", "src/app.py"),
    ("\n  - src/util.py", "\n  - lib/text.py", ["lib/text.py"]),
]


def files_touched(text):
    return yaml.safe_load(text.split("---")[1])["files_touched"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_lists_are_marked_or_dropped_and_stay_valid(shop, newline):
    marking, dropping = context_of(shop.project), context_of(shop.project, drop_stale=True)
    for written, marked, left in LISTS:
        before, after = (
            episode(f"files_touched:{each}").replace("\n", newline) for each in (written, marked)
        )
        assert repaired(marking, note(shop, before)) == after
        assert files_touched(after)
        for text in (before, after):
            dropped = repaired(dropping, note(shop, text))
            assert files_touched(dropped) == left and "STALE" not in dropped, dropped


def test_marks_come_off_exactly_when_the_files_return(shop):
    texts = [episode(f"files_touched:{written}") for written, _, _ in LISTS[:-1]]
    texts += ["`src/gone.py`."]
    context = context_of(shop.project)
    marked = [repaired(context, note(shop, text)) for text in texts]
    assert all("STALE" in text for text in marked)
    # Version 0.1.0 also put marks in these places.
    texts += ["```sh\nsh src/gone.py\n```", "---\ndescription: In src/gone.py now\n---\n"]
    marked += [
        texts[-2].replace(".py", f".py  # {shop.mark}"),
        texts[-1].replace(".py", f".py {shop.mark.replace(':', '')}"),
    ]
    shop.commit({"src/gone.py": "", "src/lost.py": ""})
    context = context_of(shop.project)
    assert {finding.severity for text in marked for finding in stale(context, note(shop, text))} == {"info"}
    assert [repaired(context, note(shop, text)) for text in marked] == texts


def test_a_link_in_an_instruction_file_stays_relative_to_it(shop):
    rules = Document(shop.root / "docs/CLAUDE.md", "[it](../src/util.py)", 0)
    assert repaired(context_of(shop.project), rules) == "[it](../lib/text.py)"


def test_a_doubtful_rename_is_suggested_and_not_written(repo):
    repo.commit({"a/one.py": source("name")})
    repo.commit({"a/one.py": None, "a/two.py": source("name") + source("b")[:70]})
    context = context_of(repo.project)
    assert stale(context, note(repo, "`a/one.py`"))[0].suggestion == "a/two.py"
    assert repaired(context, note(repo, "`a/one.py`")).startswith("`a/one.py` [STALE: moved in ")


def test_unsettled_work_is_no_evidence(shop, tmp_path):
    shop.git("switch", "-qc", "other")
    shop.commit({"src/new.py": "x", "src/gone.py": "back"})
    shop.git("switch", "-q", "main")
    shop.git("worktree", "add", "-q", "--detach", str(tmp_path / "second"))
    write(tmp_path / "second", {"src/draft.py": "x"})
    shop.git("switch", "-qc", "feature")
    shop.commit({"docs/guide.md": None})
    shop.git("rm", "-q", "src/app.py")
    shop.write({"src/queue/worker.py": None})
    listed = [*KEPT, "src/new.py", "src/gone.py", "src/draft.py"]
    context = context_of(shop.project)
    assert stale(context, note(shop, episode(f"files_touched: [{', '.join(listed)}]"))) == []


def test_a_move_on_this_branch_alone_changes_only_its_instruction_files(shop):
    shop.git("switch", "-qc", "feature")
    shop.move("docs/guide.md", "manual/guide.md")
    text, serena = "Read `docs/guide.md`.", Store("serena", shop.root / ".serena/memories", "a test")
    rules, tracked = (
        Document(shop.root / "CLAUDE.md", text, 0),
        Document(serena.path / "a.md", text, 0, serena),
    )
    found = stale(context_of(shop.project), rules, tracked, note(shop, text))
    assert [(finding.path, bool(finding.fix)) for finding in found] == [
        (rules.path, True),
        (tracked.path, False),
    ]


def test_a_lone_name_in_a_much_later_document_means_another_file(shop):
    shop.commit({"CLAUDE.md": "Their `gone.py`, our `src/lost.py`."}, date="2026-09-01T12:00:00Z")
    found = stale(context_of(shop.project), read_document(shop.root / "CLAUDE.md"))
    assert [finding.ref for finding in found] == ["src/lost.py"]


def test_without_git_only_lists_are_checked(tmp_path):
    folder = Repo(write(tmp_path / "plain", {"src/app.py": ""}))
    text = episode("files_touched: [src/app.py, src/gone.py]") + "See `src/lost.py`.\n"
    found = stale(context_of(folder.project), note(folder, text))
    assert [(finding.ref, finding.commit) for finding in found] == [("src/gone.py", None)]


def test_a_sub_project_resolves_against_the_whole_checkout(shop):
    context = context_of(open_project(shop.root / "src"))
    document = note(shop, episode("files_touched: [app.py, docs/guide.md, pay/card.py]"))
    assert "[app.py, docs/guide.md, billing/card.py]" in repaired(context, document)
    assert cited_files(context, document) == ["src/app.py", "docs/guide.md"]


def test_the_memory_shapes_have_one_stale_reference(tmp_path):
    repo = Repo.create(tmp_path.resolve() / "tidepool")
    modules = "cli ledger parse config report text clock format store export/writer queue/worker queue/retry"
    files = [f"src/tidepool/{name}.py" for name in modules.split()]
    files += [
        "tests/test_ledger.py",
        "tests/conftest.py",
        "migrations/1.sql",
        "docs/a.md",
        "scripts/build.ps1",
    ]
    repo.commit(dict.fromkeys(files, "") | {"src/tidepool/ledger.py": "def round_cents(): ...\n"})
    repo.commit({"src/tidepool/report.py": None})
    store = Store("given", FIXTURES / "memory-shapes", "a test")
    notes = {unicodedata.normalize("NFC", p.name): read_document(p, store) for p in store.path.rglob("*.md")}
    context = context_of(repo.project)
    assert [finding.ref for finding in stale(context, *notes.values())] == ["src/tidepool/report.py"]
    assert cited_files(context, notes["設計 メモ.md"]) == ["src/tidepool/clock.py", "src/tidepool/format.py"]
    assert cited_files(context, notes["windows_setup.md"]) == ["scripts/build.ps1", "src/tidepool/cli.py"]
    assert cited_files(context, notes["activeContext.md"])[-1] == "src/tidepool/queue/worker.py"


@pytest.mark.parametrize(("old", "new"), [("\n", "\r"), (" ", "\xa0")])
def test_an_episode_with_odd_spaces_or_line_ends_is_still_read(repo, old, new):
    repo.commit({"src/a.py": "a = 1\n", "src/b.py": "b = 1\n"})
    repo.commit({"src/a.py": None})
    repo.remember({"e.md": "---\ntask: Tidy\nfiles_touched:\n  - src/a.py\n---\n".replace(old, new)})
    assert [(f["ref"], f["line"]) for f in repo.json("dream", "--apply")["findings"]] == [("src/a.py", 4)]
    assert repo.json("dream", "--apply")["changes"] == []


def test_what_never_existed_is_reported_under_a_real_folder_and_never_fixed(shop):
    entries = ["src/", "│   ├── app.py", "│   ├── queue/", "│   └── cart.py", "docs/", "│   └── guide.md"]
    drawing = "\n".join(each if each[0] == "│" else f"├── {each}" for each in entries)
    text = f"```\nqueue/\n{drawing}\n```\n\nSee `src/tax.py`. A plugin is one file, `src/ship.py` say.\n"
    found = stale(context_of(shop.project), note(shop, text))
    assert [(f.ref, f.commit, f.fix) for f in found] == [("cart.py", None, None), ("src/tax.py", None, None)]


def test_paths_beyond_the_checkout_or_on_another_branch_have_their_own_verdicts(shop):
    shop.git("checkout", "-qb", "reports")
    shop.commit({"src/gone.py": source("again")})
    shop.git("checkout", "-q", "-")
    judged = context_of(shop.project).shared(Paths).judge([note(shop, "`src/gone.py` `/opt/a.py` `../b.py`")])
    assert [verdict.state for *_, verdict in judged] == ["elsewhere", "outside", "outside"]


def test_a_file_made_anew_under_a_like_name_is_suggested_and_not_written(repo):
    old = ["web/date-util.js", "app/cart.py", "app/tax.py"]
    repo.commit({path: source(path[4:7]) for path in old})
    new = {"web/dateUtil.ts": "a\n", "app/cart/add.py": "b\n", "app/tax/rates.py": source("tax")}
    repo.commit(dict.fromkeys(old) | new | {"app/tax/__init__.py": "c\n"})
    context, document = context_of(repo.project), note(repo, ", ".join(old))
    assert [f.suggestion for f in stale(context, document)] == ["web/dateUtil.ts", "app/cart", "app/tax"]
    assert all(path in repaired(context, document) for path in old)


def test_a_deletion_inside_a_merge_is_proved_by_the_merge(shop):
    shop.git("checkout", "-qb", "side")
    shop.commit({"src/side.py": source("side")})
    shop.git("checkout", "-q", "-")
    shop.git("merge", "-q", "--no-ff", "--no-commit", "side")
    merge = shop.commit({"src/queue/worker.py": None})
    assert [f.commit for f in stale(context_of(shop.project), note(shop, "`queue/worker.py`"))] == [merge]


def test_one_check_alone_reports_a_link(shop):
    shop.commit({"docs/old.md": source("old"), "wiki/a.md": source("wiki")})
    shop.commit({"docs/old.md": None, "wiki/a.md": None})
    targets = ["docs/old.md", "wiki/a.md", "lost.md", "src/gone.py"]
    write(shop.memory, {"MEMORY.md": "".join(f"- [A]({target})\n" for target in targets)})
    context, memory = context_of(shop.project), load_memory(shop.project, load_settings(shop.project))
    found = [*dangling_link.check(context, memory), *stale(context, *memory.documents.values())]
    assert sorted(f.line for f in found) == [1, 2, 3, 4]
