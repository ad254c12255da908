"""This project's part of a memory that a host keeps for all projects. It is checked, but never changed."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace

from mce.hosts import HOSTS
from mce.hosts.host import PassedOver, Store, real_path
from mce.memory.document import Document, Unreadable, read_document
from mce.project import Project


def own_parts(project: Project, passed_over: list[PassedOver]) -> Iterator[Document]:
    """Each such file with the lines of other projects left empty, so that lines keep their numbers."""
    for name, host in HOSTS.items():
        for file in host.shared_memory():
            if not os.path.isfile(path := real_path(file.path)):
                continue
            why = f"this project's part of {host.title}'s memory"
            whole = read_document(path, Store(name, path.parent, why, private=True), why=why)
            if isinstance(whole, Unreadable):
                passed_over.append(PassedOver(path, f"not read: {whole.cause}"))
                continue
            lines = re.split(r"\r\n?|\n", whole.text)
            if own := file.own_lines(project, lines):
                text = "\n".join(line if number in own else "" for number, line in enumerate(lines))
                yield replace(whole, text=text, loading=file.loading)
