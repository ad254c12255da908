"""The user's own Mem0 configuration. It can name servers and keys, so a repository never supplies it."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mce.decoding import from_json, from_yaml
from mce.errors import MceError
from mce.integrations.mem0.purge import EMBEDDED

MAX_BYTES = 1 << 20
_PARTS = ("vector_store", "embedder", "llm", "reranker")
_PLAIN = ("history_db_path", "version", "custom_instructions")
_PLACES = ("path", "url", "host")


@dataclass(frozen=True)
class Config:
    path: Path | None = None
    values: dict[str, Any] = field(default_factory=dict, repr=False)

    @property
    def target(self) -> str:
        """The store's name in the audit."""
        return str(self.path) if "vector_store" in self.values else EMBEDDED

    @property
    def label(self) -> str:
        return "the embedded Mem0 store" if self.target == EMBEDDED else f"the Mem0 store of {self.path}"

    @property
    def collection(self) -> str:
        """Its name in the embedded store. Vectors of two models cannot be compared, so each has its own."""
        if not (embedder := self.values.get("embedder")):
            return "mce"
        model = [embedder["provider"], *map(embedder["config"].get, ("model", "embedding_dims"))]
        return f"mce_{hashlib.sha256(repr(model).encode()).hexdigest()[:8]}"


def load_config(path: Path | None) -> Config:
    """Read the dictionary that `Memory.from_config` takes, as JSON or YAML."""
    if path is None:
        return Config()
    path = path.expanduser().resolve()
    values = _read(path)
    hint = 'It should look like {"vector_store": {"provider": "qdrant", "config": {"url": "..."}}}.'
    if not isinstance(values, dict):
        raise MceError(f"{path} is not a Mem0 configuration", hint=hint)
    # Mem0 ignores a key that it does not know, and a misspelt one would send the notes elsewhere.
    if unknown := [str(key) for key in values if key not in (*_PARTS, *_PLAIN)]:
        known = ", ".join((*_PARTS, *_PLAIN))
        raise MceError(f"{path} has keys that Mem0 does not use: {', '.join(unknown)}", hint=f"Use {known}.")
    values = {key: value for key, value in values.items() if value is not None}
    for name in values.keys() & _PARTS:
        part = values[name]
        if not isinstance(part, dict) or not isinstance(part.get("provider"), str):
            raise MceError(f"`{name}` in {path} needs a `provider`", hint=hint)
        if stray := [str(key) for key in part if key not in ("provider", "config")]:
            cause = f"`{name}` in {path} has keys that Mem0 would ignore: {', '.join(stray)}"
            raise MceError(cause, hint="Put its options under `config`.")
        part["provider"] = part["provider"].strip().lower()
        part["config"] = part.get("config") or {}
        if not isinstance(part["config"], dict):
            raise MceError(f"`{name}.config` in {path} must be a mapping", hint=hint)
    if store := values.get("vector_store"):
        options = store["config"]
        if store["provider"] in ("qdrant", "chroma", "faiss") and not any(map(options.get, _PLACES)):
            cause = f"`vector_store` in {path} names no place, so Mem0 would use the temporary folder"
            raise MceError(cause, hint="Give it a `url`, a `host` and `port`, or a `path`.")
        if store["provider"] == "qdrant" and options.get("host"):
            options.setdefault("port", 6333)  # Without a port, Mem0 ignores the host.
        if options.get("path"):
            options["path"] = str(path.parent / Path(str(options["path"])).expanduser())
    return Config(path, values)


def _read(path: Path) -> object:
    import yaml

    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        cause = f"the Mem0 configuration {path} is not a file of at most {MAX_BYTES >> 20} MiB"
        raise MceError(cause, hint="Check --mem0-config or MCE_MEM0_CONFIG.")
    is_json = path.suffix.lower() == ".json"
    try:
        return from_json(path.read_bytes()) if is_json else from_yaml(path.read_bytes())
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        # The parser's own message quotes the line, which may hold a key.
        mark = getattr(error, "problem_mark", None)
        line = mark.line + 1 if mark else getattr(error, "lineno", None)
        place = f" (line {line})" if line else ""
        raise MceError(f"{path} is not valid {'JSON' if is_json else 'YAML'} in UTF-8{place}") from None
