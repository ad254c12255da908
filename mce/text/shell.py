"""The words of a shell command line."""

import re

MAX_LINE = 2_000
"""A longer command line is a program of its own, and no step of a workflow."""
ARGUMENT = "<arg>"

HEREDOC = re.compile(r"<<-?\s*(['\"]?)(\w+)\1([^\n]*)\n(?:.*?\n)??[ \t]*\2(?=\n|\)|$)", re.S)
# A quote that is never closed runs to the end.
TOKEN = re.compile(
    r"""\#[^\n]*|&&|\|\||[;\n|()]|&(?!>)"""
    r"""|(?:"(?:\\.|[^"\\])*+"?|'[^']*+'?|\$\([^()]*+\)|\\.|[<>]&|&>|[^\s;&|()])+""",
    re.S,
)
STOPS = frozenset({"&&", "||", ";", "\n", "|", "&", "(", ")"})
SILENCING = re.compile(r"\d?>&\d|[\d&]?>/dev/null")
ASSIGNMENT = re.compile(r"\w+=.*", re.S)
PROGRAM = re.compile(r"[\w./~][\w./+-]*")
INTERPRETER = re.compile(r"python[\d.]*|node|ruby|perl|php|bash|sh|zsh|tsx|ts-node")


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


WRAPPERS = word_set("sudo time env nohup nice timeout npx bunx uvx exec")
_RUN_WRAPPERS = word_set("uv:run poetry:run pipenv:run pdm:run bundle:exec pnpm:exec pnpm:dlx")


def unwrapped(words: list[str]) -> list[str]:
    """The words from the program on, without the variables and wrappers before it."""
    at, wrapped = 0, False
    while at < len(words):
        word = words[at]
        if ":".join(words[at : at + 2]) in _RUN_WRAPPERS:
            at, wrapped = at + 2, True
        elif word in WRAPPERS or (wrapped and (word[0] == "-" or word[0].isdigit())):
            at, wrapped = at + 1 + (word in ("--with", "--extra", "--group", "--python", "-u")), True
        elif ASSIGNMENT.fullmatch(word) or word == "$":
            at += 1
        else:
            break
    return words[at:]
