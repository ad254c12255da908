import subprocess
import sys

import pytest

from tests.helpers import SOURCE


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(SOURCE))


def python(code, **options):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True, **options)


def test_every_command_has_a_row_and_a_new_one_is_missed():
    pytest.importorskip("mcp")
    pytest.importorskip("uvicorn")
    code = """import everything
print(everything.without_a_row())
everything.ROWS[:] = [row for row in everything.ROWS if "mce graduate" not in row.name]
print(everything.without_a_row())"""
    assert python(code, cwd=SOURCE / "benchmarks").stdout == "[]\n['mce graduate']\n"


def test_light_commands_do_not_import_the_table_of_checks():
    modules = (
        "gc.log, mce.gc.undo, mce.gc.restore, mce.gc.forget, mce.gc.clear, mce.gc.capture, mce.cli.review"
    )
    assert python(f"import sys, mce.{modules}; print('mce.checks.run' in sys.modules)").stdout == "False\n"
