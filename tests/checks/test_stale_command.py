import json

import pytest

from mce.checks import stale_command, stale_path
from mce.checks.finding import splice
from mce.memory.document import Document
from tests.checks.staleness import DAY, context_of, note


def package(name="shop", **scripts):
    return json.dumps({"name": name, "scripts": scripts}, indent=2)


def found(repo, text, name=None):
    document = Document(repo.root / name, text, 0) if name else note(repo, text)
    return list(stale_command.check(context_of(repo.project), [document]))


def refs(repo, text, name=None):
    return [finding.ref for finding in found(repo, text, name)]


@pytest.mark.parametrize(
    ("path", "before", "after", "command"),
    [
        ("package.json", package(seed="node s.js"), "\ufeff" + package(), "npm run seed"),
        ("web/package.json", package(seed="node s.js"), package(), "pnpm -C web seed"),
        ("deno.json", '{"tasks": {"seed": "x"}}', "{}", "deno task seed"),
        ("composer.json", package(seed="php s.php"), package(), "composer seed"),
        ("Makefile", "all:\r\nseed: all\r\n\tx\r\n", ".PHONY: seed\r\nall:\r\n", "make all seed"),
        ("justfile", "seed url='a:b':\n  x\n", "seed := 'x'\n", "just seed"),
        ("Taskfile.yml", "tasks:\n  seed: x\n", "tasks: {}\n", "task seed"),
        ("mise.toml", "[tasks.seed]\nrun = 'x'\n", "[tools]\n", "mise run seed"),
        (".mise/tasks/db/seed", "#!/bin/sh\n", None, "mise run db:seed"),
        ("Rakefile", "namespace :data do\n  task :seed\nend\n", "task :seed\n", "rake data:seed"),
        ("pyproject.toml", "[tool.poe.tasks]\nseed = 'x'\n", "[project]\n", "poe seed"),
    ],
)
def test_a_removal_is_proved_by_its_commit(repo, path, before, after, command):
    text = f"Run `{command}` first.\n"
    repo.commit({path: before, "a.txt": "a"})
    assert found(repo, text) == []
    repo.write({path: after})
    assert found(repo, text) == []
    sha = repo.commit()
    for _ in ("from git", "from the cache"):
        assert [(f.kind, f.ref, f.commit) for f in found(repo, text)] == [("stale-command", command, sha)]


@pytest.fixture
def shop(repo):
    old = {"seed": "node s.js", "verify": "eslint . && tsc", "vitest": "vitest run", "audit": "x", "dev": "y"}
    repo.commit(
        {"package.json": package(**old), "web/package.json": package("@shop/web", dev="vite", e2e="a")}
    )
    new = {"package.json": package(ci="eslint . && tsc", e2e="b"), "src/app.py": "x = 1\n"}
    repo.sha = repo.commit(new | {"web/package.json": package("@shop/web", dev="vite")}, date=DAY)
    return repo


def test_a_rename_names_the_successor(shop):
    assert [f.suggestion for f in found(shop, "`yarn verify --fix`, `yarn seed`")] == ["yarn ci", None]


def test_a_named_package_is_the_only_one_asked(shop):
    text = "`pnpm --filter @shop/web e2e`, `cd web && npm run e2e`, `npm run e2e -w web`, `npm run e2e`"
    assert refs(shop, text) == ["pnpm --filter @shop/web e2e", "npm run e2e", "npm run e2e"]


def test_what_may_work_is_no_finding(shop):
    lines = [
        "`npm run dev`, `yarn vitest`, `pnpm audit`, `pnpm tsc`, `npm run seed --if-present`",
        "`npm run seed` was removed.",
        "`cd ../other && npm run seed`, `pnpm --filter 'app-*' seed`, `npm run <script>`, `make sure`",
        "```sh\ncd /srv/other\nnpm run seed\n```",
        "```sh\n# npm run seed\ncat <<END\nnpm run seed\nEND\n```",
        "```yaml\nnpm run seed\n```",
    ]
    assert found(shop, "\n\n".join(lines), "CLAUDE.md") == []


def test_what_never_existed_needs_a_guide_that_fits_the_manifest(shop):
    text = "Run `npm run ci` and `npm run deploy`.\n"
    assert [(f.ref, f.commit, f.fix) for f in found(shop, text, "CLAUDE.md")] == [
        ("npm run deploy", None, None)
    ]
    assert found(shop, text) == found(shop, "Run `npm run deploy`.\n", "CLAUDE.md") == []


@pytest.mark.parametrize(
    "makefile",
    [
        "se%:\n\tx\n",
        "include $(SDK)/rules\n",
        "JOBS = seed\n$(JOBS):\n\tx\n",
        "include more.mk\n",
        "%:\n\tx\n",
    ],
)
def test_make_may_get_a_target_in_other_ways(repo, makefile):
    repo.commit({"Makefile": "seed:\n\tx\n"})
    repo.commit({"Makefile": makefile} | ({"more.mk": "seed:\n"} if "more" in makefile else {}))
    assert found(repo, "Run `make seed`.\n") == []


def test_a_broken_manifest_proves_nothing(shop):
    shop.commit({"package.json": "{"})
    assert found(shop, "Run `npm run seed`.\n") == []


def test_a_merge_can_be_the_removal(repo):
    repo.commit({"package.json": package()})
    repo.git("switch", "-qc", "side")
    repo.commit({"package.json": package(seed="x")})
    repo.git("switch", "-q", "main")
    repo.git("merge", "-s", "ours", "side", "-m", "Merge")
    assert [f.commit for f in found(repo, "`npm run seed`")] == [repo.git("rev-parse", "HEAD")]


def test_a_mark_goes_on_once_and_comes_off(shop):
    assert [f.fix for f in found(shop, "```sh\nnpm run seed\n```\n")] == [None]
    text = "Run `npm run seed`.\n"
    marked = splice(text, found(shop, text)[0].fix.edits)
    assert f"`npm run seed` [STALE: deleted in {shop.sha[:7]}, 2026-05-03].\n" in marked
    assert [(f.marked, f.fix) for f in found(shop, marked)] == [(True, None)]
    shop.commit({"package.json": package(seed="x")})
    assert splice(marked, found(shop, marked)[0].fix.edits) == text


def test_no_mark_is_put_where_the_path_check_would_take_it_off(shop):
    text = "Run `npm run seed src/app.py`.\n"
    assert [f.fix for f in found(shop, text)] == [None]
    assert list(stale_path.check(context_of(shop.project), [note(shop, text)])) == []
