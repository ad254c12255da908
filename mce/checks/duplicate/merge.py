"""The edits that give a surviving note whatever only its copies held."""

import json
import os
from collections.abc import Iterator

from mce.checks.duplicate.sameness import normalise, same_code
from mce.checks.finding import Edit, splice
from mce.memory.document import Document
from mce.memory.frontmatter import Field, read_frontmatter
from mce.memory.frontmatter_edits import add_items, add_records
from mce.redact import redact

_LISTS = ("files_touched", "symbols", "symbols_touched", "commands", "tags")
_BOOKKEEPING = ("node_type", "originsessionid", "modified")


def merge_edits(survivor: Document, copies: list[Document]) -> list[Edit] | None:
    """None if the survivor's frontmatter cannot take the additions and still read the same."""
    additions = []
    known = {(item.keys[0], item.value) for item in survivor.front.fields}
    for key in _LISTS:
        values = dict.fromkeys(
            item.value for copy in copies for item in copy.front.under(key) if _is_item(item)
        )
        new = [value for value in values if (key, value) not in known]
        if new and survivor.front.closing and (addition := add_items(survivor, key, list(map(redact, new)))):
            additions.append(addition)
            known |= {(key, value) for value in new}
    records = [record for copy in copies for record in _records(survivor, copy, known)]
    if not (addition := add_records(survivor, "merged_from", records)):
        return None
    edits = [Edit(survivor.path, *each) for each in (*additions, addition)]
    if extra := "".join(_extra_bodies(survivor, copies)):
        text = ("" if survivor.text.endswith("\n") else "\n") + extra
        edits.append(Edit(survivor.path, len(survivor.text), len(survivor.text), _with_ends(text, survivor)))
    merged = read_frontmatter(splice(survivor.text, edits))
    wanted = {(item.keys[0], item.value) for item in survivor.front.fields if item.value}
    wanted |= {("merged_from", value.strip()) for record in records for value in record.values()}
    return edits if wanted <= {(item.keys[0], item.value) for item in merged.fields} else None


def _is_item(item: Field) -> bool:
    return len(item.keys) == 1 or (len(item.keys) == 2 and isinstance(item.keys[1], int))


def _records(
    survivor: Document, copy: Document, known: set[tuple[str | int, str]]
) -> Iterator[dict[str, str]]:
    """The copy's entry for `merged_from`, then the entries that it had itself."""
    record = {"file": redact(os.path.relpath(copy.path, survivor.path.parent).replace(os.sep, "/"))}
    earlier: dict[object, dict[str, str]] = {}
    compared = ("task", "decisions") if copy.is_episode else ()
    for item in copy.front.fields:
        key = item.keys[0]
        if key == "merged_from":
            earlier.setdefault(item.keys[1:2], {})[_label(item.keys[2:]) or "file"] = redact(item.value)
        elif key in ("name", "description") or not (
            key in (*_BOOKKEEPING, *compared) or (key, item.value) in known
        ):
            record["its_file" if key == "file" else _label(item.keys)] = redact(item.value)
    yield {key: value for key, value in record.items() if value}
    yield from earlier.values()


def _label(keys: tuple[str | int, ...]) -> str:
    label = ".".join(map(str, keys))
    return label if label.replace(".", "_").isidentifier() or not label else json.dumps(label)


def _extra_bodies(survivor: Document, copies: list[Document]) -> Iterator[str]:
    """Episodes are equal by task and decisions, so their bodies may differ."""
    held = {normalise(survivor.body): survivor}
    for copy in copies:
        body = normalise(copy.body)
        if body and not (body in held and same_code(copy, held[body])):
            held.setdefault(body, copy)
            yield f"\n## From {redact(copy.path.stem)}\n\n{redact(copy.body.strip())}\n"


def _with_ends(text: str, like: Document) -> str:
    return text.replace("\r\n", "\n").replace("\n", like.newline)
