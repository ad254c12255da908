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
