"""Java, C and C++."""

import random

import pytest

from mce.graph.build import refresh
from mce.graph.queries import CodeQueries
from mce.project import open_project
from tests.graph.graph import edit_at_random, symbols_of, targets
from tests.helpers import write

JAVA = {
    "p/Cart.java": """package p;
public class Cart {
  public Cart next;
  public void add() {}
  public void put(int a) {}
  public void put(String a) {}
  public void put(int a, int b) {}
  public static Cart make() { return null; }
  public <Cart> Cart any() { return null; }
}""",
    "p/Gift.java": "package p; public class Gift extends Cart { public void add() {} void put(Gift g) {} }",
    "q/Cart.java": "package q; public class Cart { public void add() {} }",
}
ADD = "add>p/Cart.java:Cart.add"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("package p; class A { void f(Cart c) { c.next.add(); } }", ADD),
        ("import p.*; class A { Cart[] c; void f() { this.c[0].add(); } }", ADD),
        ("package q; import p.Cart; class A { void f() { var c = new Cart(); c.add(); } }", ADD),
        ("import static p.Cart.make; class A { void f() { make().add(); } }", ADD),
        ("import static p.Cart.*; class A { void f(int make) { make().add(); } }", ADD),
        ("class A extends p.Gift { void f() { add(); } }", "add>p/Gift.java:Gift.add"),
        ("class A extends p.Cart { public void add() { super.add(); } }", ADD),
        ("class A { void add() {} Object o = new p.Cart() { void f() { add(); } }; }", ADD),
        ("class A { void f(p.Gift g, int n) { g.put(n); } }", "put>p/Cart.java:Cart.put"),
        ("class A { void f(p.Gift g) { g.put(g); } }", "put>p/Gift.java:Gift.put"),
        ("class A { void f(p.Cart c) { c.put(x, y); } }", "put>p/Cart.java:Cart.put"),
        # None of these is certain.
        ("class A { void f(p.Gift g) { g.put(x.y); } }", "put"),
        ("class A { void f(Cart c) { c.add(); } }", "add"),
        ("package p; import other.Cart; class A { void f(Cart c) { c.add(); } }", "add"),
        ("package p; class A<Cart> { void f(Cart c) { c.add(); } }", "add"),
        ("package p; class A { void f(Cart c) { c.any().add(); } }", "add"),
        ("package p; class A { Cart c; F f = c -> c.add(); }", "add"),
        ("class A { void add() {} class B extends Other { void f() { add(); } } }", "add"),
        ("class A { void x() {} record R(int x) { void f() { x(); } } }", "x"),
        ("class A { void values() {} enum E { B; void f() { values(); } } }", "values"),
        ("class A extends B { void f() { g(); } } class B extends A {}", "g"),
    ],
)
def test_java(tmp_path, code, expected):
    assert targets(tmp_path, {"A.java": code, **JAVA})[-1] == expected


C = {
    "include/lib.h": """#ifdef __cplusplus
extern "C" {
#endif
struct s {
  COMMON_FIELDS
  int (*cb)();
  OWN_FIELDS
};
LIB_API int run(int);
void port(void);
#define TWICE(x) x
#ifdef __cplusplus
}
#endif
""",
    "lib.c": "int run(int n) { return n; }\nstatic void own(void) {}\nvoid hidden(void) {}",
    "other.c": "static int run(int n) { return n; }",
    "unix.c": "void port(void) {}",
    "win.c": "void port(void) {}",
}


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("#include <lib.h>\nvoid f() { run(1); }", "run>lib.c:run"),
        ("void hidden(void);\nvoid f() { hidden(); }", "hidden>lib.c:hidden"),
        ("static void own(void);\nvoid f() { own(); }\nstatic void own(void) {}", "own>main.c:own"),
        ('#include "lib.h"\nvoid f() { port(); }', "port>include/lib.h:port"),
        ('#include "lib.h"\nvoid f() { TWICE(1); }', "TWICE>include/lib.h:TWICE"),
        ('#include "lib.h"\nvoid f(struct s *p) { p->cb(); }', "cb>include/lib.h:s.cb"),
        ('#include "lib.h"\nvoid f(int (*run)(int)) { run(1); }', "run"),
        ('#include "lib.h"\nvoid f(struct t *p) { p->run(1); }', "run"),
        ('#include "lib.h"\nvoid f() { own(); }', "own"),
        ("void f() { hidden(); }", "hidden"),
    ],
)
def test_c(tmp_path, code, expected):
    assert targets(tmp_path, {"main.c": code, **C})[-1] == expected


CPP = {
    "cart.h": """namespace shop {
class SHOP_EXPORT Cart {
 public:
  void add(int n = 1) LOCKS_EXCLUDED(mu);
  void put(int); void put(const char*);
  static Cart* make();
};
struct Gift : Cart {};
void pay();
}""",
    "cart.cc": '#include "cart.h"\nnamespace shop { void Cart::add(int n) {} }\nvoid shop::pay() {}',
    "other.cc": "namespace shop { namespace { void pay() {} } }",
}
METHOD = "add>cart.cc:shop.Cart.add"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("void f(shop::Gift& g) { g.add(); }", METHOD),
        ("using namespace shop; void f() { auto c = Cart::make(); c->add(2); }", METHOD),
        ("using shop::Cart; void f(std::unique_ptr<Cart> c) { c->add(); }", METHOD),
        ("struct A : shop::Cart { void f(); }; void A::f() { add(); }", METHOD),
        ("struct A { void f() { c.add(); } shop::Cart c; };", METHOD),
        ("namespace s = shop; void f() { s::pay(); }", "pay>cart.cc:shop.pay"),
        ("namespace shop::deep { void f() { pay(); } }", "pay>cart.cc:shop.pay"),
        ("void f() { shop::Cart c(1); }", "Cart>cart.h:shop.Cart"),
        ("void f() { pay(); }", "pay"),
        ("void f(shop::Cart c) { c.put(x); }", "put"),
        ("void f(shop::Cart c) { c->add(); }", "add"),
        ("void f(std::vector<shop::Cart> c) { c.add(); }", "add"),
        ("namespace shop { template <class Cart> void f(Cart c) { c.add(); } }", "add"),
        ("namespace shop { struct A : Other { void f() { pay(); } }; }", "pay"),
        ("struct A : shop::Cart { using Cart::add; void add(A*); void f() { add(1); } };", "add"),
    ],
)
def test_cpp(tmp_path, code, expected):
    assert targets(tmp_path, {"main.cc": f'#include "cart.h"\n{code}', **CPP})[-1] == expected


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("imports", ["Cart>p/Cart.java:Cart"]),
        ("extends", ["Cart>p/Cart.java:Cart"]),
        ("implements", ["I>A.java:I"]),
        ("references", ["Gift>p/Gift.java:Gift"]),
    ],
)
def test_other_edges(tmp_path, kind, expected):
    code = "import p.Cart; interface I {} class A extends Cart implements I { p.Gift g; }"
    assert targets(tmp_path, {"A.java": code, **JAVA}, kind) == expected


def test_symbols_leave_out_values():
    source = (
        b'#define KEY "secret"\ntypedef struct { int n; } box;\nenum e { ONE };\nconst char *k = "secret";\n'
    )
    found = symbols_of("a.h", source + b"typedef int id;\nvoid f(void);\nvoid f(void) {}")
    assert {f"{symbol.kind} {symbol.qualified}" for symbol in found} == {
        *("macro KEY", "class box", "field box.n", "enum e", "constant ONE", "constant k", "type id"),
        "function f",
    }
    assert len(found) == 8
    assert not any("secret" in symbol.signature for symbol in found)


def test_a_lost_brace_does_not_swallow_later_functions():
    source = b"void a() {\n  if (x) {\n  CLOSE();\n}\nvoid b() {}\n}"
    assert [symbol.qualified for symbol in symbols_of("a.c", source)] == ["a", "b"]


def test_a_name_and_its_repeats_are_one_symbol(tmp_path):
    files = {
        "A.java": "class A { A() {} Object f() { return new A(); } }",
        "main.c": '#include "lib.h"\nvoid f() { port(); run(1); }',
    }
    with CodeQueries(refresh(open_project(write(tmp_path / "app", files | C)), only="code").db) as queries:
        assert [len(queries.callers(name).calls) for name in ("A", "port")] == [1, 1]
        assert queries.callers("run").status == "ambiguous"  # One of them is static.


GROUPS = [
    (
        ["X.java", "Y.java", "p/X.java", "p/Y.java"],
        ["package p;", "", "import p.*;", "import p.{C};", "import static p.{C}.*;"],
        [
            *("class {C} extends {D} {{ void {f}() {{ {g}(); }} }}", "class {{"),
            *(
                "class {C} {{ static {D} {f}() {{ new {D}().{g}().{f}(); }} }}",
                "class Z {{ {C} c = {D}.{f}(); }}",
            ),
        ],
    ),
    (
        ["a.h", "b.h", "include/a.h", "a.c", "b.cc", "c.cc"],
        ['#include "a.h"', "#include <a.h>", '#include "b.h"'],
        [
            *("void {f}();", "void {f}() {{ {g}(); }}", "static void {f}() {{}}", "#define {f}() 1"),
            *("struct {C} : {D} {{ void {f}(); }};", "void {C}::{f}() {{ {g}(); }}", "using namespace n;"),
            *("namespace n {{ void {f}(); }}", "void h({C} *c) {{ c->{f}(); {g}(); }}"),
        ],
    ),
]


@pytest.mark.parametrize("seed", range(6))
def test_incremental_equals_fresh(tmp_path, seed):
    rng = random.Random(seed)
    paths, heads, bodies = GROUPS[seed % 2]

    def content():
        lines = [rng.choice(heads), *rng.choices(bodies, k=2 + seed % 2)]
        return "\n".join(
            line.format(**dict(zip("fgCD", rng.choices("fg", k=2) + rng.sample("XY", 2), strict=True)))
            for line in lines
        )

    assert edit_at_random(tmp_path, rng, paths, lambda _: content(), 20)
