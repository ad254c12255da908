"""Against the real library and the real embedding model."""

import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from mce.errors import MceError
from mce.integrations.mem0.config import load_config
from mce.integrations.mem0.scope import scope_of
from mce.integrations.mem0.store import open_store
from mce.recall.budget import count_tokens
from mce.review.ledger import open_ledger
from mce.storage.state import open_state
from tests.helpers import Repo, snapshot

CARDS = "Cards are charged through Stripe in `src/billing.py`."
MAIL = "Receipts are mailed through Postmark by `send_receipt()`."
APPLY = ("writeback", "--org", "acme", "--mode", "apply")


def opened(repo, org="acme", config=None):
    return open_store(repo.project, scope_of(repo.project, org), load_config(config), print)


def held(repo, org="acme", config=None):
    with opened(repo, org, config) as store:
        return sorted(each.text for each in store.held())


def entities(repo, config):
    with opened(repo, config=config) as store:
        rows = store.memory.entity_store.list(filters=store.scope.ids, top_k=100)[0]
        return {row.payload["data"]: len(row.payload["linked_memory_ids"]) for row in rows}


def changes(result):
    return {os.path.basename(change["file"]): change["action"] for change in result["changes"]}


def configured(tmp_path, **values):
    (path := tmp_path / "mem0.json").write_text(json.dumps(values))
    return path


@pytest.fixture
def team(tmp_path):
    return configured(tmp_path, vector_store={"provider": "qdrant", "config": {"path": "team"}})


@pytest.fixture
def teammate(shop, tmp_path):
    shop.git("clone", "-q", ".", str(tmp_path / "clone"))
    clone = Repo(tmp_path.resolve() / "clone")
    clone.git("remote", "set-url", "origin", "git@git.example.invalid:acme/shop.git")
    return clone


@pytest.fixture
def model(tmp_path):
    """An OpenAI-style server on loopback, and a configuration that names it."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            message = {"role": "assistant", "content": server.answer}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"index": 0, "message": message}]}).encode())

        def log_message(self, *args):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server, pytest.MonkeyPatch.context() as patch:
        patch.delenv("OPENROUTER_API_KEY", raising=False)
        patch.setenv("no_proxy", f"127.0.0.1,{os.environ.get('no_proxy', '')}")
        server.answer = json.dumps({"entities": ["Stripe", "Postmark", "Invented"]})
        options = {"api_key": "test", "openai_base_url": f"http://127.0.0.1:{server.server_port}"}
        server.config = configured(tmp_path, llm={"provider": "openai", "config": options})
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.shutdown()


def test_the_store_follows_the_notes(shop, run):
    shop.remember({"cards.md": CARDS, "mail.md": MAIL, "team.md": "We ship on Mondays."})
    first = run(shop, *APPLY)
    assert changes(first) == {"cards.md": "add", "mail.md": "add"} and held(shop) == [CARDS, MAIL]
    assert not run(shop, *APPLY)["changes"]

    with open_ledger(shop.project) as ledger:
        ledger.mark(first["candidates"][2]["proposal"], "approved")
    shop.remember({"cards.md": CARDS.replace("Stripe", "Adyen")})
    second = run(shop, *APPLY)
    assert changes(second) == {"cards.md": "update", "team.md": "add"}
    assert second["changes"][0]["memory"] == first["changes"][0]["memory"]
    assert held(shop) == [CARDS.replace("Stripe", "Adyen"), MAIL, "We ship on Mondays."]
    assert not run(shop, *APPLY)["changes"]

    shop.commit({"src/billing.py": None})
    shop.remember({"mail.md": None, "team.md": "We ship on Fridays."})
    assert set(changes(run(shop, *APPLY)).values()) == {"withdraw"} and held(shop) == []
    with open_state(shop.project.state_dir) as db:
        audit = [tuple(row) for row in db.execute("SELECT action, basis FROM writebacks WHERE done")]
    sent = [("add", "confirmed")] * 2 + [("update", "confirmed"), ("add", "approved")]
    assert audit == sent + [("withdraw", "")] * 3


def test_a_note_that_was_not_read_keeps_its_memory(shop, run, tmp_path):
    shop.remember({"cards.md": CARDS})
    run(shop, *APPLY)
    (tmp_path / "other").mkdir()
    assert not run(shop, *APPLY, "--memory-dir", tmp_path / "other")["changes"]
    shop.remember({"cards.md": CARDS.encode("utf-16")})
    assert not run(shop, *APPLY)["changes"] and held(shop) == [CARDS]


def test_teammates_share_and_strangers_do_not(shop, teammate, team, run, monkeypatch):
    monkeypatch.setenv("MCE_MEM0_CONFIG", str(team))
    shop.remember({"cards.md": CARDS, "mail.md": MAIL})
    run(shop, "writeback", "--org", "Acme Inc", "--mode", "apply")
    teammate.remember({"copy.md": MAIL})
    assert not run(teammate, "writeback", "--org", "Acme Inc", "--mode", "apply")["changes"]

    def found(org, *more):
        return run(teammate, "retrieve", "--query", "card payments", "--org", org, *more)["items"]

    assert [(i["file"], i["text"]) for i in found("Acme Inc", "--max-items", 1)] == [("mem0:cards.md", CARDS)]
    assert sum(count_tokens(i["text"]) for i in found("Acme Inc", "--max-tokens", 20)) <= 20
    assert found("Acme%20Inc") == found("Acme*") == []
    teammate.commit({"src/billing.py": None})
    (cards,) = (item for item in found("Acme Inc") if item["file"] == "mem0:cards.md")
    assert (cards["status"], cards["findings"][0]["kind"]) == ("stale", "stale-path")
    teammate.git("remote", "set-url", "origin", "git@git.example.invalid:acme/blog.git")
    assert found("Acme Inc") == []


def test_recall_shows_a_sent_note_once(shop, run):
    shop.remember({"cards.md": CARDS})
    run(shop, *APPLY)
    for query in ("Stripe", "taking money from shoppers"):
        (item,) = run(shop, "retrieve", "--query", query, "--org", "acme")["items"]
        assert item["file"] == str(shop.memory / "cards.md")


def test_the_users_model_links_entities(shop, run, model):
    apply = (*APPLY, "--mem0-config", model.config)
    shop.remember({"cards.md": CARDS, "mail.md": f"{MAIL} Stripe sends none."})
    run(shop, *apply)
    assert entities(shop, model.config) == {"Stripe": 2, "Postmark": 1}
    assert not run(shop, *apply)["changes"]
    scores = []
    for config in (None, model.config):
        with opened(shop, config=config) as store:
            scores.append(store.search("Who uses Postmark here, and why?", 1)[0].score)
    assert scores[1] > scores[0]
    shop.remember({"mail.md": None})
    run(shop, *apply)
    assert entities(shop, model.config) == {"Stripe": 1}


def test_a_failing_model_ends_the_run_and_the_next_one_catches_up(shop, run, model):
    shop.remember({"cards.md": CARDS})
    good, model.answer = model.answer, "Sorry."
    with pytest.raises(MceError, match="no list of entities"):
        run(shop, *APPLY, "--mem0-config", model.config)
    model.answer = good
    run(shop, *APPLY, "--mem0-config", model.config)
    assert held(shop) == [CARDS] and entities(shop, model.config) == {"Stripe": 1}


def test_forget_purges_the_embedded_store(shop, run, model):
    shop.remember({"cards.md": CARDS, "mail.md": "Postmark was chosen for `src/mail.py` by the founder."})
    run(shop, *APPLY, "--mem0-config", model.config)
    shop.remember({"mail.md": MAIL})
    run(shop, *APPLY, "--mem0-config", model.config)
    shop.remember({"mail.md": None})
    result = run(shop, "forget", "mail.md")
    assert result["purged"]["Mem0"] and not result["left"]
    assert [name for name, data in snapshot(shop.project.state_dir).items() if b"Postmark" in data] == []
    assert held(shop) == [CARDS] and entities(shop, model.config) == {"Stripe": 1}


def test_forget_names_the_users_own_store(shop, run, team):
    shop.remember({"cards.md": CARDS})
    run(shop, *APPLY, "--mem0-config", team)
    shop.remember({"cards.md": None})
    (left,) = run(shop, "forget", "cards.md")["left"]
    assert left["file"] == str(team) and "withdraws it" in left["reason"]
    run(shop, *APPLY, "--mem0-config", team)
    assert held(shop, config=team) == []


def test_concurrent_runs_wait_and_leave_no_trace(shop, home, tmp_path, monkeypatch):
    with opened(shop) as store:
        store.search("fetch the model", 1)
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    shop.remember({"cards.md": CARDS})
    commands = [("run", "--plan", "dream-writeback", *APPLY[1:]), APPLY]
    with ThreadPoolExecutor() as pool:
        with opened(shop):
            monkeypatch.setenv("MEM0_TELEMETRY", "True")
            monkeypatch.delenv("MEM0_DIR")
            started = [pool.submit(shop.mce, *words, "--json") for words in commands]
            threading.Event().wait(1.5)
        both, alone = (each.result() for each in started)
    plan = json.loads(both.stdout)
    assert os.path.isfile(plan["dream"]["report"])
    assert len(plan["writeback"]["changes"] + json.loads(alone.stdout)["changes"]) == 1
    assert both.stderr + alone.stderr == "" and held(shop) == [CARDS]
    assert os.listdir(home) == [".claude"] and os.listdir(temporary) == []
    assert not list(shop.project.state_dir.glob("mem0/migrations*"))  # Telemetry would have made it.


def test_an_approved_secret_is_sent_redacted_and_can_be_forgotten(shop, run):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    note = f"---\ndescription: How Jenkins signs in\n---\nThe nightly Jenkins job uses\n{token} here.\n"
    shop.remember({"ci.md": note.replace("\n", "\r\n")})
    (waiting,) = run(shop, *APPLY)["candidates"]
    assert held(shop) == [] and waiting["proposal"] in shop.mce("review", "list").stdout
    shop.mce("review", "mark", waiting["proposal"], "approved")
    run(shop, *APPLY)
    (text,) = held(shop)
    assert "nightly Jenkins job" in text and token not in text
    shop.remember({"ci.md": None})
    run(shop, "forget", "ci.md")
    assert [name for name, data in snapshot(shop.project.state_dir).items() if b"Jenkins" in data] == []
