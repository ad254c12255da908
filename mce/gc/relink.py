"""Index lines whose link a run took off, because the note was gone, and putting the link back."""

import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from urllib.parse import unquote

LINK = re.compile(r"\[([^\[\]]*)\]\(([^()]*)\)")


def unlinked(line: str) -> str:
    return LINK.sub(r"\1", line).strip()


def relinked(index: Path, text: str, earlier: Iterable[str], notes: Collection[Path]) -> str:
    """`text` with the links to `notes` that its lines had in the `earlier` versions of the index."""
    lines = text.split("\n")
    places: dict[str, list[int]] = {}
    for number, line in enumerate(lines):
        places.setdefault(unlinked(line), []).append(number)
    for old in (line for version in earlier for line in version.split("\n")):
        if wanted := {link[0] for link in LINK.finditer(old) if _target(index, link[2]) in notes}:
            for number in places.get(unlinked(old), ()):
                now = lines[number].strip()
                kept = {link[0] for link in LINK.finditer(now)}
                if _with_links(old, kept) == now:
                    lines[number] = lines[number].replace(now, _with_links(old, kept | wanted), 1)
                    break
    return "\n".join(lines)


def _with_links(line: str, links: Collection[str]) -> str:
    return LINK.sub(lambda link: link[0] if link[0] in links else link[1], line).strip()


def _target(index: Path, written: str) -> Path:
    return Path(os.path.normpath(index.parent / unquote(written.strip("<> ").partition("#")[0])))
