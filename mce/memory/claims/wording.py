"""Reading the words around a reference: do they present it as existing now?

Cues are read in the reference's own sentence, in what leads into it, and in the headings above it.
"""

import re
from bisect import bisect_right
from functools import cached_property

from mce.hosts import GUIDE_NAMES
from mce.memory.document import Document
from mce.text.dates import ANY_DATE, FULL_DATE
from mce.text.markdown import Block, sentences

# How far a cue can stand from its reference, in characters.
MAX_REACH = 400

MARK = re.compile(r"(?:  #)? \[STALE(?::? (?:`[^`\n]{1,400}+`|[^\]\n]){1,600}+)?\]")


def _cues(**patterns: str) -> re.Pattern[str]:
    """One pattern, whose matching group names the reason."""
    return re.compile("|".join(f"(?P<{name}>{each})" for name, each in patterns.items()), re.IGNORECASE)


_WORKED = (
    r"(?:(?:review|audit|check|test|fix|address|confirm|inspect|flagg|report|add|shipp|land|patch|finish)ed"
    r"|(?:approv|resolv|complet|clos|merg|chang|updat|reproduc|investigat|observ|notic|trac)ed"
    r"|verified|found|ran|wrote|broke|failed)(?![\w-])"
)
_DAY = re.compile(ANY_DATE)
_WORK = re.compile(rf"\b(?:{_WORKED}|(?:scan|audit|review|sweep|findings|investigation)\b)", re.I)
_NEWS = re.compile(r"\b(?:updates|changes|fixes|additions|done|log|session)\b", re.I)
_REVIEWED = re.compile(r"(?<!is )(?<!are )(?<!be )(?<!-)\b(?:reviewed|audited)\b", re.I)
# A date that says how fresh a statement is leaves it a statement about the present.
_FRESHNESS = re.compile(rf"\b(?:last \w+|updated|verified|checked|modified)\W{{1,4}}(?:on )?{ANY_DATE}", re.I)
_REMOVED = (
    r"\b(?:(?:re)?moved|deleted|renamed|replaced|superseded|deprecated|retired|dropped|archived|reverted"
    r"|relocated|migrated|ported|consolidated|eliminated|purged|inlined|obsolete|gone|no longer|any ?more"
    r"|vormals|ehemal\w+|früher\w*|bisherige\w*|alte[rn]? Namen?|hieß|anciennement|autrefois|auparavant"
    r"|précédemment|ancien nom|anteriormente|antiguamente|antigamente|nom(?:br)?e (?:anterior|antig[ou]o?)"
    r"|se llamaba|chamava|precedentemente|in precedenza|vecchio nome|si chiamava|voorheen|dawniej"
    r"|ранее|раньше|бывш\w+|прежн\w+|старое (?:имя|название)"
    r"|formerly|former|previously|originally|(?<!is )(?<!are )(?<!be )used to (?:be|live|have|exist|hold)"
    r"|(?:merged|folded|split|absorbed|extracted|refactored|converted|collapsed) (?:into|from|out|to)"
    r"|removal|deletion|rename (?:of|from)|absent|(?:is|are|now) stale|existed|nonexistent|non-existent"
    r"|(?:not|n't|never) (?:yet |actually |even )?exists?"
    r"|eliminad[oa]s?|borrad[oa]s?|removid[oa]s?|renombrad[oa]s?|renomead[oa]s?|ya no|supprimée?s?"
    r"|renommée?s?|gelöscht|entfernt|umbenannt|rimoss[oaie]|удал[еёи][нл]\w*|переимен[оу]\w+"
    r"|movid[oa]s?|reemplazad[oa]s?|substituíd[oa]s?|excluíd[oa]s?|obsolet[oa]s?|n[oã]o? existe|não \w+ mais"
    r"|déplacée?s?|remplacée?s?|obsolètes?|existe (?:plus|pas)|verschoben|ersetzt|veraltet|nicht mehr"
    r"|eliminat[oai]|spostat[oaie]|rinominat[oaie]|verwijderd|hernoemd|verplaatst|usunię\w+|przeniesion\w+"
    r"|перенес[её]н\w*|перемещ[её]н\w*|устарел\w*|больше не"
    r"|видален\w+|silindi|kaldırıldı|dihapus|đã x[oó][aá])\b"
    r"|n't exist|削除|廃止|移動|改名|删除|刪除|移除|废弃|重命名|삭제|제거"
    r"|存在しない|リネーム|移行|統合|不存在|不再|弃用|廢棄|已删|合并|移至"
    r"|迁[入出移至到]|取代|폐기|더 이상|이동됨"
    r"|旧名|旧称|舊名|舊稱|原名|曾用名|前身|原先|以前は|かつて|元々|이전 이름|옛 이름|예전|이전에는"
)
_PLANNED = (
    r"\b(?:planned|proposed|not yet|to be (?:created|added|written)|todo"
    r"|(?:will|would|could|(?:plan|intend|need|want)s? to|going to)(?: be)? (?:create|add|introduce|live)e?d?"
    r"|geplant|noch nicht|prévue?s?|pas encore|previst[oa]s?|planejad[oa]s?|aún no|todavía no|ainda não"
    r"|планиру\w+|ещ[её] не)\b|予定|未実装|计划|尚未|待实现|예정"
)
_IN_SENTENCE = _cues(
    removed=_REMOVED,
    planned=_PLANNED,
    example=r"\b(?:hypothetical|imagine|suppose|placeholder|naming (?:conventions?|patterns?|schemes?)"
    r"|example (?:nam\w+|paths?|files?)|name (?:\w+ ){1,2}(?:after|like)"
    r"|por e[jx]emplo|par exemple|zum Beispiel|ad esempio|например)\b|\bz\. ?B\.|例えば|例如|比如|예를 들",
    transient=r"\b(?:temporary|git-?ignored|untracked|not (?:committed|tracked|checked in)"
    r"|(?:creat|generat|writ|produc|buil|download|popul|sav)\w+(?: [\w-]+){0,4} at run ?time"
    r"|before merg\w+|(?:if|when|where) (?:it |one |they )?(?:is |are )?(?:present|exists?|available))\b",
    record=rf"^\W{{0,8}}{FULL_DATE}|\b(?:on|in) {FULL_DATE}"
    r"|\b(?:PR|pull request|commit|session)[ -]#?[0-9a-f]*\d"
    rf"|(?:^[\s*_>-]*|\b(?:I|we|was|were|had|been|then|review|audit|(?:round|pass|phase) \d+)"
    rf" (?:\w+ly )?){_WORKED}"
    r"(?! (?:in|by|at|on|with|via|from|under)\b)",
)
_GAP = r"[\s`*_\"'(\[:@]*$"
_FEW_WORDS = r"(?:\s+(?!(?:to|in|for|from|with|using|via|of|under)\b)[\w-]+){0,3}"
# The code spans listed before a reference share its cue: "not `a`, `b` or `c`".
_LISTED_BEFORE = re.compile(r"(?:`[^`]++`(?:\s*+[,/]|\s++(?:and|n?or)\b)++\s*+)++`?$")
_BEFORE = _cues(
    removed=r"\b(?:old|legacy|was(?: in| at| called| named)?|instead of|rather than|replaces|replacing"
    rf"|supersedes|remove|removing|delete|deleting|rename|renaming|stale|dead)(?: the)?{_GAP}"
    r"|(?:\b(?:ex|antes|antig[ou][oa]?s?|ancien(?:ne)?s?|vecchi[oa]|alte[nrs]?|zuvor|стар[ыао]\w+|구|기존)"
    rf"|(?:[旧舊]|(?<![还還复復])原)(?: ?[\w./-]{{1,60}} ?[的の])?|以前[的の])[：-]?{_GAP}",
    negated=rf"\b(?:no(?: [\w-]+)?|not|never(?: an?)?|without|avoid"
    rf"|(?:not|never|\w+n't) (?:use|call|have|add)){_GAP}"
    rf"|\b(?:not|never|\w+n't) (?:use|call|have|add) (?:the|an?){_GAP}"
    r"|\b(?:no|zero)(?: [\w-]+){0,2} (?:callers?|references?|uses|matches) (?:of|to|for) [^;]*$",
    foreign=rf"(?<=[a-z,] )(?-i:[A-Z][a-z]+)['’]s{_GAP}|\b(?:upstream|their|third-party){_GAP}",
    planned=rf"\b(?:create|creating|new(?: file)?|(?:add|write|make) an?){_FEW_WORDS}{_GAP}",
    generated=r"\b(?:creates|generates?|produces|emits|outputs?|writes(?: to)?|(?:written|saved?) (?:to|as))"
    + _GAP,
    # A quoted sentence after "e.g." shows how to word something, whatever it names.
    example=r"\banti-?patterns?[\w ]*\W{0,3}:[^;)]{0,120}$"
    r"|(?:\be\.?g\.|\bfor (?:example|instance))[,:\s*_]{1,4}[\"“][^\"”`\s]+ [^\"”]{0,120}$",
    instance=r"(?:\be\.?g\.|\bfor (?:example|instance)|\bexamples?\W{0,3}:"
    rf"|\bsuch as)[^;)]{{0,120}}$|\blike{_GAP}",
)
_AFTER = _cues(
    # An arrow to another name tells of a move, and an arrow to plain words only describes.
    removed=r"[`*\s]*(?:→|->|=>|⇒)[*\s]*(?:[`\[]|[\w-]*(?:/|[._]\w|(?-i:[a-z][A-Z]))|\w+\W*$)"
    r"|[`*\s]*(?:became|is now|is missing|not found|had\b|\((?:old|legacy|now\b))",
    planned=r"[`*\s#(—–-]*(?:new|future|optional)\W*(?:\)|$)",
    generated=r"[`*\s#(—–-]*(?:is |are )?(?:auto-?)?generated\b",
)
_ABOVE = _cues(
    removed=r"\b(?:removed|deleted|renamed|moved|deprecated|retired|superseded|obsolete|legacy|archived?"
    r"|old|dead|kill|removals?|deletions?|renames|to (?:delete|remove)|no longer|before\W*$)\b"
    r"|削除|删除|廃止",
    planned=r"\b(?:plan(?:ned)?|propos\w+|future|roadmap|todo|backlog|next steps|to (?:create|add)\W*$"
    r"|new files|(?:out of|not in) scope)\b",
    example=r"\b(?:anti-?patterns?|wrong|bad|incorrect)\b",
    sample=r"\b(?:examples?|samples?)\b",
    record=rf"{FULL_DATE}|\b(?:history|historical|changelog|retrospective|post-?mortem|incident|evidence"
    r"|(?:files?|artifacts?) (?:changed|modified|created|touched|updated)|changes made|this session"
    r"|(?:migration|upgrade) guide|(?:PR|session)[ -]#?\d+)\b",
)
_RECORD_NAME = re.compile(
    rf"{FULL_DATE}|(?:^|[\W_])(?:changelog|retrospective|(?:pr|session)[-_ ]#?\d+)", re.I
)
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
        self._excuses: dict[tuple[int, int], str | None] = {}
        self._above: dict[Block, str | None] = {}

    @cached_property
    def _is_record(self) -> bool:
        """Whether the whole note tells of a past time, by its name or its description."""
        summary = without_names(self._summary)
        is_report = _tells_of_dated_work(summary) or _REVIEWED.search(summary)
        return self._is_note and bool(is_report or _RECORD_NAME.search(self._stem))

    @cached_property
    def _is_retired(self) -> bool:
        return self._is_note and bool(_RETIRED.search(self.text, 0, self._body + _OPENING))

    def excuse(self, block: Block | None, start: int, end: int, *, is_run: bool = False) -> str | None:
        """Why the reference at `[start:end]` is not presented as existing now, or None if it is.

        `is_run` says that it is a command, which "Create a release:" does not announce as yet to come.
        """
        if (start, end) not in self._excuses:
            self._excuses[start, end] = self._excuse(block, start, end, is_run=is_run)
        return self._excuses[start, end]

    def _excuse(self, block: Block | None, start: int, end: int, *, is_run: bool) -> str | None:
        first, _, following = self._sentence(block, start)
        is_advice = block is not None and any(_ADVICE.match(self.text, at) for at in (block.start, first))
        if self._is_retired or (self._is_record and not is_advice):
            return "record"
        before, after = self.around(block, start, end)
        words = without_names(f"{before}_{_ITS_WORK.sub('', after)}")
        nearest = _LISTED_BEFORE.sub("", before)[-140:]
        lead = _BEFORE.search(nearest)
        if lead and is_run and lead.lastgroup == "planned" and ":" in lead[0]:
            lead = None
        cue = _IN_SENTENCE.search(words) or lead or _AFTER.match(after)
        if cue and cue.lastgroup != "instance":
            return cue.lastgroup
        if _tells_of_dated_work(words):
            return "record"
        if _NEXT_SENTENCE.match(following) and re.search(_REMOVED, without_names(following), re.IGNORECASE):
            return "removed"
        return (self._introduction(block) if block else None) or (cue.lastgroup if cue else None)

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

    def _introduction(self, block: Block) -> str | None:
        if block.task is False and not _CHECKLIST.match(
            self.text[block.start : min(block.end, block.start + MAX_REACH)]
        ):
            return "planned"
        if re.match(rf"\W{{0,8}}{FULL_DATE}", self.text[block.start : block.start + 20]):
            return "record"
        if block.kind not in ("fence", "row"):
            start, end = self._spans(block)[0]
            if _tells_of_dated_work(without_names(self.text[start : min(end, start + MAX_REACH)])):
                return "record"
        leads: list[Block] = []
        lead = block.lead
        while lead and lead.kind not in ("heading", "fence") and len(leads) < 8:
            leads.append(lead)
            lead = lead.lead
        above = (*leads, *(each for each in block.headings if not self._names_project(each)))
        reasons = [reason for reason in map(self._announces, above) if reason]
        return min(reasons, key=lambda reason: reason == "sample", default=None)

    def _names_project(self, heading: Block) -> bool:
        """Whether it is the title of an instruction file, where "Todo" or "Archive" is a mere name."""
        return (
            self._stem.lower() in _GUIDES
            and self.text[: heading.start][:_OPENING].strip("\ufeff \r\n") == "#"
        )

    def _announces(self, block: Block) -> str | None:
        """What a heading or lead-in says of all that follows it."""
        if block not in self._above:
            start, end = self._spans(block)[-1] if block.kind != "heading" else (block.start, block.end)
            words = without_names(self.text[start:end][-MAX_REACH:])
            cue = _ABOVE.search(words) or (block.kind != "heading" and _IN_SENTENCE.search(words))
            if block.task is False:  # An open checkbox.
                self._above[block] = "planned"
            else:
                self._above[block] = cue.lastgroup if cue else None
        return self._above[block]


def says_gone(text: str, start: int, end: int) -> bool:
    """Whether the reference at `[start:end]` goes with "was deleted", "the removal of" or the like."""
    return bool(
        _SAYS_GONE.match(text, end, end + MAX_REACH) or _ENDED.search(text, max(start - 30, 0), start)
    )


def _tells_of_dated_work(words: str) -> bool:
    words = _FRESHNESS.sub("", words)
    return bool(_DAY.search(words) and _WORK.search(words))


def _heads_log_entry(words: str) -> bool:
    """As "Completed (March 2026)" or "3 May 2026" do. "Layout (as of May 2026)" tells of the present."""
    words = _FRESHNESS.sub("", words)
    if not _DAY.search(words):
        return False
    is_only_date = not any(map(str.isalpha, _DAY.sub("", words)))
    return is_only_date or bool(_WORK.search(words) or _NEWS.search(words))


def without_names(text: str) -> str:
    """Prose without the names in it: `removed_items.py` says nothing of removal."""
    return _RUN_OF_NAMES.sub("_", _NAMES.sub("_", text))
