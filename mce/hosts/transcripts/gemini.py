"""Gemini CLI's chats: `tmp/<slug>/chats/session-*.jsonl`, a log in which messages are written again."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from mce.decoding import from_json
from mce.hosts.gemini import home
from mce.hosts.transcripts import lines
from mce.hosts.transcripts.events import (
    SHELL,
    Called,
    Ended,
    Event,
    Reader,
    Record,
    Said,
    Session,
    string,
    table,
    tables,
    text_of,
)

WANTED = re.compile(rb'"type": ?"(?:user|gemini)"')

_EXIT = re.compile(r"^Exit Code: (-?\d{1,9})$", re.M)
_WRAPPING = re.compile(r"</?untrusted_context>\n?|^Output: |^(?:Exit Code|Process Group PGID): .*\n?", re.M)


def find(roots: Sequence[Path] | None) -> Iterator[Path]:
    return (home() / "tmp").glob("*/chats/**/*.jsonl")


def recognises(record: Record) -> bool:
    return "sessionId" in record and "projectHash" in record


def begin(path: Path) -> Session:
    for header in lines.records(path, lines.Cursor()):
        session = Session(id=string(header.get("sessionId")) or path.stem, cwd=_project_root(path))
        session.note_time(header.get("startTime"))
        if header.get("kind") == "subagent":
            session.parent = path.parent.name
        return session
    return Session()


def _project_root(path: Path) -> str:
    folder = next((each.parent for each in path.parents if each.name == "chats"), None)
    if folder is None:
        return ""
    with suppress(OSError):
        return os.fsdecode((folder / ".project_root").read_bytes()).strip()
    with suppress(OSError, ValueError, RecursionError):
        listed = table(from_json((folder.parent.parent / "projects.json").read_bytes())).get("projects")
        return next((root for root, slug in table(listed).items() if slug == folder.name), "")
    return ""


def read(record: Record, session: Session) -> Iterator[Event]:
    for message in tables(table(record.get("$set")).get("messages")) or [record]:
        session.note_time(message.get("timestamp"))
        name = string(message.get("id"))
        if message.get("type") == "gemini":
            session.previous = text_of(message.get("content")) or session.previous
            for call in tables(message.get("toolCalls")):
                yield from _call(f"{name}/{call.get('id')}", call)
        elif message.get("type") == "user":
            text = text_of(message.get("displayContent") or message.get("content"))
            if not text.startswith(("<session_context>", "<state_snapshot>")):
                typed = text.partition("\n--- Content from referenced files ---")[0]
                yield Said(f"{session.id}/{name}", name, typed, session.prompt_kind)


def _call(key: str, call: Record) -> Iterator[Event]:
    tool, arguments = string(call.get("name")), table(call.get("args"))
    if tool == "run_shell_command":
        yield Called(key, SHELL, string(arguments.get("command")))
    else:
        yield Called(key, tool, file=string(arguments.get("file_path")))
    results = tables(call.get("result"))
    response = table(table(results[0].get("functionResponse")).get("response")) if results else {}
    output = string(response.get("error") or response.get("output"))
    codes = _EXIT.findall(output) if tool == "run_shell_command" else []
    if call.get("status") == "cancelled":
        yield Ended(key, "rejected")
    elif codes and int(codes[-1]):
        yield Ended(key, "failed", f"Exit code {codes[-1]}\n{_WRAPPING.sub('', output)}")
    elif call.get("status") == "error":
        yield Ended(key, "failed", output)
    elif call.get("status") == "success":
        yield Ended(key, "passed")


READER = Reader(begin, read, recognises, WANTED, find)
