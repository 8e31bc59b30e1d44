"""Read the tools of a Python project without running it."""
