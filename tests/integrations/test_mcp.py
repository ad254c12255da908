import asyncio
import json
import os
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters

from mce.integrations.mcp.bounds import MAX_CHARACTERS
from mce.integrations.mcp.server import make_server
from mce.project import open_project
from tests.helpers import SOURCE, write

CART = "from shop.tax import vat\n\n\ndef total(items):\n    return vat(sum(items))\n"
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    """The environment of scripts/test.sh holds only the dependencies."""
    monkeypatch.setenv("PYTHONPATH", str(SOURCE))


@pytest.fixture
def shop(repo):
    repo.commit(
        {"shop/cart.py": CART, "shop/tax.py": "def vat(x):\n    return x\n", "shop/old.py": "A = 1\n"}
    )
    repo.commit({"shop/old.py": None}, f"Drop the old module and {TOKEN}")
    repo.remember({"rounding.md": "Rounding is done in `shop/old.py`.\n"})
    return repo


def talk(server, conversation):
    async def main():
        async with Client(server) as client:

            async def call(tool, *, fails=False, **arguments):
                result = await client.call_tool(tool, arguments)
                assert result.is_error == fails, result.content
                return result.content[0].text

            await conversation(client, call)

    asyncio.run(main())


def test_a_real_client_calls_each_tool_of_the_real_process(shop):
    calls = {
        "recall": ({"query": "rounding"}, "[STALE]"),
        "check": ({}, "error stale-path"),
        "capture": ({"text": f"Deploy on Tuesdays with {TOKEN}."}, "Captured"),
        "audit": ({}, "verdicts"),
        "audit_answer": ({"verdicts": []}, "Took 0 answers."),
        "code_overview": ({}, "python 2"),
        "code_search": ({"text": "total"}, "shop/cart.py:4  function total"),
        "code_symbols": ({"path": "shop/tax.py"}, "vat(x)"),
        "code_callers": ({"name": "vat"}, "shop/cart.py:5  shop/cart.py::total"),
        "code_callees": ({"name": "total"}, "shop/tax.py::vat"),
        "code_coupling": ({"path": str(shop.root / "shop/cart.py")}, "shop/tax.py"),
        "code_changes": ({"since": "2000-01-01"}, "Drop the old module and [REDACTED]"),
        "code_edges": ({"kind": "calls", "path": "shop"}, "calls vat -> shop/tax.py:1"),
    }

    async def conversation(client, call):
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == list(calls)
        assert [tool.name for tool in tools if not tool.annotations.read_only_hint] == [
            "capture",
            "audit_answer",
        ]
        assert all(tool.description for tool in tools)
        for name, (arguments, expected) in calls.items():
            assert expected in await call(name, **arguments)
        assert "Tuesdays with [REDACTED]" in await call("recall", query="deploy")
        assert "Already in" in await call("capture", **calls["capture"][0])

    command = ["-P", "-m", "mce", "mcp"]
    talk(
        StdioServerParameters(command=sys.executable, args=command, cwd=shop.root, env=os.environ),
        conversation,
    )


def test_an_audits_answers_only_become_proposals(shop):
    shop.commit({"CLAUDE.md": "Tax is worked out by `vat` in the cart.\n"})

    async def conversation(client, call):
        tag = (await call("audit", files=["CLAUDE.md"])).split()[1]
        repair = {"id": f"{tag}:1", "verdict": "reword", "text": "Tax is worked out by `vat`."}
        said = await call("audit_answer", verdicts=[repair, {"id": "nothing", "verdict": "policy"}])
        assert "Took 1 answer." in said and "1 proposal" in said and "verdicts[1]" in said
        assert "outside the project" in await call("audit", files=["../other.md"], fails=True)

    talk(make_server(shop.project), conversation)
    assert not shop.git("status", "--porcelain", "CLAUDE.md")
    assert [each["status"] for each in shop.json("review", "list")["proposals"]] == ["new"]


def test_answers_follow_the_code_as_it_changes(shop):
    shop.commit({".serena/memories/tax.md": "Tax rates live in `shop/tax.py`.\n"})

    async def conversation(client, call):
        assert await call("code_search", text="discount") == "No symbol matches."
        assert "[STALE]" not in await call("recall", query="tax rates")
        shop.write({"shop/cart.py": f"{CART}\n\ndef discount():\n    pass\n", "shop/tax.py": None})
        found = await asyncio.gather(call("code_search", text="discount"), call("check", diff="HEAD"))
        assert "function discount" in found[0]
        assert "tax.md:1" in found[1] and "rounding.md" not in found[1]
        shop.commit()
        assert "[STALE]" in await call("recall", query="tax rates")

    talk(make_server(shop.project), conversation)


def test_a_cut_answer_says_so_and_can_be_continued(shop):
    shop.commit({"big.py": "".join(f"def f{n}({'x' * 150}):\n    pass\n" for n in range(300))})
    shop.remember({"long.md": "Shipping has many steps. " * 400})

    async def conversation(client, call):
        seen, offset = [], 0
        while True:
            answer = await call("code_symbols", path="big.py", limit=200, offset=offset)
            assert len(answer) < MAX_CHARACTERS + 100
            seen += [line.split()[2] for line in answer.splitlines() if line.startswith("big.py")]
            if "[Cut" not in answer:
                break
            offset = int(answer.rpartition("offset=")[2].split()[0])
        assert seen == [f"f{n}" for n in range(300)]
        assert "offset=1 " in await call("code_changes", since="2000-01-01", limit=1)
        # The budget also pays for the note's path, which is long in a temporary home.
        assert "Long notes are cut" in await call("recall", query="shipping", max_tokens=400)

    talk(make_server(shop.project), conversation)


def test_bad_arguments_get_clear_errors(shop, tmp_path):
    outside = write(tmp_path / "other", {"notes.md": "See `shop/old.py`.\n"}) / "notes.md"
    (shop.root / "link.md").symlink_to(outside)

    async def conversation(client, call):
        for path in (str(outside), "../other/notes.md", "link.md"):
            assert "outside the project" in await call("check", files=[path], fails=True)
            assert "outside the project" in await call("recall", file=path, fails=True)
            for tool in ("code_symbols", "code_coupling", "code_edges"):
                assert "outside the project" in await call(tool, path=path, fails=True)
        assert "stale-path" in await call("check", files=[str(shop.memory / "rounding.md")])
        assert "not in the index" in await call("code_symbols", path="nothing.py", fails=True)
        assert "NUL" in await call("code_symbols", path="a\0b", fails=True)
        assert "Give query, file or both" in await call("recall", fails=True)
        assert "knows no commit" in await call("check", diff="nowhere", fails=True)
        assert "soon" in await call("code_changes", since="soon", fails=True)
        assert "limit" in await call("code_search", text="a", limit=0, fails=True)
        assert "not found" in await call("code_callers", name="nothing")

    talk(make_server(shop.project), conversation)


def test_the_home_folder_is_not_indexed(home):
    async def conversation(client, call):
        assert "--repo-root" in await call("code_overview", fails=True)

    talk(make_server(open_project(home)), conversation)
    assert not (home / ".code-dreaming").exists()


def test_standard_output_holds_only_the_protocol(shop):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "check", "arguments": {}}},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-m", "mce", "mcp"], cwd=shop.root, text=True, **pipes) as server:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            if "id" in message:
                assert json.loads(server.stdout.readline())["id"] == message["id"]
        assert server.communicate(timeout=20)[0] == ""
    assert server.returncode == 0


def test_the_missing_extra_is_named(repo):
    script = "import sys; sys.modules['mcp'] = None; from mce.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", script, "mcp"], cwd=repo.root, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (2, "")
    assert "mce install --extras mcp" in done.stderr
