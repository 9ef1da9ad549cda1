"""The MCP and LSP servers, and the hooks."""
