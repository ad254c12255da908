"""Train the Signal Scan's weights, and measure them by cross-validation. Needs the extra `semantic`.

    python benchmarks/signals.py benchmarks/data/turns.tsv [--write]

The data has the columns label, previous and text. The turns in `data/` are model-written and model-labelled.
"""

import argparse
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

from mce.learn.classify import KINDS, by_meaning, by_words, vectors_of, weights
from mce.learn.classify.cues import FAMILIES
from mce.learn.classify.features import Setting, features, unquoted, words_of
from mce.text import semantic

LABELS = ("none", *KINDS)
FOLDS = 5
TRUST_IN_PRIORS = 0.6


def spread(name):
    """How far a feature's weight is expected to lie from its prior."""
    if name[0] == "~":
        return 2.0
    if name[0] in "=@":
        return 0.7 if name.count("=") + name.count("@") == 1 else 0.3
    return 0.5


def train(turns, vectors=None):
    """Multinomial logistic regression with a Gaussian prior, solved for one coefficient per turn."""
    found = [features(words_of(unquoted(text)), Setting(previous)) for _, previous, text in turns]
    counts = Counter(name for each in found for name in each)
    names = sorted({name for name, n in counts.items() if n > 1} | {f"={name}" for name in FAMILIES})
    x = np.array([[*(name in each for name in names), 1] for each in found], np.float32)
    names.append(weights.BIAS)
    if vectors is not None:
        x = np.hstack([x, vectors])
        names += [f"~{n}" for n in range(vectors.shape[1])]
    prior = np.zeros((len(names), len(LABELS)))
    for name, family in FAMILIES.items():
        prior[names.index(f"={name}"), 1:] = np.multiply(family.prior, TRUST_IN_PRIORS)
    scaled = x * np.array([spread(name) ** 2 for name in names], np.float32)
    kernel, start = scaled @ x.T, x @ prior
    values, axes = np.linalg.eigh(kernel)
    wanted = np.eye(len(LABELS))[[LABELS.index(turn[0]) for turn in turns]]
    dual = np.zeros_like(wanted)
    for _ in range(100):
        odds = np.exp(start + kernel @ dual)
        gradient = odds / odds.sum(1, keepdims=True) - wanted + dual
        dual -= axes @ (axes.T @ gradient / (values / 2 + 1)[:, None])
    learnt = prior + scaled.T @ dual
    rows = zip(names, learnt[:, 1:] - learnt[:, :1], strict=True)
    return "".join("\t".join([name, *(f"{n:.2f}" for n in row)]) + "\n" for name, row in rows)


def write(turns, vectors):
    weights.WORDS.write_text(train(turns), "utf-8")
    weights.MEANING.write_text(train(turns, vectors), "utf-8")


def lengthened(turns):
    """Each turn among four others that hold no signal."""
    chance = random.Random(0)
    filler = [text for label, _, text in turns if label == "none" and len(text) > 30]
    for label, previous, text in turns:
        parts = chance.sample(filler, 4)
        parts.insert(chance.randrange(5), text)
        yield label, previous, "\n".join(parts)


def cross_validate(turns, vectors):
    results = {}
    ways = {"words": by_words, "meaning": lambda *turn: by_meaning(*turn)[0]}
    with tempfile.TemporaryDirectory() as folder:
        for fold in range(FOLDS):
            weights.WORDS, weights.MEANING = Path(folder, f"words{fold}"), Path(folder, f"meaning{fold}")
            kept = [n for n in range(len(turns)) if n % FOLDS != fold]
            write([turns[n] for n in kept], vectors[kept])
            held = turns[fold::FOLDS]
            for size, cases in (("short", held), ("long", list(lengthened(held)))):
                for name, way in ways.items():
                    rows = results.setdefault(f"{name}, {size} turns", [])
                    rows += [(label, way(text, previous)) for label, previous, text in cases]
    for name, rows in results.items():
        hits = [label == verdict.kind for label, verdict in rows if verdict and label != "none"]
        precision = len(hits) / sum(bool(verdict) for _, verdict in rows)
        recall = len(hits) / sum(label != "none" for label, _ in rows)
        print(f"{name}: precision {precision:.2f}, recall {recall:.2f}, right kind {np.mean(hits):.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true", help="train on all of it and replace the weights")
    args = parser.parse_args()
    turns = [line.split("\t") for line in args.data.read_text("utf-8").splitlines()[1:]]
    semantic.fetch(print, sys.exit)
    vectors = np.vstack([vectors_of([text], previous) for _, previous, text in turns])
    if args.write:
        write(turns, vectors)
        return
    began = time.process_time()
    for _, previous, text in turns * 20:
        by_words(text, previous)
    print(f"100,000 turns by words: {(time.process_time() - began) / len(turns) / 20 * 1e5:.1f} s")
    cross_validate(turns, vectors)


if __name__ == "__main__":
    main()
