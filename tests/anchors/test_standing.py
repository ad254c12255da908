"""Which anchors are taken, what reopens a line, and what does not."""

import time

import pytest

from mce.anchors.tokens import shape
from mce.checks.finding import Doubt, Finding
from mce.errors import MceError
from mce.review.examine import examine
from mce.workspace import Workspace
from tests.anchors.shop import (
    ALL,
    CODE,
    GLOB,
    LINE,
    LISTING,
    ORDERS,
    PATH,
    QUOTE,
    SYMBOL,
    WORD,
    answer,
    edit,
    look,
    verified,
)
from tests.helpers import Repo

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"


@pytest.mark.parametrize(
    ("anchor", "reason"),
    [
        ("src/orders.py", "an anchor is one of"),
        ({"file": "src/orders.py"}, "an anchor is one of"),
        ({"file": "src/orders.py", "quote": 3}, "must be text"),
        ({"file": "src/orders.py", "quote": "TTL_MINUTES = 45"}, "does not hold the quote"),
        ({"file": "src/orders.py", "quote": "(),"}, "does not hold the quote"),
        ({"file": "src/orders.py", "symbol": "lapsed"}, "does not define"),
        ({"file": "src/orders.py", "quote": TOKEN}, "holds a secret"),
        ({"file": "src/none.py", "quote": "x"}, "is no file"),
        ({"file": "README.md", "quote": "half an hour"}, "note or document"),
        ({"path": "README.md"}, "note or document"),
        ({"file": ".env", "quote": "DEBUG"}, "git ignores it"),
        ({"file": "../other.py", "quote": "x"}, "outside the checkout"),
        ({"file": ".git/config", "quote": "core"}, "outside the checkout"),
        ({"listing": "lib"}, "is no folder"),
        ({"path": "src/*.py"}, "no single path"),
        ({"word": "stripe", "under": "lib"}, "is no folder"),
    ],
)
def test_a_bad_anchor_is_refused_with_its_reason(repo, anchor, reason):
    files = {"README.md": "Half an hour.\n", ".gitignore": ".env\n", ".env": "DEBUG=1\n", "CLAUDE.md": LINE}
    repo.commit(CODE | files)
    with pytest.raises(MceError, match=reason):
        answer(repo, [QUOTE, anchor])
    assert look(repo).state == "unread"


def test_holds_needs_an_anchor_and_policy_does_not(repo):
    verified(repo, [], verdict="policy")
    with pytest.raises(MceError, match="needs an anchor"):
        answer(repo, [])


@pytest.mark.parametrize(
    ("anchor", "files", "diff"),
    [
        (
            QUOTE,
            {"src/orders.py": ORDERS.replace("= 30", "= 300")},
            ("- TTL_MINUTES = 30", "+ TTL_MINUTES = 300"),
        ),
        (QUOTE, {"src/orders.py": ORDERS + "TTL_MINUTES = 30\n"}, ("+ TTL_MINUTES = 30",)),
        (
            {"file": "src/orders.py", "symbol": "Cart.total"},
            {"src/orders.py": ORDERS.replace("sum(", "max(")},
            (
                "- return sum(line.price for line in self.lines)",
                "+ return max(line.price for line in self.lines)",
            ),
        ),
        ({"path": "uv.lock"}, {"uv.lock": "x"}, ()),
        (LISTING, {"src/pay/bank/iban.py": "x = 1\n"}, ("+ bank",)),
        (GLOB, {"src/pay/gift.py": "x = 1\n"}, ("+ src/pay/gift.py",)),
        (WORD, {"src/web.py": "import stripe\n"}, ("+ src/web.py",)),
        ({"word": "print(", "under": "."}, {"src/web.py": "print(1)\n"}, ("+ src/web.py",)),
    ],
)
def test_a_changed_anchor_reopens_its_line_with_the_commit_and_the_diff(repo, anchor, files, diff):
    verified(repo, [anchor])
    repo.write(files)
    assert "uncommitted work" in look(repo).why
    cause = repo.commit(message="The cause")
    edit(repo, "import time", "import os\nimport time")
    found = look(repo)
    assert (found.state, found.commit, found.diff) == ("reopened", cause, diff)
    assert cause[:7] in found.why and "The cause" in found.why
    answer(repo, [SYMBOL])
    assert look(repo).state == "verified"


def test_formatting_comments_and_other_code_reopen_nothing(repo):
    quotes = ['STATES = ["open", "paid"]', "30  # Agreed", 'MINUTES * 60 and order.state == "op']
    verified(repo, ALL + [{"file": "src/orders.py", "quote": each} for each in quotes])
    edit(repo, "# Agreed with support.", "# It was TTL_MINUTES = 30 from the start. No stripe here.")
    edit(repo, '["open", "paid"]', "[\n    'open',\n    'paid',\n]")
    edit(repo, "return time", '"""Too old."""\n    return (\n        time')
    edit(repo, ' and order.state == "open"', '\n        and order.state == "open"\n    )')
    edit(repo, "sum(", "max(")
    text = (repo.root / "src/orders.py").read_bytes()
    repo.commit({"src/orders.py": b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"), "src/NOTES.md": "stripe\n"})
    repo.write({"CLAUDE.md": "# Shop\n\n" + LINE.replace(" after", "\nafter")})
    assert look(repo).state == "verified"


def test_anchors_follow_moves_and_renames_and_then_see_a_change(repo):
    verified(repo, ALL)
    repo.move("src/orders.py", "src/core/orders.py")
    repo.move("src/pay", "src/billing")
    repo.move("tox.ini", "config/tox.ini")
    repo.move("src", "lib")
    edit(repo, "def expired", "def has_lapsed", "lib/core/orders.py")
    head, _, rest = (repo.root / "lib/core/orders.py").read_text().partition("STATES")
    repo.commit({"lib/core/orders.py": f"STATES{rest}", "lib/limits.py": head})
    repo.move("CLAUDE.md", "AGENTS.md")
    (repo.root / "lib/limits.py").rename(repo.root / "lib/bounds.py")
    assert look(repo, "AGENTS.md").state == "verified"
    cause = edit(repo, "* 60", "* 3600", "lib/core/orders.py")
    found = look(repo, "AGENTS.md")
    assert found.commit == cause and "`has_lapsed` changed in `lib/core/orders.py`" in found.why


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("for a, b in pairs: pass", "for (\n a,\n b,\n) in pairs: pass", True),
        ("items.map(x => x.id);", "items\n  .map((x) => x.id)", True),
        ("return a + b * c", "return (a + b) * c", False),
        ("if not (a or b): pass", "if not a or b: pass", False),
        ("return load", "return load()", False),
    ],
)
def test_only_parentheses_that_matter_count(old, new, is_same):
    assert (shape(old.encode()) == shape(new.encode())) == is_same


def test_a_twin_is_not_where_a_symbol_went(repo):
    repo.commit({"twins.py": "def first():\n    return 1\n\n\ndef second():\n    return 1\n"})
    verified(repo, [{"file": "twins.py", "symbol": "first"}])
    repo.commit({"twins.py": "def second():\n    return 1\n"})
    assert "`first` left `twins.py`" in look(repo).why


def test_a_line_that_spells_the_old_name_does_not_follow(repo):
    verified(repo, [SYMBOL], "Orders lapse by `expired`, in `orders.py`.")
    repo.move("src", "lib")
    assert look(repo).state == "verified"
    cause = edit(repo, "def expired", "def has_lapsed", "lib/orders.py")
    assert (look(repo).state, look(repo).commit) == ("reopened", cause)


@pytest.mark.parametrize("verdict", ["holds", "policy"])
def test_the_names_of_a_line_are_anchored_without_being_given(repo, verdict):
    verified(repo, [QUOTE], "Always pay through charge_card before an order lapses.", verdict)
    edit(repo, "stripe.charge(amount)", "stripe.pay(amount)", "src/pay/card.py")
    assert look(repo).state == "verified"
    cause = edit(repo, "charge_card", "bill", "src/pay/card.py")
    assert look(repo).commit == cause and "`charge_card` left the code" in look(repo).why


def test_a_symbol_that_we_resolved_counts_by_its_signature(repo):
    verified(repo, [QUOTE])
    answer(repo, [QUOTE], resolved=[SYMBOL, {"file": "gone.py", "symbol": "x"}])
    edit(repo, "* 60", "* 61")
    assert look(repo).state == "verified"
    edit(repo, "expired(order)", "expired(order, now)")
    assert look(repo).state == "reopened"


def test_a_newer_dated_file_reopens_a_line_that_leans_on_an_older_one(repo):
    repo.commit({"db/20250101_orders.sql": "CREATE TABLE orders (ttl INT DEFAULT 30);\n"})
    verified(repo, [{"file": "db/20250101_orders.sql", "quote": "DEFAULT 30"}])
    repo.commit({"db/20250301_longer.sql": "ALTER TABLE orders ALTER ttl SET DEFAULT 45;\n"})
    assert look(repo).diff == ("+ 20250301_longer.sql",)


def test_a_secret_stays_out_of_the_diff(repo):
    verified(repo, [SYMBOL])
    edit(repo, '== "open"', f'== "{TOKEN}"')
    assert look(repo).diff and TOKEN[4:] not in str(look(repo).diff)


@pytest.mark.parametrize(
    ("line", "days", "state"),
    [
        ("Refunds are not yet supported.", 29, "verified"),
        ("Refunds are not yet supported.", 31, "reopened"),
        ("There are 14 payment tests.", 31, "verified"),
        ("There are 14 payment tests.", 91, "reopened"),
        ("Orders lapse after 30 minutes.", 900, "verified"),
    ],
)
def test_a_status_or_a_count_lapses_with_time(repo, monkeypatch, line, days, state):
    verified(repo, [QUOTE], line)
    repo.commit()
    later = time.time() + days * 24 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert look(repo).state == state


def test_a_status_lapses_with_commits(repo):
    verified(repo, [QUOTE], "Refunds are in progress.")
    for _ in range(100):
        repo.git("commit", "-q", "--allow-empty", "-m", "More")
    assert "100 commits ago" in look(repo).why


def test_only_a_sign_with_a_newer_cause_reopens(repo):
    old = repo.commit()
    verified(repo, [PATH])
    new, file = repo.commit(), repo.root / "CLAUDE.md"
    for commit, state in ((old, "verified"), (None, "verified"), (new, "reopened")):
        assert (
            look(repo, signs=[Doubt(file, 1, 1, 0.5, ("why",), commit=commit, kind="stale-path")]).state
            == state
        )
        assert look(repo, signs=[Finding("stale-value", file, 1, "", "", commit=commit)]).state == state


@pytest.mark.parametrize(("last_use", "state"), [("", "reopened"), ("import stripe\n", "verified")])
def test_a_word_that_left_the_code_reopens_but_not_one_that_is_used_less(repo, last_use, state):
    repo.commit({"src/web.py": last_use})
    verified(repo, [PATH], "Cards are charged through stripe.")
    repo.commit({"src/pay/card.py": "def charge_card(amount):\n    return amount\n"})
    doubts = examine(Workspace(repo.project, wants_doubts=True)).doubts([])
    assert doubts and look(repo, signs=doubts).state == state


def test_without_git(tmp_path):
    plain = Repo(tmp_path / "plain")
    plain.write({**CODE, "CLAUDE.md": LINE})
    answer(plain, ALL)
    assert look(plain).state == "verified"
    plain.write({"src/web.py": "import stripe\n"})
    assert "the files that hold `stripe` changed" in look(plain).why


def test_a_project_below_the_top_gives_paths_from_itself(repo):
    repo.commit({f"shop/{name}": text for name, text in {**CODE, "CLAUDE.md": LINE}.items()})
    shop = Repo(repo.root / "shop")
    answer(shop, ALL)
    edit(shop, "= 30", "= 45")
    assert "left `src/orders.py`" in look(shop).why


@pytest.mark.parametrize(
    ("value", "state"),
    [
        ("30 * 60", "reopened"),
        ("30-1", "reopened"),
        ("30 if FAST else 60", "reopened"),
        ("30 \\\n    * 60", "reopened"),
        ("30  # * 60", "verified"),
        ("30\nLONG = 2 * 60", "verified"),
    ],
)
def test_a_quoted_value_changes_when_an_operator_carries_it_on(repo, value, state):
    verified(repo, [QUOTE])
    edit(repo, "= 30", f"= {value}")
    found = look(repo)
    assert found.state == state and "number of times" not in found.why


def test_a_symbol_in_a_language_that_we_cannot_read_is_held_by_its_defining_line(repo):
    repo.commit({"plan.m": "x = backlog(1);\nfunction out = backlog(days)\n  out = days;\nend\n"})
    verified(repo, [{"file": "plan.m", "symbol": "backlog"}])
    with pytest.raises(MceError, match="does not define"):
        answer(repo, [{"file": "plan.m", "symbol": "days"}])
    edit(repo, "(days)", "(days, team)", "plan.m")
    assert look(repo).state == "reopened"
