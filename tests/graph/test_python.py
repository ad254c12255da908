import pytest

from tests.graph.graph import symbols_of, targets

CART = """
class Cart:
    def add(self): ...
    def copy(self): return self
class Gift(Cart):
    def add(self): ...
def make() -> "Cart | None": ...
def append(): ...
"""
ADD = "add>cart.py:Cart.add"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("from cart import make as m\nm()", "m>cart.py:make"),
        ("import cart as c\nc.make().add()", ADD),
        ("from cart import *\nCart().add()", ADD),
        ("from cart import Cart\ndef f(c: Cart): c.add()", ADD),
        ("from cart import Cart\ndef f(cs: list[Cart]):\n for c in cs: c.add()", ADD),
        ("from cart import Gift\nGift().copy().add()", "add>cart.py:Gift.add"),
        ("from cart import *\nclass A(Gift):\n def f(self): super(Gift, self).add()", ADD),
        ("from cart import *\nclass A(Cart):\n def add(self): super().add()", ADD),
        ("from cart import *\nclass A:\n def f(me): me.c = Cart()\n def g(self): self.c.add()", ADD),
        ("from cart import *\nclass A:\n @property\n def c(self): return Cart()\nA().c.add()", ADD),
        ("from cart import *\nasync def g(): return Cart()\nasync def f(): (await g()).add()", ADD),
        ("from cart import *\ndef f():\n c = Gift()\n c = Cart()\n c.add()", ADD),
        ("try:\n from cart import make\nexcept ImportError:\n make = None\nmake()", "make>cart.py:make"),
        ("import cart\nbuild = cart.make\nbuild()", "build>cart.py:make"),
        ("from cart import make\ndef broken(:\n pass\nmake()", "make>cart.py:make"),
        ("def f(): ...\ndef g():\n def f(): ...\n f()", "f>main.py:g.f"),
        # None of these is certain.
        ("from cart import append\ndef f(xs): xs.append()", "append"),
        ("append()", "append"),
        ("from cart import make\ndef f(make): make()", "make"),
        ("from cart import make\ndef f(make=None): make()", "make"),
        ("from cart import make\n[make() for make in fs]", "make"),
        ("from cart import make\ndef f():\n with x as make: make()", "make"),
        ("from cart import make\ndef f():\n a, (b, make) = x\n make()", "make"),
        ("from cart import make\ndef f():\n match x:\n  case [make]: make()", "make"),
        ("from cart import *\ndef f(x):\n c = Cart()\n if x: c = Gift()\n c.add()", "add"),
        ("from cart import *\ndef f(x):\n c = Cart()\n while x:\n  c.add()\n  c = x", "add"),
        ("from cart import *\nc = Cart()\ndef f(x):\n global c\n c = x\ndef g(): c.add()", "add"),
        ("from cart import *\nclass A(dict, Cart):\n def f(self): self.add()", "add"),
        ("class A:\n def f(self): ...\n def g(self): f()", "f"),
        ("class A:\n def f(self): ...\n @staticmethod\n def g(other): other.f()", "f"),
        ("class A:\n def f(self): ...\n def g(self, other): other.f()", "f"),
        ("from cart import Cart\ndef f():\n c = Cart()\n import c\n c.add()", "add"),
        ("class A(B): ...\nclass B(A):\n def f(self): self.g()", "g"),
    ],
)
def test_last_call(tmp_path, code, expected):
    assert targets(tmp_path, {"main.py": code, "cart.py": CART})[-1] == expected


def test_packages_in_a_src_layout(tmp_path):
    files = {
        "tests/test_a.py": "import shop.core, json\nfrom shop import core, run\n"
        "shop.core.run()\ncore.run()\nrun()\njson.loads()",
        "src/shop/__init__.py": "from . import core\nfrom .core import run",
        "src/shop/core.py": "def run(): ...",
        "src/shop/json.py": "def loads(): ...",
    }
    assert targets(tmp_path, files) == ["run>src/shop/core.py:run"] * 3 + ["loads"]


def test_a_star_import_takes_only_public_names(tmp_path):
    files = {"a.py": "from b import *\nf()\nopen()", "b.py": "__all__ = ['f']\ndef f(): ...\ndef open(): ..."}
    assert targets(tmp_path, files) == ["f>b.py:f", "open"]


def test_other_kinds_of_edge(tmp_path):
    files = {"a.py": "import cart, os\nclass A(cart.Cart): ...\nmap(cart.make, xs)", "cart.py": CART}
    assert targets(tmp_path, files, "imports") == ["cart>cart.py:", "os"]
    assert targets(tmp_path, files, "extends") == ["Cart>cart.py:Cart"]
    assert targets(tmp_path, files, "references") == ["make>cart.py:make"]


SOURCE = """TOKEN = "hunter2"
class A(B):
    size: int = 1
    @overload
    def f(self): ...
    def f(self,
          key="a long credential") -> int:  # Why.
        self.x = local = 1
"""


@pytest.mark.parametrize("source", [SOURCE, "\ufeff" + SOURCE.replace("\n", "\r\n")])
def test_symbols(source):
    found = symbols_of("a.py", source.encode())
    assert [(s.kind, s.qualified, s.line, s.end_line, s.signature) for s in found] == [
        ("constant", "TOKEN", 1, 1, "TOKEN"),
        ("class", "A", 2, 8, "class A(B)"),
        ("field", "A.size", 3, 3, "size: int"),
        ("method", "A.f", 6, 8, "def f(self, key=...) -> int"),
        ("field", "A.x", 8, 8, "self.x"),
    ]
    assert found == symbols_of("a.py", SOURCE.encode())


@pytest.mark.parametrize(
    "code",
    [
        "x" + ".y()" * 2000,
        "x = " + "lambda: " * 2000 + "y()",
        "def g():\n" + "".join(f" v{i + 1} = v{i}\n" for i in range(3000)) + " v3000()",
        "".join(f"v{i + 1} = v{i}\n" for i in range(3000)) + "v3000()",
    ],
    ids=["chain", "nesting", "locals", "globals"],
)
def test_extreme_code_costs_only_its_own_edges(tmp_path, code):
    assert targets(tmp_path, {"a.py": f"def f(): ...\n{code}\nf()"})[-1] == "f>a.py:f"
