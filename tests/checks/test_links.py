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
