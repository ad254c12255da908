"""Which models we use, whether they are on this machine, and fetching them."""

import os
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

TOKENIZER = "tokenizer.json"
_PACKAGES = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")


class Model(NamedTuple):
    name: str
    revision: str
    """A commit, since thresholds and cached vectors hold for one set of weights."""
    weights: str
    size: int
    width: int
    """How many numbers it gives for each input."""

    @property
    def folder(self) -> Path:
        return _hub_cache() / f"models--{self.name.replace('/', '--')}" / "snapshots" / self.revision


QUICK = Model(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    "onnx/model_quantized.onnx",
    22_972_370,
    384,
)
CAREFUL = Model(
    "sentence-transformers/all-mpnet-base-v2",
    "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    "model.safetensors",
    437_971_872,
    768,
)
"""Better vectors than `QUICK`'s, at twenty times the cost."""
ENTAILMENT = Model(
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    "model.safetensors",
    368_877_646,
    3,
)


def available(*models: Model) -> bool:
    """Whether the extra is installed and on, and these models (by default `QUICK`) are on the disk."""
    return _enabled() and all(map(_fetched, models or (QUICK,)))


def fetch(models: Iterable[Model], tell: Callable[[str], None], warn: Callable[[str], None]) -> None:
    """Download those that are missing, if the extra is on. A failure is one warning, and no error."""
    for model in models if _enabled() else ():
        if cause := obtain(model, tell):
            warn(f"cannot fetch {model.name}; going on without it (MCE_SEMANTIC=0 stops trying): {cause}")
            return


def obtain(model: Model, tell: Callable[[str], None]) -> str:
    """Download a model if it is missing. Returns the cause of a failure, or nothing."""
    if not _fetched(model):
        tell(f"Fetching {model.name} ({model.size / 1e6:.0f} MB) from Hugging Face, once.")
        try:
            _download(model)
        except Exception as error:  # The hub's client lets its transport's own errors through.
            return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
    return ""


def _enabled() -> bool:
    wanted = os.environ.get("MCE_SEMANTIC", "").strip().lower() not in ("0", "false", "no", "off")
    return wanted and all(map(find_spec, _PACKAGES))


def _fetched(model: Model) -> bool:
    try:
        return (model.folder / model.weights).stat().st_size == model.size and (
            model.folder / TOKENIZER
        ).is_file()
    except OSError:
        return False


def _download(model: Model) -> None:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    # A download tries again for over 20 s before it fails. This says at once that there is no network.
    get_hf_file_metadata(hf_hub_url(model.name, TOKENIZER, revision=model.revision), token=False, timeout=10)
    for name in (TOKENIZER, model.weights):
        # A file that is there already may be the damaged one.
        again = (model.folder / name).exists()
        hf_hub_download(
            model.name,
            name,
            revision=model.revision,
            cache_dir=_hub_cache(),
            token=False,
            force_download=again,
        )
    if not _fetched(model):
        raise OSError("the file that came has the wrong size")


def _hub_cache() -> Path:
    """Where the hub's client keeps models. Importing it to ask would slow every run."""
    setting = os.environ.get
    home = setting("HF_HOME") or os.path.join(setting("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    return Path(os.path.expandvars(os.path.expanduser(setting("HF_HUB_CACHE") or os.path.join(home, "hub"))))
