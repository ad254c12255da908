"""A memory bank: a set of files with fixed names, as Cline, Roo and Kilo Code keep it."""

from mce.hosts.host import Host, StorePlace

_FOLDERS = ("memory-bank", "memory_bank", "cline_docs", ".kilocode/rules/memory-bank")

HOST = Host(
    "Memory bank",
    store_places=tuple(
        StorePlace(folder, "memory-bank", "a memory bank", plain=True, fixed_names=True)
        for folder in _FOLDERS
    ),
)
