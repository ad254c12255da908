"""What an agent is told: playbooks, the rules of packages and of every host, and Codex's memory."""

import json
import os
from pathlib import Path

import pytest

from mce.memory.load import load_memory
from mce.settings import load_settings
from tests.helpers import mce, snapshot, write

CODE = {"tools/notes.py": "def notes():\n    return []\n", "tools/tag.py": "def tag():\n    return 1\n"}
CITES = "Run `python tools/notes.py` first.\n"
ADVICE = "Keep each component small, and name it for what it does.\n" * 80
SKILL = ".claude/skills/release/SKILL.md"


def stale_after_deletion(repo, files, *arguments):
    repo.commit(CODE | files)
    repo.git("rm", "-q", "tools/notes.py")
    repo.commit(message="Drop it")
    return {each["file"] for each in repo.json("check", *arguments, status=1)["findings"]}


def loadings(repo):
    memory = load_memory(repo.project, load_settings(repo.project))
    return {repo.project.show(path): each.loading for path, each in memory.documents.items()}


PLACES = {
    "CLAUDE.md": ("@docs/style.md\n", "always"),
    "docs/style.md": ("", "always"),
    SKILL: ("", "on-demand"),
    ".claude/skills/release/references/steps.md": ("", "seldom"),
    ".agents/skills/team/ship/SKILL.md": ("", "on-demand"),
    ".claude/commands/git/ship.md": ("", "seldom"),
    ".claude/agents/reviewer.md": ("", "on-demand"),
    ".claude/rules/scoped.md": ("---\npaths:\n  - tools/**\n---\n", "on-demand"),
    ".claude/memory/release.md": ("", "on-demand"),
    "web/.claude/rules/style.md": ("", "on-demand"),
    "web/.claude/skills/build/SKILL.md": ("", "on-demand"),
    "web/.cursor/rules/style.mdc": ("---\nalwaysApply: true\n---\n", "on-demand"),
    ".cursor/rules/asked.mdc": ("---\nalwaysApply: false\n---\n", "seldom"),
    ".github/prompts/ship.prompt.md": ("", "seldom"),
    ".windsurfrules": ("", "always"),
    ".windsurf/rules/style.md": ("---\ntrigger: model_decision\n---\n", "on-demand"),
    ".clinerules/style.md": ("", "always"),
    ".clinerules/workflows/ship.md": ("", "seldom"),
    ".roo/rules/style.txt": ("", "always"),
    ".roo/rules-code/style.md": ("", "on-demand"),
    ".roorules-debug": ("", "on-demand"),
    ".kiro/steering/tech.md": ("---\ninclusion: manual\n---\n", "seldom"),
    ".junie/guidelines.md": ("", "always"),
    ".opencode/agent/reviewer.md": ("", "on-demand"),
    "handbook/rules.md": ("", "always"),
}


@pytest.mark.parametrize("dress", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_every_place_is_checked_and_knows_when_it_is_loaded(repo, dress):
    files = {name: dress(head + CITES) for name, (head, _) in PLACES.items()}
    files["opencode.jsonc"] = dress(
        '{\n// Ours\n"instructions": ["handbook/*.md", "https://a.invalid/b.md",],}'
    )
    files[".kiro/specs/plan.md"] = files["tests/fixtures/app/.claude/rules/a.md"] = CITES
    assert stale_after_deletion(repo, files) == set(PLACES)
    assert loadings(repo) == {name: loading for name, (_, loading) in PLACES.items()}


def test_a_package_gets_the_rules_and_skills_of_its_parents(repo):
    repo.commit({"web/app.py": "", ".claude/rules/style.md": "Be brief.\n", SKILL: "Tag it.\n"})
    found = json.loads(mce("status", "--json", cwd=repo.root / "web").stdout)["instruction_files"]
    assert {Path(each["path"]).name for each in found} == {"style.md", "SKILL.md"}


def test_a_path_in_a_reference_file_may_start_from_the_skill(repo):
    steps, script = ".claude/skills/release/references/steps.md", ".claude/skills/release/tools/notes.py"
    repo.commit(CODE | {SKILL: "Tag it.\n", steps: CITES, script: "print(1)\n"})
    repo.git("rm", "-q", "tools/notes.py")
    repo.commit()
    assert repo.json("check")["findings"] == []
    repo.git("rm", "-q", script)
    repo.commit()
    assert [each["file"] for each in repo.json("check", status=1)["findings"]] == [steps]


@pytest.mark.parametrize("folder", [".claude/skills/tips", "skills/tips"])
def test_a_skills_agents_md_is_not_held_to_the_budget_of_codex(repo, folder):
    tips = "".join(f"Tip number {number} is a good one to keep in mind.\n" for number in range(1_200))
    repo.commit(CODE | {f"{folder}/SKILL.md": "Tag with `tools/tag.py`.\n", f"{folder}/AGENTS.md": tips})
    assert repo.json("check")["findings"] == []


@pytest.mark.parametrize(
    "signs",
    [
        {"skills-lock.json": '{"skills": {"release": {"source": "someone/skills"}}}'},
        {".claude/skills/.release.installed.json": "{}"},
        {".claude/skills/release/LICENSE.txt": "All rights reserved."},
        {SKILL: f"---\nlicense: MIT\n---\n{CITES}"},
        {SKILL: f"---\nmetadata:\n  generatedBy: '1.2'\n---\n{CITES}"},
        {SKILL: f"Start in `app/routes/home.tsx`.\n{ADVICE}"},
    ],
)
def test_an_installed_skill_is_left_out_unless_it_is_asked_for(repo, signs):
    files = {"AGENTS.md": CITES, SKILL: CITES, ".claude/skills/release/AGENTS.md": "Be brief.\n"} | signs
    assert stale_after_deletion(repo, files) == {"AGENTS.md"}
    assert set(loadings(repo)) == {"AGENTS.md"}
    assert "taken for third-party" in repo.mce("status").stdout
    repo.write({".code-dreaming/config.toml": 'include = [".claude/skills/release"]'})
    assert loadings(repo)[SKILL] == "on-demand"


@pytest.mark.parametrize(
    "files",
    [
        {SKILL: CITES + ADVICE},
        {SKILL: CITES, "skills-lock.json": '{"skills": {"release": {"sourceType": "local"}}}'},
        {SKILL: CITES, "skills-lock.json": "{broken"},
        {SKILL: f"---\nlicense: MIT\n---\n{CITES}Then `tools/tag.py` and `tools/a.py`.\n", "tools/a.py": ""},
    ],
)
def test_the_projects_own_skill_is_not_taken_for_an_installed_one(repo, files):
    assert stale_after_deletion(repo, files) == {SKILL}


def test_a_linked_skill_is_read_once_and_only_from_inside(repo, tmp_path):
    write(tmp_path / "elsewhere", {"SKILL.md": CITES})
    (repo.root / ".claude/skills").mkdir(parents=True)
    (repo.root / ".claude/skills/theirs").symlink_to(tmp_path / "elsewhere")
    (repo.root / ".claude/skills/ours").symlink_to("../../.agents/skills/ours")
    own = ".agents/skills/ours/SKILL.md"
    assert stale_after_deletion(repo, {own: CITES}) == {own}
    assert repo.mce("check", status=1).stderr == ""


def test_check_takes_a_folder(repo):
    files = {"CLAUDE.md": CITES, "docs/a.md": CITES, "docs/deep/b.MD": CITES, "docs/vendor/c.md": CITES}
    assert stale_after_deletion(repo, files, "docs") == {"docs/a.md", "docs/deep/b.MD"}
    assert "holds no Markdown file" in repo.mce("check", "tools", status=2).stderr


def test_the_settings_include_files_of_the_project_only(repo):
    settings = ".code-dreaming/config.toml"
    files = {"docs/a.md": CITES, "notes/b.md": CITES, "other.md": CITES}
    files[settings] = 'include = ["docs", "notes/**.md", "typo.md"]'
    assert stale_after_deletion(repo, files) == {"docs/a.md", "notes/b.md"}
    assert "typo.md: is in `include`, but matches no" in repo.mce("check", status=1).stderr
    repo.write({settings: 'include = ["../*.md"]'})
    assert "takes paths inside the project" in repo.mce("check", status=2).stderr


@pytest.mark.parametrize("folder", ["memories", "memories_v2"])
def test_the_projects_part_of_the_memory_of_codex_is_reported_and_never_changed(repo, folder):
    def group(cwd):
        return f"# Task Group: releases\napplies_to: cwd={cwd}; reuse_rule=here\n\n## Knowledge\n- {CITES}\n"

    codex = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex") / folder
    summary = (
        f"v1\n## General Tips\n- {CITES}## What's in Memory\n### {repo.root}\n- {CITES}### /other\n- {CITES}"
    )
    write(codex, {"MEMORY.md": group(f"{repo.root}-old") + group(repo.root), "memory_summary.md": summary})
    repo.commit(CODE)
    repo.move("tools/notes.py", "tools/changes.py")
    before = snapshot(codex)
    found = repo.json("check", status=1)["findings"]
    assert [(Path(each["file"]).name, each["line"], each["fix"]) for each in found] == [
        ("MEMORY.md", 11, None),
        ("memory_summary.md", 6, None),
    ]
    assert repo.mce("check", "--patch", status=1).stdout == ""
    dream = repo.json("dream", "--apply", "--output-mode", "project-root")
    assert (len(dream["findings"]), dream["changes"]) == (2, [])
    assert snapshot(codex) == before
    assert all("MEMORY.md" not in path.read_text() for path in repo.root.glob(".code-dreaming/**/*.md"))


@pytest.mark.parametrize("name", ["skills-lock.json", "opencode.json"])
def test_broken_settings_are_named(repo, name):
    repo.commit(CODE | {SKILL: CITES, name: "{broken"})
    [passed_over] = load_memory(repo.project, load_settings(repo.project)).passed_over
    assert passed_over.path.name == name
