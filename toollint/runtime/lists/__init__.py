"""Read tools in the shapes that MCP and the model providers write, from JSON data or from Python objects."""
