import json
import subprocess
import sys
from datetime import date

import pytest

from mce import CodeQueries
from mce.errors import MceError
from mce.graph.build import refresh
from mce.graph.coupling import LARGEST_COMMIT
from mce.project import open_project
from mce.text.words import name_parts
from tests.helpers import SOURCE

SHOP = {
    "shop/cart.py": """from shop.tax import addTax

class Cart:
    def total(self):
        return addTax(self.subtotal())

    def subtotal(self):
        return len([])
""",
    "shop/tax.py": "def addTax(x): ...\ndef total(): ...\ndef parse_http_header(): ...\ndef Größe(): ...\n",
    "main.py": "from shop.tax import addTax\naddTax(1)\n",
    "tests/test_tax.py": "from shop.tax import addTax, total\ndef test_add_tax():\n    addTax(total())\n",
    "README.md": "Shop\n",
}


def ask(project, **options):
    return CodeQueries(refresh(project, **options).db)


@pytest.fixture
def shop(repo):
    repo.commit(SHOP, "Open the shop", date="2026-03-01T12:00:00")
    with ask(repo.project) as queries:
        yield queries


def edit_together(repo, *paths, times=3):
    for _ in range(times):
        old = {path: (repo.root / path).read_text() for path in paths if (repo.root / path).exists()}
        repo.commit({path: f"{old.get(path, '')}{path}\n" for path in paths})


def test_importing_mce_imports_nothing_else():
    code = "import sys; before = {*sys.modules}; import mce; print({*sys.modules} - before)"
    assert subprocess.check_output([sys.executable, "-S", "-c", code], cwd=SOURCE, text=True) == "{'mce'}\n"


def test_missing_index_is_a_clear_error(tmp_path):
    with pytest.raises(MceError, match="no index"):
        CodeQueries(tmp_path / "none.db")


def test_overview_and_file_symbols(shop):
    assert shop.overview()[:4] == (5, {"python": 4}, 8, 1)
    found = [(symbol.qualified, symbol.line) for symbol in shop.file_symbols("./shop/cart.py")]
    assert found == [("Cart", 3), ("Cart.total", 4), ("Cart.subtotal", 7)]


def test_words():
    assert name_parts("parseHTTPHeader_v2 MAX_SIZE") == ["parse", "http", "header", "v", "2", "max", "size"]


@pytest.mark.parametrize(
    ("text", "best"),
    [
        ("add_tax", "addTax"),
        ("addtax", "addTax"),
        ("HttpHeader", "parse_http_header"),
        ("cart total", "Cart.total"),
        ("größe", "Größe"),
        ('"subtotal*" NEAR( %\'; --', "Cart.subtotal"),
        ("%_", None),
        ("zebra", None),
    ],
)
def test_search(shop, text, best):
    assert [symbol.qualified for symbol in shop.search(text, 1)] == ([best] if best else [])


def test_callers_and_callees(shop):
    callers = [(call.file, call.symbol and call.symbol.qualified) for call in shop.callers("addTax").calls]
    assert callers == [
        ("main.py", None),
        ("shop/cart.py", "Cart.total"),
        ("tests/test_tax.py", "test_add_tax"),
    ]
    assert {call.symbol.name for call in shop.callees("Cart.total").calls} == {"addTax", "subtotal"}


def test_unknown_and_ambiguous_names_get_no_answer(shop):
    unknown, ambiguous = shop.callers("addTux"), shop.callers("total")
    assert (unknown.status, unknown.calls, unknown.suggestions[0].name) == ("not found", [], "addTax")
    assert (ambiguous.status, ambiguous.calls, len(ambiguous.candidates)) == ("ambiguous", [], 2)
    assert [shop.callers(each.address).symbol for each in ambiguous.candidates] == ambiguous.candidates
    assert [symbol.file for symbol in shop.definitions("shop.tax.total()")] == ["shop/tax.py"]
    assert shop.definitions("Order.total") == []


def test_key_symbols_leave_tests_aside(shop):
    found = [(key.symbol.qualified, key.callers, key.callees) for key in shop.key_symbols()]
    assert found == [("Cart.total", 0, 2), ("addTax", 2, 0), ("Cart.subtotal", 1, 0)]


@pytest.mark.parametrize("only", [None, "history"])
def test_coupling_follows_renames_and_ignores_sweeps_and_the_deleted(repo, only):
    edit_together(repo, "old", "partner", "deleted")
    repo.move("old", "new")
    repo.commit({"deleted": None})
    edit_together(repo, "old", "stranger", times=1)
    edit_together(repo, "new", "stranger", *map(str, range(LARGEST_COMMIT)))
    with ask(repo.project, only=only) as queries:
        assert queries.coupling("new") == queries.co_changed() == [("new", "partner", 3, 0.75)]
        assert queries.coupling("old") == [("old", "stranger", 1, 1.0)]
        assert queries.co_changed(min_jaccard=0.8) == []


def test_a_sub_project_sees_its_own_part(repo):
    edit_together(repo, "app/a", "app/b", "lib/c", "lib/d")
    edit_together(repo, "lib/c")
    repo.move("lib/d", "app/d")
    with ask(open_project(repo.root / "app")) as queries:
        assert queries.overview().commits == 4
        assert [pair.other for pair in queries.coupling("a")] == ["b", "d"]
        commits = queries.changes_since(date(2000, 1, 1))
        assert [[file[:2] for file in commit.files] for commit in commits[:2]] == [
            [("A", "d")],
            [("M", "a"), ("M", "b")],
        ]


def test_command_builds_the_index_and_answers(repo):
    repo.commit(SHOP, date="2026-03-01T12:00:00")
    sha = repo.commit({"README.md": "Shop\nOpen\n"}, "Say so", date="2026-04-01T12:00:00")
    assert repo.json("query", "overview")["commits"] == 2
    assert (
        repo.mce("query", "search", "http", "header").stdout == "shop/tax.py:3  function parse_http_header\n"
    )
    assert len(repo.json("query", "symbols", repo.root / "shop/tax.py")) == 4
    assert "not in the index" in repo.mce("query", "symbols", "none.py", status=2).stderr
    assert repo.mce("query", "callers", "addTux").stdout.startswith("addTux: not found\nSimilar names:")
    assert "shop/cart.py::Cart.total" in repo.mce("query", "callees", "total").stdout
    assert repo.json("query", "coupling", "main.py")[-1]["other"] == "README.md"
    changes = repo.mce("query", "changes", "2026-03-15").stdout
    assert changes.startswith(sha[:7]) and changes.endswith("Say so\n  M README.md  +1 -0\n")
    assert "not a date" in repo.mce("query", "changes", "soon", status=2).stderr
    assert json.loads(repo.mce("query", "edges", "--kind", "calls").stdout.splitlines()[0]) == {
        "kind": "calls",
        "file": "main.py",
        "line": 2,
        "name": "addTax",
        "target_file": "shop/tax.py",
        "target_line": 1,
        "target_end_line": 1,
    }
