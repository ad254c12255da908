"""Time the index as whole processes, beside @optave/codegraph in the same run, and score its call edges.

Checkouts are only read: their HEAD is cloned. Each time is the fastest of --runs.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

Figures = dict[str, float]
# Key: (label, the peer's figure to compare with).
ROWS = {
    "cold_s": ("Cold index, s", "cold_s"),
    "first_no_change_s": ("Nothing changed, first time, s", "no_change_s"),
    "no_change_s": ("Nothing changed, s", "no_change_s"),
    "one_file_s": ("One file changed, s", "one_file_s"),
    "edit_and_query_s": ("Query after an edit, s", "one_file_s"),
    "query_s": ("Query, s", "query_s"),
    "search_s": ("Search, s", "query_s"),
    "launcher_s": ("Query through bin/mce, s", "query_s"),
    "memory": ("Largest process, MiB", "memory"),
    "size": ("Index, MB", "size"),
}
LAUNCHER = Path(__file__).resolve().parent.parent / "bin" / "mce"
MCE = [sys.executable, "-P", "-m", "mce"]


def measure(command: list[object], tree: Path, env: dict[str, str] | None = None) -> tuple[float, float]:
    """Wall seconds, and the peak resident MiB of the command's largest process."""
    start = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), cwd=tree, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"failed with status {process.returncode}: {process.args}")
    return seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def clone(checkout: Path, tree: Path) -> Path:
    subprocess.run(["git", "clone", "-q", checkout, tree], check=True)
    time.sleep(2)  # Let the time stamps settle, as in a checkout in use.
    subprocess.run(["git", "status", "--porcelain"], cwd=tree, check=True, capture_output=True)
    return tree


def megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6


def ours(tree: Path, args: argparse.Namespace) -> Figures:
    def runs(
        command: list[object], prepare: Callable[[], object] = lambda: None
    ) -> list[tuple[float, float]]:
        results = []
        for _ in range(args.runs):
            prepare()
            results.append(measure(command, tree))
        return results

    def add_function() -> None:
        name = f"probe_{time.time_ns()}"
        python = f"\n\ndef {name}():\n    return len([])\n"
        with (tree / args.edit).open("a") as file:
            file.write(python if args.edit.endswith(".py") else f"\nfunction {name}() {{}}\n")

    store, index, query = tree / ".code-dreaming", [*MCE, "index"], ["query", "callers", args.name, "--json"]
    cold = runs(index, lambda: shutil.rmtree(store, ignore_errors=True))
    figures = {"cold_s": min(cold)[0], "memory": max(peak for _, peak in cold), "size": megabytes(store)}
    figures["first_no_change_s"] = measure(index, tree)[0]
    figures["no_change_s"] = min(runs(index))[0]
    figures["query_s"] = min(runs([*MCE, *query]))[0]
    figures["search_s"] = min(runs([*MCE, "query", "search", args.name, "--json"]))[0]
    if args.launcher:
        measure([LAUNCHER, *query], tree)  # The first start builds its environment.
        figures["launcher_s"] = min(runs([LAUNCHER, *query]))[0]
    figures["one_file_s"] = min(runs(index, add_function))[0]
    figures["edit_and_query_s"] = min(runs([*MCE, *query], add_function))[0]
    return figures


def theirs(tree: Path, args: argparse.Namespace) -> Figures:
    """The script's times. It deletes its index, so another is built for the query, memory and size."""
    script, scratch = (path.resolve() for path in args.peer)
    settings = os.environ | {"RUNS": str(args.runs), "EDIT": args.edit}
    output = subprocess.check_output([script, scratch, args.checkout], env=settings, text=True)
    figures = json.loads(output.splitlines()[-1])
    (home := tree.with_name("home")).mkdir()
    env = {"PATH": f"{scratch}/node22/bin:/usr/bin:/bin", "HOME": str(home), "LANG": "C.UTF-8"}
    env |= {"DO_NOT_TRACK": "1", "NO_UPDATE_CHECK": "1", "NO_COLOR": "1"}
    # As in the script: no network, and nothing left running.
    peer = ["unshare", "-rn", "--pid", "--fork", "--kill-child", "--mount-proc"]
    peer.append(f"{scratch}/optave/node_modules/.bin/codegraph")
    figures["memory"] = measure([*peer, "build", "."], tree, env)[1]
    figures["size"] = megabytes(tree / ".codegraph")
    query = [*peer, "fn-impact", args.name, "--depth", "1", "--json"]
    isolation = min(measure([*peer[:-1], "true"], tree, env)[0] for _ in range(args.runs))
    figures["query_s"] = min(measure(query, tree, env)[0] for _ in range(args.runs)) - isolation
    return figures


def score(scorer: Path, calls: str, checkout: str, db: Path) -> None:
    command = [*MCE, "query", "edges", "--kind", "calls", "--repo-root", checkout, "--db", str(db)]
    edges = subprocess.check_output(command)
    print(f"\n{Path(calls).name}", flush=True)
    subprocess.run([sys.executable, scorer, calls, "--edges", "-"], input=edges, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="the repository to time, by default Django's")
    parser.add_argument("--peer", nargs=2, type=Path, metavar=("TIME_PEER_SH", "SCRATCH"))
    parser.add_argument("--scorer", type=Path, metavar="SCORE_PY")
    parser.add_argument("--calls", nargs=2, action="append", default=[], metavar=("JSONL", "CHECKOUT"))
    parser.add_argument("--launcher", action="store_true", help="also time bin/mce")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--edit", default="django/db/models/query.py", help="the file that gains a function")
    parser.add_argument("--name", default="get_object_or_404", help="the name to query")
    args = parser.parse_args()
    if bool(args.scorer) != bool(args.calls):
        parser.error("--scorer and --calls go together")
    if not (args.checkout / args.edit).is_file():
        parser.error(f"{args.checkout} has no {args.edit}; choose a file with --edit")
    with tempfile.TemporaryDirectory(prefix="mce-benchmark-") as scratch:
        own = ours(clone(args.checkout, Path(scratch, "ours")), args)
        peer = theirs(clone(args.checkout, Path(scratch, "peer")), args) if args.peer else {}
        print(f"{'':34}{'mce':>9}" + (f"{'peer':>9}{'ratio':>8}" if peer else ""))
        for key, (label, rival) in ROWS.items():
            if key in own:
                beside = f"{peer[rival]:9.3f}{peer[rival] / own[key]:7.1f}x" if peer else ""
                print(f"{label:34}{own[key]:9.3f}{beside}")
        print(f"Load average: {os.getloadavg()[0]:.1f}")
        for number, (calls, checkout) in enumerate(args.calls):
            score(args.scorer, calls, checkout, Path(scratch, f"{number}.db"))


if __name__ == "__main__":
    main()
