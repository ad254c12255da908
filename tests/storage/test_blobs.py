"""The store of blobs, and the rule by which `forget` finds quotes."""

import json
import os
import shutil

import pytest

from mce.errors import MceError
from mce.gc.forget import forget
from mce.gc.restore import restore
from mce.gc.session import changing
from mce.storage.blobs import digest_of, read_blob, save_blob, save_blobs
from mce.storage.cache import cache_path, open_cache
from tests.gc.runs import apply, rot
from tests.gc.test_lost_notes import DEPLOY, STYLE, call, holders, lost
from tests.helpers import snapshot, write


@pytest.fixture
def seen(repo):
    repo.remember({"deploy.md": DEPLOY, "style.md": STYLE})
    lost(repo.project)
    return repo


def blobs(repo):
    return repo.project.state_dir / "archive/blobs"


def test_runs_and_versions_share_private_blobs(repo):
    apply(rot(repo))
    files = snapshot(blobs(repo))
    assert snapshot(repo.project.state_dir / "archive").keys() == {f"blobs/{name}" for name in files}
    assert files and all(name == digest_of(data) for name, data in files.items())
    assert not any(path.stat().st_mode & 0o077 for path in (blobs(repo), *blobs(repo).iterdir()))


def test_many_blobs_are_each_synced_before_they_are_listed(repo, monkeypatch):
    synced = set()
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.add(os.fstat(descriptor).st_ino))
    with changing(repo.project) as db, db:
        digests = save_blobs(db, (b"Note %d" % number for number in range(100)))
        assert {(blobs(repo) / name).stat().st_ino for name in (*digests, ".")} <= synced


def test_a_deleted_archive_is_filled_again(seen):
    shutil.rmtree(seen.project.state_dir / "archive")
    assert lost(seen.project) == []
    seen.remember({"deploy.md": None})
    call(restore, seen.project, "deploy")
    assert (seen.memory / "deploy.md").read_text() == DEPLOY


def test_a_damaged_blob_is_never_restored_and_ends_no_dream(seen):
    (blobs(seen) / digest_of(DEPLOY.encode())).write_text(DEPLOY[:20])
    seen.remember({"deploy.md": None})
    assert lost(seen.project) == ["deploy.md"]
    with pytest.raises(MceError, match="damaged"):
        call(restore, seen.project, "deploy")
    assert not (seen.memory / "deploy.md").exists()


def test_a_new_state_db_leaves_the_old_ones_blobs_until_they_are_forgotten(seen):
    seen.remember({"deploy.md": DEPLOY + "Ask first.\n", "style.md": None})
    (seen.project.state_dir / "state.db").unlink()
    lost(seen.project)
    assert {DEPLOY.encode(), STYLE.encode()} < set(snapshot(blobs(seen)).values())
    seen.remember({"deploy.md": None})
    call(forget, seen.project, "deploy")
    assert list(snapshot(blobs(seen)).values()) == [STYLE.encode()]


def test_a_new_table_keeps_its_blobs(seen):
    with changing(seen.project) as db, db:
        db.execute("CREATE TABLE cards (text TEXT REFERENCES blobs)")
        db.execute("INSERT INTO cards VALUES (?)", (kept := save_blob(db, b"Kept"),))
        unused = save_blob(db, b"Unused")
    lost(seen.project)
    with changing(seen.project) as db:
        assert (read_blob(db, kept), read_blob(db, unused)) == (b"Kept", None)


def test_a_new_table_cache_or_inbox_file_is_purged_without_joining_a_list(seen):
    deploy, style = (bytes(seen.memory / name) for name in ("deploy.md", "style.md"))
    quote, folder = "from the\nzanzibar runner, after the", seen.project.state_dir
    split = json.dumps({"from the zanzibar": "runner, after the"})
    traces = [(deploy, "holds"), (style, "see Deploy.md"), (style, quote), (style, json.dumps([quote]))]
    with changing(seen.project) as db, db:
        db.execute("CREATE TABLE remarks (path BLOB, said TEXT)")
        db.executemany("INSERT INTO remarks VALUES (?, ?)", [*traces, (style, split), (style, "holds")])
    with open_cache(cache_path(folder, "new", 1), "CREATE TABLE IF NOT EXISTS texts (text)") as db:
        db.execute("INSERT INTO texts VALUES (?)", (quote,))
    mine = {"inbox/other.json": json.dumps([STYLE]), "cache/mine.db": "Not ours"}
    write(folder, {"inbox/batch.json": json.dumps([quote]), "inbox/new.patch": quote, **mine})
    seen.remember({"deploy.md": None})
    call(forget, seen.project, "deploy")
    assert holders(seen, b"zanzibar") == [] and all((folder / name).exists() for name in mine)
    with changing(seen.project) as db:
        assert list(map(tuple, db.execute("SELECT * FROM remarks"))) == [(style, "holds")]
