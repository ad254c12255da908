"""Codex's transcripts: `sessions/YYYY/MM/DD/rollout-*.jsonl`, every project's together."""

import json
import os
import re
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from mce.hosts.codex import home
from mce.hosts.transcripts import lines
from mce.hosts.transcripts.events import (
    SHELL,
    Called,
    Ended,
    Event,
    Outcome,
    Reader,
    Record,
    Said,
    Session,
    string,
    table,
    text_of,
)

WANTED = re.compile(rb'"type": ?"(?:item_completed|user_message|agent_message|function_call(?:_output)?)"')

_EXIT = re.compile(r'(?:^Process exited with code |^Exit code: |"exit_code": ?)(-?\d{1,9})', re.M)
_OUTCOMES: dict[str, Outcome] = {"completed": "passed", "failed": "failed", "declined": "rejected"}
_EDITOR_REQUEST = "## My request for Codex:"


def find(roots: Sequence[Path] | None) -> Iterator[Path]:
    for name in ("sessions", "archived_sessions"):
        for folder, _, names in os.walk(home() / name):
            yield from (Path(folder, each) for each in names if each.endswith((".jsonl", ".jsonl.zst")))


def recognises(record: Record) -> bool:
    return record.get("type") in ("session_meta", "event_msg", "response_item") and "payload" in record


def begin(path: Path) -> Session:
    """The first record describes the session. A second description, in a subagent's file, is the parent's."""
    for record in lines.records(path, lines.Cursor()):
        about = table(record.get("payload")) if record.get("type") == "session_meta" else {}
        session = Session(
            id=string(about.get("id")) or path.name.partition(".")[0],
            cwd=string(about.get("cwd")),
            headless=about.get("source") in ("exec", "mcp"),
            calls_as_items=about.get("history_mode") == "paginated",
        )
        session.note_time(record.get("timestamp"))
        source = table(about.get("source"))
        if about.get("thread_source") == "subagent" or "subagent" in source:
            spawn = table(table(source.get("subagent")).get("thread_spawn"))
            session.parent = (
                string(about.get("parent_thread_id") or spawn.get("parent_thread_id")) or "unknown"
            )
            session.agent = string(spawn.get("agent_role")) or string(about.get("agent_path")).split("/")[-1]
            if isinstance(start := about.get("subagent_history_start_ordinal"), int):
                session.own_from = start
        return session
    return Session()


def read(record: Record, session: Session) -> Iterator[Event]:
    if isinstance(ordinal := record.get("ordinal"), int) and ordinal < session.own_from:
        return
    payload = table(record.get("payload"))
    session.note_time(record.get("timestamp"))
    match record.get("type"), payload.get("type"):
        case "event_msg", "item_completed":
            yield from _item(table(payload.get("item")), session)
        case "event_msg", "user_message":
            text = string(payload.get("message"))
            checksum = zlib.crc32(text.encode("utf-8", "replace"))
            yield _said(f"{re.sub('[^0-9]', '', session.time)[:17]}-{checksum:08x}", text, session)
        case "event_msg", "agent_message":
            session.previous = string(payload.get("message"))
        case "response_item", "function_call" if not session.calls_as_items:
            yield from _old_call(payload)
        case "response_item", "function_call_output" if not session.calls_as_items:
            output = text_of(payload.get("output"))
            head, _, printed = output.partition("\nOutput:\n")
            if code := _EXIT.search(head):
                yield _ended(string(payload.get("call_id")), int(code[1]), printed or head)


def _said(name: str, text: str, session: Session) -> Said:
    # The editor extension puts its open tabs and selection before the request.
    if text.lstrip().startswith("# Context from my IDE setup"):
        text = text.partition(_EDITOR_REQUEST)[2] or text
    return Said(f"{session.id}/{name}", name, text, session.prompt_kind)


def _item(item: Record, session: Session) -> Iterator[Event]:
    name = string(item.get("id"))
    key, outcome = f"{session.id}/{name}", _OUTCOMES.get(string(item.get("status")), "unknown")
    match item.get("type"):
        case "UserMessage":
            yield _said(name, text_of(item.get("content")), session)
        case "AgentMessage":
            session.previous = text_of(item.get("content"))
        case "CommandExecution" if item.get("source") == "user_shell":
            yield Said(key, name, _command(item.get("command")), "shell")
        case "CommandExecution":
            yield Called(key, SHELL, _command(item.get("command")))
            output = string(item.get("aggregated_output"))
            if isinstance(code := item.get("exit_code"), int) and outcome != "rejected":
                yield _ended(key, code, output)
            else:
                yield Ended(key, outcome, output if outcome == "failed" else "")
        case "FileChange":
            for number, file in enumerate(table(item.get("changes"))):
                yield Called(f"{key}/{number}", "Edit", file=file)
                yield Ended(
                    f"{key}/{number}", outcome, string(item.get("stderr")) if outcome == "failed" else ""
                )
        case "McpToolCall":
            yield Called(key, f"mcp__{item.get('server')}__{item.get('tool')}")
            yield Ended(key, outcome, string(table(item.get("error")).get("message")))


def _old_call(payload: Record) -> Iterator[Event]:
    if payload.get("name") in ("exec_command", "shell", "shell_command"):
        try:
            arguments = table(json.loads(string(payload.get("arguments"))))
        except (ValueError, RecursionError):
            return
        yield Called(
            string(payload.get("call_id")), SHELL, _command(arguments.get("cmd") or arguments.get("command"))
        )


def _command(words: object) -> str:
    """A command line, which is usually the last of `bash`, `-lc` and itself."""
    if not isinstance(words, list):
        return string(words)
    wrapped = len(words) > 2 and words[-2] in ("-c", "-lc", "-Command", "/c")
    return " ".join(map(string, words[-1:] if wrapped else words))


def _ended(key: str, code: int, output: str) -> Ended:
    return Ended(key, "failed", f"Exit code {code}\n{output}") if code else Ended(key, "passed")


READER = Reader(begin, read, recognises, WANTED, find)
