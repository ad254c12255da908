"""The chance that a line is wrong: a logistic model, whose weights `benchmarks/doubts.py --write` makes."""

import math
from functools import cache
from pathlib import Path

WEIGHTS = Path(__file__).with_name("weights.tsv")
BIAS = "~"


@cache
def weights() -> dict[str, float]:
    rows = (line.split("\t") for line in WEIGHTS.read_text("utf-8").splitlines())
    return {name: float(weight) for name, weight in rows}


def chance(features: dict[str, float]) -> float:
    known = weights()
    return 1 / (
        1 + math.exp(-known[BIAS] - sum(known.get(name, 0) * value for name, value in features.items()))
    )
