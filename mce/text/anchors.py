"""The places in a Markdown file that a link's `#fragment` can name."""

import re
import unicodedata
from collections.abc import Iterable

from mce.text.markdown import parse_blocks

_EXPLICIT = re.compile(r"""\b(?:id|name)=["']?([^\s"'>]++)|\{:? ?#([^\s}]++)""")
_MARKUP = re.compile(r"\]\([^()]{0,500}\)|</?[a-z][^<>]{0,200}>|\{:? ?#[^{}]{0,200}\}|&\w{2,8};")
_TITLE = re.compile(r"^title:(.*)", re.M)
_REPEAT = re.compile(r"[-_]\d{1,2}$")


def key(fragment: str) -> str:
    """Only letters and digits count, since each site has its own rules for the rest."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", fragment).casefold()))


def slug(title: str) -> str:
    """A heading's anchor as GitHub spells it."""
    return re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")


class Anchors:
    """The headings of a text, and the ids that it gives by hand."""

    def __init__(self, text: str) -> None:
        text = text.removeprefix("\ufeff")
        written = [text[block.start : block.end] for block in parse_blocks(text) if block.kind == "heading"]
        self.titles = [_MARKUP.sub("", title).strip() for title in written]
        explicit = (match[1] or match[2] for match in _EXPLICIT.finditer(text))
        # In a code span, `<name>` is text and no tag.
        self._keys = set(map(key, (*self.titles, *written, *explicit, *_TITLE.findall(text))))

    def __contains__(self, fragment: str) -> bool:
        return not self._keys.isdisjoint(_keys_of(fragment))

    def title_of(self, fragment: str) -> str | None:
        wanted = _keys_of(fragment)
        return next((title for title in self.titles if key(title) in wanted), None)

    def renamed(self, fragment: str, after: "Anchors") -> str | None:
        """The anchor of the heading that has the same words but for a number, or took this one's place."""
        from difflib import SequenceMatcher

        title = self.title_of(fragment)
        if title is None:
            return None
        alike = [each for each in after.titles if _words(each) == _words(title)]
        if len(alike) == 1:
            return slug(alike[0])
        at = self.titles.index(title)
        for change, start, end, new_start, new_end in SequenceMatcher(
            None, self.titles, after.titles
        ).get_opcodes():
            if change == "replace" and start <= at < end and end - start == new_end - new_start == 1:
                return slug(after.titles[new_start])
        return None


def _keys_of(fragment: str) -> Iterable[str]:
    """`usage-1` is the second heading "Usage"."""
    return {key(fragment.removeprefix("user-content-")), key(_REPEAT.sub("", fragment))}


def _words(title: str) -> str:
    return "".join(filter(str.isalpha, key(title)))
