"""The user's own embedder, played by a server on the loopback address."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from mce.errors import MceError
from mce.integrations.mem0.config import load_config

CARDS = "Cards are charged through Stripe in `src/billing.py`."


@pytest.fixture
def embedder(tmp_path, monkeypatch):
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
            seen.extend(texts)
            data = [{"index": at, "embedding": [1.0, "Stripe" in t, 0.5]} for at, t in enumerate(texts)]
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(
                json.dumps({"data": data}).replace("true", "1.0").replace("false", "0.0").encode()
            )

        def log_message(self, *_):
            pass

    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        options = {"api_key": "none", "openai_base_url": f"http://127.0.0.1:{server.server_port}/v1"}
        path = tmp_path / "mem0.json"
        path.write_text(json.dumps({"embedder": {"provider": "openai", "config": options}}))
        yield path, seen
        server.shutdown()


def test_it_sees_only_what_may_be_sent(shop, run, embedder):
    config, seen = embedder
    private = "Private: read `src/mail.py` aloud"
    shop.remember(
        {
            "cards.md": CARDS,
            "a.md": f"---\ntype: Feedback\n---\n{private} once.",
            "b.md": f'---\nname: a: [b\ndescription: "open\nmetadata:\n  type: user\n---\n{private} twice.',
            "c.md": f"\ufeff---\r\nType: user\r\n---\r\n{private} thrice.",
            "d.md": f"\n---\ntype: feedback\n---\n{private} again.",
            "e.md": f"---\ntype: feedback\n\n{private} still.",
            "feedback_f.md": f"---\ntype: note\n---\n{private} more.",
            "g.md": f"---\ntype: [feedback]\n---\n{private} on.",
            "h.md": "Private, and with no claim.",
        }
    )
    apply = ("writeback", "--org", "acme", "--mode", "apply", "--mem0-config", config)
    run(shop, *apply)
    assert CARDS in seen and not [text for text in seen if "Private" in text]
    seen.clear()
    run(shop, *apply)
    assert CARDS not in seen
    (shop.memory / "cards.md").unlink()
    found = run(shop, "retrieve", "--query", "Stripe", "--org", "acme", "--mem0-config", config)
    assert [item["text"] for item in found["items"]] == [CARDS]


def test_a_misplaced_address_is_refused_rather_than_left_to_the_default(tmp_path):
    path = tmp_path / "mem0.yaml"
    path.write_text("embedder:\n  provider: openai\n  config:\n  openai_base_url: http://127.0.0.1:1\n")
    with pytest.raises(MceError, match="would ignore: openai_base_url"):
        load_config(path)
