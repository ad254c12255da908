"""The one module that talks to Mem0."""

import logging
import os
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, NamedTuple

from mce.errors import MceError, MissingExtra
from mce.integrations.mem0 import entities, providers
from mce.integrations.mem0.config import Config
from mce.integrations.mem0.purge import EMBEDDED, mem0_folder, store_locked
from mce.integrations.mem0.scope import Scope
from mce.project import Project
from mce.storage.state import LOCK_SECONDS
from mce.text.markup import one_line

MAX_MEMORIES = 100_000
_OURS = "code-dreaming"


class Held(NamedTuple):
    """A memory in the store."""

    id: str
    text: str
    metadata: dict[str, Any]
    score: float = 0


@dataclass
class Store:
    """One org's memories of one repository."""

    memory: Any
    scope: Scope
    extract: Callable[[str], list[tuple[str, str]]] | None
    """Finds the entities in a text, if there is a model for that."""

    def held(self) -> list[Held]:
        """What code-dreaming has put there, from any machine."""
        # Mem0 has no paging, and a strict Qdrant server filters by no key but the ids.
        for limit in (1_000, 10_000, MAX_MEMORIES + 1):
            found = self.memory.get_all(filters=self.scope.ids, top_k=limit)["results"]
            if len(found) < limit:
                return [each for each in self._in_scope(found) if each.metadata.get("source") == _OURS]
        raise MceError(f"this org and repository have more than the limit of {MAX_MEMORIES:,} memories")

    def search(self, query: str, limit: int) -> list[Held]:
        found = self.memory.search(query, filters=self.scope.ids, top_k=limit, threshold=0.0)["results"]
        return self._in_scope(found)

    def put(self, text: str, metadata: dict[str, Any], old: str | None) -> tuple[str, int]:
        """Add a text, or replace that of the memory `old`. Returns its id and its number of entities."""
        names = self.extract(text) if self.extract else []
        # A memory counts as sent only once it has its digest, so a run that is cut off leaves none unlinked.
        first = {**metadata, "source": _OURS, **({"digest": ""} if names else {})}
        if old:
            self._open_entities()
            with _entities_by(lambda _: []):
                self.memory.update(old, text=text, metadata=first)
        key = old or self.memory.add(text, metadata=first, infer=False, **self.scope.ids)["results"][0]["id"]
        for kind, name in names:
            self.memory._upsert_entity(name, kind, key, self.scope.ids)
        if names:
            self.memory.update(key, metadata=metadata)
        return key, len(names)

    def withdraw(self, key: str) -> None:
        self._open_entities()
        self.memory.delete(key)

    def _open_entities(self) -> object:
        """Mem0 unlinks a memory's entities only if this process has opened their collection."""
        return self.memory.entity_store

    def _in_scope(self, found: list[dict[str, Any]]) -> list[Held]:
        """Mem0 has many back ends, and not all match a filter exactly."""
        return [
            Held(each["id"], each["memory"], each.get("metadata") or {}, each.get("score") or 0)
            for each in found
            if self.scope.ids.items() <= each.items()
        ]


def require_extra() -> None:
    if not all(map(find_spec, ("mem0", "huggingface_hub", "onnxruntime", "tokenizers"))):
        raise MissingExtra("Mem0", "mem0")


@contextmanager
def open_store(project: Project, scope: Scope, config: Config, say: Callable[[str], None]) -> Iterator[Store]:
    """Open the store, waiting for other runs. Whatever fails in the library becomes an `MceError`."""
    require_extra()
    with store_locked(project), _quiet(), ExitStack() as stack:
        # Mem0 reads these as it is imported.
        os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=str(mem0_folder(project)))
        os.environ.update(ANONYMIZED_TELEMETRY="False", HF_HUB_DISABLE_TELEMETRY="1")
        os.environ.update(ORT_DISABLE_TELEMETRY="1")
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
        try:
            memory = _connect(project, config)
            stack.callback(_close, memory)
            if isinstance(memory.embedding_model, providers.LocalEmbedder):
                memory.embedding_model.say = say
            extract = _extractor(memory, config)
            stack.enter_context(_entities_by(extract or (lambda _: [])))
            yield Store(memory, scope, extract)
        except MceError:
            raise
        except Exception as error:
            hint = f"Check {config.path} and what it names." if config.path else ""
            raise MceError(f"cannot use {config.label}: {_cause(error, config)}", hint=hint) from None


def _connect(project: Project, config: Config) -> Any:
    from mem0 import Memory
    from mem0.vector_stores.qdrant import Qdrant

    # Keyword search would fetch a second model unasked. Recall has its own.
    Qdrant._get_bm25_encoder = lambda _: None
    settings = _settings(project, config)
    deadline = time.monotonic() + LOCK_SECONDS
    while True:
        try:
            return Memory(settings)
        except RuntimeError as error:
            # A `path` in the user's configuration is shared with programs that don't take our lock.
            if "already accessed" not in str(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.5)


def _settings(project: Project, config: Config) -> Any:
    from mem0.configs.base import MemoryConfig
    from mem0.utils.factory import EmbedderFactory, LlmFactory

    # The audit is the history, so Mem0's second copy of every text is not kept.
    values = {"history_db_path": ":memory:", **config.values}
    embedder = values.get("embedder")
    if config.target == EMBEDDED:
        options = {"path": str(mem0_folder(project) / "store"), "collection_name": config.collection}
        values["vector_store"] = {"provider": "qdrant", "config": {**options, "on_disk": True}}
    settings = MemoryConfig(**values)
    store = settings.vector_store.config
    if hasattr(store, "embedding_model_dims") and "embedding_model_dims" not in store.model_fields_set:
        store.embedding_model_dims = providers.DIMENSIONS
        if embedder:
            model = EmbedderFactory.create(embedder["provider"], embedder["config"], store)
            store.embedding_model_dims = len(model.embed("size", "search"))
    if not embedder:
        EmbedderFactory.provider_to_class[_OURS] = f"{providers.__name__}.LocalEmbedder"
        settings.embedder.provider = _OURS
    if "llm" not in values:
        LlmFactory.register_provider(_OURS, f"{providers.__name__}.NoModel")
        settings.llm.provider = _OURS
    return settings


def _extractor(memory: Any, config: Config) -> Callable[[str], list[tuple[str, str]]] | None:
    from mem0.utils import entity_extraction, spacy_models

    has_spacy = all(map(find_spec, ("spacy", "en_core_web_sm")))
    if not has_spacy:  # Or Mem0 would download that model unasked.
        spacy_models._load_failed_full = spacy_models._load_failed_lemma = True
    if "llm" in config.values:
        return lambda text: entities.named_in(memory.llm, text)
    return entity_extraction.extract_entities if has_spacy else None


@contextmanager
def _entities_by(extract: Callable[[str], list[tuple[str, str]]]) -> Iterator[None]:
    """Mem0 has no setting for how it finds the entities of a query or of an updated text."""
    from mem0.memory import main

    before, main.extract_entities = main.extract_entities, extract
    try:
        yield
    finally:
        main.extract_entities = before


def _close(memory: Any) -> None:
    memory.close()
    # That leaves a local Qdrant locked.
    if close := getattr(getattr(memory.vector_store, "client", None), "close", None):
        close()


@contextmanager
def _quiet() -> Iterator[None]:
    before = logging.root.manager.disable
    logging.disable(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)


def _cause(error: Exception, config: Config) -> str:
    """The library's message, without the keys and passwords of the configuration."""
    text = str(error) or type(error).__name__
    if type(error).__name__ == "ValidationError" and (errors := getattr(error, "errors", None)):
        text = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in errors())
    for part in config.values.values():
        for name, value in part["config"].items() if isinstance(part, dict) else ():
            if value and isinstance(value, str) and any(w in str(name) for w in ("key", "password", "token")):
                text = text.replace(value, "[REDACTED]")
    return one_line(text, 300)
