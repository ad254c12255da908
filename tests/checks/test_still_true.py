"""Lines that a commit seems to disprove and does not, each beside one that it does."""

import pytest

from mce.dream.lint.run import check

FUNCTION = "export function makeApiLogger() {\n  return 1\n}\n"
RUST = "pub fn rank_by_score() -> u8 {\n    1\n}\n"
PARSER = "import argparse\nsub = argparse.ArgumentParser().add_subparsers()\nsub.add_parser('report')\n"


def refs_after(repo, text, before, after):
    repo.commit({"CLAUDE.md": f"{text}\n", **before})
    repo.commit(after)
    return [each.ref for each in check(repo.project).findings]


@pytest.mark.parametrize(("left", "count"), [("export * from './new.js'\n", 0), ("export const a = 1\n", 1)])
def test_a_moved_name_that_its_file_passes_on(repo, left, count):
    text, after = "`makeApiLogger()` is defined in `log.js`.", {"log.js": left, "new.js": FUNCTION}
    assert len(refs_after(repo, text, {"log.js": FUNCTION}, after)) == count


@pytest.mark.parametrize(("left", "count"), [("pub use ranking::*;\n", 0), ("pub use crate::a::*;\n", 1)])
def test_a_name_that_went_to_a_package(repo, left, count):
    assert len(refs_after(repo, "Call `rank_by_score()`.", {"lib.rs": RUST}, {"lib.rs": left})) == count


@pytest.mark.parametrize(
    ("heading", "count"),
    [("Completed Milestones", 0), ("✅ RESOLVED Issues (prior runs)", 0), ("Done", 0), ("Fixed layout", 1)],
)
def test_a_name_under_finished_work(repo, heading, count):
    text = f"# Shop\n\n## {heading}\n\n- Search: `rank_by_score()`"
    assert len(refs_after(repo, text, {"lib.rs": RUST}, {"lib.rs": "\n"})) == count


@pytest.mark.parametrize(
    ("code", "refs"),
    [
        ("@cli.group()\ndef report():\n    pass\n", []),
        ("def report():\n    pass\n\nfire.Fire()\n", []),
        ("def other():\n    pass\n", ["report"]),
    ],
)
def test_a_subcommand_that_is_declared_in_another_way(repo, code, refs):
    after = {"tool.py": "import cli\n", "cli.py": code}
    assert refs_after(repo, "Run `python tool.py report`.", {"tool.py": PARSER}, after) == refs


@pytest.mark.parametrize(
    ("code", "refs"), [("words = ['argument', 'quiet']\n", []), ("p.add_argument('--quiet')\n", ["--quiet"])]
)
def test_a_word_in_a_list_is_no_flag(repo, code, refs):
    assert refs_after(repo, "Pass `--quiet`.", {"tool.py": code}, {"tool.py": "a = 1\n"}) == refs


@pytest.mark.parametrize(("added", "count"), [("__main__.py", 0), ("README.md", 0), ("sync.py", 1)])
def test_a_file_that_is_not_one_of_the_things_counted(repo, added, count):
    files = {f"commands/c{number}.py": f"a = {number}\n" for number in range(12)}
    assert len(refs_after(repo, "`commands/` has 12 commands.", files, {f"commands/{added}": "b\n"})) == count


@pytest.mark.parametrize(
    ("text", "count"), [("- React 18+", 0), ("- React 18 or later", 0), ("- React 18", 1)]
)
def test_a_version_that_allows_later_ones(repo, text, count):
    before, after = ({"package.json": f'{{"dependencies": {{"react": "^{v}.0.0"}}}}'} for v in (18, 19))
    assert len(refs_after(repo, text, before, after)) == count


@pytest.mark.parametrize(("ports", "refs"), [("8012:8000", []), ("8012:80", ["5050"])])
def test_the_port_of_another_service(repo, ports, refs):
    before, after = ({"compose.yml": f'ports:\n  - "{each}"\n'} for each in ("5050:80", ports))
    assert refs_after(repo, "The console is on port 5050.", before, after) == refs


@pytest.mark.parametrize(("value", "is_same"), [("on", True), ("off", False)])
def test_a_switch_in_another_spelling(repo, value, is_same):
    before, after = ({".env.example": f"SEED_ENABLED={each}\n"} for each in ("true", value))
    assert refs_after(repo, "It has `SEED_ENABLED=true`.", before, after) == []
    [doubt] = check(repo.project, doubts=True).doubts
    assert ("both values mean the same" in " ".join(doubt.why)) == is_same


@pytest.mark.parametrize(("ending", "count"), [("_local", 0), ("_Vq7mzT40p", 1)])
def test_a_password_made_of_the_name_of_its_user(repo, ending, count):
    repo.commit({"CLAUDE.md": f"Use postgres://shopper:shopper{ending}@localhost/shop\n"})
    assert len(check(repo.project).findings) == count


@pytest.mark.parametrize(
    ("listing", "count"),
    [
        ("Tests go in `tests/`:\n\n- `{}`\n- `{}`\n- `{}`\n- `{}`", 0),
        ("```\ntests/\n├── {}\n├── {}\n├── {}\n└── {}\n```", 1),
    ],
)
def test_a_list_may_name_a_file_that_is_yet_to_be_written(repo, listing, count):
    names = [f"test_{name}.py" for name in ("cart", "orders", "refunds", "coupons")]
    real = {f"tests/{name}": "assert True\n" for name in names[:-1]}
    assert len(refs_after(repo, listing.format(*names), real, {"app.py": "x = 1\n"})) == count
