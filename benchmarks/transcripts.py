"""Transcripts of any size, made from the real clients' sample sessions with new ids, commands and dates.

The samples' prompts and outputs were emptied, so each tool output grows to 4 KB of source code and each
Claude Code session gets 150 KB of prompt copies.
"""

import argparse
import json
import re
from datetime import date, timedelta
from pathlib import Path

from mce.project import memory_key

SAMPLES = Path(__file__).resolve().parent.parent / "tests/transcripts/samples"
DAYS = 28
IDS = re.compile(r"(?<=[0-9a-f]{4}-)[0-9a-f]{12}\b|(?<=toolu_)[0-9a-f]{20}")
ROUNDS = 5


def grow(value: object, filler: str) -> object:
    if isinstance(value, list):
        return [grow(each, filler) for each in value]
    if not isinstance(value, dict):
        return value
    outputs = ("stdout", "aggregated_output", "content" if value.get("type") == "tool_result" else "")
    return {
        key: f"{each}\n@N@ {filler}" if key in outputs and isinstance(each, str) else grow(each, filler)
        for key, each in value.items()
    }


def template(sample: Path, root: Path, filler: str) -> str:
    records = [json.loads(line) for line in sample.read_text(encoding="utf-8").splitlines()]
    text = "".join(json.dumps(grow(record, filler), separators=(",", ":")) + "\n" for record in records)
    text = re.sub(r"python3 -|git status", r"N=@N@ \g<0>", text.replace("/home/dev/shop", root.as_posix()))
    own = records[0].get("payload", {}).get("id") or next(r["sessionId"] for r in records if "sessionId" in r)
    text = re.sub(r'(?<="timestamp":")\d{4}-\d\d-\d\d', "@D@", text)
    return IDS.sub(r"\g<0>@N@", text.replace(own, "session-@S@"))


def write_transcripts(home: Path, root: Path, size: int) -> None:
    filler = Path(argparse.__file__).read_text(encoding="utf-8")[8000:12000]
    copy = {"type": "api-request-blob", "message": {"role": "user", "content": filler * 37}}
    hosts = [
        (home / ".claude/projects" / memory_key(str(root)), "claude-main.jsonl", json.dumps(copy) + "\n"),
        (home / ".codex/sessions/2027/01/01", "codex-main.jsonl", ""),
    ]
    files = 0
    for folder, name, start in hosts:
        folder.mkdir(parents=True, exist_ok=True)
        text, written = template(SAMPLES / name, root, filler), 0
        while written < size / len(hosts):
            files += 1
            body = start + "".join(text.replace("@N@", f"{files}x{turn}") for turn in range(ROUNDS))
            body = body.replace("@D@", str(date.today() - timedelta(1 + files % DAYS)))
            written += (folder / f"{files}.jsonl").write_bytes(body.replace("@S@", str(files)).encode())
