"""What release 0.1.0 stored, as that release's own code made it, in a form that can be unpacked anywhere.

To make the fixture again, in a clone with its history: `python -m tests.storage.released`.
"""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import tempfile
import zlib
from contextlib import closing
from pathlib import Path

from mce.project import memory_key
from tests.helpers import FIXTURES, SOURCE, Repo, write

COMMIT = "4596dd8"
FIXTURE = FIXTURES / "state-0.1.0.json"

CLEARED = {"MEMORY.md": "- [Logo](logo.md)\n", "logo.md": "The logo is teal on every printed invoice.\n"}
PURGED = "The old gate code was painted on the north wall.\n"
DEPLOY = "\ufeffDeploys leave on Tuesday mornings from the zanzibar runner.\r\n"
VENDORS = "".join(f"- Vendor {n} ships part {n * 7} from depot {n * 3}.\n" for n in range(1, 13))
NOTES = {
    "MEMORY.md": "".join(f"- [{name}]({name}.md)\n" for name in ("pay", "tabs", "tabs2", "vendors", "ship")),
    "pay.md": "# Payments\n\nCards are charged in `src/pay.py`.\n",
    "tabs.md": "Always indent the templates with tabs, never with spaces.\n",
    "tabs2.md": "Always indent the templates with tabs, never with spaces.\n",
    "vendors.md": VENDORS,
    "ship.md": "Release 2 is in progress.\n",
}
REFUND = "Refunds are also made in `src/pay.py`.\n"
SAID = "No, always use pnpm here, never npm."

_KILLED_AFTER_ONE_STEP = """
import os, signal
from mce.cli import main
from mce.gc.swap import Swap
Swap.tidy = lambda _: os.kill(os.getpid(), signal.SIGKILL)
main()
"""


def make_checkout(top):
    repo = Repo.create(top / "shop")
    repo.commit({"src/pay.py": "def charge():\n    return 1\n"}, date="2026-01-01T00:00:00Z")
    repo.move("src/pay.py", "lib/pay.py", date="2026-01-02T00:00:00Z")
    return repo


def use_release(repo, code):
    """Leave one of everything that the release can store."""

    def run(*args, start=("-m", "mce"), status=0):
        command = [sys.executable, "-P", *start, *map(str, args)]
        env = os.environ | {"PYTHONPATH": str(code)}
        done = subprocess.run(command, cwd=repo.root, env=env, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    def as_file(value):
        return write(code, {"input.json": json.dumps(value)}) / "input.json"

    repo.remember({**CLEARED, "gate.md": PURGED})
    run("clear", "--apply")
    run("forget", "gate.md")
    repo.remember(NOTES)
    run("dream", "--apply")
    run("capture", "--text", "Invoices are numbered by year.")
    run("undo")
    repo.remember({"deploy.md": DEPLOY})
    (repo.memory / "deploy.md").chmod(0o640)
    run("dream")
    repo.remember({"deploy.md": None})
    run("dream")
    evidence = [{"file": "ship.md", "quote": "Release 2 is in progress."}]
    reword = {"kind": "reword", "text": "Release 2 shipped in May.", "evidence": evidence}
    run("review", "add", as_file({"proposals": [reword]}))
    turn = {"type": "user", "sessionId": "talk", "uuid": "m1", "cwd": str(repo.root)}
    turn |= {"timestamp": "2026-01-03T00:00:00Z", "message": {"role": "user", "content": SAID}}
    write(repo.memory.parent, {"talk.jsonl": json.dumps(turn) + "\n"})
    assert SAID in run("exchanges", "--days", "36500")
    signals = [{"signal_text": "Uses pnpm", "confidence": 5}]
    run("signals", "add", as_file([{"conversation_id": "talk", "message_id": "m1", "signals": signals}]))
    write(repo.memory.parent, {"talk.jsonl": None})
    repo.remember({"refund.md": REFUND})
    run("dream", "--apply", start=("-c", _KILLED_AFTER_ONE_STEP), status=-signal.SIGKILL)


def places(top):
    """The strings that depend on where the project lies, by the names that stand for them."""
    root = top / "shop"
    return {"<top>": str(top), "<key>": memory_key(str(root)), "<history>": f"{zlib.crc32(bytes(root)):08x}"}


def pack(top):
    folder, files, databases = top / "home/.claude", {}, {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        # Reports are written anew by each dream, and would triple the fixture.
        if not path.is_file() or name.endswith(".report.md") or "/recall/" in name:
            continue
        if path.suffix == ".db":
            databases[name] = _dump(path)
        else:
            status = path.stat()
            files[name] = [status.st_mode & 0o777, status.st_mtime_ns, path.read_bytes().decode()]
    lines = [json.dumps(["file", *item]) for item in files.items()]
    lines += [json.dumps(["sql", name, each]) for name, dump in databases.items() for each in dump]
    text = "[\n" + ",\n".join(lines) + "\n]\n"
    for name, place in places(top).items():
        text = text.replace(place, name)
    return text


def _dump(path):
    """Statements with their values. Bytes are a list of one string, so that the paths in them can be seen."""
    with closing(sqlite3.connect(path)) as db:
        yield f"PRAGMA user_version = {db.execute('PRAGMA user_version').fetchone()[0]}", []
        schema = "SELECT type, name, sql FROM sqlite_master WHERE name NOT LIKE 'sqlite_%'"
        for kind, name, sql in db.execute(schema).fetchall():
            yield " ".join(sql.split()), []
            for row in db.execute(f"SELECT * FROM {name} ORDER BY rowid") if kind == "table" else ():
                values = [[each.decode("latin-1")] if isinstance(each, bytes) else each for each in row]
                yield f"INSERT INTO {name} VALUES ({', '.join('?' for _ in row)})", values


def unpack(top):
    """Put the fixture into the home folder below `top`, and return its project."""
    repo, text, scripts = make_checkout(top), FIXTURE.read_text(), {}
    for name, place in places(top).items():
        text = text.replace(name, json.dumps(place)[1:-1])
    for kind, name, content in json.loads(text):
        path = top / "home/.claude" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if kind == "sql":
            scripts.setdefault(path, []).append(content)
        else:
            mode, mtime_ns, words = content
            path.write_bytes(words.encode())
            path.chmod(mode)
            os.utime(path, ns=(mtime_ns, mtime_ns))
    for path, script in scripts.items():
        with closing(sqlite3.connect(path)) as db, db:
            db.execute("BEGIN")
            for sql, values in script:
                db.execute(
                    sql, [each[0].encode("latin-1") if isinstance(each, list) else each for each in values]
                )
    return repo


def main():
    with tempfile.TemporaryDirectory() as folder:
        top = Path(folder).resolve()
        (code := top / "code").mkdir()
        archive = subprocess.run(["git", "archive", COMMIT], cwd=SOURCE, capture_output=True, check=True)
        subprocess.run(["tar", "-x"], cwd=code, input=archive.stdout, check=True)
        search_path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(PATH=search_path, HOME=str(top / "home"), MCE_SEMANTIC="0")
        for role in ("AUTHOR", "COMMITTER"):
            os.environ.update({f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "test@example.invalid"})
        use_release(make_checkout(top), code)
        FIXTURE.write_text(pack(top))


if __name__ == "__main__":
    main()
