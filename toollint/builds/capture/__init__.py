"""Run a project to capture its tools."""
