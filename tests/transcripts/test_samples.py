"""Files that the real clients wrote, against what was typed and scripted in them."""

import json
from pathlib import Path

import pytest

from mce.learn.history import open_history
from mce.project import memory_key, open_project

SAMPLES = Path(__file__).parent / "samples"
EXPECTED = json.loads((SAMPLES / "expected.json").read_text(encoding="utf-8"))
# Free text in a command is not known to be harmless, so it is not kept.
KEPT_AS = {
    "python3 -c 'import time; time.sleep(4)'": "python3 -c <arg>",
    "python3 -c 'import time; time.sleep(60)'": "python3 -c <arg>",
    "python3 -c 'import src.cart'": "python3 -c <arg>",
    "echo typed-by-hand": "echo <arg>",
}


def install(name, home, root):
    place = EXPECTED[name]["original_path"].replace("-home-dev-shop", memory_key(str(root)))
    path = home / place.removeprefix("~/")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes((SAMPLES / name).read_bytes().replace(b"/home/dev/shop", root.as_posix().encode()))
    if name.startswith("gemini"):
        (home / ".gemini/projects.json").write_text(json.dumps({"projects": {str(root): "shop"}}))
    return path


def summary(history):
    def said(kind):
        return [turn.text for turn in history.turns(kinds=[kind])]

    def ran(**only):
        return [call.command for call in history.calls(tool="Bash", **only)]

    return {
        "human_turns": said("prompt"),
        "slash_commands": said("slash"),
        "user_shell_commands": said("shell"),
        "headless_prompts": said("headless"),
        "question_answers": said("answer"),
        "shell_commands": ran(),
        "failed_commands": ran(outcomes=["failed"]),
        "interrupted_commands": ran(outcomes=["interrupted"]),
        "rejected_commands": ran(outcomes=["rejected"]),
    }


def expected(name, keys):
    wanted = {key: EXPECTED[name].get(key, []) for key in keys}
    wanted |= {key: [KEPT_AS.get(e, e) for e in wanted[key]] for key in keys if key.endswith("_commands")}
    answers = EXPECTED[name].get("question_answers", {})
    return wanted | {"question_answers": [" ".join(pair) for pair in answers.items()]}


@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.parametrize("how", ["found", "given", "in pieces"])
def test_a_sample_gives_what_was_typed_and_run(name, how, home, tmp_path):
    project = open_project(tmp_path)
    if how != "given":
        path = install(name, home, project.root)
    if how == "in pieces":
        data = path.read_bytes()
        for end in range(0, len(data), len(data) // 11):
            path.write_bytes(data[:end])
            with open_history(project):
                pass
        path.write_bytes(data)
    warnings = []
    with open_history(
        project, trajectories=[SAMPLES / name] * (how == "given"), warnings=warnings
    ) as history:
        found = summary(history)
    assert found == expected(name, found)
    assert not warnings


def test_together_no_copy_counts_twice(home, repo):
    project = open_project(repo.root)
    for name in EXPECTED:
        install(name, home, project.root)
    with open_history(project) as history:
        for name, about in EXPECTED.items():
            (talk,) = [
                each
                for each in history.conversations()
                if each.path.endswith(Path(about["original_path"]).name)
            ]
            turns = [turn.text for turn in history.turns(conversation_id=talk.id)]
            assert turns == about.get("new_human_turns", about["human_turns"]), name
        assert [call.command for call in history.calls(agent="general-purpose")] == ["ls src"]
        assert {talk.agent for talk in history.conversations()} == {"", "general-purpose", "lister"}
        assert not any("never retry" in turn.own_words for turn in history.turns())
        assert {turn.previous for turn in history.turns() if "use pip" in turn.text} == {"Fixed the total."}
        failures = history.calls(outcomes=["failed"])
        assert all(call.error.startswith("Exit code 1\n") and "FAILED" in call.error for call in failures)
