import pytest

from mce.dream.lint.run import check

OPS = "# Operations\n\n## Rolling back\n\nRevert the tag.\n\n## Alerts\n\nPage the owner.\n"


def found(repo, kind="stale-link"):
    return [(f.line, f.ref, f.suggestion) for f in check(repo.project).findings if f.kind == kind]


def remove(repo, path, subject="Tidy up"):
    repo.git("rm", "-rq", path)
    repo.git("commit", "-qm", subject)


@pytest.mark.parametrize("form", ["[the steps](%s)", "`%s`", "%s"])
def test_a_renamed_heading(repo, form):
    ref = "docs/ops.md#rolling-back"
    repo.commit({"docs/ops.md": OPS, "AGENTS.md": f"Before a release, read {form % ref} first.\n"})
    assert found(repo) == []
    repo.commit({"docs/ops.md": OPS.replace("Rolling back", "Undoing a `release`")})
    assert found(repo) == [(1, ref, "docs/ops.md#undoing-a-release")]


def test_a_heading_of_the_same_file(repo):
    repo.commit({"AGENTS.md": f"Read [alerts](#alerts).\n\n{OPS}"})
    repo.commit({"AGENTS.md": f"Read [alerts](#alerts).\n\n{OPS.partition('## Alerts')[0]}"})
    assert found(repo) == [(1, "#alerts", None)]


@pytest.mark.parametrize(
    "heading", ["## 🔙 Rolling Back!", "## Undo {#rolling-back}", '<a id="rolling-back"></a>\n\n## Undo']
)
def test_an_anchor_that_lives_on(repo, heading):
    repo.commit({"ops.md": OPS, "AGENTS.md": "Read [this](ops.md#rolling-back), [a line](ops.md#L3).\n"})
    repo.commit({"ops.md": "\ufeff" + OPS.replace("## Rolling back", heading).replace("\n", "\r\n")})
    assert found(repo) == []


def test_an_anchor_that_never_existed_is_no_finding(repo):
    repo.commit({"ops.md": OPS, "AGENTS.md": "Read [this](ops.md#backups).\n"})
    assert found(repo) == []


@pytest.mark.parametrize(
    ("path", "line", "ref"),
    [
        (".claude/commands/ship-it.md", "Always release with `/ship-it`.", "/ship-it"),
        (".claude/commands/git/push.md", "Run /git:push to publish.", "/git:push"),
        (".claude/skills/release/SKILL.md", "Use the `release` skill.", "release"),
        (".agents/skills/ship-it/SKILL.md", "Release with `$ship-it`.", "$ship-it"),
        (".github/prompts/ship-it.prompt.md", "Release with `/ship-it patch`.", "/ship-it"),
        (".claude/agents/code-reviewer.md", "Ask the code-reviewer subagent.", "code-reviewer"),
        (".claude/agents/tester.md", "Subagents:\n- **tester**: runs the suite", "tester"),
    ],
)
def test_a_deleted_skill_command_or_subagent(repo, path, line, ref):
    repo.commit({path: "Tag and push.\n", "CLAUDE.md": f"{line}\n"})
    assert found(repo) == []
    remove(repo, path)
    assert found(repo) == [(line.count("\n") + 1, ref, None)]


@pytest.mark.parametrize("file", ["src/health/check.py", "routes.py"])
def test_a_folder_or_a_route_is_no_command(repo, file):
    code = 'route("/health")\n' if file == "routes.py" else "x = 1\n"
    repo.commit({".claude/commands/health.md": "Ping.\n", file: code, "CLAUDE.md": "Keep `/health` fast.\n"})
    remove(repo, ".claude/commands")
    assert found(repo) == []


@pytest.mark.parametrize(
    "change",
    [
        dict.fromkeys(f".claude/commands/{name}.md" for name in "abc"),
        {".claude/settings.json": '{"enabledPlugins": {"tools@team": true}}'},
    ],
)
def test_commands_that_may_have_moved_out_together(repo, change):
    commands = {f".claude/commands/{name}.md": f"Do {name}.\n" for name in ("ship", *"abc")}
    repo.commit(commands | {"CLAUDE.md": "Release with `/ship`.\n"})
    repo.commit(change | {".claude/commands/ship.md": None})
    assert found(repo) == []


def test_a_renamed_command(repo):
    repo.commit({".claude/commands/ship-it.md": "Tag and push.\n", "CLAUDE.md": "Release with `/ship-it`.\n"})
    repo.git("mv", ".claude/commands/ship-it.md", ".claude/commands/publish.md")
    repo.commit()
    assert found(repo) == [(1, "/ship-it", "/publish")]


@pytest.mark.parametrize(
    ("name", "files", "subject"),
    [
        ("ship", {".claude/skills/ship/SKILL.md": "Tag it.\n"}, "Tidy up"),
        ("ship", {".claude/skills/publish/SKILL.md": "---\nname: ship\n---\nTag it.\n"}, "Tidy up"),
        ("ship", {".gitignore": ".claude/\n"}, "Tidy up"),
        ("ship", {}, "Take the commands from the team's plugin"),
        ("review", {}, "Tidy up"),
    ],
)
def test_a_command_that_may_still_answer(repo, name, files, subject):
    repo.commit({f".claude/commands/{name}.md": "Push.\n", "CLAUDE.md": f"Run `/{name}`, then `/other`.\n"})
    remove(repo, ".claude/commands", subject)
    repo.commit({"a.txt": "a\n", **files})
    assert found(repo) == []


@pytest.mark.parametrize("form", ["mem:billing/%s", "[[%s]]", "[[billing/%s|the rules]]"])
def test_a_renamed_note(repo, form):
    core = f"For refunds, read {form % 'refunds'} and {form % 'unwritten'}.\n"
    store = ".serena/memories"
    repo.commit({f"{store}/core.md": core, f"{store}/billing/refunds.md": "A refund needs two approvals.\n"})
    assert found(repo) == []
    repo.git("mv", f"{store}/billing/refunds.md", f"{store}/billing/returns.md")
    repo.commit()
    assert found(repo) == [(1, form % "refunds", form % "returns")]


@pytest.mark.parametrize(
    ("file", "line", "works"),
    [
        ("CLAUDE.md", "@docs/team rules.md", "@docs/team\\ rules.md"),
        ("CLAUDE.md", '@"docs/team rules.md"', "@docs/team\\ rules.md"),
        ("CLAUDE.md", "@/docs/testing.md", "@docs/testing.md"),
        (".claude/CLAUDE.md", "@docs/testing.md", "@../docs/testing.md"),
        ("CLAUDE.md", "@docs/team\\ rules.md and @docs/testing.md", None),
        (".claude/CLAUDE.md", "Write `@docs/testing.md` to import it.", None),
        ("pkg/AGENTS.md", "See @docs/testing.md", None),
        ("CLAUDE.md", "Ask @alice about docs/testing.md", None),
    ],
)
def test_an_import_that_does_not_load(repo, file, line, works):
    repo.commit({"docs/team rules.md": "Be quick.\n", "docs/testing.md": "Test twice.\n", file: f"{line}\n"})
    assert [suggestion for _, _, suggestion in found(repo, "broken-import")] == ([works] if works else [])


@pytest.mark.parametrize("form", ["the memory `%s`", "the `%s` memory", "`read_memory('%s')`"])
def test_a_deleted_note_that_is_called_a_memory(repo, form):
    store = ".serena/memories"
    repo.commit(
        {f"{store}/core.md": f"Read {form % 'refunds'}.\n", f"{store}/refunds.md": "Two approvals.\n"}
    )
    repo.commit({f"{store}/refunds.md": None})
    assert found(repo) == [(1, "refunds", None)]


def test_a_lost_heading_in_a_link_definition(repo):
    repo.commit({"ops.md": "# Ops\n\n## Undo\n", "CLAUDE.md": "Read [this].\n\n[this]: ops.md#undo\n"})
    repo.commit({"ops.md": "# Ops\n"})
    assert found(repo) == [(3, "ops.md#undo", None)]
