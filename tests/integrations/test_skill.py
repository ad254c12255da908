"""The skill's words against the real command line."""

import json
import re
import shlex
import tomllib
from pathlib import Path

import click
import jsonschema
import pytest
import yaml

from mce import __version__
from mce.cli.root import root
from tests.helpers import SOURCE

SKILL = SOURCE / "skills/code-dreaming"
PAGES = [SKILL / "SKILL.md", *sorted((SKILL / "references").iterdir())]
_, HEAD, BODY = PAGES[0].read_text().split("---\n", 2)
TEXT = "\n".join([BODY, *(page.read_text() for page in PAGES[1:])])
COMMANDS = sorted(set(re.findall(r'(?:`mce|/bin/mce") ([a-z][^`<\n]*)', TEXT)))


@pytest.mark.parametrize("line", COMMANDS)
def test_each_command_exists_with_its_flags(line):
    command, words = root, shlex.split(line)
    while isinstance(command, click.Group) and words and not words[0].startswith("-"):
        command = command.get_command(None, words.pop(0))
        assert command
    context = click.Context(command)
    _, left_over, _ = command.make_parser(context).parse_args(words)
    assert not left_over


def test_the_everyday_commands_are_allowed_and_no_others():
    allowed = set(re.findall(r'/bin/mce" (\w+) \*\)', HEAD))
    assert {line.split()[0] for line in COMMANDS} - allowed == {"install", "restore", "serve"}
    assert not allowed & {"llm", "nightly", "forget", "writeback", "run"} and "git" not in allowed


def test_the_frontmatter_links_extras_and_example_hold():
    head = yaml.safe_load(HEAD)
    assert head["name"] == SKILL.name and len(head["description"]) <= 1024
    assert {SKILL / link for link in re.findall(r"\]\((.+?)\)", BODY)} == set(PAGES[1:])
    assert "$ARGUMENTS" not in TEXT
    extras = tomllib.loads((SOURCE / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert set(re.findall(r"--extras (\w+)", TEXT)) <= set(extras)
    example = json.loads(re.search(r"```json\n(.*?)```", TEXT, re.DOTALL)[1])
    jsonschema.validate(example, json.loads((SOURCE / "assets/review-add.schema.json").read_text()))


def test_the_plugin_has_our_version():
    assert json.loads((SOURCE / ".claude-plugin/plugin.json").read_text())["version"] == __version__


def test_instructions_come_from_standard_input(repo):
    text = 'café $(date) `id` "it\'s"\n--apply'
    done = repo.mce("dream", "--print-report-path", "--instructions", "-", stdin=f"\ufeff{text}\n")
    assert f"\n{text}\n" in Path(done.stdout.strip()).read_text()
