import pytest

from mce.checks.conflict import check
from mce.memory.document import Document, Store
from mce.project import open_project
from mce.workspace import Workspace

RETRY = "Retry only on a timeout."


@pytest.fixture
def conflicts(tmp_path):
    project = open_project(tmp_path)
    store = Store("given", project.root / "notes", "")

    def run(rules, *notes, file="CLAUDE.md"):
        documents = [Document(store.path / f"{n}.md", text, 0, store) for n, text in enumerate(notes)]
        return list(
            check(Workspace(project, project.db), documents, [Document(project.root / file, rules, 0)])
        )

    return run


AT_ODDS = {
    RETRY: [
        "Retry must also cover a 503",
        "Retries should also cover HTTP 503 responses.",
        "Also retry on 503.",
        "Retry on 503 too.",
        "Retry 503s as well.",
        "We now retry on 503 as well as on timeouts.",
        "Retry not only on timeouts but also on 503.",
        "Retry on timeouts and 503s.",
        "Retry on a timeout or a connection reset.",
        "A 503 should also be retried.",
        "The client must also retry when the gateway returns 503.",
        "Decided to extend retries to 503 responses.",
        "Retry logic must also handle 503, because the gateway was flaky.",
        "Retries are no longer limited to timeouts.",
        "Retry on a 503.",
        "Payment retries must also cover a 503.",
        "Added retry on 503 as well.",
        "Retry must also cover a 503, which the gateway was returning.",
        "The gateway was flaky, so retry must also cover a 503.",
        "Retry on any 5xx error, not just timeouts.",
        "On a 503, retry as well.",
        "**Decision:** retry must cover 503 in addition to timeouts.",
        "Retry must cover a 503, not only a timeout.",
    ],
    "Only retry on timeouts.": ["Retry must also cover a 503."],
    "Retry on timeout only.": ["Retry must also cover a 503."],
    "Retries must only happen on a timeout.": ["Retry must also cover a 503."],
    "Never retry except on a timeout.": ["Retry must also cover a 503."],
    "Retry policy: retry only on timeout.": ["Retry must also cover a 503."],
    "Retry only on a timeout, never on other errors.": ["Retry must also cover a 503."],
    "HTTP requests are retried only on timeouts.": ["HTTP requests should also be retried on a 503."],
    "Retry failed requests only on timeout.": ["Retry must also cover a 503."],
    "**Retries:** only on a timeout.": ["Retry must also cover a 503."],
    "Only timeouts are retried.": ["Retry must also cover a 503."],
    "Cache only GET requests.": ["Cache POST requests too."],
    "Only admins may delete projects.": ["Owners can also delete projects."],
    "Use `unsafe` only in the ffi crate.": ["`unsafe` is also fine in the allocator."],
}
FOR_A_READER = {
    "Never force-push to main.": ["Force-push to main after a squash."],
    "Do not commit `Cargo.lock`.": ["Always commit `Cargo.lock`.", "`Cargo.lock` must be committed."],
    "Always squash commits before merging.": ["Don't squash commits before merging."],
    "Don't use mocks.": ["Use mocks."],
    "Never tag or publish a release without approval.": ["Publish the release without approval."],
    "Line length is 100.": ["Line length is 120.", "We raised the line length from 100 to 120."],
    "Sessions expire after 30 minutes.": ["Sessions expire after 2 hours."],
    "Keep coverage above 80%.": ["Coverage must be at least 90%."],
    "The worker's `max_connections` is 20.": ["Bumped `max_connections` to 50."],
    "Use RSpec for tests.": ["Write tests with Minitest."],
    "Build with Gradle.": ["We switched from Gradle to Maven.", "Use Maven instead of Gradle."],
    "Use pnpm, not npm.": ["Use npm to install dependencies."],
}
IN_ACCORD = {
    RETRY: [
        "Retry only on a timeout, never on a 503.",
        "Retries are also logged.",
        "Retry also uses jitter.",
        "We also retry with backoff.",
        "Retry on a timeout and log it.",
        "Retry on a timeout, and also log the attempt.",
        "Do not retry on a 503 either.",
        "We used to retry on a 503 as well.",
        "Should we also retry on a 503?",
        "Logging must also cover a 503.",
        "The retry tests also cover the backoff.",
        "~~Retry must also cover a 503.~~",
        "Fine. <!-- Retry must also cover a 503. -->",
        "```\nRetry must also cover a 503.\n```",
        "## Rejected\n\n- Retry must also cover a 503.",
        "Never:\n\n- Retry on a 503.",
    ],
    "It depends on `users` via the facade only.": ["Depends on the cart", "It also depends on the cart."],
    "Depend only on the facade.": ["Depends on task 12"],
    "Never commit secrets.": ["Commit hooks scan for secrets.", "Secrets must not be committed."],
    "Never merge main into a feature branch.": ["Merge a feature branch into main."],
    "Never deploy unless asked.": ["Deploy when asked."],
    "Never deploy on Fridays.": ["Deploy on Mondays."],
    "Sessions expire after 30 minutes.": [
        "Sessions expire after 1800 seconds.",
        "Admin sessions expire after 5 minutes.",
        "Sessions expired after 10 minutes last year.",
    ],
    "Keep coverage above 80%.": ["Coverage is 85%."],
    "**Confidence**: 90%": ["**Confidence**: 75%"],
    "Target Ruby 3.3.": ["Target Ruby 3.3.4."],
    "Retry on a 503.": ["Retry on a 429."],
    "Use pnpm.": ["Never use npm.", "Run `npm install -g pnpm` first.", "The build fails with yarn."],
    "Use uv.": ["Run `uv pip install -e .` first."],
    "Use Vitest in the web app.": ["Use Jest in the mobile client."],
    "Use httpx.": ["Sign it with requests from the queue."],
}


def pairs(table):
    return [(rule, note) for rule, notes in table.items() for note in notes]


@pytest.mark.parametrize(("rule", "note"), pairs(AT_ODDS))
def test_at_odds(conflicts, rule, note):
    assert [(f.ref, f.other.quote) for f in conflicts(f"- {rule}\n", note)] == [(note, rule)]


@pytest.mark.parametrize(("rule", "note"), pairs(FOR_A_READER))
def test_any_other_disagreement_is_no_finding(conflicts, rule, note):
    assert conflicts(f"- {rule}\n", note) == []


@pytest.mark.parametrize(("rule", "note"), pairs(IN_ACCORD))
def test_in_accord(conflicts, rule, note):
    assert conflicts(f"- {rule}\n", note) == []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_episodes_decision_is_placed_on_its_line(conflicts, newline):
    episode = "\ufeff---\ntask: Fix\ndecisions:\n  - Log more\n  - Retry must also cover a 503\n---\n"
    rules = f"# Rules\n\nBe brief.\n{RETRY}\n"
    (finding,) = conflicts(rules.replace("\n", newline), episode.replace("\n", newline))
    assert (finding.line, finding.other.line, finding.fix) == (5, 4, None)
    assert "on a timeout" in finding.proof


def test_a_rule_for_one_folder_needs_a_note_about_it(conflicts):
    notes = "Retry on 503 too.", "# mobile\n\nRetry on 503 too."
    scoped = f"---\npaths:\n  - mobile/**/*.ts\n---\n{RETRY}"
    for found in conflicts(RETRY, *notes, file="mobile/CLAUDE.md"), conflicts(scoped, *notes):
        assert [f.path.name for f in found] == ["1.md"]


def test_an_object_does_not_widen_a_condition(conflicts):
    assert conflicts("- Update only if the design changed.\n", "Also update the `names` set.") == []
