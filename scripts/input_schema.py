#!/usr/bin/env python3
"""Writes assets/review-add.schema.json from the types that `mce review add` reads its input with."""

import json
import sys
from pathlib import Path
from typing import Any, Literal

import msgspec

SOURCE = Path(__file__).resolve().parent.parent
SCHEMA = SOURCE / "assets" / "review-add.schema.json"


def with_keys(shapes: dict[str, type], key: str, suffix: str, *more: tuple[Any, ...]) -> list[type]:
    """Each shape, with the `key` that chooses it and the fields that all of them share."""
    made = []
    for shape in dict.fromkeys(shapes.values()):
        names = tuple(name for name, each in shapes.items() if each is shape)
        made.append(
            msgspec.defstruct(
                shape.__name__.removesuffix("Request").removesuffix("Verdict") + suffix,
                [(key, Literal[names]), *more],
                bases=(shape,),
                namespace={"__doc__": shape.__doc__},
                kw_only=True,
            )
        )
    return made


def render() -> str:
    from mce.audit.answers import Ids
    from mce.audit.asks import ASKS
    from mce.review.intake import Answer, Id, Quotes
    from mce.review.kinds import PROPOSALS, VERDICTS
    from mce.review.sources import QUOTES

    ids = ("id", Id, msgspec.UNSET), ("ids", Ids, msgspec.UNSET)
    verdicts = with_keys(VERDICTS, "verdict", "Verdict", *ids)
    for name, ask in ASKS.items():
        own = {verdict: shape for verdict, shape in ask.verdicts.items() if shape not in VERDICTS.values()}
        verdicts += with_keys(own, "verdict", f"On{name.title()}", *ids)
    proposals = with_keys(PROPOSALS, "kind", "Proposal", ("evidence", Quotes))
    _, definitions = msgspec.json.schema_components([Answer, *verdicts, *proposals, *QUOTES.values()])

    def any_of(shapes: Any) -> dict[str, Any]:
        return {"anyOf": [{"$ref": f"#/$defs/{shape.__name__}"} for shape in shapes]}

    # The items of these lists are read one at a time, so their types do not say what they hold.
    answer = definitions.pop("Answer")
    answer["properties"]["verdicts"]["items"] = any_of(verdicts)
    answer["properties"]["proposals"]["items"] = any_of(proposals)
    for shape in verdicts:
        definitions[shape.__name__]["anyOf"] = [{"required": ["id"]}, {"required": ["ids"]}]
    for shape in proposals:
        definitions[shape.__name__]["properties"]["evidence"]["items"] = any_of(QUOTES.values())
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | answer | {"minProperties": 1, "$defs": definitions}, indent=2) + "\n"


if __name__ == "__main__":
    sys.path.insert(0, str(SOURCE))
    SCHEMA.write_text(render(), encoding="utf-8")
