"""Living inside the agents: the installed skill, hooks, the nightly run, MCP and the dashboard."""
