"""Retiring whole notes: the order, the cards, and what the verdicts do to a store."""

import json
import os

import pytest

from tests.helpers import snapshot

FILLER = "".join(f"Step {n} moves another batch of carts across to the new tables.\n\n" for n in range(14))
PLAN = f"# Cart migration plan\n\nStatus: in PR #12\n\n## Steps\n\n- [x] Copy\n- [x] Switch\n\n{FILLER}"
LESSON = "---\nname: Money\ndescription: How to hold money\ntype: feedback\n---\nPrices are whole cents.\n"
INDEX = "# Memory\n\n- [Plan](cart-plan.md) — moving the carts\n- [Money](money.md) — whole cents\n"


@pytest.fixture
def shop(repo):
    repo.commit({"src/cart.py": "def total():\n    return 0\n"}, "Move the carts (#12)")
    repo.remember({"MEMORY.md": INDEX, "cart-plan.md": PLAN, "money.md": LESSON})
    return repo


def cards(repo, *args):
    items = repo.json("audit", *args)["items"]
    return {item["file"].rpartition("/")[2]: item for item in items if item["ask"] == "retire"}


def answer(repo, *verdicts, status=0):
    return repo.mce("review", "add", "-", stdin=json.dumps({"verdicts": verdicts}), status=status)


def archive(card):
    return {"id": card["id"], "verdict": "archive", "reason": "It is finished."}


def waiting(repo):
    return [each["id"] for each in repo.json("review", "list")["proposals"]]


def apply_all(repo):
    repo.mce("review", "mark", *waiting(repo), "approved")
    repo.mce("dream", "--apply")


def test_finished_work_leads_the_order_and_age_is_no_sign(shop):
    os.utime(shop.memory / "money.md", (0, 0))
    plan, lesson, index = shop.json("dream")["retire"]
    assert plan["file"].endswith("cart-plan.md") and index["score"] == 0
    assert "2 of 2 boxes ticked" in plan["why"]
    assert any(why.startswith("pull request 12 was merged") for why in plan["why"])
    assert lesson["why"] == []


def test_a_long_note_gets_a_card_and_a_short_one_is_shown_whole(shop):
    shown = cards(shop)
    assert set(shown) == {"cart-plan.md", "money.md"}
    assert shown["money.md"]["text"] == "Money | feedback | How to hold money\nPrices are whole cents."
    assert "Headings: Steps" in shown["cart-plan.md"]["text"]
    assert "Step 13" not in shown["cart-plan.md"]["text"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_links_follow_an_archived_note_and_undo_brings_all_back(shop, newline):
    links = "See [the plan](cart-plan.md#steps), [[cart-plan|its steps]] and [[cart-plan]].\n"
    notes = {"MEMORY.md": INDEX, "money.md": LESSON + links}
    shop.remember({name: text.replace("\n", newline) for name, text in notes.items()})
    before = snapshot(shop.memory)
    answer(shop, archive(cards(shop)["cart-plan.md"]))
    assert snapshot(shop.memory) == before and "cart-plan.md" not in cards(shop)
    apply_all(shop)
    after = {
        "MEMORY.md": "# Memory\n\n- [Money](money.md) — whole cents\n",
        "money.md": LESSON + "See the plan, its steps and cart-plan.\n",
    }
    assert snapshot(shop.memory) == {k: text.replace("\n", newline).encode() for k, text in after.items()}
    shop.mce("undo")
    assert snapshot(shop.memory) == before


def test_notes_that_link_each_other_go_together_and_can_be_restored(shop):
    plan = PLAN + "See [money](money.md).\n"
    shop.remember({"cart-plan.md": plan, "money.md": LESSON + "See [the plan](cart-plan.md).\n"})
    answer(shop, *map(archive, cards(shop).values()))
    apply_all(shop)
    assert snapshot(shop.memory) == {"MEMORY.md": b"# Memory\n\n"}
    shop.mce("restore", "cart-plan.md")
    assert (shop.memory / "cart-plan.md").read_text() == plan
    shop.mce("dream", "--apply")
    assert "(cart-plan.md)" in (shop.memory / "MEMORY.md").read_text()
    assert "cart-plan.md" not in cards(shop)


def test_a_note_that_changed_after_the_verdict_stays_and_is_asked_again(shop):
    answer(shop, archive(cards(shop)["cart-plan.md"]))
    shop.mce("review", "mark", *waiting(shop), "approved")
    shop.remember({"cart-plan.md": PLAN + "Never copy carts at noon.\n"})
    assert "has changed since the verdict" in shop.mce("dream", "--apply").stderr
    assert "cart-plan.md" in cards(shop)


def test_rewrite_needs_the_whole_note_unchanged(shop):
    verdict = {"verdict": "rewrite", "text": "Copy carts in batches, or the tables lock."}
    assert (
        "only its card" in answer(shop, verdict | {"id": cards(shop)["cart-plan.md"]["id"]}, status=2).stderr
    )
    whole = cards(shop, shop.memory / "cart-plan.md")["cart-plan.md"]
    assert whole["text"] == PLAN.strip()
    shop.remember({"cart-plan.md": PLAN + "One more.\n"})
    answer(shop, verdict | {"id": whole["id"]}, status=2)
    shop.remember({"cart-plan.md": PLAN})
    answer(shop, verdict | {"id": whole["id"]})
    apply_all(shop)
    assert (shop.memory / "cart-plan.md").read_text() == verdict["text"] + "\n"
    assert f"- [Plan](cart-plan.md) — {verdict['text']}\n" in (shop.memory / "MEMORY.md").read_text()


@pytest.mark.parametrize("old", ["How to hold money", '"How to hold money"', ">\n  How to hold money"])
def test_rewrite_changes_no_frontmatter_but_the_description(shop, old):
    shop.remember({"money.md": LESSON.replace("How to hold money", old)})
    verdict = {"verdict": "rewrite", "text": "Use cents.", "description": "Money: in cents"}
    answer(shop, verdict | {"id": cards(shop)["money.md"]["id"]})
    apply_all(shop)
    front = '---\nname: Money\ndescription: "Money: in cents"\ntype: feedback\n---\n'
    assert (shop.memory / "money.md").read_text() == front + "Use cents.\n"
    assert "(money.md) — Money: in cents\n" in (shop.memory / "MEMORY.md").read_text()


def test_keep_lapses_with_new_evidence(shop):
    shop.remember({"money.md": LESSON + "The sum is in `src/cart.py`.\n"})
    answer(shop, {"ids": [card["id"] for card in cards(shop).values()], "verdict": "keep"})
    assert not cards(shop) and not waiting(shop)
    shop.commit({"src/cart.py": None, "src/other.py": "x = 1\n"})
    assert list(cards(shop)) == ["money.md"]


def test_pinned_imported_and_memory_bank_notes_are_never_archived(shop):
    shop.commit(
        {
            ".code-dreaming/config.toml": 'pinned = ["cart-plan.md"]\n',
            "CLAUDE.md": "@.serena/memories/style.md\n",
            ".serena/memories/style.md": "Indent with tabs.\n",
            "memory-bank/progress.md": "The carts have moved.\n",
            "memory-bank/projectbrief.md": "A shop for socks.\n",
        }
    )
    shown = cards(shop)
    assert set(shown) == {"money.md", "progress.md", "projectbrief.md"}
    assert "cannot be archived" in answer(shop, archive(shown["progress.md"]), status=2).stderr


def sheets(repo):
    return [item for item in repo.json("audit")["items"] if item["text"].startswith("Do any two")]


def number_of(sheet, words):
    return int(next(line for line in sheet["text"].splitlines() if words in line).split()[0].rstrip("+"))


def test_a_reader_names_a_conflict_that_shares_no_word(shop):
    shop.commit({"CLAUDE.md": "- Guests can finish checkout.\n- Indent with tabs.\n"})
    shop.remember({"bots.md": "Payment needs a verified account.\n"})
    (sheet,) = sheets(shop)
    answer(shop, {"id": sheet["id"], "verdict": "conflict", "between": [[1, 99]]}, status=2)
    two = [number_of(sheet, "Guests"), number_of(sheet, "Payment")]
    answer(shop, {"id": sheet["id"], "verdict": "conflict", "between": [two]})
    shop.mce("dream")
    (conflict,) = shop.json("review", "list", "--kind", "conflict")["proposals"]
    quotes = [each["quote"] for each in conflict["evidence"]]
    assert quotes == ["Payment needs a verified account.", "Guests can finish checkout."]
    assert not sheets(shop)
    shop.remember({"indent.md": "Indent YAML with spaces.\n"})
    (sheet,) = sheets(shop)
    assert "+ indent: Indent YAML" in sheet["text"] and "tabs" in sheet["text"]
    assert "Payment" not in sheet["text"]


def test_archiving_wins_over_rewording_a_line_of_the_same_note(shop):
    card = cards(shop)["money.md"]
    quote = {"file": "money.md", "quote": "Prices are whole cents."}
    reword = {"kind": "reword", "evidence": [quote], "text": "Prices are in cents."}
    shop.mce("review", "add", "-", stdin=json.dumps({"verdicts": [archive(card)], "proposals": [reword]}))
    apply_all(shop)
    assert not (shop.memory / "money.md").exists()


def test_the_diff_shows_a_long_rewritten_note_by_what_stays(shop):
    whole = cards(shop, shop.memory / "cart-plan.md")["cart-plan.md"]
    answer(shop, {"id": whole["id"], "verdict": "rewrite", "text": "Move carts in batches."})
    shown = shop.mce("review", "diff").stdout
    assert "+1: Move carts in batches." in shown and "lines go" in shown and "Step 9" not in shown
    assert "Step 9" in shop.mce("review", "show", *waiting(shop)).stdout


def test_a_sheet_that_is_larger_than_a_batch_comes_in_parts(repo):
    repo.commit({"CLAUDE.md": "- Guests can finish checkout.\n"})
    words = "apple brick cloud delta ember frost grain heron ivory jelly kayak lemon mango noble".split()
    repo.remember(
        {f"{w}.md": f"The {w} team always wants {w}s counted before any {w} ships.\n" for w in words}
    )
    while others := [each for each in repo.json("audit")["items"] if "Do any two" not in each["text"]]:
        verdicts = {"retire": "keep", "pair": "distinct", "verify": "policy"}
        answer(repo, *({"id": each["id"], "verdict": verdicts[each["ask"]]} for each in others))
    shown = []
    while found := repo.json("audit", "--max-chars", 800)["items"]:
        shown.append(found[0]["text"])
        answer(repo, {"id": found[0]["id"], "verdict": "distinct"})
        assert len(shown) < len(words)
    assert len(shown) > 1 and all(f"The {word} team" in "".join(shown) for word in words)


def test_a_conflict_shows_where_two_notes_differ_and_its_settling_can_be_taken(shop):
    shared = "The countdown in the cart is read from the server."
    notes = {
        "a.md": f"Seats are held for 10 minutes. {shared}\n",
        "b.md": f"Seats are held for 15 minutes. {shared}\n",
    }
    shop.remember(notes)
    (sheet,) = sheets(shop)
    two = [number_of(sheet, "10 minutes"), number_of(sheet, "15 minutes")]
    answer(shop, {"id": sheet["id"], "verdict": "conflict", "between": [two]})
    (conflict,) = shop.json("review", "list", "--kind", "conflict")["proposals"]
    assert all("minutes" in side["quote"] for side in conflict["evidence"])
    assert notes["a.md"] in shop.mce("review", "diff").stdout

    answer(shop, {"id": conflict["id"], "verdict": "supersede", "keep": "b.md"})
    diff = shop.mce("review", "diff").stdout
    assert "which side holds" not in diff
    shop.mce("review", "take", diff.split("mce review take ")[1].split()[0], "all")
    shop.mce("dream", "--apply", "--fix")
    assert (shop.memory / "a.md").read_text() == f"{shared}\n"
