"""List every error and warning on some repositories, with the lines around it, for a reader to judge.

    python benchmarks/alarms.py OUT CHECKOUT...

For each checkout, OUT gets NAME.txt. `mce check` runs with a scratch home, and with its index in OUT.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

MCE = Path(__file__).resolve().parent.parent / "bin" / "mce"
CACHE = os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache")


def findings_in(checkout: Path, out: Path) -> list[dict]:
    with tempfile.TemporaryDirectory() as home:
        scratch = {"HOME": home, "CLAUDE_CONFIG_DIR": home, "CODEX_HOME": home, "XDG_CACHE_HOME": CACHE}
        command = [MCE, "check", "--json", "--repo-root", checkout, "--db", out / f"{checkout.name}.db"]
        done = subprocess.run(command, env=os.environ | scratch, capture_output=True, text=True)
    if done.returncode > 1:
        print(f"{checkout.name}: {done.stderr.strip()}", file=sys.stderr)
        return []
    return [each for each in json.loads(done.stdout)["findings"] if each["severity"] != "info"]


def described(checkout: Path, finding: dict) -> str:
    path, line = checkout / finding["file"], finding["line"]
    lines = path.read_text(errors="replace").splitlines() if path.is_file() else []
    shown = [] if finding["kind"] == "secret" else lines[max(line - 3, 0) : line + 1]
    head = f"{finding['severity']} {finding['kind']} {finding['file']}:{line}: {finding['message']}"
    return "\n".join([head, f"  proof: {finding['proof']}", *(f"  | {each[:300]}" for each in shown)])


def main() -> None:
    out, *checkouts = (Path(each).resolve() for each in sys.argv[1:])
    out.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = pool.map(lambda checkout: findings_in(checkout, out), checkouts)
        for checkout, findings in zip(checkouts, results, strict=True):
            text = "".join(f"{described(checkout, finding)}\n" for finding in findings)
            (out / f"{checkout.name}.txt").write_text(text)
            print(checkout.name, dict(Counter(finding["kind"] for finding in findings)), flush=True)


if __name__ == "__main__":
    main()
