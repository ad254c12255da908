"""Rust's symbols and edges."""

import pytest

from tests.graph.graph import symbols_of, targets

PROJECT = {
    "Cargo.toml": '[package]\nname = "app"\n',
    "src/lib.rs": "mod user; mod cart; mod other; pub use cart::Cart; pub use self::cart::cart; fn top() {}",
    "src/cart/mod.rs": """mod more;
pub struct Cart { pub add: u8, pub next: Option<Box<Cart>> }
impl Cart { pub fn new() -> Self { todo!() } pub fn open() -> io::Result<Cart> { todo!() } }
pub trait Pay { fn pay(&self); fn tip(&self) {} }
pub enum Kind { Gift(Cart) }
pub fn cart() {}
""",
    "src/cart/more.rs": """use super::*;
impl Cart { pub fn add(&self) {} }
impl Pay for Cart { fn pay(&self) {} }
impl Clone for Cart { fn clone(&self) -> Self { todo!() } }
impl From<u8> for Cart { fn from(_: u8) -> Self { todo!() } }
""",
    "src/other.rs": "pub struct Cart; impl Cart { pub fn add(&self) {} pub fn only(&self) {} } pub fn g() {}",
}
ADD = "add>src/cart/more.rs:Cart.add"


def in_crate(code):
    return {"src/user.rs": f"use crate::{{Cart, cart::{{self, Pay}}}};\n{code}", **PROJECT}


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("fn f() { super::top() }", "top>src/lib.rs:top"),
        ("mod a { fn f() { super::super::top() } }", "top>src/lib.rs:top"),
        ("fn f(cart: u8) { cart::cart() }", "cart>src/cart/mod.rs:cart"),
        ("fn f() { crate::cart() }", "cart>src/cart/mod.rs:cart"),
        ("fn f() { Cart::new().add() }", ADD),
        ("fn f() { let c = Cart::open()?; c.next.as_ref().unwrap().add() }", ADD),
        ("fn f(c: &Cart) { if let Some(c) = &c.next { c.add() } }", ADD),
        ("fn f(c: Cart) { if let Some(c) = x { } else { c.add() } }", ADD),
        ("fn f(c: Cart) { match c.next { Some(n) => n.add(), None => () } }", ADD),
        ("fn f(all: &[Cart]) { for c in all.iter() { assert!(c.add()) } }", ADD),
        ("fn f(c: Cart) { let c: crate::other::Cart = c.add(); }", ADD),
        ("async fn g() -> Cart {} async fn f() { g().await.add() }", ADD),
        ("impl Cart { fn f(&self) { self.add() } }", ADD),
        ("impl Cart { fn f() { Self::add(x) } }", ADD),
        ("mod tests { use super::*; fn f(c: Cart) { c.add() } }", ADD),
        ("fn f(c: Cart) { c.pay() }", "pay>src/cart/more.rs:Cart.pay"),
        ("fn f(c: Cart) { c.tip() }", "tip>src/cart/mod.rs:Pay.tip"),
        ("fn f<P>(p: P) where P: Send + Pay { p.pay() }", "pay>src/cart/mod.rs:Pay.pay"),
        ("fn f() { use cart::Kind::*; Gift(x) }", "Gift>src/cart/mod.rs:Kind.Gift"),
        ("fn g() {} fn f() { use crate::other::*; g() }", "g>src/other.rs:g"),
        ("fn g() {} mod a { use crate::other::*; fn f() { g() } }", "g>src/other.rs:g"),
        ("use crate::other::*; fn f() { g() }", "g>src/other.rs:g"),
        ("fn g() {} mod a { use outside::*; fn f() { g() } }", "g"),
        ("fn f(c: Cart) { c.only() }", "only"),
        ("fn f(c: Cart) { let c = x; c.add() }", "add"),
        ("fn f(c: Cart) { x.map(|c| c.add()); }", "add"),
        ("fn f(c: Cart) { x.map(|(_, mut c)| c.add()); }", "add"),
        ("fn f(c: Cart) { assert!(x.all(|c| c.add())) }", "add"),
        ("fn f(c: Vec<Cart>) { c.add() }", "add"),
        ("fn f(c: Arc<Cart>) { c.clone() }", "clone"),
        ("fn f() { Cart::from(x) }", "from"),
        ("impl X for [u8] { fn g() { g() } }", "g"),
        ("#[cfg(a)] fn g() {} #[cfg(b)] fn g() {} fn f() { g() }", "g"),
    ],
)
def test_last_call(tmp_path, code, expected):
    assert targets(tmp_path, in_crate(code))[-1] == expected


@pytest.mark.parametrize(
    ("dependency", "expected"),
    [
        ('my-lib = { path = "../lib" }', "g>lib/code/g.rs:g"),
        ("my-lib.workspace = true", "g>lib/code/g.rs:g"),
        ('my_lib = { package = "my-lib", path = "../lib" }', "g>lib/code/g.rs:g"),
        ('my-lib = "1"', "g"),
        ("my-lib = [", "g"),
    ],
)
def test_workspace(tmp_path, dependency, expected):
    files = {
        "app/tests/t.rs": "use my_lib::*; fn f() { g() }",
        "app/Cargo.toml": f'[package]\nname = "app"\n[dependencies]\n{dependency}\n',
        "Cargo.toml": '[workspace.dependencies]\nmy-lib = { path = "lib" }\n',
        "lib/Cargo.toml": '\ufeff[package]\r\nname = "my-lib"\r\n[lib]\r\npath = "code/root.rs"\r\n',
        "lib/code/root.rs": '#[path = "g.rs"] mod inside; pub use inside::*;',
        "lib/code/g.rs": "pub fn g() {}",
    }
    assert targets(tmp_path, files) == [expected]


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("imports", ["Cart>src/cart/mod.rs:Cart", "cart>src/cart/mod.rs:", "Pay>src/cart/mod.rs:Pay"]),
        ("extends", ["Pay>src/cart/mod.rs:Pay"]),
        ("implements", ["T>src/user.rs:T"]),
        ("references", ["Cart>src/cart/mod.rs:Cart"]),
    ],
)
def test_other_edges(tmp_path, kind, expected):
    assert targets(tmp_path, in_crate("trait T: Pay {} impl T for Cart {}"), kind) == expected


def test_symbols():
    code = """const A: &str = "secret";
struct S { b: u8 }
enum E { C, D { x: u8 } }
trait T { fn e(&self); }
impl<X> T for &S<X> { fn e(&self) -> u8 { let y = 1; } }
mod m { type N = u8; }
"""
    symbols = symbols_of("a.rs", code.encode())
    assert [f"{symbol.kind} {symbol.qualified}" for symbol in symbols] == [
        *("constant A", "class S", "field S.b", "enum E", "field E.C", "field E.D", "interface T"),
        *("method T.e", "method S.e", "module m", "type m.N"),
    ]
    assert symbols[-3].signature == "fn e(&self) -> u8"
    assert not any("secret" in symbol.signature for symbol in symbols)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("use crate::a::*; fn f() { drop(1) }", "drop"),
        ("fn f() { use crate::a::*; drop(1) }", "drop"),
        ("use crate::a::*; fn f() { named() }", "named"),
        ("use crate::a::*; fn f() { starred() }", "starred"),
        ("mod m { fn g() {} } fn f() { use m::*; g() }", "g"),
        ("mod m { pub fn g() {} } fn f() { use m::*; g() }", "g>src/user.rs:m.g"),
        ("use crate::a::*; use crate::c::*; fn f() { both() }", "both>src/c.rs:both"),
        ("fn f() { use crate::a::*; passed() }", "passed>src/c.rs:passed"),
        ("use super::*; fn f() { top() }", "top>src/lib.rs:top"),
        ("fn f() { use crate::*; top() }", "top>src/lib.rs:top"),
    ],
)
def test_a_glob_takes_only_what_it_may_see(tmp_path, code, expected):
    files = {
        "src/user.rs": code,
        "Cargo.toml": PROJECT["Cargo.toml"],
        "src/lib.rs": "mod user; mod a; mod b; mod c; fn top() {}",
        "src/a.rs": "use crate::b::{named, *}; pub use crate::c::*; fn drop(_: u8) {} fn both() {}",
        "src/b.rs": "pub fn named() {} pub fn starred() {}",
        "src/c.rs": "pub fn both() {} pub fn passed() {}",
    }
    assert targets(tmp_path, files) == [expected]
