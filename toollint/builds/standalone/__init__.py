"""Make an sdist that installs without toollint-build, and check one again after it was patched."""
