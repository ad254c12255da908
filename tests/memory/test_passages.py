from pathlib import Path

from mce.memory.document import Document
from mce.memory.passages import passages_of

TEXT = """---
name: shop
---
# Shop

The cart adds
no tax.

<!-- a comment -->

- One
- One

| File | Job |
|---|---|
| a.py | Starts |

```
src/
│
└── a.py  # Starts
```

```sh
make
make test
```
"""


def passages(text):
    return passages_of(Document(Path("a.md"), text, 0))


def test_each_kind_with_its_lines():
    assert [(each.kind, each.line, each.end) for each in passages(TEXT)] == [
        ("paragraph", 6, 7),
        ("item", 11, 11),
        ("item", 12, 12),
        ("row", 14, 14),
        ("row", 16, 16),
        ("entry", 19, 19),
        ("entry", 21, 21),
        ("fence", 25, 26),
    ]
    assert all(TEXT[slice(*each.span)] == each.text for each in passages(TEXT))


def test_ids_are_unique_and_change_only_with_the_text():
    ids = [each.id for each in passages(TEXT)]
    assert len(set(ids)) == len(ids)
    restyled = TEXT.replace("adds\nno", "adds no").replace("└", "├").replace("- One", "* One")
    assert [each.id for each in passages("\ufeff" + restyled.replace("\n", "\r\n"))] == ids
    edited = [each.id for each in passages(TEXT.replace("no tax", "tax"))]
    assert edited[0] != ids[0] and edited[1:] == ids[1:]
