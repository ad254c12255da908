from mce.learn import pastes
from mce.learn.pastes import split_pastes, without_middle

HALF = "some pasted words 😀\n" * 40_000


def test_a_paste_that_starts_in_the_middle_stays_a_paste():
    text = f"{HALF}<pasted_content>{HALF}Never use tabs.</pasted_content>\nNo, use pnpm."
    short = without_middle(text)
    own = split_pastes(short)[1]
    assert len(short) < 1_000_000 and own.endswith("No, use pnpm.") and "tabs" not in own


def test_no_part_of_a_secret_is_left_at_a_cut():
    secret, filler = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8", "x " * (pastes._END // 2 - 10)
    short = without_middle(f"{filler}{secret} {HALF} {secret} {filler}")
    assert "a1B2" not in short and "f6G7" not in short
