from pathlib import Path

from mce.memory.document import Document
from mce.memory.statements import statements_of

NOTE = """\
---
decisions:
  - decision: Queue the mail
    why: It was slow
---
# Heading

Use ~~npm~~ pnpm. Call `a. b` <!-- hidden --> first
**Why:** speed

> A quoted sentence that is long enough to have been wrapped by an
> Editor.

```
Code.
```
"""


def test_sentences_with_their_lines():
    found = statements_of(Document(Path("note.md"), NOTE, 0))
    assert [(each.line, each.text) for each in found] == [
        (3, "Queue the mail"),
        (8, "Use pnpm."),
        (8, "Call `a. b` first"),
        (9, "**Why:** speed"),
        (11, "A quoted sentence that is long enough to have been wrapped by an Editor."),
    ]
    assert NOTE[found[1].start : found[1].end] == "Use ~~npm~~ pnpm."
