"""What Mem0 runs on when the user names no models. Its own defaults are OpenAI's."""

from collections.abc import Callable
from functools import cache
from typing import Any

from mce.errors import MceError

MODEL = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 384
_WEIGHTS = "onnx/model.onnx"
_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", _WEIGHTS)


class NoModel:
    """Mem0 insists on a language model, which storing a text as it is never calls."""

    def __init__(self, config: Any) -> None:
        self.config = config


class LocalEmbedder:
    """The model is loaded on first use: a run with nothing to send needs none."""

    def __init__(self, config: Any) -> None:
        self.config = config
        self.say: Callable[[str], None] = lambda _: None

    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        return self.embed_batch([text])[0]

    def embed_batch(self, texts: list[str], memory_action: str | None = None) -> list[list[float]]:
        if not hasattr(self, "_model"):
            self._model = _load(_fetch(self.say))
        return [vector.tolist() for vector in self._model.embed(texts)]


def _fetch(say: Callable[[str], None]) -> str:
    """The model's folder in the hub's cache. The hub is asked only for what is not there yet."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    found = {name: try_to_load_from_cache(MODEL, name) for name in _FILES}
    if missing := [name for name, path in found.items() if not isinstance(path, str)]:
        say(f"Fetching the embedding model {MODEL} from Hugging Face (90 MB, only this once).")
        try:
            found |= {name: hf_hub_download(MODEL, name) for name in missing}
        except Exception as error:
            hint = "Run it again with a network, or name an `embedder` in --mem0-config."
            raise MceError(f"could not fetch {MODEL}: {type(error).__name__}", hint=hint) from None
    return str(found["config.json"]).removesuffix("config.json")


@cache
def _load(folder: str) -> Any:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    if MODEL not in {each["model"] for each in TextEmbedding.list_supported_models()}:
        TextEmbedding.add_custom_model(
            MODEL, PoolingType.MEAN, True, ModelSource(hf=MODEL), DIMENSIONS, model_file=_WEIGHTS
        )
    # With no cache folder named, fastembed makes one in the temporary folder.
    return TextEmbedding(MODEL, cache_dir=folder, specific_model_path=folder)
