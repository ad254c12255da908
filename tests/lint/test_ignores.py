import pytest

from mce.dream.lint.run import check
from mce.errors import MceError

CITE = "Start at `src/old.py`."
STALE, UNUSED = "stale-path", "unused-ignore"
SETTINGS = ".code-dreaming/config.toml"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{CITE} <!-- mce-ignore -->\n{CITE}\n", [(STALE, 2)]),
        (f"{CITE} <!--MCE-Ignore: drifted, stale-path -- kept on purpose-->\r\n", []),
        (f"<!-- mce-ignore-next-line -->\r\n\r\n{CITE}\r\n{CITE}\r\n", [(STALE, 4)]),
        (f"<!-- mce-ignore-next-line -->\n```sh\nls\npython src/old.py\n```\n{CITE}\n", [(STALE, 6)]),
        (f"\ufeff<!-- mce-ignore-file stale-path -->\n\n{CITE}\n\n{CITE}\n", []),
        (f"| A |\n|---|\n| {CITE} | <!-- mce-ignore -->\n", []),
        (f"| A |\n|---|\n| {CITE} <!-- mce-ignore --> |\n", []),
        (f"{CITE} <!-- mce-ignore stale-symbol -->\n", [(STALE, 1), (UNUSED, 1)]),
        (f"{CITE} <!-- mce-ignore stale-paths -->\n", [(STALE, 1), (UNUSED, 1)]),
        (f"{CITE} <!-- mce-ignore-all -->\n", [(STALE, 1), (UNUSED, 1)]),
        (f"{CITE}\n\n`<!-- mce-ignore-file -->`\n\n```\n<!-- mce-ignore-file -->\n```\n", [(STALE, 1)]),
        ("<!-- mce-ignore-next-line -->", [(UNUSED, 1)]),
    ],
)
def test_comments(shop, text, expected):
    shop.write({"CLAUDE.md": text})
    assert [(finding.kind, finding.line) for finding in check(shop.project).findings] == expected


def test_settings(shop):
    used, idle = '[[ignore]]\nfile = "**/CLAUDE.md"\nref = "src/*"\n', '[[ignore]]\nkind = "orphan"\n'
    shop.write({SETTINGS: f"{used}\n{idle}"})
    checked = check(shop.project)
    assert [(each.kind, each.path.name, each.line) for each in checked.findings] == [
        (UNUSED, "config.toml", 5)
    ]
    assert checked.ignored == 1
    assert check(shop.project, [shop.root / "CLAUDE.md"]).findings == []


@pytest.mark.parametrize(
    "text", ['ignore = ["a"]', "[[ignore]]", '[[ignore]]\nkind="x"', '[[ignore]]\npath="x"']
)
def test_a_mistaken_setting_is_refused(shop, text):
    shop.write({SETTINGS: text})
    with pytest.raises(MceError, match=r"config\.toml"):
        check(shop.project)


def test_dream_leaves_what_is_ignored(shop):
    notes = {"a.md": f"{CITE} <!-- mce-ignore -->\n", "b.md": f"Bears. {CITE}\n", "c.md": f"Cats. {CITE}\n"}
    shop.remember(notes)
    shop.write({SETTINGS: '[[ignore]]\nfile = "b.md"\n'})
    shop.mce("dream", "--apply")
    assert [name for name, text in notes.items() if (shop.memory / name).read_text() != text] == ["c.md"]
