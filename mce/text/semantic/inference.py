"""Running a model on texts."""

import os

# Both are read as the libraries load. Half the cores leave the machine to its user.
os.environ.setdefault("OPENBLAS_NUM_THREADS", str(max(1, min(4, (os.cpu_count() or 1) // 2))))
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import hashlib
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from tokenizers import CompiledTokenizer, Tokenizer, Truncation

from mce.errors import MceError
from mce.redact import redact
from mce.text.semantic.cache import opened
from mce.text.semantic.models import CAREFUL, ENTAILMENT, TOKENIZER, Model
from mce.text.semantic.networks import MAX_TOKENS, Deberta, Floats, MPNet, Tokens

_BATCH = 16
_MAX_CHARACTERS = 10 * MAX_TOKENS


def infer(
    model: Model, inputs: Sequence[tuple[str, ...]], folder: Path | None, most_new: int | None = None
) -> Floats:
    """A row for each input, which is one text or two. A row reads the same from the cache as when new."""
    texts = [tuple(_cleaned(text) for text in each) for each in inputs]
    keys = [hashlib.sha256(repr((model.revision, *each)).encode()).digest()[:16] for each in texts]
    with opened(folder) as kept:
        rows = kept.get(keys, size=2 * model.width)
        new = list({key: each for key, each in zip(keys, texts, strict=True) if key not in rows}.items())
        new = new[:most_new]
        for start in range(0, len(new), _BATCH):
            batch = dict(new[start : start + _BATCH])
            tokenizer, network = _load(model)
            tokens = [tokenizer.encode((t[0], t[1]) if t[1:] else t[0]).ids for t in batch.values()]
            made = {key: row.tobytes() for key, row in zip(batch, network(tokens).astype("<f2"), strict=True)}
            kept.put(made)
            rows |= made
    return (
        np.frombuffer(b"".join(rows.get(key) or bytes(2 * model.width) for key in keys), "<f2")
        .reshape(-1, model.width)
        .astype(np.float32)
    )


def _cleaned(text: str) -> str:
    """Without secrets, as a vector gives away some of its text, and without what is not Unicode."""
    return redact(text)[:_MAX_CHARACTERS].encode(errors="replace").decode()


@cache
def _load(model: Model) -> tuple[CompiledTokenizer, Callable[[Tokens], Floats]]:
    try:
        tokenizer = Tokenizer.from_file(str(model.folder / TOKENIZER))
        tokenizer.padding, tokenizer.truncation = None, Truncation(MAX_TOKENS)
        network = MPNet if model == CAREFUL else Deberta if model == ENTAILMENT else _onnx
        return tokenizer.compile(), network(model.folder / model.weights)
    except Exception as error:  # Neither library's errors have a narrower base.
        hint = f"Delete {model.folder.parent.parent} to fetch it again, or set MCE_SEMANTIC=0."
        raise MceError(f"cannot load the model {model.name}: {error}", hint=hint) from None


def _onnx(path: Path) -> Callable[[Tokens], Floats]:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # One short text gains little from more.
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])

    def vector(tokens: Sequence[int]) -> Floats:
        ids = np.array([tokens], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean: Floats = session.run(None, feed)[0][0].mean(0)
        return mean / np.linalg.norm(mean)

    # One text at a time: quantisation takes its scale from the whole batch.
    return lambda texts: np.stack([vector(tokens) for tokens in texts])
