"""Fuzz the parsers: no exception, no broken invariant, and time in step with the input.

python benchmarks/fuzz.py [EXAMPLES] [SEED]     random texts, made of the pieces below
python benchmarks/fuzz.py growth [TARGET]       long runs of each piece
"""

import json
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from pathlib import Path

from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

from mce.checks import marks
from mce.checks.duplicate.sameness import normalise
from mce.checks.finding import splice
from mce.checks.fold import fold_fix
from mce.checks.meaning.clauses import clauses_of
from mce.evidence import manifests
from mce.evidence.words import without_labels
from mce.gc.merge import merge
from mce.gc.overlay import FileChange
from mce.graph.extract import extract
from mce.graph.reader import read as read_code
from mce.history.log import _parse as parse_log
from mce.hosts.transcripts.lines import Cursor
from mce.hosts.transcripts.readers import READERS, events
from mce.learn.steps import steps_of
from mce.memory import window
from mce.memory.claims import claims_of
from mce.memory.claims.commands import calls_of
from mce.memory.claims.names import embedded_claims
from mce.memory.document import Document, Store
from mce.memory.entries import entries_of
from mce.memory.frontmatter_edits import add_items
from mce.memory.instructions import imports_of
from mce.memory.links import pointers_of
from mce.memory.load import Memory
from mce.memory.statements import statements_of
from mce.redact import redact
from mce.review.patches import make_diff
from mce.text.markdown import sentences

PROSE = [
    *" \n\r\t`*_-:#,.;/\\'\"[](){}<>|&$@=!?~%a1Aé😀\xa0\ufeff\x85\u2028\x0c",
    *"\r\n¦\n\n¦- ¦\n- ¦\n  - ¦\n# ¦\n> ¦\n1. ¦\n```sh\n¦\n```\n¦| a |\n|-|\n¦<!--¦-->¦\\\n".split("¦"),
    *"[[a]]¦[a](b.md)¦](¦[a]: b.md\n¦mem:a¦@a.md ¦`a_b` ¦`a.b()`, ¦a/¦src/a.py¦`src/a.py` ".split("¦"),
    *"`npm run a`¦make a ¦cd a && ¦<<a¦`MAX_A` = 3 ¦a::¦:L1¦password: a1b2c3 ¦\nWhy: ".split("¦"),
    *("Never use ", "always ", " not ", " but ", " or ", "if ", "was removed ", "1 MB "),
    *"\nfiles_touched: ¦\nsymbols: ¦\ndescription: ¦\ntags: ¦\n  a: ¦&a ¦*a¦\n---\n".split("¦"),
]
CODE = [
    *"(){}[]<>,;.:=*&@#'\"`\n é",
    *"class def fn func function struct enum impl trait type interface import from use mod".split(),
    *"package export default const let var new return namespace template typedef public extends".split(),
    *"as self a b A :: -> => #include #define #if a() a.b".split(),
    *("\n    ", '"./a"', '"\\'),
]
KEYS = """type message content text role payload item id uuid sessionId cwd timestamp name input command
arguments output call_id tool_use_id is_error toolCalls args result status $set messages attachment prompt
source exit_code toolUseResult origin kind functionResponse response subagent changes""".split()
WORDS = """user assistant gemini tool_use tool_result text session_meta event_msg response_item item_completed
function_call function_call_output user_message queued_command attachment Bash CommandExecution UserMessage
FileChange failed {} []""".split()
STORE = Store("native", Path("/nowhere/memory"), "")
_FOLDER = tempfile.TemporaryDirectory()
SCRATCH = Path(_FOLDER.name)


def note(text, name="a.md"):
    return Document(STORE.path / name, text, 0, STORE)


def in_front(text):
    return note(f"---\ntask: a\nfiles_touched: {text}\n---\nBody.\n")


def markdown(text):
    document = note(text)
    for block in document.blocks:
        assert 0 <= block.start <= block.end <= len(text)
        assert all(block.start <= start <= end <= block.end for start, end in sentences(text, block))
    assert all(0 <= each.start < each.end <= len(text) for each in pointers_of(document))
    assert text.endswith("".join(entry.text for entry in entries_of(document)))
    list(imports_of(document))
    window.measure(text)
    normalise(text)


def claims(text):
    for document in (note(text), note(f"`{text}`"), note(f"```js\n{text}\n```"), in_front(text)):
        assert all(0 <= claim.start < claim.end <= len(document.text) for claim in claims_of(document))
        calls_of(document)
        list(embedded_claims(document))
    claims_of(note(f"---\nsymbols: {text}\ndescription: {text}\n---\n"))


def clauses(text):
    for statement in statements_of(note(text)):
        clauses_of(statement)


def frontmatter(text):
    document = in_front(text)
    for key in ("files_touched", "tags"):
        if not document.front.problem and (edit := add_items(document, key, ["x y"])):
            after = document.with_text(document.text[: edit[0]] + edit[2] + document.text[edit[1] :])
            assert not after.front.problem and after.body == document.body
            old, new = ([item.value for item in each.front.under(key)] for each in (document, after))
            assert new == [*old, "x y"]


def marking(text):
    listed = (in_front(form.format(text)) for form in ("{}", "[{}]", "\n  - {}", "a.py\ndescription: {}"))
    for document in (note(text), *listed):
        for claim in claims_of(document)[:3]:
            if marks.is_marked(document, claim):
                continue
            marked = marks.mark(document, claim, "deleted in 1a2b3c4, 2026-05-03")
            for fix in filter(None, (marked, marks.drop(document, claim))):
                after = document.with_text(splice(document.text, fix.edits))
                assert document.front.problem or not after.front.problem
                if fix is marked:
                    again = [each for each in claims_of(after) if each.start == claim.start]
                    assert all(marks.is_marked(after, each) for each in again if each.end == claim.end)


def fold(text):
    links = [f"- [N{number}](n{number}.md)\n" for number in range(210)]
    index = note("".join([*links[:100], text, "\n\n", *links[100:]]), "MEMORY.md")
    memory = Memory([STORE], [index], [])
    if window.measure(index.text).cut_line and (fix := fold_fix(memory, memory.links[STORE], index)):
        kept = splice(index.text, [edit for edit in fix.edits if edit.path == index.path])
        everything = kept + "".join(edit.text for edit in fix.edits)
        assert not window.measure(kept).cut_line and all(link.strip() in everything for link in links)


def shell(text):
    steps_of(text)
    steps_of(text, sure=False)


def redaction(text):
    token = "ghp_" + "aB3dE5fG7h" * 3 + "iJ9kL1"
    assert token not in redact(f"{text}\n{token}\n")


def manifest(text):
    for family, each in manifests.FAMILIES.items():
        manifests.parse(family, each.main.split()[0], text.encode())
    manifests.parse("mise", "mise-tasks/a", text.encode())


def merging(text):
    base = f"first\n{text}\nlast\n".encode()
    merged = merge(base, b"ours\n" + base, base + b"theirs\n")
    assert merged is None or merged == b"ours\n" + base + b"theirs\n"


def patch(text):
    after = text[: len(text) // 3] + "new" + text[len(text) // 2 :]
    (path := SCRATCH / "a b.md").write_bytes(text.encode())
    if (diff := make_diff([FileChange(path, text, after)], SCRATCH)).text and not diff.withheld:
        command = ["git", "apply", *diff.options]
        subprocess.run(command, input=diff.text.encode(), cwd=SCRATCH, check=True, capture_output=True)
        assert path.read_bytes() == after.encode()


def git_log(text):
    record = f"@abc\0001\0{text}\0{text}\0def\0\n:100644 100644 a b M\0x{text}\0001\t2\tx{text}\0"
    assert [commit.changes[0].path for commit in parse_log(record.encode() * 2)] == [f"x{text}"] * 2


def languages(text):
    for ending in ("py", "js", "tsx", "go", "rs", "java", "c", "cpp"):
        extract(f"a.{ending}", text.encode())
        without_labels(read_code(f"a.{ending}", text.encode()).code)
    for ending in ("py", "c", "cs", "rb", "php", "kt", "swift", "dart", "sh"):
        read_code(f"a.{ending}", text.encode()).named("a")


def transcripts(text):
    (path := SCRATCH / "a.jsonl").write_bytes(text.encode())
    for host, reader in READERS.items():
        list(events(host, path, reader.begin(path), Cursor()))


TARGETS = (markdown, claims, clauses, frontmatter, marking, fold, shell, redaction, manifest, merging, patch)
TARGETS += (git_log, languages, transcripts)


def texts(target):
    if target is transcripts:

        def tables(values):
            return st.dictionaries(st.sampled_from(KEYS), values, max_size=6)

        leaves = st.sampled_from(
            [*WORDS, None, True, -1, 1e300, 10**30, "\ud800", "\0", "0001-01-01T00:00+10"]
        )
        inner = st.recursive(leaves, lambda each: st.lists(each, max_size=2) | tables(each), max_leaves=8)
        typed = st.builds(lambda rest, kind: {**rest, "type": kind}, tables(inner), st.sampled_from(WORDS))
        parts = {"payload": typed, "message": st.fixed_dictionaries({"content": st.lists(typed, max_size=3)})}
        records = st.builds(dict.__or__, st.fixed_dictionaries(parts), typed)
        return st.lists(records.map(lambda record: json.dumps(record) + "\n"), max_size=4).map("".join)
    pieces, glue = (CODE, " ") if target is languages else (PROSE, "")
    return st.lists(st.sampled_from(pieces), min_size=3, max_size=25).map(glue.join)


def fuzz(examples=2_000, number=0):
    for target in TARGETS:
        phases, unchecked = (Phase.generate, Phase.shrink), list(HealthCheck)
        limits = settings(
            max_examples=examples, deadline=None, phases=phases, suppress_health_check=unchecked
        )
        try:
            seed(number)(settings(limits, database=None)(given(texts(target))(target)))()
        except Exception as failure:
            for error in getattr(failure, "exceptions", [failure]):
                place = traceback.extract_tb(error.__traceback__)[-1]
                example = " ".join(error.__notes__[0].split("\n")[1:2]).strip()
                print(f"{target.__name__}: {error!r} at {Path(place.filename).name}:{place.lineno} {example}")
        else:
            print(f"{target.__name__}: passed", flush=True)


def seconds(target, text):
    """The processor time of one call, up to three seconds, and where it then was."""
    start, place = time.process_time(), ""
    signal.setitimer(signal.ITIMER_VIRTUAL, 3)
    try:
        target(text)
    except KeyboardInterrupt as stop:
        frames = [
            each for each in traceback.extract_tb(stop.__traceback__) if "mce" in Path(each.filename).parts
        ]
        place = " ".join(f"{Path(each.filename).name}:{each.lineno}" for each in frames[-2:])
    except Exception as error:
        place = repr(error)[:80]
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return time.process_time() - start, place


def growth(*names):
    signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    for target in (each for each in TARGETS if not names or each.__name__ in names):
        for piece in CODE if target is languages else PROSE:
            short, place = seconds(target, f"a{piece * (8_000 // len(piece))}b")
            if short > 0.02 and not place:
                long, place = seconds(target, f"a{piece * (32_000 // len(piece))}b")
                place = place or (
                    f"{long / short:.0f} times as long for 4 times the text" * (long > 8 * short)
                )
            if place:
                print(f"{target.__name__} {piece!r}: {short:.2f} s, {place}", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["growth"]:
        growth(*sys.argv[2:])
    else:
        fuzz(*map(int, sys.argv[1:]))
