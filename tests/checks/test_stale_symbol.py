import pytest

from mce import git
from mce.evidence.prefilter import defined_by
from mce.memory.document import read_document
from tests.checks.staleness import DAY, context_of, episode, note, repaired, stale

BEFORE = {
    "cart.py": "MAX_ITEMS = 3\nclass Cart:\n    def old_total(self): ...\n"
    "def gather(): ...\ndef add_item(): ...\n",
    "pay.go": "package pay\nfunc (c *Card) ChargeCard(n int) error {\n}\n",
    "tool.ps1": "function Get-Price {\n}\n",
}
AFTER = {
    "cart.py": '"""Had MAX_ITEMS."""\nclass Cart: ...  # old_total is no more\n',
    "items.py": "def add_item(): ...\n",
    "pay.go": "package pay\n// ChargeCard charged.\n",
    "tool.ps1": "<#\nGet-Price\n#>\n",
    "README.md": "Call `ChargeCard`.\n",
}


@pytest.fixture
def shop(repo):
    repo.commit(BEFORE)
    repo.sha = repo.commit(AFTER, date=DAY)
    return repo


def refs(repo, text, **options):
    return [finding.ref for finding in stale(context_of(repo.project, **options), note(repo, text))]


def test_a_name_that_survives_only_in_comments_is_gone(shop):
    text = "Use `Cart.old_total()`, `MAX_ITEMS`, `pay.ChargeCard`, `Get-Price` and gather()."
    assert refs(shop, text) == ["Cart.old_total()", "MAX_ITEMS", "pay.ChargeCard", "Get-Price", "gather()"]
    assert refs(shop, text, verify_symbols=False) == []


def test_what_is_no_finding(shop):
    text = "Use `add_item`, `Cart`, `asyncio.gather()`, `gather` and `never_here()`. `MAX_ITEMS` was removed."
    assert refs(shop, text) == []


def test_marks(shop):
    before = episode("symbols:\n  - never_here\n  - old_total") + "Call `old_total()`.\n"
    after = before.replace("- old_total", "- old_total  # STALE").replace(
        "`.", f"` [STALE: deleted in {shop.sha[:7]}, 2026-05-03]."
    )
    assert repaired(context_of(shop.project), note(shop, before)) == after
    shop.commit({"new.py": "def old_total(): ...\ndef never_here(): ...\n"})
    assert repaired(context_of(shop.project), note(shop, after)) == before


def test_unsettled_work_is_no_evidence(shop):
    shop.git("switch", "-qc", "other")
    shop.commit({"more.py": "def old_total(): ...\n"})
    shop.git("switch", "-q", "main")
    shop.write({"items.py": ""})
    assert refs(shop, episode("symbols: [add_item, old_total, MAX_ITEMS]")) == ["MAX_ITEMS"]


def test_a_removal_inside_a_merge_is_found(shop):
    shop.git("switch", "-qc", "other")
    shop.commit({"a.txt": "a"})
    shop.git("switch", "-q", "main")
    shop.git("merge", "-q", "--no-ff", "--no-commit", "other")
    merge = shop.commit({"items.py": ""})
    assert stale(context_of(shop.project), note(shop, "`add_item`"))[0].commit == merge


def test_history_is_read_once_and_then_only_what_is_new(shop, monkeypatch):
    text = "`MAX_ITEMS`, `add_item`"
    assert refs(shop, text) == ["MAX_ITEMS"]
    commands, stream = [], git.stream
    monkeypatch.setattr(git, "stream", lambda cwd, *args: commands.append(args) or stream(cwd, *args))
    assert refs(shop, text) == ["MAX_ITEMS"]
    assert not any("--first-parent" in command for command in commands)
    head = shop.commit({"items.py": None})
    assert refs(shop, text) == ["MAX_ITEMS", "add_item"]
    assert any(f"{shop.sha}..{head}" in command for command in commands)


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("    async def fetch_all(self):", ["fetch_all"]),
        ("export default async function loadCart(id) {", ["loadCart"]),
        ("export const useCart = () => {", ["useCart"]),
        ("  private async sendMail(to: string): Promise<void> {", ["sendMail"]),
        ("pub(crate) struct RateLimit {", ["RateLimit"]),
        ("    public static int CountItems(List<int> all)", ["CountItems"]),
        ("static int read_block(struct file *f)", ["read_block"]),
        ("set_up_tools() {", ["set_up_tools"]),
        ("    const local = 1", []),
        ("    total = add_item(cart)", []),
        ("# def add_item():", []),
    ],
)
def test_definitions_by_their_text(line, names):
    assert list(defined_by(line.encode())) == names


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", 'SAMPLE = """\ndef load_tray(): ...\n"""\n'),
        ("a.js", "/*\nfunction load_tray() {\n}\n*/\n"),
        ("a.go", "package a\n/*\n\tload_tray int\n*/\n"),
        ("a.rb", "=begin\ndef load_tray\nend\n=end\n"),
        ("a.sh", "cat <<END\nload_tray() {\nEND\n"),
    ],
)
def test_a_line_that_only_looked_like_a_definition_is_no_evidence(repo, path, code):
    repo.commit({path: code})
    repo.commit({path: "\n"}, date=DAY)
    assert refs(repo, "Call `load_tray()` first.") == []


def test_a_name_that_the_code_has_needs_no_patches(shop, monkeypatch):
    commands, stream = [], git.stream
    monkeypatch.setattr(git, "stream", lambda cwd, *args: commands.append(args) or stream(cwd, *args))
    assert refs(shop, "Call `add_item()`.") == []
    assert not any("-p" in command for command in commands)


BODY = "(items, rate):\n    total = sum(item.price for item in items)\n    return total * rate\n"


def test_a_rename_is_followed_and_rewritten(repo):
    for name in ("net_price", "net_total", "net_amount"):
        repo.commit({"a.py": f"def {name}{BODY}"})
    assert repaired(context_of(repo.project), note(repo, "Call `net_price()`.")) == "Call `net_amount()`."


def test_the_same_body_in_another_file_is_only_suggested(repo):
    repo.commit({"a.py": f"def net_price{BODY}", "b.py": "import os\n"})
    repo.commit({"a.py": "", "b.py": f"import os\ndef net_total{BODY}"})
    [finding] = stale(context_of(repo.project), note(repo, "Call `net_price()`."))
    assert (finding.suggestion, finding.fix.summary) == ("net_total", "mark it as stale")


def test_a_member_that_left_its_class(repo):
    method = "    def total(self): ...\n"
    code = "class Cart:\n    a = 1\n{0}class Gift(Order):\n    a = 1\n{0}class Order:\n    a = 1\n{1}"
    repo.commit({"a.py": code.format(method, "")})
    repo.commit({"a.py": code.format("", method)})
    assert refs(repo, "`Cart.total()`, `Gift.total()`, `Order.total()`") == ["Cart.total()"]


def test_a_test_that_left_its_file(repo):
    repo.commit({"test_a.py": "def test_one(): ...\ndef test_two(): ...\n"})
    repo.commit({"test_a.py": "def test_one(): ...\n", "test_b.py": "def test_two(): ...\n"})
    context, document = context_of(repo.project), note(repo, "`test_a.py::test_one`, `test_a.py::test_two`")
    assert [finding.suggestion for finding in stale(context, document)] == ["test_b.py::test_two"]
    assert repaired(context, document).count("STALE") == 1


def test_samples_fields_and_mocks(repo):
    repo.commit({"a.go": "type Job struct {\n\tRetryCount int\n}\n", "a.js": "function loadCart() {\n}\n"})
    repo.commit({"a.go": "type Job struct {\n}\n", "a.js": "", "a.test.js": "it('loadCart', f)\n"})
    assert refs(repo, "`Job.RetryCount`\n\n```js\nloadCart()\n```\n") == ["Job.RetryCount", "loadCart"]
    assert refs(repo, "```js\nconst loadCart = f\nloadCart()\n```\n") == []


@pytest.mark.parametrize("has_submodule", [False, True])
def test_a_definition_that_a_merge_dropped_from_its_second_parent(repo, has_submodule):
    if has_submodule:  # One that is not checked out, and was pinned long before.
        (repo.root / "theme").mkdir()
        repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},theme")
        repo.commit({".gitmodules": '[submodule "theme"]\npath = theme\n'}, date="2020-01-01T12:00:00Z")
    repo.commit({"a.sh": "echo\n"})
    repo.git("switch", "-qc", "other")
    repo.commit({"a.sh": "set_up_all() {\n}\n", "CLAUDE.md": "Call `set_up_all()`.\n"})
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "--no-commit", "other")
    merge = repo.commit({"a.sh": "echo\n"})
    document = read_document(repo.project.root / "CLAUDE.md")
    assert [finding.commit for finding in stale(context_of(repo.project), document)] == [merge]


def test_a_short_name_written_before_the_code_had_it_means_something_else(repo):
    repo.commit({"CLAUDE.md": "The server offers `get_item`.\n"}, date="2026-01-01T12:00:00Z")
    repo.commit({"a.py": "def get_item(): ...\n"}, date="2026-02-01T12:00:00Z")
    repo.commit({"a.py": ""}, date=DAY)
    assert stale(context_of(repo.project), read_document(repo.project.root / "CLAUDE.md")) == []


def test_likely_successors_are_suggested_and_not_written(repo):
    kept = "function fetchCart() {\n}\n"
    old = "// Deprecated: use fetchCart.\nfunction loadCart() {\n}\n"
    repo.commit({"a.js": old + kept, "a.py": f"def net_price{BODY}"})
    repo.commit({"a.js": kept, "a.py": f"def net_prices{BODY.replace('* rate', '* rate + 1')}"})
    found = stale(context_of(repo.project), note(repo, "`loadCart()`, `net_price()`"))
    assert [f.suggestion for f in found] == ["fetchCart", "net_prices"]
    assert {f.fix.summary for f in found} == {"mark it as stale"}


def test_a_notice_above_an_overload_names_the_successor(repo):
    kept = "function fetchCart() {\n}\n"
    old = (
        "/** @deprecated Use fetchCart. */\nfunction loadCart(): void;\nfunction loadCart(n?: number) {\n}\n"
    )
    repo.commit({"a.ts": old + kept})
    repo.commit({"a.ts": kept})
    assert [f.suggestion for f in stale(context_of(repo.project), note(repo, "`loadCart()`"))] == [
        "fetchCart"
    ]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.java", "interface Oven {\n    List<Tray> loadTray(int n);\n}\n"),
        ("a.ts", "class Oven {\n  private async loadTray(\n    n: number,\n  ) {}\n}\n"),
        ("a.tsx", "function Oven() {\n  const loadTray = async (n) => {};\n}\n"),
        ("a.kt", "fun <T> List<T>.loadTray(n: Int) = n\n"),
        ("a.cs", "class Oven {\n  public int loadTray(int n) => n;\n}\n"),
        ("a.rb", "class Oven\n  def self.loadTray(n)\n  end\nend\n"),
        ("a.php", "<?php\nfunction loadTray($n) {\n}\n"),
        ("a.swift", "func loadTray(n: Int) {\n}\n"),
        ("a.dart", "class Oven {\n  Future<void> loadTray(int n) async {\n  }\n}\n"),
        ("a.ex", "defmodule Oven do\n  def loadTray(n), do: n\nend\n"),
        ("a.cpp", "Tray* Oven::loadTray(int n) const\n{\n}\n"),
        ("a.js", 'register({\n  name: "loadTray",\n});\n'),
    ],
)
def test_forms_of_definition(repo, path, code):
    repo.commit({path: code})
    repo.commit({path: "\n"}, date=DAY)
    assert refs(repo, "Call `open()/loadTray()` first.") == ["loadTray"]
    assert refs(repo, "Write a query, never a `loadTray` helper.") == []


def test_a_long_name_in_plain_prose(repo):
    repo.commit({"a.py": "class OvenDoorLock: ...\nclass PayPal: ...\n"})
    repo.commit({"a.py": "\n"}, date=DAY)
    assert refs(repo, "The OvenDoorLock opens when PayPal answers.") == ["OvenDoorLock"]
    assert refs(repo, "- **PayPal** - takes money\n- PayPal\n") == ["PayPal", "PayPal"]


def test_an_example_that_was_real_when_it_was_written(repo):
    text = "Reuse helpers such as `load_tray`.\n"
    repo.commit({"a.py": "def load_tray(): ...\n", "CLAUDE.md": text})
    repo.commit({"a.py": "\n", "AGENTS.md": text.replace("Reuse", "Write")}, date=DAY)
    for name, expected in (("CLAUDE.md", ["load_tray"]), ("AGENTS.md", [])):
        found = stale(context_of(repo.project), read_document(repo.project.root / name))
        assert [each.ref for each in found] == expected


def test_a_name_that_its_file_lost_under_an_earlier_path(repo):
    rest = "".join(f"def step_{number}(): ...\n" for number in range(9))
    repo.commit({"a.py": f"{rest}def load_tray(): ...\n"})
    repo.commit({"a.py": rest})
    repo.commit({"a.py": None, "oven.py": rest}, date=DAY)
    assert refs(repo, "See `oven.py::load_tray`.") == ["oven.py::load_tray"]


def test_a_symbol_that_left_the_file_that_the_prose_puts_it_in(shop):
    (finding,) = stale(context_of(shop.project), note(shop, "`add_item()` is defined in `cart.py`."))
    assert (finding.ref, finding.suggestion) == ("add_item()", "items.py::add_item")
    assert refs(shop, "`add_item()` is in `items.py`, and `add_item()` works with `cart.py`.") == []
