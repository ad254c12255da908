"""Reading the words around a reference, for cues that it is not presented as existing now.

Cues are read beside the reference, in its sentence and block, in what leads into it, in the headings above
it, and at the top of its note.
"""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import pairwise

from mce.hosts import GUIDE_NAMES
from mce.memory.claims.cues import families_in, is_dated
from mce.memory.document import Document
from mce.text.dates import ANY_DATE, FULL_DATE
from mce.text.markdown import Block, sentences

# How far a cue can stand from its reference, in characters.
MAX_REACH = 400

MARK = re.compile(r"(?:  #)? \[STALE(?::? (?:`[^`\n]{1,400}+`|[^\]\n]){1,600}+)?\]")


def _cues(**patterns: str) -> re.Pattern[str]:
    """One pattern, whose matching group names the cue."""
    return re.compile("|".join(f"(?P<{name}>{each})" for name, each in patterns.items()), re.IGNORECASE)


# The cue that a family of words gives, by where it stands.
_IN_SENTENCE = frozenset({"gone", "planned", "invented", "transient", "elsewhere", "past", "dated"})
_IN_BLOCK = {**dict.fromkeys(("gone", "past", "step"), "change nearby"), "against": "warning nearby"}
_ABOVE = {
    **dict.fromkeys(("gone", "old"), "under gone"),
    **dict.fromkeys(("planned", "plan"), "under plan"),
    **dict.fromkeys(("dated", "log"), "under log"),
    **dict.fromkeys(("sample", "invented"), "under sample"),
    "mock": "invented",
    "bad": "under bad",
    "transient": "transient",
}
WEAK_CUES = frozenset({"past", "elsewhere", *_IN_BLOCK.values()})
"""These are common in sentences about the present too."""

# The code spans listed before a reference share its cue: "not `a`, `b` or `c`".
_LISTED_BEFORE = re.compile(r"(?:`[^`]++`(?:\s*+[,/]|\s++(?:and|n?or)\b)++\s*+)++`?$")
_OPENERS = " \t\r\n`*_\"'([:@：-"
_LAST_WORDS = 48
_FEW_WORDS = r"(?:\s+(?!(?:to|in|for|from|with|using|via|of|under)\b)[\w-]+){0,3}"
_BEFORE = _cues(
    gone=r"\b(?:old|legacy|was(?: in| at| called| named)?|instead of|rather than|replac(?:es|ing)|supersedes"
    r"|(?:remov|delet|renam)(?:e|ing)|stale|dead|ex|antes|antig[ou]\w*|ancien\w*|vecchi[oa]|alte[nrs]?|zuvor"
    r"|стар[ыао]\w+|구|기존|used to (?:be|live)(?: in| at)?)(?: the)?$"
    r"|(?:[旧舊]|(?<![还還复復])原)(?: ?[\w./-]+ ?[的の])?$|以前[的の]$",
    negated=r"\b(?:no(?: [\w-]+)?|not|never(?: an?)?|without|avoid|(?:not|never|\w+n't) (?:use|call|have|add)"
    r"(?: the| an?)?|(?:no|zero)(?: [\w-]+){0,2} (?:callers?|references?|uses|matches) (?:of|to|for))$",
    foreign=r"(?<=[a-z,] )(?-i:[A-Z][a-z]+)['’]s$|\b(?:upstream|their|third-party|your own)$",
    planned=rf"\b(?:create|creating|new(?: file)?|(?:add|write|make) an?){_FEW_WORDS}$",
    transient=r"\b(?:creates|generates?|produces|emits|outputs?|writes|(?:writ\w+|saved?) (?:to|as))$",
    instance=r"\blike$",
    invented=r"\b(?:camel|pascal|snake|kebab)[ _-]?case$",
)
_INSTANCE = re.compile(r"(?:e\.g\.|\beg\.|for (?:example|instance)|examples?\W{0,3}:|such as)([^;)]{0,120})$")
# A quoted sentence after "e.g." shows how to word something, whatever it names.
_QUOTED_SENTENCE = re.compile(r"[,:\s*_]{1,4}[\"“][^\"”`\s]+ [^\"”]*$")
_AFTER = _cues(
    # An arrow to another name tells of a move, and an arrow to plain words only describes.
    arrow=r"[`*\s]*(?:→|->|=>|⇒)[*\s]*(?:[`\[]|[\w-]*(?:/|[._]\w|(?-i:[a-z][A-Z]))|\w+\W*$)",
    gone=r"[`*\s]*(?:became|is now|is missing|not found|had\b|used to\b|\((?:old|legacy|now\b))",
    negated=r"[`*\s]*(?:ではな|가 아니|이 아니)",
    planned=r"[`*\s#(—–-]*(?:new|future)\W*(?:\)|$)",
    transient=r"[`*\s#(—–-]*(?:(?:is |are )?(?:auto-?)?generated\b|optional\W*(?:\)|$)|2> ?/dev/null)"
    r"|.{0,40}\b(?:creat|generat|writ|buil|download)\w+(?: [\w-]+){0,4} at run ?time",
)
# "Fixed the race", "we added": work that was done. "Located in" and "Shared helpers" are no such thing.
_WORKED = re.compile(
    r"(?:^[\W\d_]*|\b(?:I|we|was|were|then) (?:\w+ly )?)"
    r"(?:(?:review|audit|check|test|fix|address|confirm|add|shipp|land|patch|finish|implement|refactor)ed"
    r"|(?:approv|resolv|complet|merg|chang|updat|creat|reproduc|investigat|introduc)ed"
    r"|modified|verified|found|ran|wrote|broke|failed)(?![\w-])(?! (?:in|by|at|on|with|via|from|under)\b)",
    re.IGNORECASE,
)
# A heading over finished work, such as "Packages added". "Fixed layout" and "Resolved paths" are not.
_FINISHED = re.compile(
    r"[\W\d]{0,12}(?:\w+ly )?(?:completed|finished|resolved|fixed|closed|solved|shipped|done)"
    r"(?:\W*$| \(|(?: \w+)? (?:issue|bug|problem|finding|milestone|phase|sprint|task|ticket|item|work)s?\b)"
    r"|\W{0,12}\w+s (?:added|changed|created|installed|modified|updated|upgraded)\W*$",
    re.IGNORECASE,
)
_DAY = re.compile(ANY_DATE)
_NEWS = re.compile(
    r"\b(?:\w{3,}ed|found|scan|audit|review|sweep|findings|investigation|updates|changes|fixes|additions|done"
    r"|log|session)\b",
    re.IGNORECASE,
)
_REVIEWED = re.compile(r"(?<!is )(?<!are )(?<!be )(?<!-)\b(?:reviewed|audited)\b", re.I)
_RECORD_NAME = re.compile(
    rf"{FULL_DATE}|(?:^|[\W_])(?:changelog|retrospective|(?:pr|session)[-_ ]#?\d+)", re.I
)
# `phase7_wave1` and `task-24` count pieces of work. `01-setup`, `e2e` and `v2` do not.
_NUMBERED_NAME = re.compile(r"[^\W\d_]{3}[-_]?\d")
_FIRST_PARAGRAPH = re.compile(r"(?:\s*+#[^\n]*+)*+\s*+((?!\d+[.)] )\w[^\n]*)")
# A full stop, or the colon of a label such as "Date:".
_END_OF_STATEMENT = re.compile(r"[.!?]\s|[:：。]")
_RETIRED = re.compile(
    r"^[\W_]{0,12}(?:status\W{1,6})?(?:superseded|deprecated|obsolete|archived|historical|retired)\b",
    re.I | re.M,
)
_SAYS_GONE = re.compile(
    r"[`*_\s]*+(?:\w++ )?(?:is|are|was|were|has been|have been|gets?) (?:(?:\w+ly|now|since|later) )?[*_]*"
    r"(?:removed|deleted|gone|temporary|ephemeral|git-?ignored|(?:not|never) (?:committed|tracked))\b"
    r"|[`*_\s]*no longer exists?\b",
    re.IGNORECASE,
)
_ENDED = re.compile(r"\b(?:(?:deletion|removal) of|(?:we|I) (?:deleted|removed))[\s`*]*$", re.I)
# After a reference, these words tell what it does and not what became of it: "lists archived orders".
_ITS_WORK = re.compile(
    r"\b(?:(?:re)?moved|deleted|renamed|deprecated|archived|dropped|planned|temporary|untracked)"
    r" (?!(?:as|this|its|was|is|has|plus|thus|\w+ss|(?:day|week|month|year|age)s)\b)[a-z]+s\b"
    r"|(?<!is )(?<!are )\bno longer (?!(?:exist|live|ship|work|run|appear|resolve)s|applies)[a-z-]+s\b",
    re.IGNORECASE,
)
_ADVICE = re.compile(
    r"[\W\d]{0,12}(?:how to apply|rule\W*:|(?:always|never|next time|from now on|going forward)\b(?! \w+ed\b)"
    r"|(?:run|use) `)",
    re.IGNORECASE,
)
_CHECKLIST = re.compile(r"\W*(?:run|check|verify|ensure|confirm|read)\b|.{0,200}\bpass(?:es)?\W*$", re.I)
_GUIDES = frozenset(name.removesuffix(".md") for name in GUIDE_NAMES)
_OPENING = 600
_NEXT_SENTENCE = re.compile(r"\W*(?:it|this|that|they|these|both|now|since|later)\b", re.IGNORECASE)
_NAMES = re.compile(
    r"`[^`\n]*`|\]\([^)\s]{0,1000}+\)"
    r"|(?<![\w./-])(?!\d+/\d+/\d)[\w.-]*+[/_][\w./-]*+|(?<![\w-])[\w-]++\.[a-z]{2,4}\b"
)
_RUN_OF_NAMES = re.compile(r"_(?:,? _)++")
_COMMENT = re.compile(r"^[ \t]*(?://|#|--|/\*|<!--)[^\n]*", re.MULTILINE)
_CAPTION = re.compile(r"\s*[^\n]{1,80}:[ \t\r]*\n")
# A subagent's description shows when to call it, in made-up exchanges between these tags.
_EXAMPLE_TAG = re.compile(r"(?<!`)<(/?)example>")
_QUOTED_TURN = re.compile(r"[\s>*_-]*+(?:user|assistant|human)[*_]*:[*_\s]*+[\"“]", re.IGNORECASE)
_GOOD = re.compile(r"✅|✓|\b(?:good|correct|right|after)\b", re.IGNORECASE)


class Source:
    """A document's text, with our marks blanked out so that they are neither claims nor cues."""

    def __init__(self, document: Document) -> None:
        text = document.text
        self.text = MARK.sub(lambda mark: " " * len(mark[0]), text) if "[STALE" in text else text
        self._stem = document.path.stem
        fields = document.front.fields
        self._summary = "".join(text[f.start : f.end] for f in fields if f.keys == ("description",))[
            :_OPENING
        ]
        self._body = document.front.end
        self._is_note = document.store is not None and not document.is_index
        self._sentences: dict[Block, list[tuple[int, int]]] = {}
        self._cues: dict[tuple[int, int], frozenset[str]] = {}
        self._families: dict[tuple[int, int], set[str]] = {}

    @cached_property
    def _is_record(self) -> bool:
        """Whether the whole note tells of a past time, by its name, its description or its opening."""
        summary = without_names(self._summary)
        is_report = (is_dated(summary) and _NEWS.search(summary)) or _REVIEWED.search(summary)
        return self._is_note and bool(is_report or _RECORD_NAME.search(self._stem) or self._opens_as_report())

    def _opens_as_report(self) -> bool:
        """Whether it begins by saying when something happened, or dates a numbered piece of work.

        This needs no words, so it holds in any language.
        """
        paragraph = _FIRST_PARAGRAPH.match(self.text, self._body, self._body + _OPENING)
        opening = without_names(paragraph[1]) if paragraph else ""
        if _NUMBERED_NAME.search(self._stem) and is_dated(f"{without_names(self._summary)}\n{opening}"):
            return True
        return is_dated(_END_OF_STATEMENT.split(opening)[0])

    @cached_property
    def _is_retired(self) -> bool:
        return self._is_note and bool(_RETIRED.search(self.text, 0, self._body + _OPENING))

    @cached_property
    def _examples(self) -> list[tuple[int, int]]:
        """The spans from `<example>` to `</example>`."""
        tags = pairwise(_EXAMPLE_TAG.finditer(self.text))
        return [(first.end(), second.start()) for first, second in tags if second[1] and not first[1]]

    def _is_in_example(self, at: int) -> bool:
        """Whether it is between example tags, or in a turn of a made-up exchange."""
        line = self.text.rfind("\n", max(at - MAX_REACH, 0), at) + 1
        if line and _QUOTED_TURN.match(self.text, line, at):
            return True
        position = bisect_right(self._examples, (at, len(self.text)))
        return position > 0 and at < self._examples[position - 1][1]

    def cues(self, block: Block | None, start: int, end: int, *, is_run: bool = False) -> frozenset[str]:
        """The cues on the reference at `[start:end]`.

        `is_run` says that it is a command, which "Create a release:" does not announce as yet to come.
        """
        if (start, end) not in self._cues:
            found = self._in_sentence(block, start, end) | self._beside(block, start, end, is_run=is_run)
            if block:
                found |= self._in_block(block, start) | self._above(block)
            if self._is_in_example(start):
                found.add("invented")
            openings = (block.start, self._sentence(block, start)[0]) if block else ()
            is_advice = any(_ADVICE.match(self.text, at) for at in openings)
            if self._is_retired or (self._is_record and not is_advice):
                found.add("record")
            if is_advice and "under log" in found:  # Standing advice outlasts the entry that it is in.
                found.remove("under log")
            if not found.isdisjoint(("gone", "past")):
                found.discard("change nearby")
            self._cues[start, end] = frozenset(found)
        return self._cues[start, end]

    def _words(self, start: int, end: int) -> set[str]:
        """The families of words in a span, which many references may share."""
        if (start, end) not in self._families:
            self._families[start, end] = families_in(without_names(self.text[start:end]))
        return self._families[start, end]

    def _in_sentence(self, block: Block | None, start: int, end: int) -> set[str]:
        before, after = self.around(block, start, end)
        prose = without_names(f"{before}_{_ITS_WORK.sub('', after)}")
        found = families_in(prose) & _IN_SENTENCE
        if _WORKED.search(prose):
            found.add("worked")
        following = self._sentence(block, start)[2]
        if _NEXT_SENTENCE.match(following) and "gone" in families_in(without_names(following)):
            found.add("gone")
        return found

    def _beside(self, block: Block | None, start: int, end: int, *, is_run: bool) -> set[str]:
        before, after = self.around(block, start, end)
        before = _LISTED_BEFORE.sub("", before)[-140:]
        matches = (_BEFORE.search(before.rstrip(_OPENERS)[-_LAST_WORDS:]), _AFTER.match(after))
        found = {match.lastgroup for match in matches if match and match.lastgroup}
        if is_run and ":" in before[-6:]:
            found.discard("planned")
        if instance := _INSTANCE.search(before.lower()):
            found.add("invented" if _QUOTED_SENTENCE.match(instance[1]) else "instance")
        return found

    def _in_block(self, block: Block, at: int) -> set[str]:
        first = max(block.start, at - MAX_REACH)
        if block.kind == "fence":
            caption = _CAPTION.match(self.text, block.start, min(at, block.start + MAX_REACH))
            if caption and "mock" in self._words(*caption.span()):
                return {"invented"}
            # The comment above labels a sample, up to the next comment that does.
            for comment in reversed(list(_COMMENT.finditer(self.text, first, at))):
                if "bad" in self._words(*comment.span()):
                    return {"under bad"}
                if _GOOD.search(comment[0]):
                    break
            return set()
        is_short = block.end - block.start <= 2 * MAX_REACH
        span = (block.start, block.end) if is_short else (first, min(block.end, at + MAX_REACH))
        found = {_IN_BLOCK[family] for family in self._words(*span) & _IN_BLOCK.keys()}
        opening = self.text[block.start : min(block.end, block.start + MAX_REACH)]
        if block.task is False and not _CHECKLIST.match(opening):
            found.add("planned")
        if block.task:
            found.add("worked")
        if opening.lstrip("*_ ").startswith(("❌", "✗", "🚫")):
            found.add("under bad")
        start, end = self._spans(block)[0]
        if block.kind != "row" and at >= end and "dated" in self._words(start, min(end, start + MAX_REACH)):
            found.add("dated nearby")
        return found

    def _above(self, block: Block) -> set[str]:
        """What the headings and lead-ins say of all that follows them."""
        leads: list[Block] = []
        lead = block.lead
        while lead and lead.kind not in ("heading", "fence") and len(leads) < 8:
            leads.append(lead)
            lead = lead.lead
        found = set()
        for each in (*leads, *(each for each in block.headings if not self._names_project(each))):
            start, end = self._spans(each)[-1] if each.kind != "heading" else (each.start, each.end)
            families = self._words(max(start, end - MAX_REACH), end)
            found |= {_ABOVE[family] for family in families & _ABOVE.keys()}
            if block.kind == "fence" and "form" in families:  # A filled-in form, for the agent to imitate.
                found.add("invented")
            if each.kind == "heading" and _FINISHED.match(self.text, start, end):
                found.add("under log")
            if each.task is False:  # An open checkbox.
                found.add("under plan")
            if self.text[start:end].strip("*_: ").lower() == "before":
                found.add("under gone")
        return found

    def is_in_log(self, block: Block | None) -> bool:
        """Whether a heading above dates some work. What follows may tell of that day, or of the present."""
        titles = (self.text[each.start : each.end][:MAX_REACH] for each in (block.headings if block else ()))
        return any(_heads_log_entry(without_names(title)) for title in titles)

    def around(self, block: Block | None, start: int, end: int) -> tuple[str, str]:
        """What the sentence has before and after `[start:end]`, as far as a cue can reach."""
        first, last, _ = self._sentence(block, start)
        return self.text[max(first, start - MAX_REACH) : start], self.text[end : min(last, end + MAX_REACH)]

    def _sentence(self, block: Block | None, at: int) -> tuple[int, int, str]:
        """The span of the sentence at a position, and the next sentence. Outside prose, a line is one."""
        text = self.text
        if block is None or block.kind in ("fence", "row"):
            end = text.find("\n", at, at + 2 * MAX_REACH)
            start = max(at - MAX_REACH, 0)
            return max(text.rfind("\n", start, at) + 1, start), end if end >= 0 else len(text), ""
        spans = self._spans(block)
        position = max(bisect_right(spans, (at, len(text))) - 1, 0)
        following = "".join(
            text[start : min(end, start + MAX_REACH)] for start, end in spans[position + 1 : position + 2]
        )
        return *spans[position], following

    def _spans(self, block: Block) -> list[tuple[int, int]]:
        if block not in self._sentences:
            self._sentences[block] = list(sentences(self.text, block)) or [(block.start, block.end)]
        return self._sentences[block]

    def _names_project(self, heading: Block) -> bool:
        """Whether it is the title of an instruction file, where "Todo" or "Archive" is a mere name."""
        return (
            self._stem.lower() in _GUIDES
            and self.text[: heading.start][:_OPENING].strip("\ufeff \r\n") == "#"
        )


def says_gone(text: str, start: int, end: int) -> bool:
    """Whether the reference at `[start:end]` goes with "was deleted", "the removal of" or the like."""
    return bool(
        _SAYS_GONE.match(text, end, end + MAX_REACH) or _ENDED.search(text, max(start - 30, 0), start)
    )


def _heads_log_entry(words: str) -> bool:
    """As "Completed (March 2026)" or "3 May 2026" do. "Layout (as of May 2026)" tells of the present."""
    if not (_DAY.search(words) and is_dated(words)):
        return False
    is_only_date = not any(map(str.isalpha, _DAY.sub("", words)))
    return is_only_date or bool(_NEWS.search(words))


def without_names(text: str) -> str:
    """Prose without the names in it: `removed_items.py` says nothing of removal."""
    return _RUN_OF_NAMES.sub("_", _NAMES.sub("_", text))
