"""Choose the files and functions that may define tools."""
