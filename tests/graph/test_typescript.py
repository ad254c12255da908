import pytest

from tests.graph.graph import symbols_of, targets

CART = """
export class Cart { add(): this { return this } }
export interface Store { open(): Promise<Cart>; carts: Cart[] }
export type Basket = Cart | null
export function each(n: number, visit: (cart: Cart) => void) {}
export namespace Tax { export function rate() {} }
export interface Oops { explain(): void }
export const Oops = makeError()
"""
ADD = "add>cart.ts:Cart.add"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("function f(c?: Basket) { c!.add().add() }", ADD),
        ("async function f(s: Store) { (await s.open()).add() }", ADD),
        ("function f(s: Store) { for (const c of s.carts) c.add() }", ADD),
        ("function f({ carts }: Store) { carts[0].add() }", ADD),
        ("class A { constructor(private c: Cart) {} f() { this.c.add() } }", ADD),
        ("class A { c = new Cart(); f() { const { c } = this; c.add() } }", ADD),
        ("function f<T extends Cart>(c: T) { c.add() }", ADD),
        ("function f(this: Cart) { this.add() }", ADD),
        ("(x as Cart).add()", ADD),
        ("each(1, (c) => c.add())", ADD),
        ("Tax.rate()", "rate>cart.ts:Tax.rate"),
        ("function f(e: Oops) { e.explain() }", "explain>cart.ts:Oops.explain"),
        # None of these is certain.
        ("function f(c: Cart | Store) { c.add() }", "add"),
        ("function f(c: Cart[]) { c.add() }", "add"),
        ("function f(s: Store) { s.open().add() }", "add"),
        ("function f<Cart>(c: Cart) { c.add() }", "add"),
        ("class A<Cart> { f(c: Cart) { c.add() } }", "add"),
    ],
)
@pytest.mark.parametrize("main", ["main.ts", "main.tsx"])
def test_last_call(tmp_path, main, code, expected):
    imports = "import { Cart, type Store, Basket, each, Tax, Oops } from './cart.js'\n"
    assert targets(tmp_path, {main: imports + code, "cart.ts": CART})[-1] == expected


def test_tsconfig_paths_and_workspaces(tmp_path):
    files = {
        "app/main.ts": "import { a } from '@/a'; import { b } from '@shop/b'; a(); b()",
        "app/tsconfig.json": '\ufeff{ // Shared.\n "extends": "../base", }',
        "base.json": '{"compilerOptions": {"paths": {"@/*": ["./app/lib/*"]} /* x */}}',
        "app/lib/a.ts": "export function a() {}",
        "b/package.json": '{"name": "@shop/b", "main": "dist/main.js"}',
        "b/src/main.ts": "export function b() {}",
        "c/package.json": "{broken",
    }
    assert targets(tmp_path, files) == ["a>app/lib/a.ts:a", "b>b/src/main.ts:b"]


def test_heritage(tmp_path):
    main = "import * as c from './cart'; class A extends c.Cart implements c.Store {}"
    assert targets(tmp_path, {"a.ts": main, "cart.ts": CART}, "extends") == ["Cart>cart.ts:Cart"]
    assert targets(tmp_path, {"a.ts": main, "cart.ts": CART}, "implements") == ["Store>cart.ts:Store"]


def test_overloads_are_one_symbol():
    source = b"function f(a: A): A;\nfunction f(a: any) {}\nenum E { X }\ntype T = E"
    found = [(s.kind, s.qualified, s.line) for s in symbols_of("a.ts", source)]
    assert found == [("function", "f", 2), ("enum", "E", 3), ("field", "E.X", 3), ("type", "T", 4)]
