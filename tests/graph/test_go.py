"""Go's symbols and edges."""

import pytest

from tests.graph.graph import symbols_of, targets

PROJECT = {
    "go.mod": "module example.com/app\n",
    "near.go": "package app\nfunc near() {}\nfunc twice() {}\ntype T struct{}\nfunc (T) m() {}\n",
    "near_windows.go": "package app\nfunc twice() {}\nfunc (t *T) far() {}\n",
    "outer_test.go": "package app_test\nfunc outer() {}\n",
    "cart/cart.go": """package cart
type Cart struct { Next *Cart; Make func() *Cart }
type Adder interface { Add() }
type Alias = Cart
type Count int
func (Count) Add() {}
func New() (*Cart, error) { return nil, nil }
func First[T any](t T) T { return t }
""",
    "cart/add.go": "package cart\nfunc (c *Cart) Add() {}\n",
}
ADD = "Add>cart/add.go:Cart.Add"


def in_app(code):
    return {"main.go": f'package app\nimport "example.com/app/cart"\n{code}\n', **PROJECT}


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("func f() { near() }", "near>near.go:near"),
        ("func f(t T) { t.far() }", "far>near_windows.go:T.far"),
        ("func f() { c, _ := cart.New(); c.Next.Make().Add() }", ADD),
        ("func f(cart *cart.Cart) { cart.Add() }", ADD),
        ("func f() { cart, _ := cart.New(); cart.Add() }", ADD),
        ("func f() { (&cart.Alias{}).Add() }", ADD),
        ("var c = new(cart.Cart)\nfunc f() { c.Add() }", ADD),
        ("func f(all ...cart.Cart) { for _, c := range all { c.Add() } }", ADD),
        ("func f(x any) { x.(*cart.Cart).Add() }", ADD),
        ("func f(c cart.Cart) { if true { c.Add(); var c cart.Count } }", ADD),
        ("type A struct{ cart.Count }\ntype B struct{ A; *cart.Cart }\nfunc f(b B) { b.Add() }", ADD),
        ("type B struct{ *cart.Cart }\nfunc f(b B) { b.Cart.Add() }", ADD),
        ("func f(c cart.Count) { c.Add() }", "Add>cart/cart.go:Count.Add"),
        ("func f[A cart.Adder](a A) { a.Add() }", "Add>cart/cart.go:Adder.Add"),
        ("func f() { cart.First[int](1) }", "First>cart/cart.go:First"),
        ("func g[X any](a, b X) cart.Cart {}\nfunc f() { c := g[T](a, b); c.Add() }", ADD),
        ("func f() { cart.First[T](a, b) }", "First>cart/cart.go:First"),
        ("var all = map[K]func(){}\nfunc f() { all[k](a, b) }", "all"),
        ("var all = load()\nfunc f() { all[k](a, b) }", "all"),
        ("type T map[K]func()\nvar all T\nfunc f() { all[k](a) }", "all"),
        ("type S struct{ on other.Table }\nfunc f(s S) { s.on[k](a) }", "on"),
        ("func f() { twice() }", "twice"),
        ("func f() { outer() }", "outer"),
        ("func f(near func()) { near() }", "near"),
        ("func f(h func()) { g := near; g = h; g() }", "g"),
        ("func f() { _, err := cart.New(); err.Add() }", "Add"),
        ("func f(all []cart.Cart) { for c := range all { c.Add() } }", "Add"),
        ("func f(c cart.Adder) { switch c := c.(type) { case X: c.Add() } }", "Add"),
        ("func f() { type T struct{ X }; T{}.m() }", "m"),
        ("type A struct{ cart.Cart }\ntype B struct{ A; sync.WaitGroup }\nfunc f(b B) { b.Add() }", "Add"),
    ],
)
def test_last_call(tmp_path, code, expected):
    assert targets(tmp_path, in_app(code))[-1] == expected


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, "New"),
        ({"go.work": "go 1.22\nuse (\n\t./app\n\t./lib // ours\n)\n"}, "New>lib/cart/c.go:New"),
        (
            {"app/go.mod": "\ufeffmodule app\r\nreplace x.org/lib v1.0.0 => ../lib\r\n"},
            "New>lib/cart/c.go:New",
        ),
        ({"app/go.mod": "module app\nreplace x.org/lib => y.org/lib v1.0.0\n"}, "New"),
        (
            {
                "app/go.mod": "module x.org\nrequire x.org/lib v1.0.0\n",
                "app/lib/cart/c.go": "package cart\nfunc New() {}",
            },
            "New",
        ),
    ],
)
def test_modules(tmp_path, settings, expected):
    files = {
        "app/a.go": 'package a\nimport . "x.org/lib/cart"\nfunc f() { New() }\n',
        "app/go.mod": "module app\n",
        "lib/go.mod": "module x.org/lib\n",
        "lib/cart/c.go": "package cart\nfunc New() {}\n",
    }
    assert targets(tmp_path, files | settings) == [expected]


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("imports", ["example.com/app/cart>cart/add.go:"]),
        ("extends", ["Adder>cart/cart.go:Adder"]),
        ("references", ["Adder>cart/cart.go:Adder", "T>near.go:T", "near>near.go:near"]),
    ],
)
def test_other_edges(tmp_path, kind, expected):
    code = "type I interface{ cart.Adder }\nfunc f(t *T) { g(near) }"
    assert targets(tmp_path, in_app(code), kind) == expected


def test_symbols():
    code = """package a
const A, b = 1, 2
var c, _, d = "secret", 2, 3
type S[T any] struct { e, f int }
type I interface { g() }
type N int
func (s *S[T]) h(x int) error { y := 1 }
"""
    symbols = symbols_of("a.go", code.encode())
    assert [f"{symbol.kind} {symbol.qualified}" for symbol in symbols] == [
        *("constant A", "constant b", "variable c", "variable d", "class S", "field S.e", "field S.f"),
        *("interface I", "method I.g", "type N", "method S.h"),
    ]
    assert symbols[-1].signature == "func (s *S[T]) h(x int) error"
    assert not any("secret" in symbol.signature for symbol in symbols)
