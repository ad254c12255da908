"""Paths whose spelling alone does not say which file they mean."""

import pytest

from mce.dream.lint.run import check
from mce.evidence.paths import Paths
from mce.memory.document import read_document
from tests.checks.staleness import context_of, source


def files(*paths):
    return {path: source("_".join(filter(str.isalnum, path))) for path in paths}


def verdicts(repo, name="CLAUDE.md"):
    """The stale verdicts of a document, by the text as written."""
    judged = (
        context_of(repo.project, wants_doubts=True).shared(Paths).judge([read_document(repo.root / name)])
    )
    return {claim.ref: verdict for _, claim, verdict in judged if verdict.is_stale}


def proven(repo, name="CLAUDE.md"):
    return {ref: verdict.was for ref, verdict in verdicts(repo, name).items() if not verdict.doubt}


SPELLINGS = {
    "Sign-in is in `/src/shop/auth`.": "src/shop/auth",
    "In `src/shop/`:\n- `db/` - tables\n- `auth/` - sign-in": "src/shop/auth",
    "- `src/shop/`\n  - `tax.py` - rates": "src/shop/tax.py",
    "## The `src/shop` package\n\n| File | Job |\n|-|-|\n| `tax.py` | Rates |": "src/shop/tax.py",
    "Import it from `@/lib/cart`.": "web/lib/cart.ts",
    "Import it from `web/lib/cart`.": "web/lib/cart.ts",
    "```ts\nimport { add } from '@/lib/cart'\n```": "web/lib/cart.ts",
    "Run `python -m shop.mail`.": "src/shop/mail.py",
    "```python\nfrom shop.mail import send\n```": "src/shop/mail.py",
    "`MAILER=src/shop/mail.py`": "src/shop/mail.py",
    "A lone ` opens a string, and\nsrc/shop/mail.py has a `send`.": "src/shop/mail.py",
    "<rules>\nSend through src/shop/mail.py.\n</rules>": "src/shop/mail.py",
    "```sh\nmake mail  # or: python src/shop/mail.py\n```": "src/shop/mail.py",
    "Browser code is in `web/**/*.ts`.": "web/lib/cart.ts",
}
HARMLESS = ["`GET /src/shop/auth`", "Type `/auth`.", "`tax.py` has rates.", "`@acme/cart`", "`web/**/*.css`"]


def test_every_spelling_of_a_deleted_path_is_proven(repo):
    gone = ["src/shop/auth/a.py", "src/shop/tax.py", "src/shop/mail.py", "web/lib/cart.ts"]
    guides = {f"guides/{n}.md": text for n, text in enumerate([*SPELLINGS, *HARMLESS])}
    repo.commit(files(*gone, "src/shop/db/a.py", "tools/tax.py", "tools/auth/b.py", "web/a.html") | guides)
    repo.commit(dict.fromkeys(gone))
    found = {text: set(proven(repo, name).values()) for name, text in guides.items()}
    assert found == {text: {was} for text, was in SPELLINGS.items()} | {text: set() for text in HARMLESS}


def test_a_tilde_is_an_alias_only_where_a_setting_says_so(repo):
    repo.commit(files("app/lib/cart.ts", "app/a.ts") | {"CLAUDE.md": "Import it from `~/lib/cart`.\n"})
    repo.commit({"app/lib/cart.ts": None})
    assert verdicts(repo) == {}
    repo.commit({"tsconfig.json": '{"compilerOptions": {"paths": {"~/*": ["./app/*"]}}}'})
    assert proven(repo) == {"~/lib/cart": "app/lib/cart.ts"}


def test_a_rust_module_is_gone_unless_its_parent_still_has_it(repo):
    gone = ["src/shop/tax.rs", "src/shop/mail.rs"]
    guide = "Use `crate::shop::tax`, `crate::shop::mail` and `crate::shop::total`.\n"
    repo.commit(files(*gone) | {"CLAUDE.md": guide, "src/shop/mod.rs": "mod tax;\nmod mail;\n"})
    repo.commit(dict.fromkeys(gone) | {"src/shop/mod.rs": "pub use post::mail;\n"})
    assert proven(repo) == {"crate::shop::tax": "src/shop/tax.rs"}


def test_a_link_to_a_sibling_breaks_when_its_document_moves(repo):
    repo.commit({"docs/design.md": "# Design\n", "docs/AGENTS.md": "See [the design](design.md).\n"})
    repo.move("docs/AGENTS.md", "AGENTS.md")
    assert [each.suggestion for each in check(repo.project).findings] == ["docs/design.md"]


def test_a_path_from_the_top_is_not_saved_by_a_longer_one(repo):
    repo.commit(files("src/cart.ts") | {"CLAUDE.md": "Edit `src/cart.ts`, or just `cart.ts`.\n"})
    repo.move("src", "web-src")
    repo.commit({"web-src/cart.ts": None, "web/src/cart.ts": files("src/cart.ts")["src/cart.ts"]})
    assert {ref: each.now for ref, each in verdicts(repo).items()} == {"src/cart.ts": "web/src/cart.ts"}


def test_a_later_namesake_gives_a_doubt(repo):
    repo.commit(files("a/tax.py") | {"CLAUDE.md": "`tax.py` has rates.\n"}, date="2026-01-01T12:00:00Z")
    repo.commit({"a/tax.py": None}, date="2026-02-01T12:00:00Z")
    repo.commit(files("b/tax.py"), date="2026-06-01T12:00:00Z")
    assert verdicts(repo)["tax.py"].doubt == "it may now mean `b/tax.py`"


def test_a_link_breaks_when_its_document_moves(repo):
    repo.commit(
        {"docs/design.md": "# Design\n", ".claude/CLAUDE.md": "See [the design](../docs/design.md).\n"}
    )
    repo.move(".claude/CLAUDE.md", "AGENTS.md")
    (finding,) = check(repo.project).findings
    assert (finding.ref, finding.suggestion, finding.fix) == ("../docs/design.md", "docs/design.md", None)


@pytest.mark.parametrize(
    "front",
    [
        'paths:\n  - "server/api/**/*.ts"\n  - "server/*.ts"',
        "globs: server/*.ts,server/api/**/*.ts",
        "applyTo: '{server/api/**/*.ts,server/*.{ts,js}}'",
    ],
)
def test_a_glob_that_no_longer_loads_its_rule(repo, front):
    repo.commit(files("server/api/users.ts", "server/main.ts"))
    repo.commit({".claude/rules/api.md": f"---\n{front}\n---\nValidate each body.\n"})
    repo.move("server/api", "server/routes")
    (finding,) = check(repo.project).findings
    assert (finding.ref, finding.suggestion, finding.fix) == ("server/api/**/*.ts", "server/routes", None)


def test_what_never_existed_is_proven_among_real_siblings_or_as_a_script(repo):
    real = ["fetch.mjs", "merge.mjs", "report.mjs", "clean.mjs"]
    rows = "".join(f"| `{name}` | A step |\n" for name in [*real, "rss.mjs"])
    text = f"| File | Job |\n|-|-|\n{rows}\nRun `bash bin/ship.sh`. A hook looks like `bin/hook.sh`.\n"
    repo.commit(files(*real, "bin/test.sh") | {"CLAUDE.md": text})
    assert set(proven(repo)) == {"rss.mjs", "bin/ship.sh"}
    assert verdicts(repo)["bin/hook.sh"].doubt


def test_a_folder_whose_name_is_still_importable_is_not_gone(repo):
    manifest = '{"name": "lib", "exports": {"./test": "./src/utils.ts"}}'
    repo.commit(files("packages/lib/test/a.ts", "web/cart/a.ts") | {"packages/lib/package.json": manifest})
    repo.commit({"packages/lib/test/a.ts": None, "web/cart/a.ts": None, "web/cart.ts": "x\n"})
    repo.commit({"CLAUDE.md": "Use `lib/test` and `web/cart`, and look in `lib/test/`.\n"})
    assert set(verdicts(repo)) == {"lib/test/"}


def test_a_folder_of_files_that_are_now_ignored_is_not_gone(repo):
    repo.commit({"store/cache.db": "x", "CLAUDE.md": "- `store/` -- local databases\n"})
    repo.commit({"store/cache.db": None, ".gitignore": "store/*.db\n"})
    assert verdicts(repo) == {}


def test_a_file_written_anew_is_suggested(repo):
    text = "`old/rates.py` and `src/cart_rules.py`\n"
    repo.commit(files("old/rates.py", "src/cart_rules.py") | {"CLAUDE.md": text})
    repo.commit({"new/rates.py": "a = 1\n"})
    repo.commit({"old/rates.py": None, "src/cart_rules.py": None, "src/rules.py": "b = 1\n"})
    found = [(each.now, each.is_certain) for each in verdicts(repo).values()]
    assert found == [("new/rates.py", False), ("src/rules.py", False)]
