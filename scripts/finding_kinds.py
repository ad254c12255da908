"""Write the kinds of finding, from the table of checks, into the JSON Schema of our output."""

import json
import re
import sys
import textwrap
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
SCHEMA = SOURCE / "assets/output/common.schema.json"
_LIST = re.compile(r'("finding": \{.*?"kind": \{\s*"enum": \[\n)( *)[^\]]*?(\n *\])', re.DOTALL)


def render() -> str:
    """The schema with only that list replaced, so that the rest keeps its layout."""
    from mce.checks.kinds import KINDS

    def listed(match: re.Match[str]) -> str:
        before, indent, after = match.groups()
        names = ", ".join(map(json.dumps, KINDS))
        lines = textwrap.wrap(names, 110 - len(indent), break_on_hyphens=False)
        return before + textwrap.indent("\n".join(lines), indent) + after

    return _LIST.sub(listed, SCHEMA.read_text(encoding="utf-8"), count=1)


if __name__ == "__main__":
    sys.path.insert(0, str(SOURCE))
    SCHEMA.write_text(render(), encoding="utf-8")
