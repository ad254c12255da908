"""The transcript readers: one for each host that keeps transcripts, and two for plain trajectories."""

from collections.abc import Iterator
from importlib import import_module
from itertools import islice
from pathlib import Path

from mce.hosts import HOSTS
from mce.hosts.transcripts import lines, plain
from mce.hosts.transcripts.events import Event, Reader, Session

MARKDOWN_ENDINGS = (".md", ".markdown", ".txt")
ENDINGS = (".jsonl", ".ndjson", ".jsonl.zst", *MARKDOWN_ENDINGS)
_RECORDS_TO_TELL = 1000


READERS: dict[str, Reader] = {
    **{
        name: import_module(f"mce.hosts.transcripts.{name.replace('-', '_')}").READER
        for host in HOSTS.values()
        if (name := host.transcripts)
    },
    "plain": Reader(plain.begin, plain.read, plain.recognises),
    "markdown": Reader(plain.begin, plain.read),
}


def host_of(path: Path) -> str:
    """The reader for a file that the user named; empty if there is none."""
    if path.name.lower().endswith(MARKDOWN_ENDINGS):
        return "markdown"
    for record in islice(lines.records(path, lines.Cursor()), _RECORDS_TO_TELL):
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
