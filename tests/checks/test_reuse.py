"""What a run keeps for the next one changes its speed, never its findings."""

import random
import shutil
import time

import pytest

from mce.checks import stale_path
from mce.dream.result import Options
from mce.dream.run import dream
from mce.evidence.code import Code
from mce.evidence.words import has_word, words_in
from mce.graph import reader
from mce.recall import checking
from mce.recall.retrieve import retrieve
from tests.checks.staleness import context_of, source


def test_names_are_held_as_if_nothing_was_kept(repo):
    """More names than are looked for one by one, in files that change, come and go."""
    chance, names = random.Random(1), [f"name_{number}" for number in range(40)]
    files = ["a.py", "b.py", "c.py", "tests/test_d.py"]
    repo.commit()
    for _ in range(12):
        path, (used, told, quoted) = chance.choice(files), (chance.sample(names, 6) for _ in range(3))
        if (repo.root / path).exists() and chance.random() < 0.3:
            (repo.root / path).unlink()
        else:
            repo.write({path: f"{', '.join(used)}\n# {' '.join(told)}\nx = '{' '.join(quoted)}'\n"})
        kept, fresh = Code(context_of(repo.project)), Code(context_of(repo.project))
        fresh._db = repo.root / "no.db"
        for labels in (True, False):
            for asked in (set(chance.sample(names, 3)), set(chance.sample(names, 30))):
                assert kept.holding(asked, labels=labels) == fresh.holding(asked, labels=labels)


@pytest.mark.parametrize("word", [b"a", b"b.a", b"a-r"])
def test_one_word_is_found_as_among_all(word):
    chance = random.Random(1)
    for _ in range(2000):
        text = "".join(chance.choices(["a", "b.", "-", "r", "_", " ", "\n", "("], k=12)).encode()
        assert has_word(text, word) == (word in words_in(text))


def test_a_docstring_goes_wherever_it_stands():
    code = b'x = "#" # one\n  """two"""\ny = """three"""\n'
    assert reader.read("a.py", code).code.split() == [b"x", b"=", b'"#"', b"y", b"=", b'"""three"""']


@pytest.fixture
def cited(repo):
    repo.commit({"src/old.py": source("old"), "src/pay.py": "def charge_card(card):\n    return card\n"})
    repo.move("src/old.py", "src/new.py")
    repo.commit({"src/pay.py": "def refund(card):\n    pass\n"})
    repo.remember({"a.md": "Cards are listed in `src/old.py`.", "b.md": "Cards go to `charge_card()`."})
    time.sleep(0.05)  # The files' stamps must be old enough to trust.
    return repo


@pytest.mark.parametrize("options", [Options(), Options(apply=True), Options(verify_symbols=False)])
def test_recall_after_a_dream_finds_what_it_would_alone(cited, options):
    dream(cited.project, options)
    time.sleep(0.05)
    warmed = retrieve(cited.project, "cards").items
    shutil.rmtree(cited.project.state_dir / "cache")
    assert warmed == retrieve(cited.project, "cards").items
    assert [item.status for item in warmed if item.file.endswith("b.md")] == ["stale"]


def test_a_dream_checks_each_note_once(cited, monkeypatch):
    judged, judge = [], stale_path.Paths.judge
    monkeypatch.setattr(
        stale_path.Paths, "judge", lambda self, notes: judged.extend(notes) or judge(self, notes)
    )
    dream(cited.project, Options())
    assert len(judged) == len({(note.path, note.text) for note in judged})
    monkeypatch.delattr(checking, "check_notes")
    assert [item.status for item in retrieve(cited.project, "cards").items] == ["stale", "stale"]


def test_the_search_for_a_common_name_stops_early_and_starts_again_when_it_must(repo):
    repo.commit({f"{stem}.py": "def load_tray(): ...\n" for stem in "abc"})
    code = context_of(repo.project).shared(Code)
    assert code.homes({"load_tray"}) == {"load_tray": ["a.py", "b.py"]}
    assert code.all_homes({"load_tray"}) == {"load_tray": ["a.py", "b.py", "c.py"]}
    repo.commit({"a.py": "", "b.py": ""})
    assert context_of(repo.project).shared(Code).homes({"load_tray"}) == {"load_tray": ["c.py"]}
