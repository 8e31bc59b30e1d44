"""The build backend that toollint-build puts in an sdist, where this package is named `toollint_sdist`.

It runs wherever the sdist is installed, so it keeps to Python 3.8, the standard library and relative imports.
"""
