"""Score the extra `semantic` on labelled lines: semantic.py pairs|recall FILE...

The formats are those of tests/fixtures/semantic/. Set MCE_SEMANTIC=0 for the figures with no model.
"""

import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

from mce.checks import conflict
from mce.memory.document import Document, Store
from mce.project import open_project
from mce.recall.retrieve import retrieve
from mce.text import semantic
from mce.workspace import Workspace


def pairs(root: Path, cases: list[list[str]]) -> None:
    project, store = open_project(root), Store("given", root / "notes", "")
    tally: Counter[tuple[bool, bool]] = Counter()
    for label, first, second in cases:
        notes = [Document(store.path / "b.md", second, 0, store)]
        rules = [Document(root / "CLAUDE.md", first, 0)]
        if first.startswith("note:"):
            notes.append(Document(store.path / "a.md", first.removeprefix("note:").strip(), 0, store))
            rules = []
        found = list(conflict.check(Workspace(project, project.db), notes, rules))
        tally[label != "no", bool(found)] += 1
        if found and label == "no":
            print(f"false: {first} | {second} ({found[0].proof})")
    for real, name in (True, "conflicts"), (False, "look-alikes"):
        print(f"flagged {tally[real, True]} of {tally[real, True] + tally[real, False]} {name}")


def recall(root: Path, cases: list[list[str]]) -> None:
    (store := root / "notes").mkdir()
    for number, (note, _) in enumerate(cases):
        (store / f"{number}.md").write_text(note, encoding="utf-8")
    project = open_project(root, memory_dir=store)
    found = [[Path(item.file).stem for item in retrieve(project, query).items] for _, query in cases]
    for top in 1, 5:
        print(
            f"in the first {top}: {sum(str(n) in each[:top] for n, each in enumerate(found))} of {len(cases)}"
        )


def main(task: str, *files: str) -> None:
    semantic.fetch([semantic.QUICK, semantic.CAREFUL, semantic.ENTAILMENT], print, sys.exit)
    lines = [line for file in files for line in Path(file).read_text(encoding="utf-8").splitlines()]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["MCE_STATE_DIR"] = f"{folder}/state"
        cases = [line.split(" | ") for line in lines if line and not line.startswith("#")]
        {"pairs": pairs, "recall": recall}[task](Path(folder).resolve(), cases)


if __name__ == "__main__":
    main(*sys.argv[1:])
