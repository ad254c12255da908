"""Waiting for the disk. The macOS call is stood in for, so that this runs anywhere."""

import os
import stat
import sys

import pytest

from mce.files import write_atomically
from mce.storage.state import open_state

fcntl = pytest.importorskip("fcntl")


@pytest.mark.parametrize("supported", [True, False])
def test_macos_flushes_the_drive_for_a_file_and_its_folder(tmp_path, monkeypatch, supported):
    full, plain = [], []

    def control(descriptor, command):
        if not supported:
            raise OSError("not supported")
        full.append((command, stat.S_ISDIR(os.fstat(descriptor).st_mode)))

    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        patch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
        patch.setattr(fcntl, "fcntl", control)
        patch.setattr(os, "fsync", plain.append)
        write_atomically(tmp_path / "a.md", b"A")
    assert (full, len(plain)) == (([(51, False), (51, True)], 0) if supported else ([], 2))


def test_the_state_asks_sqlite_for_the_same(tmp_path):
    with open_state(tmp_path / "state") as db:
        assert db.execute("PRAGMA fullfsync").fetchone()[0] == 1
