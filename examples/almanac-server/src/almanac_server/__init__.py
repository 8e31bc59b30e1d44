"""An MCP server whose tools are made at run time."""
