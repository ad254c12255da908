"""The servers and the rarer commands, in a project that has no history to go by."""

import json
import shlex
import subprocess
import sys
from urllib.request import ProxyHandler, build_opener

import pytest

from mce.integrations.mcp.server import make_server
from tests.helpers import SOURCE, Repo, write
from tests.integrations.test_mcp import talk

NOTES = {"old.md": "Always use npm to install packages.\n", "new.md": "Never use npm to install packages.\n"}


@pytest.fixture(params=["empty folder", "no git", "no commits"])
def bare(request, tmp_path):
    place = tmp_path.resolve() / "place"
    place.mkdir()
    repo = Repo.create(place) if request.param == "no commits" else Repo(place)
    if request.param != "empty folder":
        repo.write({"cart.py": "def total():\n    pass\n", "CLAUDE.md": "See `src/gone.py`.\n"})
    repo.remember(NOTES)
    return repo


def test_the_model_leg_judges(bare, tmp_path):
    plan = write(tmp_path, {"plan.json": json.dumps({"answer": {"summary": "Use pnpm."}})}) / "plan.json"
    client = shlex.join([sys.executable, str(SOURCE / "tests/integrations/fake_claude.py"), str(plan)])
    assert json.loads(bare.mce("llm", "--claude-bin", client, "--json").stdout)["called"]


def test_a_store_is_adopted_and_a_cleared_note_forgotten(bare, tmp_path):
    before = Repo(tmp_path.resolve() / "before")
    before.root.mkdir()
    before.remember({"logo.md": "The logo is green.\n"})
    store = before.memory
    before.root.rmdir()
    bare.mce("adopt", str(store))
    assert "The logo is green." in bare.mce("retrieve", "--query", "logo").stdout
    bare.mce("clear", "--apply")
    assert "logo.md" in bare.mce("restore").stdout
    bare.mce("forget", "logo.md")
    assert "logo.md" not in bare.mce("restore").stdout


def test_the_tools_answer(bare):
    async def conversation(client, call):
        assert "npm" in await call("recall", query="install packages")
        assert "stale" not in await call("check")
        assert "Captured" in await call("capture", text="The logo is green.")
        assert "Commits    0" in await call("code_overview")
        assert "No commits" in await call("code_changes")

    talk(make_server(bare.project), conversation)


def test_every_page_of_the_dashboard_has_its_data(bare):
    words = [sys.executable, "-m", "mce", "serve", "--json", "--repo-root", bare.root]
    with subprocess.Popen(words, cwd=SOURCE, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = json.loads("".join(server.stdout.readline() for _ in range(3)))["url"]
            for name in ("project", "proposals", "next", "health", "windows", "map", "runs"):
                with build_opener(ProxyHandler({})).open(f"{url}api/{name}") as answer:
                    assert "error" not in json.load(answer), name
        finally:
            server.terminate()
