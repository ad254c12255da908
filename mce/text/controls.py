"""Control characters, which can drive a terminal or reorder the text around them."""

import re

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def without_controls(text: str) -> str:
    """`text` with a replacement character for each one but tab and newline."""
    return _CONTROL.sub("\ufffd", text)
