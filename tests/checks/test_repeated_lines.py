from pathlib import Path

import pytest

from mce.checks.duplicate.lines import repeated_lines
from mce.memory.document import Document

FACT = "Do not run the emulator. The user starts it."


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("## Memories\n- X\n- Keep lines short.\n- X\n", [(4, 2)]),
        ("\ufeff# Rules\r\n\r\nX\r\n\r\nX\r\n", [(5, 3)]),
        ("- The user likes pnpm.\n- X\n- The user likes pnpm.\n", [(3, 1)]),
        ("- **X**\n- X\n", [(2, 1)]),
        ("- Tests pass\n- X\n- Tests pass\n", []),
        ("## Android\n- X\n## iOS\n- X\n", []),
        ("- Android\n  - X\n- iOS\n  - X\n", []),
        ("Android:\n\nX\n\niOS:\n\nX\n", []),
        ("1. X\n2. Build.\n3. X\n", []),
        ("```\nX\nX\n```\n", []),
    ],
)
def test_a_line_is_repeated_only_in_the_same_context(text, lines):
    document = Document(Path("GEMINI.md"), text.replace("X", FACT), 0)
    assert [(each.line, each.other.line) for each in repeated_lines(document)] == lines
