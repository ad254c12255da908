import pytest


def test_a_link_to_a_moved_note_is_repointed(repo):
    repo.remember({"MEMORY.md": "- [Plan](cache_plan.md) — x\r\n", "topics/cache-plan.md": "Cache it."})
    repo.mce("dream", "--apply")
    assert (repo.memory / "MEMORY.md").read_bytes().decode() == "- [Plan](topics/cache-plan.md) — x\r\n"


def test_links_to_the_repository_or_the_web_do_not_dangle(repo):
    repo.commit({"docs/a.md": "", "README.md": ""})
    repo.remember({"MEMORY.md": "[a](docs/a.md) [r](README.md) [w](https://example.com/a.md) [[later]]"})
    assert repo.json("dream")["findings"] == []


def test_an_orphans_line_stays_text(repo):
    repo.remember(
        {"MEMORY.md": "# Index", "a (1).md": "---\nname: x](y.md)\ndescription: <!-- @a.md\n---\nb"}
    )
    repo.mce("dream", "--apply")
    assert (
        repo.memory / "MEMORY.md"
    ).read_text() == "# Index\n- [x\\](y.md)](a%20%281%29.md) — \\<\\!-- `@`a.md"
    assert repo.json("dream")["findings"] == []


def test_a_fix_that_would_not_work_is_not_made(repo):
    repo.remember({"MEMORY.md": "```\nnever closed\n", "a.md": "A fact."})
    result = repo.json("dream", "--apply")
    assert ([f["kind"] for f in result["findings"]], result["changes"]) == (["orphan"], [])


def test_the_index_line_that_we_add_raises_no_finding_of_its_own(repo):
    repo.commit({"CLAUDE.md": "- Retry only on a timeout\n", "src/gone.py": "x = 1\n", "src/a.py": ""})
    repo.commit({"src/gone.py": None})
    episode = "---\ntask: Retries\ndecisions:\n  - Retry must also cover a 503\nfiles_touched: []\n---\n"
    repo.remember({"MEMORY.md": "# Index\n", "a.md": "Cards are charged in `src/gone.py`.", "e.md": episode})
    assert not [f for f in repo.json("dream", "--apply")["findings"] if f["file"].endswith("MEMORY.md")]
    again = repo.json("dream", "--apply")
    assert [(f["kind"], f["file"][-4:]) for f in again["findings"]] == [("conflict", "e.md")]
    assert again["changes"] == []


def test_a_secret_in_a_file_name_stays_out_of_the_index(repo):
    repo.remember({"MEMORY.md": "# Index\n", "ghp_" + "R7x2Kq9LmN4pZ8vT1bY6cW3dF5gH0jS2aE9u.md": "A fact."})
    assert "rename it" in repo.mce("dream", "--apply").stdout
    assert (repo.memory / "MEMORY.md").read_text() == "# Index\n"


STORE = ".claude/agent-memory/dev"


@pytest.mark.parametrize(
    ("line", "name", "is_named"),
    [
        ("- Releases: `tags`", "tags", True),
        ("- tags: how we release", "tags", True),
        ("| tags | how we release |", "tags", True),
        ("Read release_tags first.", "release_tags", True),
        ("Read topics/tags first.", "topics/tags", True),
        (f"See `{STORE}/tags.md`", "tags", True),
        (f"See [tags]({STORE}/tags.md)", "tags", True),
        ("```\ndev/\n  tags.md\n```", "tags", True),
        ("- Push tags on Fridays", "tags", False),
        ("<!-- release_tags -->", "release_tags", False),
        ("See `.claude/agent-memory/ops/tags.md`", "tags", False),
    ],
)
def test_an_index_may_name_a_note_by_its_stem_or_path(repo, line, name, is_named):
    repo.commit({f"{STORE}/MEMORY.md": f"{line}\n", f"{STORE}/{name}.md": "Sign each one."})
    assert any(f["kind"] == "orphan" for f in repo.json("dream")["findings"]) is not is_named


def test_a_path_from_the_root_is_repointed_in_its_own_form(repo):
    text = "Drain the queue before a deploy."
    index = f"- `{STORE}/a.md`\n- `{STORE}/b.md`\n"
    repo.commit({f"{STORE}/MEMORY.md": index, f"{STORE}/a.md": text, f"{STORE}/b.md": text})
    repo.mce("dream", "--apply")
    assert (repo.root / STORE / "MEMORY.md").read_text() == index.replace("b.md", "a.md")


@pytest.mark.parametrize(
    ("ignored", "found"), [("*token*", ["gone.md"]), (".claude/", ["gone.md", "my_token.md", "token.md"])]
)
def test_what_git_ignores_in_a_shared_store_is_neither_missing_nor_an_orphan(repo, ignored, found):
    index = "- [Sessions](token.md)\n- [Gone](gone.md)\n"
    repo.commit({".gitignore": ignored, f"{STORE}/MEMORY.md": index, f"{STORE}/my_token.md": "Mine alone."})
    assert sorted(f["ref"] for f in repo.json("dream")["findings"]) == found
