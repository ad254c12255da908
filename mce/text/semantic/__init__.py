"""Meaning, by a small local model: the optional extra `semantic`. Importing this loads nothing heavy.

Only `fetch` uses the network, and only commands that a person runs call it. All else works from the disk:

    if semantic.available():
        vectors = semantic.embed(texts, cache=project.state_dir)
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from mce.text.semantic.model import available, fetch

if TYPE_CHECKING:
    from mce.text.semantic.inference import Floats

__all__ = ["available", "embed", "fetch", "nearest"]


def embed(texts: Sequence[str], *, cache: Path | None = None, most_new: int | None = None) -> "Floats":
    """A unit vector for the first 128 tokens of each text. `cache` is a state folder to keep them in.

    Of the texts that it lacks, only the first `most_new` are read. The others get zeros.
    """
    from mce.text.semantic.inference import infer

    return infer(texts, cache, most_new)


def nearest(vectors: "Floats", among: "Floats", count: int) -> Iterator[list[tuple[float, int]]]:
    """For each vector, the `count` rows of `among` that are closest, as (cosine, row), closest first."""
    count = min(count, len(among))
    for start in range(0, len(vectors), 256):
        for cosines in vectors[start : start + 256] @ among.T:
            rows = sorted((-cosines).argpartition(count - 1)[:count].tolist()) if count else []
            yield sorted(zip(cosines[rows].tolist(), rows, strict=True), key=lambda each: -each[0])
