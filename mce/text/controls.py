"""Control characters, which can drive a terminal or reorder the text around them."""

import re

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# Joiners and marks of direction are left out, as emoji and several scripts need them.
_INVISIBLE = re.compile(r"[\u200b\u2028\u2029\u2060-\u2064\ufeff\U000e0000-\U000e007f]")


def unseen_in(text: str) -> set[str]:
    """The characters that a diff of `text` would not show as they are."""
    return {*_CONTROL.findall(text), *_INVISIBLE.findall(text)} - {"\r"}


def without_controls(text: str) -> str:
    """`text` with a replacement character for each one but tab and newline."""
    return _CONTROL.sub("\ufffd", text)
