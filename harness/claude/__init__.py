"""Claude Code: the set-up, and the process that answers its hooks and serves its MCP servers."""
