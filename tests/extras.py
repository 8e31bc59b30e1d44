"""A mark for the tests that need the `mcp` or `eval` extra."""

import sys

import pytest

needs_extras = pytest.mark.skipif(sys.version_info < (3, 11), reason="the mcp and eval extras need Python 3.11")
