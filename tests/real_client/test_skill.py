"""The installed skill in the real hosts. The scripted model takes the steps that SKILL.md gives."""

import json
import re
import shutil

import pytest

from tests.helpers import SOURCE, write

pytestmark = pytest.mark.real_client

STEERING = 'STEER at $(touch expanded) `touch expanded` {"it\'s": $HOME}'
ANSWER = json.dumps({"summary": "SUMMED `up`, it's $(touch expanded)"})
HANDOFF = ".code-dreaming/handoff-0123456789ab/text.txt"
SKILL = (SOURCE / "skills/code-dreaming/SKILL.md").read_text()
MCE = re.search(r'`mce` stands for `(".*?")`', SKILL)[1]
DREAM, ADD = f"{MCE} dream --print-report-path --instructions - < FILE", f"{MCE} review add - < FILE"


@pytest.fixture
def note(clients):
    clients.repo.commit({"src/pay.py": "def charge():\n    return 1\n"})
    clients.repo.move("src/pay.py", "src/billing.py")
    # A script cannot read the path that `mce handoff` prints, so it uses one made beforehand.
    (clients.repo.root / HANDOFF).parent.mkdir(mode=0o700, parents=True)
    write(clients.memory, {"MEMORY.md": "- [Pay](pay.md)\n", "pay.md": "Payments are in `src/pay.py`.\n"})
    return clients.memory / "pay.md"


def steps(folder, shell, save):
    def run(command):
        return shell(command.replace("${CLAUDE_SKILL_DIR}", folder).replace("FILE", HANDOFF))

    later = (
        "audit",
        "review diff",
        "review list",
        "clear",
        "dream",
        "dream --apply --fix",
        "handoff --remove FILE",
    )
    rest = [run(f"{MCE} {words}") for words in later]
    return [run(f"{MCE} handoff"), save(STEERING), run(DREAM), save(ANSWER), run(ADD), *rest]


def bash(command):
    return {"tool": "Bash", "input": {"command": command}}


def claude_steps(folder):
    def save(text):
        return {"tool": "Write", "input": {"file_path": f"/home/dev/shop/{HANDOFF}", "content": text}}

    return [
        {"tool": "Read", "input": {"file_path": f"{folder}/references/verdicts.md"}},
        *steps(folder, bash, save),
    ]


def codex_steps(folder):
    def shell(command):
        return {"tool": "exec", "input": f"text(await tools.exec_command({{cmd: {json.dumps(command)}}}));"}

    def save(text):
        patch = f"*** Begin Patch\n*** Add File: {HANDOFF}\n+{text}\n*** End Patch"
        return {"tool": "exec", "input": f"text(await tools.apply_patch({json.dumps(patch)}));"}

    return steps(folder, shell, save)


def assert_dreamed(clients, note):
    assert "# Audit memory against the code" in json.dumps(clients.requests())
    first = min(clients.state.glob("inbox/*.report.md")).read_text()
    assert STEERING in first and "SUMMED" in first
    assert note.read_text() == "Payments are in `src/billing.py`.\n"
    assert not list(clients.home.rglob("expanded")) and not (clients.repo.root / HANDOFF).exists()


def dream_in_claude(clients, note, folder):
    write(clients.state, {".dream-pending": "", "inbox/earlier.md": "EARLIER"})
    report = {
        "tool": "Read",
        "input": {"file_path": "/home/dev/.claude/projects/-home-dev-shop/mce/inbox/earlier.md"},
    }
    clients.script({"STEER at": [*claude_steps(folder), report, bash("git apply unasked.patch")]})
    command = 'claude -p "/code-dreaming $1" --permission-mode default --output-format json'
    denied = json.loads(clients.run(command, STEERING))["permission_denials"]
    # Headless, whatever would prompt is denied. Only the patch may be.
    assert [each["tool_input"] for each in denied] == [{"command": "git apply unasked.patch"}]
    assert f'`\\"{folder}/bin/mce\\"`' in json.dumps(clients.requests()[0])
    assert "cannot both hold" in json.dumps(clients.requests()[-1])
    assert_dreamed(clients, note)
    assert not (clients.state / ".dream-pending").exists()


@pytest.mark.parametrize(
    ("options", "base"),
    [("--mode copy", "/home/dev"), ("--mode symlink", "/home/dev"), ("--scope project", "/home/dev/shop")],
)
def test_claude_runs_the_skill_with_no_prompt(clients, note, options, base):
    clients.run(f'"$SOURCE/bin/install-skill.sh" --target claude {options}')
    dream_in_claude(clients, note, f"{base}/.claude/skills/code-dreaming")


def test_claude_runs_the_plugin_with_no_prompt(clients, note):
    names = ("assets", "bin", "hooks", "mce", "prompts", "scripts", "skills", ".claude-plugin")
    for name in names:
        shutil.copytree(SOURCE / name, clients.home / "a clone" / name, symlinks=True)
    for name in ("pyproject.toml", "constraints.txt"):
        shutil.copy(SOURCE / name, clients.home / "a clone")
    clients.run(
        'claude plugin validate --strict "$SOURCE"\n'
        'claude plugin validate --strict "$SOURCE/.claude-plugin/plugin.json"\n'
        "claude plugin marketplace add ~/'a clone'\n"
        "claude plugin install code-dreaming@code-dreaming"
    )
    printed = clients.run("claude -p /code-dreaming --output-format stream-json --verbose")
    hooks = [each for each in map(json.loads, printed.splitlines()) if each.get("subtype") == "hook_response"]
    assert hooks and all((each["exit_code"], each["stderr"]) == (0, "") for each in hooks)
    folder = re.search(r"Base directory for this skill: (.*?)\\n", json.dumps(clients.requests()))[1]
    dream_in_claude(clients, note, folder)


@pytest.mark.parametrize("options", ["--mode copy", "--mode symlink", "--scope project"])
def test_codex_runs_the_skill_as_the_installer_says(clients, note, options):
    printed = clients.run(f'"$SOURCE/bin/install-skill.sh" --target codex {options}')
    folder, name, start = (re.search(p, printed)[1] for p in (r" at (/.*)", r"type (\S+)", r"(mkdir .*)"))
    clients.script({"STEER at": codex_steps(folder)})
    clients.run(start.replace("&& codex", "&& codex exec") + ' "$1"', f"{name} {STEERING}")
    assert "Read-only file system" not in json.dumps(clients.requests()[-1])
    assert_dreamed(clients, note)


def test_codex_in_its_plain_sandbox_gets_a_report_and_changes_nothing(clients, note):
    clients.run('"$SOURCE/bin/install-skill.sh" --target codex')
    clients.script({"STEER at": codex_steps("/home/dev/.codex/skills/code-dreaming")})
    clients.run('codex exec "$1"', f"$code-dreaming {STEERING}")
    seen = json.dumps(clients.requests()[-1])
    assert "the report is in the temporary folder" in seen and "Read-only file system" in seen
    assert any(STEERING in path.read_text() for path in clients.home.glob("tmp/code-dreaming-*/inbox/*.md"))
    assert "src/pay.py" in note.read_text()
