import json

from tests.helpers import mce, write

EPISODE = "---\ntask: Fix\ndecisions: [a]\n---\n"


def stores(repo, *args):
    return {store["path"]: store for store in repo.json("status", *args)["stores"]}


def setting(folder):
    return json.dumps({"autoMemoryDirectory": str(folder)})


def test_every_kind_of_store(repo, home):
    repo.remember({"a.md": "a"})
    write(home, {".claude/agent-memory/all/a.md": "a", ".gemini/tmp/shop/memory/MEMORY.md": "a"})
    write(home, {".gemini/tmp/shop/.project_root": str(repo.root)})
    folders = (".claude/agent-memory/x", ".claude/agent-memory-local/y", ".serena/memories", "memory-bank")
    repo.write({f"{folder}/a.md": "a" for folder in folders})
    repo.write({"memory/episodic/a.md": EPISODE, "episodes/podcast.md": "---\ntitle: Pilot\n---\n"})
    found = stores(repo)
    kinds = ["episodes", "gemini", "memory-bank", "native", "serena", "subagent", "subagent", "subagent"]
    assert sorted(store["kind"] for store in found.values()) == kinds
    assert not found[str(home / ".claude/agent-memory/all")]["checked_against_code"]


def test_local_settings_move_the_memory_even_from_a_subfolder(repo, home):
    write(home, {"notes/a.md": "a"})
    repo.commit({"pkg/a.py": ""})
    repo.write({".claude/settings.local.json": "\ufeff" + setting("~/notes")})
    assert list(stores(repo, "--repo-root", "pkg")) == [str(home / "notes")]


def test_a_folder_from_user_settings_is_shared_by_all_projects(repo, home):
    write(home, {"notes/a.md": "a", ".claude/settings.json": setting("~/notes")})
    assert not stores(repo)[str(home / "notes")]["checked_against_code"]


def test_checked_in_settings_cannot_aim_outside(repo, home):
    write(home, {"notes/a.md": "a"})
    repo.commit({f".claude/settings{kind}.json": setting(home / "notes") for kind in ("", ".local")})
    found = repo.json("status")
    assert found["stores"] == []
    assert sum("not followed" in each["why"] for each in found["passed_over"]) == 2


def test_links_out_of_the_project_or_a_store_are_not_followed(repo, home):
    outside = write(home / "elsewhere", {"a.md": "Keep money in cents.", "b.md": "Keep money in cents."})
    repo.write({".serena/x": "", "memory-bank/c.md": "c"})
    (repo.root / ".serena/memories").symlink_to(outside)
    (repo.root / "memory-bank/more").symlink_to(outside)
    (repo.root / "CLAUDE.md").symlink_to(outside / "a.md")
    result = repo.json("dream", "--apply")
    assert (result["changes"], len(result["warnings"])) == ([], 3)


def test_instruction_files_and_their_imports(repo, home):
    write(home, {".claude/CLAUDE.md": "a", "secret.md": "a"})
    repo.commit(
        {
            "CLAUDE.md": "See @docs/one.md, not `@docs/quoted.md` or @~/secret.md\n",
            "docs/one.md": "@two.md",
            "docs/two.md": "@one.md",
            "docs/quoted.md": "",
            "pkg/AGENTS.md": "",
            "tests/fixtures/app/AGENTS.md": "",
            ".claude/rules/deep/a.md": "",
            ".cursor/rules/a.mdc": "",
        }
    )
    assert {each["path"] for each in repo.json("status")["instruction_files"]} == {
        *("CLAUDE.md", "docs/one.md", "docs/two.md", "pkg/AGENTS.md"),
        *(".claude/rules/deep/a.md", ".cursor/rules/a.mdc", str(home / ".claude/CLAUDE.md")),
    }


def test_status_writes_nothing(tmp_path, home):
    (project := tmp_path / "plain").mkdir()
    assert "no git" in mce("status", cwd=project).stdout
    assert [*project.iterdir(), *home.iterdir()] == []


def test_a_mistake_in_the_settings_is_named(repo):
    repo.write({".code-dreaming/config.toml": "pined = ['a.md']"})
    assert "unknown setting 'pined'" in repo.mce("dream", status=2).stderr
