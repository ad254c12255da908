"""The forward passes of MPNet and DeBERTa-v3, on the weights as their authors publish them.

Weights are mapped from the file, so a run that reads one query starts at once. The tokens of several texts
go through the dense layers as one matrix, with no padding: a text's result does not depend on its batch.
"""

import json
from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Tokens = Sequence[Sequence[int]]

MAX_TOKENS = 128
"""Up to this distance DeBERTa tells positions apart exactly, so its logarithmic buckets are not needed."""
_HEAD = 64


class Weights:
    """The tensors of a safetensors file: an 8-byte length, a JSON table of that length, then the bytes."""

    def __init__(self, path: Path, prefix: str, epsilon: float) -> None:
        data = np.asarray(np.memmap(path, mode="r"))
        start = 8 + int.from_bytes(data[:8].tobytes(), "little")
        self._epsilon = epsilon
        self._tensors = {
            name.removeprefix(prefix): data[start:][slice(*entry["data_offsets"])]
            .view("<f2" if entry["dtype"] == "F16" else "<f4")
            .reshape(entry["shape"])
            for name, entry in json.loads(data[8:start].tobytes()).items()
            if entry.get("dtype") in ("F16", "F32")
        }
        self.layers = [
            name.removesuffix("intermediate.dense.bias")
            for name in sorted(self._tensors, key=lambda name: (len(name), name))
            if name.endswith("intermediate.dense.bias")
        ]

    def __getitem__(self, name: str) -> Floats:
        self._tensors[name] = tensor = np.require(self._tensors[name], np.float32, "A")
        return tensor

    def rows(self, name: str, numbers: Sequence[int] | NDArray[np.int64]) -> Floats:
        return np.asarray(self._tensors[f"{name}.weight"][numbers], np.float32)

    def dense(self, name: str, x: Floats) -> Floats:
        y = x @ self[f"{name}.weight"].T
        y += self[f"{name}.bias"]
        return y

    def norm(self, name: str, x: Floats) -> Floats:
        mean: Floats = x.mean(-1, keepdims=True)
        x = x - mean
        x /= np.sqrt((x * x).mean(-1, keepdims=True) + self._epsilon)
        x *= self[f"{name}.weight"]
        x += self[f"{name}.bias"]
        return x

    def feed_forward(self, layer: str, x: Floats) -> Floats:
        inner = _gelu(self.dense(f"{layer}intermediate.dense", x))
        return self.norm(f"{layer}output.LayerNorm", x + self.dense(f"{layer}output.dense", inner))


class MPNet:
    def __init__(self, path: Path) -> None:
        self._weights = Weights(path, "mpnet.", 1e-5)
        distances = _distances(MAX_TOKENS)
        far = 8 + (np.log(np.maximum(abs(distances), 8) / 8) / np.log(16) * 8).astype(np.int64)
        buckets = np.where(abs(distances) < 8, abs(distances), np.minimum(far, 15)) + 16 * (distances < 0)
        self._bias = self._weights.rows("encoder.relative_attention_bias", buckets).transpose(2, 0, 1).copy()

    def __call__(self, texts: Tokens) -> Floats:
        """For each text, the mean of its tokens' vectors, at unit length."""
        w, spans = self._weights, _spans(texts)
        x = w.rows("embeddings.word_embeddings", [token for text in texts for token in text])
        x += w.rows("embeddings.position_embeddings", [n + 2 for text in texts for n in range(len(text))])
        x = w.norm("embeddings.LayerNorm", x)
        for layer in w.layers:
            q, k, v = (w.dense(f"{layer}attention.attn.{name}", x) for name in "qkv")
            mixed = w.dense(f"{layer}attention.attn.o", _attend(layer, q, k, v, spans, self._scores))
            x = w.feed_forward(layer, w.norm(f"{layer}attention.LayerNorm", x + mixed))
        means: Floats = np.stack([x[span].mean(0) for span in spans])
        means /= np.linalg.norm(means, axis=1, keepdims=True)
        return means

    def _scores(self, layer: str, q: Floats, k: Floats) -> Floats:
        length = q.shape[1]
        return q @ k.mT * np.float32(_HEAD**-0.5) + self._bias[:, :length, :length]


class Deberta:
    def __init__(self, path: Path) -> None:
        self._weights = w = Weights(path, "deberta.", 1e-7)
        table = w["encoder.rel_embeddings.weight"]
        middle = len(table) // 2
        near = w.norm("encoder.LayerNorm", table[middle - MAX_TOKENS : middle + MAX_TOKENS])
        self._positions = {
            layer: [_heads(w.dense(f"{layer}attention.self.{name}_proj", near)) for name in ("query", "key")]
            for layer in w.layers
        }

    def __call__(self, texts: Tokens) -> Floats:
        """For each text, the probability of each of the model's labels."""
        w, spans = self._weights, _spans(texts)
        x = w.rows("embeddings.word_embeddings", [token for text in texts for token in text])
        x = w.norm("embeddings.LayerNorm", x)
        for layer in w.layers:
            q, k, v = (w.dense(f"{layer}attention.self.{name}_proj", x) for name in ("query", "key", "value"))
            mixed = w.dense(f"{layer}attention.output.dense", _attend(layer, q, k, v, spans, self._scores))
            x = w.feed_forward(layer, w.norm(f"{layer}attention.output.LayerNorm", x + mixed))
        first = x[[span.start for span in spans]]
        return _softmax(w.dense("classifier", _gelu(w.dense("pooler.dense", first))))

    def _scores(self, layer: str, q: Floats, k: Floats) -> Floats:
        """Content against content, content against distance, and distance against content."""
        length = q.shape[1]
        by_query, by_key = (p[:, MAX_TOKENS - length : MAX_TOKENS + length] for p in self._positions[layer])
        at, each = _distances(length) + length, np.arange(length)
        scores = q @ k.mT
        scores += (q @ by_key.mT)[:, each[:, None], at]
        scores += (k @ by_query.mT)[:, each[None, :], at]
        scores *= np.float32((3 * _HEAD) ** -0.5)
        return scores


def _attend(
    layer: str,
    q: Floats,
    k: Floats,
    v: Floats,
    spans: list[slice],
    score: Callable[[str, Floats, Floats], Floats],
) -> Floats:
    mixed = np.empty_like(v)
    for span in spans:
        _heads(mixed[span])[:] = _softmax(score(layer, _heads(q[span]), _heads(k[span]))) @ _heads(v[span])
    return mixed


def _spans(texts: Tokens) -> list[slice]:
    return [slice(*ends) for ends in pairwise(accumulate(map(len, texts), initial=0))]


def _heads(x: Floats) -> Floats:
    return x.reshape(len(x), -1, _HEAD).transpose(1, 0, 2)


@cache
def _distances(length: int) -> NDArray[np.int64]:
    return np.subtract.outer(np.arange(length), np.arange(length))


def _softmax(x: Floats) -> Floats:
    powers: Floats = np.exp(x - x.max(-1, keepdims=True))
    powers /= powers.sum(-1, keepdims=True)
    return powers


def _gelu(x: Floats) -> Floats:
    """The tanh form, as NumPy has no error function. It is within 0.0005 of the exact one."""
    y = x * x
    y *= 0.0356774
    y += 0.7978846
    y *= x
    np.tanh(y, out=y)
    y += 1
    y *= x
    y *= 0.5
    return y
