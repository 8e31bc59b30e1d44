"""Offer a contract's tools to an agent framework or over MCP."""
