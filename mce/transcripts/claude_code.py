"""Claude Code's transcripts: `projects/<key of the launch folder>/<session>.jsonl`."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from mce.project import claude_home

# Bookkeeping, with copies of the whole prompt, may come before the first record that names a folder.
HEAD_BYTES = 4 * 1024 * 1024


def host_folders() -> list[Path]:
    """Every `projects/<key>` folder."""
    return [folder for folder in sorted(claude_home().glob("projects/*")) if os.path.isdir(folder)]


def transcripts(folder: Path) -> list[Path]:
    """The sessions in one `projects/<key>` folder, newest first. Subagents' files are left out."""
    dated = []
    for path in folder.glob("*.jsonl"):
        try:
            if path.is_file():
                dated.append((path.stat().st_mtime_ns, path))
        except OSError:
            continue
    return [path for _, path in sorted(dated, reverse=True)]


def records(path: Path, limit: int) -> Iterator[dict[str, Any]]:
    """The records in a transcript's first `limit` bytes. A damaged or half-written line is passed over."""
    try:
        with path.open("rb") as file:
            while limit > 0 and (line := file.readline(limit)):
                limit -= len(line)
                try:
                    record = json.loads(line)
                except (ValueError, RecursionError):
                    continue
                if isinstance(record, dict):
                    yield record
    except OSError:
        return


def working_folder(path: Path) -> Path | None:
    """Where a session was launched. Later records follow the agent's `cd`, so the first one counts."""
    for record in records(path, HEAD_BYTES):
        if isinstance(cwd := record.get("cwd"), str) and os.path.isabs(cwd) and "\0" not in cwd:
            return Path(cwd)
    return None


def sessions_by_folder(folder: Path, newest: int | None = None) -> dict[Path, list[Path]]:
    """The sessions in a `projects/<key>` folder, by working folder. Keys collide, so there can be several."""
    found: dict[Path, list[Path]] = {}
    for path in transcripts(folder)[:newest]:
        if cwd := working_folder(path):
            found.setdefault(cwd, []).append(path)
    return found


def tool_traces(path: Path) -> Iterator[tuple[Literal["file", "output"], str]]:
    """Near a session's start: the files that its tools were given, and what its commands printed."""
    for record in records(path, HEAD_BYTES):
        message = record.get("message") if record.get("type") in ("user", "assistant") else None
        content = message.get("content") if isinstance(message, dict) else None
        for block in content if isinstance(content, list) else ():
            if not isinstance(block, dict):
                continue
            if isinstance(given := block.get("input"), dict) and isinstance(given.get("file_path"), str):
                yield "file", given["file_path"]
            elif block.get("type") == "tool_result" and isinstance(block.get("content"), str):
                yield "output", block["content"]
