"""What stands beside a line in an audit."""

import pytest

from mce.anchors.record import record
from mce.anchors.standing import standing
from mce.audit.evidence import anchors_for, evidence_for
from mce.memory.passages import passages_of
from mce.review.examine import examine, locked
from mce.workspace import Workspace

CART = """MAX_RETRIES = 5
API_TOKEN = "plain-words-here"
FATAL_ERRORS = [
    "unauthorized",
    "forbidden",
    "quota",
    "banned",
]


def cart_total(items, discount):
    return sum(items) - discount


# old_checkout used to be here.
"""
ORDER = """package shop

type Order struct {
\tID      string
\tCreated int64
\tPaid    bool
}

func (o *Order) Ship(carrier string) (string, error) {
\treturn carrier, nil
}
"""
MANIFEST = """{
  "scripts": {
    "check-types": "tsc --noEmit",
    "lint": "eslint .",
    "format": "prettier --write .",
    "test": "vitest run"
  },
  "dependencies": {
    "react": "^18.2.0",
    "zod": "^3.1.0"
  }
}
"""


@pytest.fixture
def shop(repo):
    files = {"shop/cart.py": CART, "shop/order.go": ORDER, "package.json": MANIFEST}
    files |= {f"plugins/{name}.py": f"{name} = 1\n" for name in ("audit", "billing", "export", "mail", "tax")}
    repo.commit(files | {"shop/queue.py": "broker = Sidekiq(concurrency=12, nightly=True)\n"})
    return repo


def test_a_package_of_a_requirements_file_is_not_called_missing(shop):
    shop.commit({"requirements_test.txt": "pytest-shop-harness==1.2\n"})
    [evidence] = looked_up(shop, "Tests need `pytest-shop-harness`.\n", with_doubts=True)
    assert "nowhere" not in "\n".join(evidence.lines)


def looked_up(repo, text=None, *, with_doubts=False):
    """The evidence on each statement of `CLAUDE.md`."""
    if text:
        repo.commit({"CLAUDE.md": text})
    workspace = Workspace(repo.project, wants_doubts=True)
    document, examined = workspace.document("CLAUDE.md"), examine(workspace)
    findings = examined.findings() if with_doubts else []
    doubts = [*findings, *examined.doubts(findings)] if with_doubts else []
    return list(evidence_for(workspace, document, passages_of(document), doubts).values())


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("`MAX_RETRIES` is 3.", "shop/cart.py::MAX_RETRIES L1 = 5"),
        ("`cart_total(items)`", "shop/cart.py::cart_total L11 (items, discount)"),
        ("`cart_total` adds up the items and then adds the tax.", "return sum(items) - discount"),
        ("`(*Order).Ship(carrier string) error`", "Order.Ship L9 (carrier string) (string, error)"),
        (
            "```go\ntype Order struct {\n  ID string\n  Created time.Time\n}\n```",
            "`Created int64` also has Paid",
        ),
        ("Call `price_of()` first.", "`price_of` is nowhere in the code"),
        ("Call `old_checkout()` first.", "`old_checkout` is only in comments: shop/cart.py"),
        ("`npm run test` runs the browser tests.", "package.json: test: vitest run"),
        ("Run `npm run type-check`.", "no task `type-check`, but check-types"),
        ("We use React 17.", 'package.json: "react": "^18.2.0"'),
        ("`plugins/` has 6 plugins.", "plugins/ has 5"),
        ("Plugins: `audit.py`, `billing.py`, `export.py`, `mail.py`.", "plugins/ also has tax.py"),
        ("`plugins/`: `audit.py` (logs), `billing.py` (cards), `mail.py` (post).", "has export.py tax.py"),
        ("```sh\nnpm run lint  # ESLint and Prettier\n```", "eslint . (it does not run Prettier)"),
        ("See `lib/cart.py`.", "no `lib/cart.py`, but shop/cart.py"),
        ("See `shop/cart.py:11`.", "shop/cart.py: def cart_total(items, discount):"),
        ("The nightly broker has a concurrency of 4.", "shop/queue.py: broker = Sidekiq(concurrency=12"),
        ("Jobs go through Celery.", "nowhere in the code: `Celery`"),
        ("Fatal: `unauthorized`, `forbidden`, `quota`.", '"banned"'),
    ],
)
def test_a_line_can_be_judged_from_its_evidence(shop, line, expected):
    [evidence] = looked_up(shop, f"{line}\n")
    assert expected in "\n".join(evidence.lines)


@pytest.mark.parametrize(
    ("line", "anchor"),
    [
        ("See `shop/cart.py`.", {"path": "shop/cart.py"}),
        ("`MAX_RETRIES` is 5.", {"file": "shop/cart.py", "symbol": "MAX_RETRIES"}),
        (
            "`cart_total(items, discount)`",
            {"file": "shop/cart.py", "signature": "cart_total"},
        ),
        ("Input is validated with Zod.", {"file": "package.json", "quote": '"zod": "'}),
        ("We use React 18.", {"file": "package.json", "quote": '"react": "^18.'}),
    ],
)
def test_a_right_line_gets_a_mark_and_an_anchor_but_no_words(shop, line, anchor):
    [evidence] = looked_up(shop, f"{line}\n")
    assert (evidence.is_confirmed, evidence.lines, evidence.anchors) == (True, [], [anchor])
    workspace = Workspace(shop.project)
    document = workspace.document("CLAUDE.md")
    assert anchors_for(workspace, document, passages_of(document)[0]) == [anchor]


def test_only_a_described_function_is_anchored_to_its_body(shop):
    named, described = looked_up(
        shop, "- See `cart_total`.\n- `cart_total` takes the discount off the sum.\n"
    )
    assert named.anchors == [{"file": "shop/cart.py", "name": "cart_total"}]
    assert described.anchors == [{"file": "shop/cart.py", "symbol": "cart_total"}]


def test_a_moved_path_is_told_once_even_with_its_finding(shop):
    shop.commit({"CLAUDE.md": "See `shop/cart.py`.\n"})
    shop.move("shop/cart.py", "shop/basket.py")
    [alone], [with_finding] = looked_up(shop), looked_up(shop, with_doubts=True)
    assert alone.lines[0].startswith("`shop/cart.py` moved to shop/basket.py in ")
    assert not alone.is_confirmed
    assert not any("moved to" in line for line in with_finding.lines)


def test_a_doubt_comes_with_its_diff(shop):
    shop.commit({"CLAUDE.md": "Jobs go through the `Sidekiq` broker.\n"})
    shop.commit({"shop/queue.py": "broker = Resque(concurrency=12, nightly=True)\n"})
    [evidence] = looked_up(shop, with_doubts=True)
    assert any("- broker = Sidekiq(" in line and "+ broker = Resque(" in line for line in evidence.lines)


def test_a_repeated_contradiction_points_back(shop):
    first, second = looked_up(shop, "- Call `price_of()`.\n- Test `price_of()`.\n")
    assert (first.lines, second.lines) == (["`price_of` is nowhere in the code"], ["see line 1"])


def test_evidence_is_no_longer_than_the_statements(shop):
    names = [f"step_number_{number}" for number in range(60)]
    shop.commit({"shop/steps.py": "".join(f"def {name}(first, second, third): ...\n" for name in names)})
    text = "".join(f"- `{name}(only)`\n" for name in names)
    assert (
        len(text) / 2 < sum(len(line) for each in looked_up(shop, text) for line in each.lines) <= len(text)
    )


def test_secrets_stay_out(shop):
    key = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"
    shop.commit({".env": "WAREHOUSE_PIN=8812\n", "shop/hub.py": f'UPSTREAM_LOGIN = "{key}"\n'})
    text = "- `API_TOKEN` is the default for tests.\n- `UPSTREAM_LOGIN` is 1.\n- Set `WAREHOUSE_PIN`.\n"
    text += "- See `shop/cart.py:2`.\n- The api token is made of plain words.\n"
    shown = repr(looked_up(shop, text))
    assert "UPSTREAM_LOGIN" in shown
    assert not any(secret in shown for secret in (key, "plain-words-here", "8812"))


def test_a_bom_and_crlf_change_nothing(shop):
    text = "# Shop\n\n- `MAX_RETRIES` is 3.\n- `cart_total(items)`\n"
    assert looked_up(shop, text) == looked_up(shop, "\ufeff" + text.replace("\n", "\r\n"))


@pytest.mark.parametrize(
    ("line", "path", "harmless", "harmful"),
    [
        ("We use React 18.", "package.json", ("18.2.0", "18.3.1"), ("18.3.1", "19.0.0")),
        ("Input is validated with Zod.", "package.json", ("3.1.0", "4.0.0"), ('"zod"', '"valibot"')),
        ("`npm run test` runs Vitest once.", "package.json", ("tsc", "tsgo"), ("vitest run", "jest")),
        (
            "`cart_total(items, discount)`",
            "shop/cart.py",
            (") - d", ") + d"),
            ("discount):", "discount, tax):"),
        ),
    ],
)
def test_our_anchors_reopen_a_line_only_when_it_may_be_wrong(shop, line, path, harmless, harmful):
    def statement():
        workspace = Workspace(shop.project)
        document = workspace.document("CLAUDE.md")
        return workspace, document, passages_of(document)[0]

    shop.commit({"CLAUDE.md": f"{line}\n"})
    workspace, document, passage = statement()
    with locked(workspace):
        record(workspace, document, passage, "holds", [], anchors_for(workspace, document, passage))
    for change, state in ((harmless, "verified"), (harmful, "reopened")):
        shop.commit({path: (shop.root / path).read_text().replace(*change)})
        assert standing(*statement()).state == state


def test_prose_is_anchored_to_the_code_that_matches_it(shop):
    prose, with_path = looked_up(
        shop, "- The nightly broker has a concurrency of 12.\n- So says `shop/queue.py`: a nightly broker.\n"
    )
    assert prose.anchors == [
        {"file": "shop/queue.py", "quote": "broker = Sidekiq(concurrency=12, nightly=True)"}
    ]
    assert with_path.anchors == [{"path": "shop/queue.py"}]


def test_a_make_target_is_shown_with_its_variables(shop):
    shop.commit({"Makefile": "dist: $(SOURCES)\n\t@echo building\n\t$(CC) -o shop\n"})
    [evidence] = looked_up(shop, "`make dist` builds the archive.\n")
    assert evidence.lines == ["Makefile: dist: $(SOURCES); $(CC) -o shop"]


def test_a_part_of_a_name_is_not_called_missing(shop):
    shop.commit({"CLAUDE.md": "Each helper starts with `cart_total_` or ends in `_rate_limit`.\n"})
    assert "nowhere in the code" not in shop.mce("audit", "CLAUDE.md").stdout
