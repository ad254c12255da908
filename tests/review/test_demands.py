import pytest

from mce.review.demands import covers, repeats

PNPM = "Use pnpm, never npm.", ["no, use pnpm", "Don't use npm here"]
UV = "Always install Python packages with uv.", ["No, don't use pip here. Always use uv.", "use uv not pip"]
TESTS = (
    "Run the tests before committing.",
    ["You didn't run the tests before you committed", "run tests first!"],
)
MAIN = "Never push to main; open a pull request.", ["Don't push to main", "no, never push directly to main"]
COMMENTS = "Do not add comments that restate the code.", ["Stop adding comments", "no comments please"]
MOCKS = (
    "Don't mock the database in integration tests.",
    ["no, don't mock the db", "Stop mocking the database."],
)
EMOJI = "Never use emojis in commit messages.", ["no emojis in commits"]
ASK = "Ask before deleting files.", ["Don't delete files without asking"]
BRANCH = "Never push to the main branch.", ["Don't push to main"]


@pytest.mark.parametrize(
    ("pattern", "said", "expected"),
    [
        (PNPM, "Why did you use npm again?", True),
        (PNPM, "Stop running npm install, this repo is on pnpm.", True),
        (PNPM, "I told you to use pnpm", True),
        (PNPM, "No, not yarn. pnpm.", True),
        (PNPM, "No, run pnpm build, not pnpm test.", False),
        (PNPM, "Actually use npm here, not pnpm.", False),
        (PNPM, "No, don't publish it to the npm registry yet.", False),
        (PNPM, "Don't publish to npm.", False),
        (PNPM, "pnpm install keeps failing again", False),
        (PNPM, "No, use uv, not pip.", False),
        (UV, "Again: no pip!", True),
        (UV, "No, use uv instead of pip install.", True),
        (UV, "No, don't pin the uv version.", False),
        (TESTS, "Never commit without running the tests.", True),
        (TESTS, "You committed again without testing.", True),
        (TESTS, "No, the test should check the total.", False),
        (TESTS, "Don't commit the test fixtures.", False),
        (MAIN, "You pushed to main again!", True),
        (MAIN, "No, push to main this time.", False),
        (MAIN, "No, rebase on main first.", False),
        (COMMENTS, "Please don't add comments.", True),
        (COMMENTS, "No, add a comment.", False),
        (COMMENTS, "Don't reply to the review comments.", False),
        (EMOJI, "No emoji please", True),
        (EMOJI, "Don't mention the model in commit messages.", False),
        (ASK, "You deleted a file without asking.", True),
        (ASK, "No, delete that file.", False),
        (BRANCH, "Never push to the staging branch.", False),
        (MOCKS, "I said not to mock the database.", True),
        (MOCKS, "No, mock the clock, not the network.", False),
        (MOCKS, "Don't drop the database in tests.", False),
    ],
)
def test_a_recurrence_makes_the_same_demand(pattern, said, expected):
    assert repeats(said, *pattern) is expected


@pytest.mark.parametrize(
    ("sentence", "rule", "expected"),
    [
        ("Always use pnpm instead of npm.", "Use pnpm, never npm.", True),
        ("Use pnpm, not npm.", "Use pnpm to install packages.", True),
        ("Use npm, never pnpm.", "Use pnpm, never npm.", False),
        ("Use pnpm in the docs site.", "Use pnpm.", False),
        ("pnpm and npm are both fine.", "Use pnpm, never npm.", False),
        ("Run the tests after committing.", "Run the tests before committing.", False),
        ("Never retry uploads.", "Never retry downloads.", False),
    ],
)
def test_a_sentence_covers_a_rule_only_if_it_asks_as_much(sentence, rule, expected):
    assert covers(sentence, rule) is expected
