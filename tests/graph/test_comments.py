import pytest

from mce.graph.lexed import LEXER_OF
from mce.graph.reader import read

# In each, `kept` is code and `gone` is in a comment.
SAMPLES = {
    "a.tsx": "const A = () => <p>Under /api/* here</p>;\nfunction kept() {} /* gone */\n",
    "a.js": "const r = /[/*]/;\nfunction kept() {} // gone\n",
    "a.ts": "const u = `a ${'`'} /*`;\nfunction kept() {} /* gone */\n",
    "a.rs": "/* a /* b */ gone */\n/// gone\nfn kept<'a>(x: &'a str) {} // it's gone\n",
    "a.go": "package a\nvar r = '\"' // gone \"\nfunc kept() {}\n",
    "a.java": 'class A { String s = """\n/api/*\n"""; void kept() {} /** gone */ }\n',
    "a.c": "#define kept 5 // gone\n#define B 6 /* gone */\n",
    "a.cpp": 'auto s = R"(\n/*)";\nvoid kept() {} // gone\n',
    "a.py": "def f():\n    '''gone'''\n    call(\n        \"\"\"kept\"\"\"\n    )#gone\n",
    "a.rb": "=begin\ngone\n=end\ndef kept; end # gone\n",
    "a.php": "<?php\n# gone\nfunction kept() {} /* gone */\n",
    "a.cs": 'class A { string s = @"c:\\"; /* gone */ void kept() {} }\n',
    "a.kt": "/** gone */\nfun kept() {} // gone\n",
    "a.swift": "/* gone */\nfunc kept() {} // gone\n",
    "a.vue": "<p>/api/*</p><!-- gone -->\n<script>\nfunction kept() {} // gone\n</script>\n",
    "a.sh": "n=${#list}; kept() { :; } # gone\n",
    "a.ps1": "<# gone #>\nfunction kept {} # gone\n",
    "a.lua": "--[[\ngone\n]]\nfunction kept() end -- gone\n",
    "a.sql": "/* gone */ select kept -- gone\n",
    "a.yml": "# gone\nrun: |\n  a\n  b\nname: kept # gone\n",
    "a.toml": "# gone\nkept = 1 # gone\n",
}


def without_comments(path, source):
    return read(path, source).code


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("path", SAMPLES)
def test_comments_go_and_code_stays(path, end):
    code = without_comments(path, SAMPLES[path].replace("\n", end).encode())
    assert b"kept" in code and b"gone" not in code


@pytest.mark.parametrize("ending", LEXER_OF)
def test_every_lexer_exists_and_takes_any_bytes(ending):
    assert b"kept" in without_comments(f"a{ending}", b"kept \xff\x00")


def test_code_stays_where_the_grammar_misreads_a_string():
    assert b"kept" in without_comments(
        "a.java", b'class A { String s = """\n/*\n"""; void kept() {} /* a */ }'
    )


def test_a_comment_leaves_its_lines_end():
    assert without_comments("a.rs", b"/// Adds.\nfn add() {}\n") == b"         \nfn add() {}\n"
