"""A mark for the tests that cannot run on Python 3.10."""

import sys

import pytest

needs_3_11 = pytest.mark.skipif(
    sys.version_info < (3, 11), reason="the mcp and eval extras, and the newest frameworks, need Python 3.11"
)
