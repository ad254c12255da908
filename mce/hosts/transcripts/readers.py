"""The table of readers. A new host is a module with these functions, and a row here."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mce.hosts.transcripts import claude_code, codex, gemini, lines, plain
from mce.hosts.transcripts.events import Event, Record, Session

MARKDOWN_ENDINGS = (".md", ".markdown", ".txt")
ENDINGS = (".jsonl", ".ndjson", ".jsonl.zst", *MARKDOWN_ENDINGS)
_RECORDS_TO_TELL = 1000


class Reader(NamedTuple):
    begin: Callable[[Path], Session]
    """Who and where, from the start of a file. Without an `id`, nothing has been said in it yet."""
    read: Callable[[Record, Session], Iterator[Event]]
    recognises: Callable[[Record], bool] = lambda record: False
    wanted: re.Pattern[bytes] | None = None
    """Lines without this are never parsed."""
    find: Callable[[Sequence[Path] | None], Iterator[Path]] = lambda roots: iter(())
    """The files that may belong to these folders. Their sessions say whether they do."""


READERS = {
    "claude-code": Reader(
        claude_code.begin, claude_code.read, claude_code.recognises, claude_code.WANTED, claude_code.find
    ),
    "codex": Reader(codex.begin, codex.read, codex.recognises, codex.WANTED, codex.find),
    "gemini": Reader(gemini.begin, gemini.read, gemini.recognises, gemini.WANTED, gemini.find),
    "plain": Reader(plain.begin, plain.read, plain.recognises),
    "markdown": Reader(plain.begin, plain.read),
}


def host_of(path: Path) -> str:
    """The reader for a file that the user named; empty if there is none."""
    if path.name.lower().endswith(MARKDOWN_ENDINGS):
        return "markdown"
    for record in islice(lines.records(path, lines.Cursor()), _RECORDS_TO_TELL):
        # Claude Code's bookkeeping repeats the user's words, in records that would pass for plain ones.
        if str(record.get("type")).startswith("api-request"):
            return "claude-code"
        for host, reader in READERS.items():
            if reader.recognises(record):
                return host
    return ""


def events(host: str, path: Path, session: Session, cursor: lines.Cursor) -> Iterator[Event]:
    """What happened after `cursor`. Both it and `session` move along."""
    reader = READERS[host]
    found = plain.markdown_records(path) if host == "markdown" else lines.records(path, cursor, reader.wanted)
    for record in found:
        yield from reader.read(record, session)
