"""Follow the code that registers tools with a framework, and note each tool as a draft."""
