"""Time `mce retrieve` as a whole process: recall.py REPOSITORY [NOTES]. It works on a clone."""

import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def write_notes(root: Path, store: Path, number: int) -> tuple[list[str], list[str]]:
    """Notes made of the repository's own prose, each citing two of its files and a name."""
    chance = random.Random(0)
    files = subprocess.check_output(["git", "ls-files"], cwd=root, text=True).splitlines()
    code = [file for file in files if file.endswith((".py", ".go", ".ts", ".js", ".rs", ".java", ".c"))]
    pages = [root / file for file in files if file.endswith(".md")]
    prose = "\n".join(page.read_text(errors="replace") for page in pages[:300] if page.is_file())
    sentences = re.findall(r"^[A-Z][\w ,'.-]{60,300}$", prose, re.M)
    store.mkdir()
    for at in range(number):
        first, second = chance.sample(code, 2)
        names = re.findall(r"(?:def|func|function|fn) (\w+)", (root / first).read_text(errors="replace"))
        head = f'---\nname: note-{at}\ndescription: "{chance.choice(sentences)}"\ntype: project\n---\n'
        cites = f"`{chance.choice(names or ['main'])}()` is in `{first}`. See also `{second}`."
        (store / f"note-{at}.md").write_text("\n".join([head, cites, *chance.sample(sentences, 6)]))
    return [" ".join(chance.choice(sentences).split()[:8]) for _ in range(15)], code


def main(source: str, number: str = "1000") -> None:
    with tempfile.TemporaryDirectory() as folder:
        root, store = Path(folder, "code"), Path(folder, "memory")
        subprocess.run(["git", "clone", "-q", source, root], check=True)
        queries, code = write_notes(root, store, int(number))
        env = os.environ | {"MCE_STATE_DIR": f"{folder}/state", "MCE_SEMANTIC": "0"}

        def measure(label: str, calls: list[list[str]]) -> None:
            wall, before = [], sum(os.times()[2:4])
            for words in calls:
                start = time.perf_counter()
                command = ["mce", "retrieve", "--memory-dir", str(store), *words]
                subprocess.run(command, cwd=root, env=env, check=True, capture_output=True)
                wall.append(1000 * (time.perf_counter() - start))
            used = 1000 * (sum(os.times()[2:4]) - before) / len(calls)
            print(f"{label}: median {statistics.median(wall):.0f} ms, least {min(wall):.0f}, CPU {used:.0f}")

        measure("first call", [["--query", queries[0]]])
        measure("new queries", [["--query", query] for query in queries])
        measure("first --file", [["--file", code[0]]])
        measure("other files", [["--file", file] for file in code[1 :: len(code) // 9 + 1]])
        with (root / code[0]).open("a") as file:
            file.write("\n")
        measure("after an edit to the code", [["--query", queries[0]]])


if __name__ == "__main__":
    main(*sys.argv[1:])
