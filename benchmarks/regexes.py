"""Find the regular expressions in `mce` whose time grows faster than their input.

    python benchmarks/regexes.py [WORD]

Each pattern gets strings that begin as a match does and then repeat one piece. WORD narrows the files.
A pattern that is listed is a fault only if the code lets a long input reach it.
"""

import ast
import importlib
import random
import re
import signal
import sys
import time
from pathlib import Path
from re import _parser

ROOT = Path(__file__).resolve().parent.parent
LENGTH = 4_000
ALPHABET = "a A1_-./\\\t\n:=,*`'\"([{<>#$"
SEARCHES = ("search", "finditer", "findall", "sub", "subn", "split")


def patterns(path):
    """Each pattern of a module, with its line and the costliest way in which it is used."""
    module = importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
    source = path.read_text("utf-8")
    for node in ast.walk(ast.parse(source)):
        if not (isinstance(node, ast.Call) and ast.unparse(node.func).startswith("re.") and node.args):
            continue
        flags = [arg for arg in node.args[1:] if re.fullmatch(r"(re\.[A-Z]+\W*)+", ast.unparse(arg))]
        try:
            found = re.compile(*(eval(ast.unparse(arg), vars(module)) for arg in (node.args[0], *flags)))
        except (NameError, TypeError, re.error):
            continue  # It is built from a local value.
        method = node.func.attr
        if method == "compile":
            name = next((name for name, value in vars(module).items() if value == found), "")
            used = set(re.findall(rf"\b{name}\.(\w+)", source))
            method = next((m for m in ("fullmatch", "match") if m in used and used.isdisjoint(SEARCHES)), "")
        if method != "escape":
            yield node.lineno, found, method if method.endswith("match") else "findall"


def example(items, rng):
    """A string that comes close to matching the parsed pattern."""
    text = ""
    for code, value in items:
        name = str(code)
        if name == "LITERAL":
            text += chr(value)
        elif name in ("IN", "ANY", "NOT_LITERAL"):
            one = re._compiler.compile(_parser.SubPattern(_parser.State(), [(code, value)]))
            named = [chr(each) for kind, each in value if str(kind) == "LITERAL"] if name == "IN" else []
            text += rng.choice([each for each in (*ALPHABET, *named) if one.match(each)] or [""])
        elif name.endswith("_REPEAT"):
            text += example(value[2], rng) * min(max(value[0], rng.randint(0, 2)), 40)
        elif name == "BRANCH":
            text += example(rng.choice(value[1]), rng)
        elif name in ("SUBPATTERN", "ATOMIC_GROUP"):
            text += example(value[3] if name == "SUBPATTERN" else value, rng)
    return text


def pumps(pattern):
    rng = random.Random(0)
    yield from (("", piece) for piece in (*ALPHABET, "a ", "a.", "a/", "a-", "aA", " \n"))
    for _ in range(8):
        text = example(_parser.parse(pattern.pattern, pattern.flags), rng)[:50]
        for at in range(len(text)):
            yield "", text[: at + 1]
            yield from ((text[:at], piece) for piece in (text[at], text[at : at + 2], " "))


def seconds(pattern, method, head, piece, length):
    text = f"{head}{piece * (length // len(piece))}\1;\1"
    start = time.process_time()
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.4)
    try:
        getattr(pattern, method)(text.encode() if isinstance(pattern.pattern, bytes) else text)
    except KeyboardInterrupt:
        return float("inf")
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return time.process_time() - start


def main():
    signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    tried = 0
    for path in sorted(ROOT.glob("mce/**/*.py")):
        if path.name == "__main__.py" or "".join(sys.argv[1:]) not in str(path):
            continue
        for line, pattern, method in patterns(path) if "import re\n" in path.read_text("utf-8") else ():
            tried += 1
            for head, piece in dict.fromkeys(pumps(pattern)):
                if (short := seconds(pattern, method, head, piece, LENGTH)) > 0.005:
                    long = seconds(pattern, method, head, piece, 2 * LENGTH)
                    if long >= 3 * short and long >= 3 * seconds(pattern, method, head, piece, LENGTH):
                        place = f"{path.relative_to(ROOT)}:{line}"
                        print(f"{place} {method} {head!r} + {piece!r}...: {long:.2f} s", flush=True)
                        break
    print(f"{tried} patterns tried")


if __name__ == "__main__":
    main()
