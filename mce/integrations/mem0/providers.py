"""What Mem0 runs on when the user names no models. Its own defaults are OpenAI's."""

import textwrap
from collections.abc import Callable
from typing import Any

from mce.errors import MceError
from mce.text import semantic
from mce.text.semantic import model

DIMENSIONS = model.WIDTH
# The model reads 128 tokens, so a longer text is the mean of its first pieces.
_PIECE_CHARS = 400
_PIECES = 8


class NoModel:
    """Mem0 insists on a language model, which storing a text as it is never calls."""

    def __init__(self, config: Any) -> None:
        self.config = config


class LocalEmbedder:
    """The model is fetched on first use: a run with nothing to send needs none."""

    def __init__(self, config: Any) -> None:
        self.config = config
        self.say: Callable[[str], None] = lambda _: None

    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        if cause := model.obtain(self.say):
            hint = "Run it again with a network, or name an `embedder` in --mem0-config."
            raise MceError(f"cannot fetch {model.NAME}: {cause}", hint=hint)
        pieces = textwrap.wrap(text[: _PIECES * _PIECE_CHARS], _PIECE_CHARS) or [text]
        mean = semantic.embed(pieces).mean(axis=0)
        return [float(number) for number in mean / (mean @ mean) ** 0.5]

    def embed_batch(self, texts: list[str], memory_action: str | None = None) -> list[list[float]]:
        return [self.embed(text) for text in texts]
