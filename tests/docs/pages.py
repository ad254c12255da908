"""The manual's pages, as a Markdown parser reads them."""

import functools
import re

from markdown_it import MarkdownIt

from tests.helpers import SOURCE

README, DOCS = SOURCE / "README.md", SOURCE / "docs"
PAGES = [README, SOURCE / "runbook.md", SOURCE / "CHANGELOG.md", *sorted(DOCS.glob("*.md"))]


@functools.cache
def tokens(page):
    blocks = MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))
    return [each for block in blocks for each in (block, *(block.children or ()))]


def fences(page, *languages):
    return [each.content for each in tokens(page) if each.type == "fence" and each.info in languages]


def spans(page):
    return [each.content for each in tokens(page) if each.type == "code_inline"]


def links(page):
    targets = (each.attrs.get("href") or each.attrs.get("src") for each in tokens(page))
    return [each for each in targets if each and "://" not in each]


def anchors(page):
    """As GitHub makes them from headings."""
    every = tokens(page)
    titles = (every[at + 1].content for at, each in enumerate(every) if each.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}
