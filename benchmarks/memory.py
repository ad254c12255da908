"""Score pairs and recall on labelled projects, beside plain baselines: memory.py SCENARIOS.jsonl

Each line is a project: `rules` (lines of CLAUDE.md), `notes` (`id`, `type`, `name`, `description`, `body`),
`conflicts` (`note`, and `rule` as an index or `other` as an id), `duplicates` (`notes`) and `queries`
(`query`, `relevant`). It needs the extra `semantic`, and measures with and without it.
"""

import json
import math
import os
import re
import sqlite3
import sys
import tempfile
from collections import Counter, defaultdict
from itertools import combinations, product
from pathlib import Path

from mce.checks.run import find_conflicts
from mce.checks.shortlist import shortlist
from mce.project import open_project
from mce.recall.retrieve import retrieve
from mce.text import semantic
from mce.text.words import key_words
from mce.workspace import Workspace

SHOWN = 50
TOP = 5


def texts_of(scenario):
    notes = {n["id"]: f"{n['name']}. {n['description']}. {n['body']}" for n in scenario["notes"]}
    return notes, {f"rule {n}": rule for n, rule in enumerate(scenario["rules"])}


def plain_words(text):
    """Without stop words."""
    return [word for word in re.findall(r"\w\w+", text.lower()) if key_words(word)]


def tf_idf(texts):
    counts = {key: Counter(plain_words(text)) for key, text in texts.items()}
    spread = Counter(word for each in counts.values() for word in each)
    weight = {word: math.log((1 + len(texts)) / (1 + n)) + 1 for word, n in spread.items()}
    vectors = {key: {word: n * weight[word] for word, n in each.items()} for key, each in counts.items()}
    size = {key: math.hypot(*vector.values()) for key, vector in vectors.items()}
    return lambda a, b: sum(x * vectors[b].get(word, 0) for word, x in vectors[a].items()) / size[a] / size[b]


def minilm(texts):
    vectors = dict(zip(texts, semantic.embed(list(texts.values())), strict=True))
    return lambda a, b: float(vectors[a] @ vectors[b])


def baseline_pairs(scenario, measure):
    """Half of the places go to the closest pairs of a note and a rule, and half to those of two notes."""
    notes, rules = texts_of(scenario)
    likeness = measure(notes | rules)
    return [
        frozenset(pair)
        for pairs in (product(notes, rules), combinations(notes, 2))
        for pair in sorted(pairs, key=lambda pair: -likeness(*pair))[: SHOWN // 2]
    ]


def bm25(notes, query):
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE notes USING fts5(id UNINDEXED, text, tokenize = 'porter')")
    db.executemany("INSERT INTO notes VALUES (?, ?)", notes.items())
    match = " OR ".join(f'"{word}"' for word in plain_words(query))
    return [key for (key,) in db.execute("SELECT id FROM notes WHERE notes MATCH ? ORDER BY rank", (match,))]


def closest(notes, query):
    likeness = minilm(notes | {"query": query})
    return sorted(notes, key=lambda key: -likeness(key, "query"))


def fused(*rankings):
    """Reciprocal rank fusion."""
    scores = Counter()
    for ranking in rankings:
        scores.update({key: 1 / (60 + place) for place, key in enumerate(ranking, 1)})
    return [key for key, _ in scores.most_common()]


def build(scenario, home):
    root, store = home / "project", home / "notes"
    root.mkdir()
    store.mkdir()
    (root / "CLAUDE.md").write_text("".join(f"- {rule}\n" for rule in scenario["rules"]), encoding="utf-8")
    for note in scenario["notes"]:
        head = "".join(f"{key}: {json.dumps(note[key])}\n" for key in ("name", "description", "type"))
        (store / f"{note['id']}.md").write_text(f"---\n{head}---\n\n{note['body']}\n", encoding="utf-8")
    os.environ.update(MCE_STATE_DIR=str(home / "state"), CLAUDE_CONFIG_DIR=str(home), CODEX_HOME=str(home))
    return open_project(root, memory_dir=store)


def our_pairs(project):
    """Findings first, then the shortlist. Equal notes are not merged first, so they take places too."""
    workspace = Workspace(project)
    findings = find_conflicts(workspace, workspace.memory)
    pairs = [(f, f.other) for f in findings]
    pairs += [(p.a, p.b) for p in shortlist(workspace, workspace.memory, findings=findings)]
    return [
        frozenset(
            f"rule {side.line - 1}" if side.path.name == "CLAUDE.md" else side.path.stem for side in pair
        )
        for pair in pairs[:SHOWN]
    ]


def run(scenario, project):
    """For each method, the pairs that it shows, and the notes that it ranks for each query."""
    notes, _ = texts_of(scenario)
    queries = [each["query"] for each in scenario["queries"]]
    pairs = {"TF-IDF": baseline_pairs(scenario, tf_idf), "MiniLM": baseline_pairs(scenario, minilm)}
    ranked = {"BM25": [bm25(notes, q) for q in queries], "MiniLM": [closest(notes, q) for q in queries]}
    ranked["BM25 and MiniLM"] = list(map(fused, ranked["BM25"], ranked["MiniLM"]))
    for method, switch in ("mce", "0"), ("mce with semantic", "1"):
        os.environ["MCE_SEMANTIC"] = switch
        pairs[method] = our_pairs(project)
        ranked[method] = [[Path(item.file).stem for item in retrieve(project, q).items] for q in queries]
    return pairs, ranked


def main(file):
    os.environ["MCE_SEMANTIC"] = "1"
    semantic.fetch(print, sys.exit)
    figures = defaultdict(list)
    for scenario in map(json.loads, Path(file).read_text(encoding="utf-8").splitlines()):
        with tempfile.TemporaryDirectory() as home:
            pairs, ranked = run(scenario, build(scenario, Path(home).resolve()))
        conflicts = [{c["note"], c.get("other") or f"rule {c['rule']}"} for c in scenario["conflicts"]]
        for method, shown in pairs.items():
            figures["Conflicts shown", method] += [pair in shown for pair in conflicts]
            figures["Duplicates shown", method] += [set(d["notes"]) in shown for d in scenario["duplicates"]]
        for method, rankings in ranked.items():
            for case, ranking in zip(scenario["queries"], rankings, strict=True):
                found = set(ranking[:TOP]).intersection(case["relevant"])
                figures[f"Recall@{TOP}", method].append(len(found) / len(case["relevant"]))
    for (what, method), each in sorted(figures.items()):
        print(f"{what:18}{method:20}{sum(each):5.1f} of {len(each)}  {sum(each) / len(each):.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
