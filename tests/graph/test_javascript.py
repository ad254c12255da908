import pytest

from tests.graph.graph import targets

LIBRARY = {
    "lib/cart.js": "export class Cart { add() {} static make() { return new Cart() } }\n"
    "export default function total() {}\nexport const tax = () => 1\nfunction hidden() {}\n"
    "export const api = { get() { this.put() }, put() {} }",
    "lib/index.js": "export * from './cart.js'; export { default as sum } from './cart'",
    "old.cjs": "function a() {}\nmodule.exports = { a, b() {} }",
    "one.js": "module.exports = function only() {}",
    "two.js": "exports.c = function () {}",
}
ADD = "add>lib/cart.js:Cart.add"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("import t from './lib/cart'; t()", "t>lib/cart.js:total"),
        ("import { sum as s } from './lib'; s()", "s>lib/cart.js:total"),
        ("import * as lib from './lib'; lib.tax()", "tax>lib/cart.js:tax"),
        ("import { Cart } from './lib'; const c = Cart.make(); c?.add()", ADD),
        ("import { Cart } from './lib'; class A extends Cart { f() { g(() => this.add()) } }", ADD),
        ("import { Cart } from './lib'; class A extends Cart { add() { super.add() } }", ADD),
        ("import { api } from './lib'; api.get()", "get>lib/cart.js:api.get"),
        ("async function f() { const { tax } = await import('./lib'); tax() }", "tax>lib/cart.js:tax"),
        ("const { a } = require('./old'); a()", "a>old.cjs:a"),
        ("require('./old').b()", "b>old.cjs:b"),
        ("const f = require('./one'); f()", "f>one.js:only"),
        ("const two = require('./two'); two.c()", "c>two.js:c"),
        ("function A() {}\nA.prototype.m = function () {}\nnew A().m()", "m>main.jsx:A.m"),
        ("import { Cart } from './lib'; const x = <Cart><div/></Cart>", "Cart>lib/cart.js:Cart"),
        ("function f() {}\n{ const f = x }\nf()", "f>main.jsx:f"),
        # None of these is certain.
        ("import { hidden } from './lib/cart'; hidden()", "hidden"),
        ("import t from './lib'; t()", "t"),
        ("import { tax } from 'cart'; tax()", "tax"),
        ("function f() {}\nfunction g({ a: [f] }) { f() }", "f"),
        ("function f() {}\nfunction g() { { var f = x } f() }", "f"),
        ("function f() {}\ntry {} catch (f) { f() }", "f"),
        ("class A { m() {} f() { g(function () { this.m() }) } }", "m"),
        ("class A { m() {} f() { return { g() { this.m() } } } }", "m"),
        ("class A { m() {} f() { m() } }", "m"),
        (
            "class A { m() {} }\nfunction f() { let a; const g = () => { a = x }; a = new A(); g(); a.m() }",
            "m",
        ),
        ("const o = g({ m() {} }); m()", "m"),
        ("class A { m() {} }\nfunction f(x) { let a = new A(); g(() => { a = x }); a.m() }", "m"),
    ],
)
def test_last_call(tmp_path, code, expected):
    assert targets(tmp_path, {"main.jsx": code} | LIBRARY)[-1] == expected
