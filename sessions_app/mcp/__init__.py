"""An MCP server that lets an agent read past sessions. Only the `mcp` command imports it."""
