"""Versions, dependencies, settings, package managers and scripts, against the history of their files."""

import json

import pytest

from mce.checks import stale_command, stale_value
from mce.checks.finding import Finding, splice
from mce.dream.lint.run import check
from mce.memory.document import Document
from tests.checks.staleness import context_of, note


def package(**fields):
    return json.dumps({"name": "shop", **fields}, indent=2)


def findings_in(repo, document):
    workspace = context_of(repo.project)
    found = [*stale_value.check(workspace, [document]), *stale_command.check(workspace, [document])]
    return [each for each in found if isinstance(each, Finding)]


def found(repo, name="CLAUDE.md"):
    path = repo.root / name
    return findings_in(repo, Document(path, path.read_bytes().decode(), 0))


def doubted(repo):
    """The references of the `stale-value` doubts, each with its commit."""
    doubts = check(repo.project, doubts=True).doubts
    return [(each.ref, each.commit) for each in doubts if each.kind == "stale-value"]


def after_change(repo, text, before, after):
    repo.commit({"CLAUDE.md": f"{text}\n", **before})
    assert found(repo) == []
    repo.commit(after)
    return found(repo)


@pytest.mark.parametrize(
    ("path", "template", "old", "new", "text", "ref"),
    [
        (
            "package.json",
            package(dependencies={"next": "^%s"}),
            "14.1.0",
            "15.0.0",
            "Built on Next.js 14.",
            "Next.js 14",
        ),
        (
            "package.json",
            "\ufeff" + package(packageManager="pnpm@%s"),
            "9.4.0",
            "11.1.0",
            "Use `pnpm@9.4.0`.",
            "pnpm@9.4.0",
        ),
        ("package.json", package(version="%s"), "4.8.1", "4.9.0", "**Release:** v4.8.1", "Release:** v4.8.1"),
        (
            "web/package.json",
            package(dependencies={"@tanstack/react-query": "%s"}),
            "4.2.0",
            "5.0.0",
            "- TanStack Query v4",
            "TanStack Query v4",
        ),
        (".nvmrc", "v%s\r\n", "18", "24", "Needs Node.js 18.", "Node.js 18"),
        (
            "pyproject.toml",
            '[project]\nrequires-python = ">=%s"\n',
            "3.10",
            "3.12",
            "Python 3.10+",
            "Python 3.10+",
        ),
        (
            "requirements.txt",
            "Django==%s\n",
            "4.2.1",
            "5.0.0",
            "| A | B |\n|-|-|\n| Django | 4.2 |",
            "Django | 4.2",
        ),
        ("go.mod", "module a\n\ngo %s\n", "1.21", "1.23", "- Go 1.21", "Go 1.21"),
        ("Cargo.toml", '[dependencies]\naxum = { version = "%s" }\n', "0.7", "0.8", "- axum 0.7", "axum 0.7"),
        ("Gemfile", 'gem "rails", "~> %s"\n', "7.1", "8.0", "A Rails 7 app.", "Rails 7"),
        (
            "composer.json",
            '{"require": {"laravel/framework": "^%s"}}',
            "10.0",
            "11.0",
            "- Laravel 10",
            "Laravel 10",
        ),
        (
            "build.gradle",
            "id 'org.springframework.boot' version '%s'\n",
            "3.2.0",
            "3.4.1",
            "- Spring Boot 3.2",
            "Spring Boot 3.2",
        ),
        ("pom.xml", "<java.version>%s</java.version>", "17", "21", "- JDK 17", "JDK 17"),
        ("pubspec.yaml", "dependencies:\n  dio: ^%s\n", "4.0.0", "5.0.0", "- dio 4.x", "dio 4.x"),
        ("compose.yaml", "image: postgres:%s-alpine\n", "15", "17", "- PostgreSQL 15", "PostgreSQL 15"),
        (
            "vite.config.ts",
            "export default { server: { port: %s } }",
            "3000",
            "5173",
            "The site is on port 3000.",
            "3000",
        ),
        (
            "package.json",
            package(scripts={"test": "%s"}, devDependencies={"jest": "1"}),
            "jest",
            "vitest",
            "`npm test` runs Jest.",
            "Jest",
        ),
        (
            "Makefile",
            "check: %s\nlint:\ntypes:\n",
            "lint types",
            "lint",
            "`make check` runs `lint` and `types`.",
            "types",
        ),
    ],
)
def test_a_change_is_proved_by_its_commit(repo, path, template, old, new, text, ref):
    repo.commit({path: template % old, "CLAUDE.md": f"{text}\n"})
    assert found(repo) == []
    repo.write({path: template % new})
    assert found(repo) == []
    sha = repo.commit()
    for _ in ("from git", "from the cache"):
        assert [(each.ref, each.commit) for each in found(repo)] == [(ref, sha)]


@pytest.mark.parametrize(
    ("text", "new"),
    [
        ("Built on React 18.", "18.3.1"),
        ("Needs React 18.2+.", "18.3.1"),
        ("Built on React 17.", "19.0.0"),
        ("Hooks changed in React 18.", "19.0.0"),
        ("React 19 is faster, and React 18 is slower.", "19.0.0"),
        ("React 18 → 19", "19.0.0"),
        ("For React 18, take the older adapter.", "19.0.0"),
        ("- Pin the adapter when using React 18", "19.0.0"),
        ("## Packages added\n\n- React 18", "19.0.0"),
        ("React: 18 components", "19.0.0"),
    ],
)
def test_a_version_that_the_change_does_not_disprove(repo, text, new):
    before, after = ({"package.json": package(dependencies={"react": f"^{v}"})} for v in ("18.2.0", new))
    assert after_change(repo, text, before, after) == []


def test_a_version_that_another_package_still_has(repo):
    old, new = (package(dependencies={"react": v}) for v in ("18.2.0", "19.0.0"))
    before = {"a/package.json": old, "b/package.json": old, "a/CLAUDE.md": "Built on React 18.\n"}
    assert after_change(repo, "Built on React 18.", before, {"a/package.json": new}) == []
    assert [each.ref for each in found(repo, "a/CLAUDE.md")] == ["React 18"]


@pytest.mark.parametrize("broken", ["{", "[]", '{"version": "next", "dependencies": {"react": 3}}'])
def test_a_manifest_that_cannot_be_read_proves_nothing(repo, broken):
    before = {"package.json": package(version="2.1.0", dependencies={"react": "18.2.0"})}
    text = "Version: 2.1.0, on React 18."
    assert after_change(repo, text, before, {"package.json": broken}) == []


def test_a_note_is_marked_until_the_version_returns(repo):
    for version in ("18", "24"):
        repo.commit({".nvmrc": version})
    document = note(repo, "Needs Node 18.\n")
    [finding] = findings_in(repo, document)
    marked = document.with_text(splice(document.text, finding.fix.edits))
    assert marked.text.startswith("Needs Node 18 [STALE: changed in ")
    assert not any(each.fix for each in findings_in(repo, marked))
    repo.commit({".nvmrc": "18"})
    [finding] = findings_in(repo, marked)
    assert splice(marked.text, finding.fix.edits) == document.text


@pytest.mark.parametrize(("code", "refs"), [("", ["Zustand"]), ("import x from './zustand'\n", [])])
def test_a_removed_dependency_that_no_code_names_is_a_doubt(repo, code, refs):
    before = {"package.json": package(dependencies={"zustand": "4", "react": "18"})}
    after = {"package.json": package(dependencies={"react": "18"}), "a.ts": code}
    assert after_change(repo, "State lives in Zustand.", before, after) == []
    assert [ref for ref, _ in doubted(repo)] == refs


@pytest.mark.parametrize(
    ("old", "new", "text", "refs"),
    [
        ("yarn.lock", "pnpm-lock.yaml", "Install with `yarn install`.", ["yarn install"]),
        ("package-lock.json", "bun.lock", "```sh\nnpm ci\n```", ["npm ci"]),
        ("poetry.lock", "uv.lock", "Dependencies are managed with Poetry.", ["Poetry"]),
        ("package-lock.json", "pnpm-lock.yaml", "Run `npm install -g vercel`.", []),
        ("yarn.lock", "pnpm-lock.yaml", "Install with Yarn or pnpm.", []),
        ("yarn.lock", "uv.lock", "Install with `yarn install`.", []),
    ],
)
def test_a_package_manager_that_a_rival_replaced(repo, old, new, text, refs):
    assert [each.ref for each in after_change(repo, text, {old: "a"}, {old: None, new: "b"})] == refs


def test_a_port_that_the_code_still_has(repo):
    before = {".env.example": "PORT=3000\n", "server.js": "listen(3000)\n"}
    assert after_change(repo, "It is on port 3000.", before, {".env.example": "PORT=4000\n"}) == []


@pytest.mark.parametrize(
    ("files", "suggestion"),
    [
        ({"justfile": "test:\n  x\n"}, "just test"),
        ({"package.json": package(scripts={"test": "x"}), "pnpm-lock.yaml": "a"}, "pnpm run test"),
        ({"justfile": "test:\n  x\n", "Taskfile.yml": "tasks:\n  test: x\n"}, None),
    ],
)
def test_a_task_that_went_to_another_tool(repo, files, suggestion):
    [finding] = after_change(
        repo, "Run `make test`.", {"Makefile": "test:\n\tx\n"}, {"Makefile": None, **files}
    )
    assert finding.suggestion == suggestion


@pytest.mark.parametrize(("ending", "count"), [(" and the tests.", 1), (", the tests and the docs.", 0)])
def test_a_list_of_steps_that_a_script_has_outgrown(repo, ending, count):
    rules = "lint:\ntypes:\nbuild:\ntest:\ndocs:\nall: lint types build test"
    before, after = {"Makefile": f"{rules}\n"}, {"Makefile": f"{rules} docs\n"}
    findings = after_change(repo, f"This runs `lint`, `types`, `build`{ending}", before, after)
    assert [each.message for each in findings] == ["`all` in `Makefile` also runs `docs` now"] * count


def test_a_secret_setting_is_never_quoted(repo):
    before, after = ({".env.example": f"DB_PASSWORD={value}\n"} for value in (1234, 5678))
    assert after_change(repo, "It has `DB_PASSWORD=1234`.", before, after) == []


def test_a_task_that_left_turbo(repo):
    before, after = ({"turbo.json": json.dumps({"tasks": {f"web#{name}": {}}})} for name in ("types", "lint"))
    [finding] = after_change(repo, "Run `turbo types`.", before, after)
    assert finding.ref == "turbo types"


def test_a_target_with_an_escaped_colon(repo):
    before, after = {"Makefile": "build:\ntest\\:unit:\n\tx\n"}, {"Makefile": "build:\n"}
    [finding] = after_change(repo, "Run `make build`, then `make test:unit`.", before, after)
    assert finding.ref == "make test:unit"


@pytest.mark.parametrize(
    ("path", "template", "ref"),
    [
        ("pyproject.toml", "[tool.ruff]\nline-length = %s\n", "line-length = 88"),
        ("format.json", '{"printWidth": %s}', "printWidth: 88"),
    ],
)
def test_a_changed_setting_is_a_doubt_with_its_commit(repo, path, template, ref):
    repo.commit({path: template % 88, "CLAUDE.md": f"It has `{ref}`.\n"})
    sha = repo.commit({path: template % 110})
    assert (found(repo), doubted(repo)) == ([], [(ref, sha)])


def test_a_version_in_a_subagent_is_a_doubt(repo):
    repo.commit({".nvmrc": "18", ".claude/agents/expert.md": "You are an expert.\n\n- Node 18\n"})
    sha = repo.commit({".nvmrc": "24"})
    assert (check(repo.project).findings, doubted(repo)) == ([], [("Node 18", sha)])


def test_a_manifest_that_was_once_utf16_does_not_end_the_run(repo):
    repo.commit({"CLAUDE.md": "Built on Django 4.2.\n"})
    (repo.root / "requirements.txt").write_bytes("Django==4.1.0\n".encode("utf-16"))
    repo.commit()
    repo.commit({"requirements.txt": "Django==4.2.1\nrequests==2.0\n"})
    sha = repo.commit({"requirements.txt": "Django==5.0.0\n"})
    assert [(each.ref, each.commit) for each in found(repo)] == [("Django 4.2", sha)]
