"""Serena, an MCP server that keeps notes in the project."""

from mce.hosts.host import Host, StorePlace

HOST = Host(
    "Serena", store_places=(StorePlace(".serena/memories", "serena", "Serena's memories", plain=True),)
)
