"""Running the model on texts."""

import os

# Both are read as the libraries load. Half the cores leave the machine to its user.
os.environ.setdefault("OPENBLAS_NUM_THREADS", str(max(1, min(4, (os.cpu_count() or 1) // 2))))
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import CompiledTokenizer, Tokenizer, Truncation

from mce.errors import MceError
from mce.redact import redact
from mce.text.semantic import model
from mce.text.semantic.cache import opened

Floats = NDArray[np.float32]

MAX_TOKENS = 128
_BATCH = 16
"""New vectors are saved this many at a time, so that a run that is stopped loses little."""
_MAX_CHARACTERS = 10 * MAX_TOKENS


def infer(texts: Sequence[str], folder: Path | None, most_new: int | None = None) -> Floats:
    """A row for each text. New rows are rounded as the cache rounds them, so both read the same."""
    cleaned = [_cleaned(text) for text in texts]
    keys = [hashlib.sha256(repr((model.REVISION, text)).encode()).digest()[:16] for text in cleaned]
    row_size = 2 * model.WIDTH
    with opened(folder) as kept:
        rows = kept.get(keys, size=row_size)
        missing = {key: text for key, text in zip(keys, cleaned, strict=True) if key not in rows}
        new = list(missing.items())[:most_new]
        for start in range(0, len(new), _BATCH):
            made = {key: _vector(text).astype("<f2").tobytes() for key, text in new[start : start + _BATCH]}
            kept.put(made)
            rows |= made
    joined = b"".join(rows.get(key) or bytes(row_size) for key in keys)
    return np.frombuffer(joined, "<f2").reshape(-1, model.WIDTH).astype(np.float32)


def _cleaned(text: str) -> str:
    """Without secrets, as a vector gives away some of its text, and without what is not Unicode."""
    return redact(text)[:_MAX_CHARACTERS].encode(errors="replace").decode()


def _vector(text: str) -> Floats:
    """One text at a time, since a quantised model takes its scale from the whole batch."""
    tokenizer, session = _load()
    ids = np.array([tokenizer.encode(text).ids], np.int64)
    feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    mean: Floats = session.run(None, feed)[0][0].mean(0)
    return mean / np.linalg.norm(mean)


@cache
def _load() -> tuple[CompiledTokenizer, Any]:
    import onnxruntime  # Not needed if every vector is in the cache.

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # One short text gains little from more.
    options.log_severity_level = 3
    folder = model.folder()
    try:
        tokenizer = Tokenizer.from_file(str(folder / model.TOKENIZER))
        tokenizer.padding, tokenizer.truncation = None, Truncation(MAX_TOKENS)
        weights = str(folder / model.WEIGHTS)
        return tokenizer.compile(), onnxruntime.InferenceSession(
            weights, options, providers=["CPUExecutionProvider"]
        )
    except Exception as error:  # Neither library's errors have a narrower base.
        hint = f"Delete {folder.parent.parent} to fetch it again, or set MCE_SEMANTIC=0."
        raise MceError(f"cannot load the model {model.NAME}: {error}", hint=hint) from None
