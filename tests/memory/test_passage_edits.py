"""Replacing and removing statements leaves valid Markdown."""

from pathlib import Path

import pytest

from mce.checks.finding import Edit, splice
from mce.memory.document import Document
from mce.memory.passage_edits import fitted, removal, words_span
from mce.memory.passages import passages_of

HEAD = "| A | B |\n|---|---|\n"


def find(text):
    document = Document(Path("a.md"), text, 0)
    return document, next(each for each in passages_of(document) if "GONE" in each.text)


@pytest.mark.parametrize(("bom", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("GONE\n\nb\n", "b\n"),
        ("a\n\nGONE\nwrapped\n\nb\n", "a\n\nb\n"),
        ("a\n\n**GONE**", "a\n"),
        ("- a\n- [ ] GONE\n  wrapped\n- b\n", "- a\n- b\n"),
        ("- a\n\n- GONE\n\n- b\n", "- a\n\n- b\n"),
        ("- a\n- GONE\n  - x\n    - y\n- b\n", "- a\n- x\n  - y\n- b\n"),
        ("- a\n  - GONE\n- b\n", "- a\n- b\n"),
        ("Steps:\n1. GONE\n2. a\n   - x\n3. b\n", "Steps:\n1. a\n   - x\n2. b\n"),
        ("1. GONE\n1. a\n", "1. a\n"),
        ("> a\n>\n> GONE\n>\n> b\n", "> a\n>\n> b\n"),
        (f"{HEAD}| a | b |\n| GONE | c |\n\nd\n", f"{HEAD}| a | b |\n\nd\n"),
        (f"{HEAD}| GONE | c |\n| a | b |\n", f"{HEAD}| a | b |\n"),
        (f"a\n\n{HEAD}| GONE | c |\n\nd\n", "a\n\nd\n"),
        ("a\n\n```sh\nGONE\n\nmore\n```\n\nb\n", "a\n\nb\n"),
        ("a\n\n    GONE\n\nb\n", "a\n\nb\n"),
        ("# T\n\n## A\n\n### B\n\n- GONE\n\n## C\n\nc\n", "# T\n\n## C\n\nc\n"),
        ("## A\n\nGONE\n\n### B\n\nb\n", "## A\n\n### B\n\nb\n"),
        ("a\n\nOld\n---\n\nGONE\n", "a\n"),
        ("# Title\n\nGONE\n", "# Title\n"),
        ("```\n├── a/\n│   └── x\n└── GONE/\n    └── y\n```\n", "```\n└── a/\n    └── x\n```\n"),
        ("```\nsrc/\n├── GONE\n└── b\n```\n", "```\nsrc/\n└── b\n```\n"),
        ("a\n\n```\nGONE/\n└── b\n```\n", "a\n"),
    ],
)
def test_removal(before, after, bom, newline):
    document, passage = find(bom + before.replace("\n", newline))
    edits = [Edit(document.path, *each) for each in removal(document, passage)]
    assert splice(document.text, edits) == bom + after.replace("\n", newline)


@pytest.mark.parametrize(
    ("before", "text", "after"),
    [
        ("- GONE\n  - x\n", "new", "- new\n  - x\n"),
        ("- a\n  - GONE\n", "  - new\n    more", "- a\n  - new\n    more\n"),
        ("- a\n  - GONE\n", "- one\n- two", "- a\n  - one\n  - two\n"),
        ("1. GONE\n", "new\nmore", "1. new\n   more\n"),
        ("- [ ] GONE\n", "- [x] new", "- [x] new\n"),
        ("> GONE\n> on\n", "> new\n> more", "> new\n> more\n"),
        (f"{HEAD}| GONE | c |\n", "x | y", f"{HEAD}| x | y |\n"),
        (f"{HEAD}| `GONE` | c |\n", "| x | y |", f"{HEAD}| x | y |\n"),
        ("```sh\nGONE\n```\n", "```sh\na\n  b\n```", "```sh\na\n  b\n```\n"),
        ("- a\n  ```\n  GONE\n  ```\n", "x\ny", "- a\n  ```\n  x\n  y\n  ```\n"),
        ("```\n├── GONE  # old\n└── b\n```\n", "new  # now", "```\n├── new  # now\n└── b\n```\n"),
        ("```\n├── GONE\n└── b\n```\n", "├── new", "```\n├── new\n└── b\n```\n"),
    ],
)
def test_new_words_fit_with_or_without_their_markup(before, text, after):
    document, passage = find(before)
    edit = Edit(document.path, *words_span(document, passage), fitted(document, passage, text))
    assert splice(before, [edit]) == after


def test_a_table_keeps_its_header_and_its_columns():
    with pytest.raises(ValueError, match="needs its header"):
        removal(*find("| GONE | B |\n|---|---|\n| a | b |\n"))
    with pytest.raises(ValueError, match="has 2 cells"):
        fitted(*find(f"{HEAD}| GONE | c |\n"), "only one")
