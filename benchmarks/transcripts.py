"""Time `mce exchanges` as a whole process: transcripts.py SAMPLES [MEGABYTES] [--dense].

SAMPLES is a folder with `claude-main.jsonl` and `codex-main.jsonl`, such as tests/transcripts/samples. They
are copied, with new ids and commands, until there is enough. The samples' prompts and outputs were emptied,
so each tool output grows to 4 KB of source code and each Claude Code session gets 150 KB of prompt copies.
--dense leaves both out, which is far more records for each byte than a client writes.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from mce.project import memory_key
from mce.state import open_state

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
    return IDS.sub(r"\g<0>@N@", text.replace(own, "session-@S@"))


def generate(samples: Path, home: Path, root: Path, size: int, dense: bool) -> int:
    filler = "" if dense else Path(argparse.__file__).read_text(encoding="utf-8")[8000:12000]
    copy = {"type": "api-request-blob", "message": {"role": "user", "content": filler * 37}}
    hosts = [
        (home / ".claude/projects" / memory_key(str(root)), "claude-main.jsonl", json.dumps(copy) + "\n"),
        (home / ".codex/sessions/2027/01/01", "codex-main.jsonl", ""),
    ]
    files = 0
    for folder, name, start in hosts:
        folder.mkdir(parents=True)
        text, written = template(samples / name, root, filler), 0
        while written < size / len(hosts):
            files += 1
            body = start + "".join(text.replace("@N@", f"{files}x{turn}") for turn in range(ROUNDS))
            written += (folder / f"{files}.jsonl").write_bytes(body.replace("@S@", str(files)).encode())
    return files


def measure(root: Path, home: Path, *options: str) -> tuple[float, float, float, int]:
    """Seconds on the clock and on the processor, peak megabytes, and the exchanges listed."""
    hosts = {"HOME": home, "CLAUDE_CONFIG_DIR": home / ".claude", "CODEX_HOME": home / ".codex"}
    environment = os.environ | {name: str(path) for name, path in hosts.items()} | {"MCE_STATE_DIR": ""}
    command = [sys.executable, "-m", "mce", "exchanges", "--json", "--days", "36500", *options]
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=root, env=environment, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            sys.exit("mce exchanges failed")
        output.seek(0)
        listed = int(re.findall(rb'"count": (\d+)', output.read(200))[0])
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return seconds, usage.ru_utime + usage.ru_stime, peak, listed


def mark_processed(home: Path) -> None:
    """As `signals add --processed` does for a snapshot of every exchange."""
    (history,) = home.glob(".claude/projects/*/mce/history/*.db")
    with open_state(home / ".claude/mce") as db, db:
        db.execute("ATTACH ? AS history", (str(history),))
        db.execute(
            """INSERT OR IGNORE INTO processed (conversation_id, message_id)
            SELECT c.id, t.id FROM history.turns t
            JOIN history.conversations c ON c.number = t.conversation"""
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path)
    parser.add_argument("megabytes", type=int, nargs="?", default=1000)
    parser.add_argument("--dense", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        home, root = Path(work).resolve() / "home", Path(work).resolve() / "shop"
        root.mkdir()
        files = generate(args.samples, home, root, args.megabytes * 10**6, args.dense)
        print(f"{args.megabytes} MB in {files} files")
        runs = {
            "first run": [measure(root, home)],
            "nothing new, all listed": [measure(root, home) for _ in range(5)],
        }
        mark_processed(home)
        runs["nothing new, --new-only"] = [measure(root, home, "--new-only") for _ in range(5)]
        for name, figures in runs.items():
            clock, busy, peak, listed = map(statistics.median, zip(*figures, strict=True))
            print(f"{name:26}{clock:6.2f} s ({busy:.2f} s busy){peak:5.0f} MB  {listed} exchanges")


if __name__ == "__main__":
    main()
