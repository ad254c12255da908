import sqlite3
from contextlib import closing

import pytest
import zstandard

from mce import CodeQueries
from mce.errors import MceError
from mce.graph import artifact
from mce.graph.artifact import export_graph, import_graph
from mce.graph.blobs import unpack
from mce.graph.build import refresh
from mce.project import open_project
from tests.graph.graph import dump, rows
from tests.helpers import Repo

SHOP = {
    "cart.py": "from tax import add\ndef total():\n    return add(1)\n",
    "tax.py": "def add(x): ...\n",
    "build/tool.py": "def tool(): ...\n",
}


def clone(repo):
    repo.git("clone", "-q", ".", "../mate")
    return Repo(repo.root.with_name("mate"))


def fresh(repo):
    return dump(refresh(repo.project._replace(db=repo.root.with_name("fresh.db"))).db)


def tamper(file, script):
    plain = file.with_name("plain.db")
    plain.write_bytes(zstandard.decompress(file.read_bytes()))
    with closing(sqlite3.connect(plain)) as db:
        db.executescript(script)
    file.write_bytes(zstandard.compress(plain.read_bytes()))


@pytest.fixture
def shared(repo, tmp_path):
    repo.commit(SHOP)
    return export_graph(repo.project, tmp_path / "shop.zst").file


def test_a_teammate_parses_only_what_differs(repo):
    repo.commit(SHOP)
    assert repo.mce("artifact", "export").stdout.startswith("Exported to .code-dreaming/code-index.db.zst")
    repo.commit(message="Share the index")
    mate = clone(repo)
    mate.write({"tax.py": "def other(): ...\n"})
    assert mate.json("artifact", "import")["symbols"] == 3
    done = refresh(mate.project)
    assert (done.parsed, done.new_commits, done.warnings) == (1, 1, [])
    assert dump(done.db) == fresh(mate)


def test_nothing_private_is_in_the_bytes(repo, tmp_path):
    private = {
        "mail.py": "def send(to: Literal['al@ex.org']): ...\n",
        "load.js": "import {x} from '/home/carol/lib.js';\nx();\n",
        "keys/dave@example.org.asc": "key\n",
    }
    repo.commit(SHOP | private, f"Ask erin@example.org about {repo.root}/cart.py and /scratch/frank/x")
    repo.write({"zebra_file.py": "def zebra_new(): ...\n", "tax.py": "def zebra_edit(): ...\n"})
    repo.write({"zebra_staged.py": "zebra = 1\n", "cart.py": None})
    repo.git("add", "zebra_staged.py")
    refresh(repo.project)
    before = repo.git("status", "--porcelain")
    file = export_graph(repo.project, tmp_path / "shop.zst").file
    assert repo.git("status", "--porcelain") == before
    mate = clone(repo)
    db = import_graph(mate.project, file).file
    facts = [unpack(blob) for row in rows(db, "SELECT outline, uses FROM facts") for blob in row]
    everything = zstandard.decompress(file.read_bytes()) + repr(facts).encode()
    for text in ("zebra", "@ex", "carol", "frank", str(tmp_path), "mce-export"):
        assert text.encode() not in everything
    with CodeQueries(db) as queries:
        assert [call.file for call in queries.callers("add").calls] == ["cart.py"]
    assert refresh(mate.project).parsed == 2
    assert dump(db) == fresh(mate)


def test_every_language_survives_the_trip(repo, tmp_path):
    repo.commit(
        {
            "a.go": "package a\nfunc f() { f() }\n",
            "a.rs": "fn f() { f() }\n",
            "A.java": "class A { void f() { f(); } }\n",
            "a.c": "void f() { f(); }\n",
            "a.cpp": "void g() { g(); }\n",
            "a.ts": "function f() { f() }\n",
        }
    )
    mate = clone(repo)
    db = import_graph(mate.project, export_graph(repo.project, tmp_path / "all.zst").file).file
    assert refresh(mate.project).parsed == 0
    assert dump(db) == fresh(mate)


def test_a_sub_project_exports_its_own_files(repo, tmp_path):
    repo.commit({"app/a.py": "def a(): ...\n", "b.py": "def b(): ...\n"})
    file = export_graph(open_project(repo.root / "app"), tmp_path / "app.zst").file
    mate = open_project(clone(repo).root / "app")
    assert (import_graph(mate, file).files, refresh(mate).parsed) == (1, 0)


def test_export_needs_a_commit_and_overwrites_only_an_artifact(repo):
    with pytest.raises(MceError, match="no commit"):
        export_graph(repo.project)
    repo.commit(SHOP)
    with pytest.raises(MceError, match="left alone"):
        export_graph(repo.project, repo.root / "tax.py")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: b"", "not a zstandard"),
        (lambda data: data[:-2], "cut short"),
        (lambda data: data[:-1] + bytes([data[-1] ^ 1]), "checksum"),
        (lambda data: data + b"more", "other data"),
        (lambda data: zstandard.compress(b"text" * 999), "not a database"),
        (lambda data: zstandard.compress(zstandard.decompress(data)[:-4096]), "malformed|damaged"),
        (lambda data: zstandard.ZstdCompressor(write_content_size=False).compress(bytes(2**21)), "more than"),
        ("PRAGMA user_version = 999", "version 999"),
        ("PRAGMA application_id = 1", "no code index"),
        ("DROP TABLE names; CREATE VIEW names AS SELECT 1 id, 'x' text", "tables are not"),
        ("UPDATE files SET path = '../' || path", "leaves the project"),
        ("UPDATE commits SET sha = '--all'", "commit id"),
        ("UPDATE symbols SET line = 'x'", "wrong type"),
        ("DELETE FROM names", "missing row"),
        ("UPDATE facts SET uses = x'00'", "unreadable facts"),
    ],
)
def test_a_bad_artifact_leaves_the_index_alone(repo, shared, monkeypatch, damage, cause):
    monkeypatch.setattr(artifact, "MAX_BYTES", 2**20)
    before = refresh(repo.project).db.read_bytes()
    if callable(damage):
        shared.write_bytes(damage(shared.read_bytes()))
    else:
        tamper(shared, damage)
    with pytest.raises(MceError, match=cause):
        import_graph(repo.project, shared)
    assert repo.project.db.read_bytes() == before


def test_triggers_and_views_stay_behind(repo, shared):
    tamper(
        shared,
        """CREATE TRIGGER planted AFTER UPDATE ON files BEGIN DELETE FROM symbols; END;
           CREATE VIEW planted_view AS SELECT 1""",
    )
    assert b"planted" not in import_graph(repo.project, shared).file.read_bytes()
    assert refresh(repo.project)[2:4] == (3, 0)


def test_a_reader_keeps_its_state_and_a_broken_index_is_replaced(repo, shared):
    repo.write({"new.py": "def new(): ...\n"})
    with CodeQueries(refresh(repo.project).db) as old:
        import_graph(repo.project, shared)
        with CodeQueries(repo.project.db) as new:
            assert (old.overview().symbols, new.overview().symbols) == (4, 3)
    repo.project.db.write_bytes(b"broken" * 999)
    assert import_graph(repo.project, shared).symbols == 3
