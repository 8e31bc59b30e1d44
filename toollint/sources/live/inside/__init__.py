"""What runs inside the project's own Python, which may be 3.10 and need not have toollint.

This package is copied there under another name, so it has only relative imports and uses only the standard library.
"""
